//! The server functions: thin callers of the server's service layer.

mod team;

use leptos::prelude::*;
use leptos::server_fn::codec::{Json, JsonEncoding};
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};

pub use team::*;

use crate::protocol::{ApplyRequest, Refresh, Refusal, Run, Snapshot, Status};

/// The service layer as the pages see it. Calls may block.
#[cfg(feature = "ssr")]
pub trait Backend: TeamBackend + Send + Sync {
    fn status(&self, actor: &crate::protocol::Actor) -> Result<Status, Refusal>;
    /// The file as it is now, or an earlier `version` that was served before.
    fn snapshot(&self, actor: &crate::protocol::Actor, version: Option<&str>) -> Result<Snapshot, Refusal>;
    /// Starts an apply and returns at once. It runs to its end whatever becomes of the caller.
    fn apply(&self, actor: &crate::protocol::Actor, request: ApplyRequest) -> Result<Run, Refusal>;
    /// Starts refreshes with no write, and returns at once.
    fn refresh(&self, actor: &crate::protocol::Actor, refreshes: Vec<Refresh>) -> Result<Run, Refusal>;
    /// A recent run, by its id.
    fn run(&self, actor: &crate::protocol::Actor, id: &str) -> Result<Run, Refusal>;
    /// A user's groups as the ResourceManager resolves them, the primary one first. `None` if there is none to ask.
    fn groups(&self, actor: &crate::protocol::Actor, user: &str) -> Result<Option<Vec<String>>, Refusal>;
    /// The admin has dealt with the standing trouble by hand.
    fn dismiss_trouble(&self, actor: &crate::protocol::Actor) -> Result<(), Refusal>;
}

/// What the server puts in the context of each server function.
#[cfg(feature = "ssr")]
#[derive(Clone)]
pub struct Caller {
    pub backend: std::sync::Arc<dyn Backend>,
    pub actor: crate::protocol::Actor,
}

#[cfg(feature = "ssr")]
async fn call<T: Send + 'static>(
    work: impl FnOnce(&dyn Backend, &crate::protocol::Actor) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let caller: Caller = expect_context();
    tokio::task::spawn_blocking(move || work(&*caller.backend, &caller.actor))
        .await
        .map_err(|fault| Refusal(format!("The server failed: {fault}")))?
}

impl FromServerFnError for Refusal {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        Self(match error {
            ServerFnErrorErr::Request(_) => "The Queuewright server does not answer.".into(),
            other => other.to_string(),
        })
    }
}

#[server(name = StatusCall, prefix = "/fn", endpoint = "status", input = Json)]
pub async fn status() -> Result<Status, Refusal> {
    call(|backend, actor| backend.status(actor)).await
}

#[server(name = SnapshotCall, prefix = "/fn", endpoint = "snapshot", input = Json)]
pub async fn snapshot(version: Option<String>) -> Result<Snapshot, Refusal> {
    call(move |backend, actor| backend.snapshot(actor, version.as_deref())).await
}

#[server(name = ApplyCall, prefix = "/fn", endpoint = "apply", input = Json)]
pub async fn apply(request: ApplyRequest) -> Result<Run, Refusal> {
    call(|backend, actor| backend.apply(actor, request)).await
}

#[server(name = RefreshCall, prefix = "/fn", endpoint = "refresh", input = Json)]
pub async fn refresh(refreshes: Vec<Refresh>) -> Result<Run, Refusal> {
    call(|backend, actor| backend.refresh(actor, refreshes)).await
}

#[server(name = RunCall, prefix = "/fn", endpoint = "run", input = Json)]
pub async fn run(id: String) -> Result<Run, Refusal> {
    call(move |backend, actor| backend.run(actor, &id)).await
}

#[server(prefix = "/fn", endpoint = "groups", input = Json)]
pub async fn groups(user: String) -> Result<Option<Vec<String>>, Refusal> {
    call(move |backend, actor| backend.groups(actor, &user)).await
}

#[server(prefix = "/fn", endpoint = "dismiss-trouble", input = Json)]
pub async fn dismiss_trouble() -> Result<(), Refusal> {
    call(|backend, actor| backend.dismiss_trouble(actor)).await
}
