//! The pull requests that were opened from here, each with how far it has come.

use leptos::prelude::*;
use queuewright_protocol::PullRequestState::{Closed, Deployed, InForce, Merged, Open, Overtaken, Unconfirmed};
use queuewright_protocol::{PullRequest, StorageKind};

use crate::state::{Page, Place, Session};
use crate::widgets::{card, moment};

pub fn list() -> Option<AnyView> {
    let (place, session): (Place, Session) = (expect_context(), expect_context());
    let scheduler =
        session.status.with_untracked(|it| (it.storage == StorageKind::Git).then(|| it.scheduler.noun()))?;
    let all = Memo::new(move |_| session.status.read().pull_requests.clone());
    let item = move |PullRequest { number, url, state, revision, time, author, title, .. }| {
        let (tone, word, meaning) = match state {
            Open => ("changed", "Open", "It waits for its merge.".into()),
            Merged => ("changed", "Merged", "It waits for its deployment.".into()),
            Deployed => {
                ("warn", "Deployed", format!("The deployed file has it. The {scheduler} does not show it yet."))
            }
            InForce => ("ok", "In force", format!("The {scheduler} has shown it.")),
            Unconfirmed => {
                ("warn", "Not confirmed", format!("It was deployed, but the {scheduler} cannot show this change."))
            }
            Overtaken => ("note", "Overtaken", "It was merged, but the repository now has other values.".into()),
            Closed => ("note", "Closed", "It was not merged.".to_owned()),
        };
        view! {
            <li>
                <div class="list-body">
                    <p class="cut">
                        <a class="queue" href=url target="_blank" rel="noreferrer">
                            {format!("Pull request {number}")}
                        </a>
                        " "
                        {title}
                    </p>
                    <p class="muted small">
                        "Opened by "<b>{author}</b>" · "{moment(&time)}" · "
                        <a href=place.url(Page::History, &[("revisions", &revision.to_string())])>"What it changes"</a>
                        " · "{meaning}
                    </p>
                </div>
                <span class=format!("badge badge-{tone}")>{word}</span>
            </li>
        }
    };
    let none = move || {
        all.read()
            .is_empty()
            .then(|| view! { <p class="section muted">"None yet. A pull request is opened from a draft's review."</p> })
    };
    let body = view! {
        {none}
        <ul class="list">{move || all.get().into_iter().map(item).collect_view()}</ul>
    };
    Some(card("Pull requests", body.into_any()))
}
