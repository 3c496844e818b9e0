//! The History page: every revision, and any two of them compared.

mod audit;
mod comparison;
mod list;

use leptos::prelude::*;

use crate::protocol::{OUTSIDE, Revision};
use crate::state::{Page, Place};
use crate::widgets::icon;

pub fn page() -> AnyView {
    let place: Place = expect_context();
    let is_audit = Memo::new(move |_| place.param("tab").as_deref() == Some("audit"));
    (move || if is_audit.get() { untrack(audit::audit) } else { untrack(revisions) }).into_any()
}

fn tabs(is_audit: bool) -> AnyView {
    let place: Place = expect_context();
    view! {
        <nav class="tabs" aria-label="Record">
            <a href=place.url(Page::History, &[]) aria-current=(!is_audit).then_some("page")>"Revisions"</a>
            <a href=place.url(Page::History, &[("tab", "audit")]) aria-current=is_audit.then_some("page")>"Audit"</a>
        </nav>
    }
    .into_any()
}

fn revisions() -> AnyView {
    let place: Place = expect_context();
    // At most two, the older first.
    let ticked = Memo::new(move |_| {
        let ids = place.param("revisions").unwrap_or_default();
        let mut ids: Vec<i64> = ids.split('-').filter_map(|id| id.parse().ok()).take(2).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    });
    let newest = RwSignal::new(None);
    let shown = Memo::new(move |_| {
        Some(ticked.get()).filter(|ids| !ids.is_empty()).unwrap_or_else(|| newest.get().into_iter().collect())
    });
    view! {
        <main class="split split-wide">
            {list::list(ticked, shown, newest)}
            {comparison::comparison(shown)}
        </main>
    }
    .into_any()
}

fn outcome_badge(revision: &Revision) -> AnyView {
    let (tone, mark, words) = match revision.outcome.as_str() {
        "applied" => ("ok", "check", "Applied"),
        "written" => ("ok", "check", "Written"),
        "refreshed" => ("ok", "check", "Refreshed"),
        "unchanged" => ("note", "minus", "No change"),
        "running" => ("note", "more", "Running"),
        OUTSIDE => ("warn", "warn", "Changed outside"),
        "unknown" => ("warn", "warn", "Not yet known"),
        "conflict" => ("warn", "warn", "Overtaken"),
        "refused" if revision.new_version.is_some() => ("danger", "error", "Refused, restored"),
        "refused" => ("danger", "error", "Refused"),
        "blocked" => ("danger", "error", "Blocked"),
        "unreachable" => ("danger", "error", "Unreachable"),
        "contradicted" => ("danger", "error", "Not in force"),
        _ => ("danger", "error", "Failed"),
    };
    view! { <span class=format!("badge badge-{tone}")>{icon(mark)}{words}</span> }.into_any()
}
