//! Who gains and who loses what.

use leptos::prelude::*;
use queuewright_core::workbench::{AccessChange, AccessDiff};

use crate::widgets::{icon, paged};

pub fn diff_list(diff: AccessDiff) -> AnyView {
    let (shown, more) = paged(Signal::stored(diff.changes.len()));
    let line = |gains: bool, body: AnyView| {
        let (mark, word) = if gains { ("plus", " Gains") } else { ("minus", " Loses") };
        view! { <li><b class="list-label">{icon(mark)}{word}</b><div class="list-body">{body}</div></li> }
    };
    let change = move |change: &AccessChange| {
        let more = if change.more_queues > 0 { format!(" and {} more", change.more_queues) } else { String::new() };
        let everything = format!(
            "{}\n{}{more}",
            change.principals.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
            change.queues.join(", ")
        );
        let body = view! {
            <details class="access-change">
                <summary><b>{change.who.clone()}</b>": "{change.what.clone()}</summary>
                <p class="small lines">{everything}</p>
            </details>
            <p class="muted small">{change.detail.clone()}</p>
        };
        line(change.gains, body.into_any())
    };
    // A confirmation tells of a loss or gain that the lists do not show.
    let nobody = |gains: bool| {
        (diff.confirmations.is_empty() && diff.changes.iter().all(|change| change.gains != gains))
            .then(|| line(gains, "Nobody".into_any()))
    };
    let (no_losses, no_gains) = (nobody(false), nobody(true));
    let notes = diff
        .notes
        .into_iter()
        .map(|note| view! { <li>{icon("info muted")}<p class="list-body small">{note}</p></li> })
        .collect_view();
    view! { <ul class="list">{no_losses} {move || diff.changes.iter().take(shown.get()).map(change).collect_view()} {no_gains} {notes}</ul> {more} }.into_any()
}
