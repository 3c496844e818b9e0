//! Profiles: saved once, and applied by one call.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::Response;
use queuewright_app::api::{Backend, ProfileBackend};
use queuewright_app::protocol::{Actor, ApplyRequest, NewProfile, ProfileList};
use queuewright_core::workbench::decode;

use super::call::Parameters;
use super::problem::{bad_request, not_found};
use super::runs::{Manner, outcome};
use super::{Call, Problem};
use crate::service::{Service, Switched, no_profile};

fn conflict(why: impl std::fmt::Display) -> Problem {
    Problem::new(StatusCode::CONFLICT, format!("{why:#}"))
}

/// Who may not change anything learns that first.
fn find(service: &Service, actor: &Actor, name: &str) -> Result<(), Problem> {
    service.may_apply_alone(actor)?;
    let unknown = || not_found(format!("{}.", no_profile(name)));
    service.store.has_profile(name).map_err(conflict)?.then_some(()).ok_or_else(unknown)
}

pub async fn list(call: Call) -> Result<Json<ProfileList>, Problem> {
    call.ask(|service, actor| service.profiles(actor)).await.map(Json)
}

pub async fn save(
    call: Call,
    Path(name): Path<String>,
    mut parameters: Parameters,
    body: Body,
) -> Result<Json<ProfileList>, Problem> {
    let sent = call.bytes(body).await?;
    let edits_for = parameters.optional("edits-for")?.map(|word| serde_json::from_value(word.into())).transpose();
    let edits_for = edits_for.map_err(|_| bad_request("The parameter edits-for takes all or this."))?;
    parameters.finish()?;
    let text = (!sent.is_empty()).then(|| decode(&sent)).transpose().map_err(conflict)?;
    call.ask(move |service, actor| service.save_profile(actor, NewProfile { name, text, edits_for })).await.map(Json)
}

pub async fn delete(call: Call, Path(name): Path<String>) -> Result<Json<ProfileList>, Problem> {
    let delete = move |service: &Service, actor: &Actor| {
        find(service, actor, &name)?;
        Ok::<_, Problem>(service.delete_profile(actor, &name)?)
    };
    call.ask(delete).await.map(Json)
}

pub async fn apply(call: Call, Path(name): Path<String>, mut parameters: Parameters) -> Result<Response, Problem> {
    let Manner { refreshes, wait } = Manner::of(&call, &mut parameters)?;
    let overwrites = parameters.optional("overwrite")?.map_or(Ok(false), |word| word.parse::<bool>());
    let overwrites = overwrites.map_err(|_| bad_request("The parameter overwrite takes true or false."))?;
    let confirmed = parameters.all("confirm");
    parameters.finish()?;
    let start = move |service: &Service, actor: &Actor| {
        find(service, actor, &name)?;
        let stored = service.source.read().map_err(conflict)?;
        let Switched { text, note } =
            service.switch_to(&name, &stored, overwrites).map_err(conflict)?.map_err(conflict)?;
        let request = ApplyRequest { base: stored.version, text, note, refreshes, force: None, confirmed };
        Ok::<_, Problem>(service.apply(actor, request)?)
    };
    outcome(&call, call.ask(start).await?, wait).await
}
