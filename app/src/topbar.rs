//! The bar on every page, and the keyboard shortcuts that go with it.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use queuewright_core::text::{capitalized, count};
use queuewright_protocol::{Link, SignIn, Status, StorageKind};

use crate::state::{Draft, Page, Place, Session};
use crate::widgets::{for_editors, icon, icon_button};
use crate::{account, browser, partitions, queues};

pub fn topbar() -> AnyView {
    let (draft, place, session): (Draft, Place, Session) = (expect_context(), expect_context(), expect_context());
    Effect::new(move || {
        _ = window_event_listener(leptos::ev::keydown, move |event| untrack(|| shortcut(&event, draft, place)))
    });
    let waiting = Memo::new(move |_| {
        let status = session.status.read();
        status.team.open_proposals as usize + status.pull_requests.iter().filter(|it| it.state.is_on_its_way()).count()
    });
    let works_alone =
        session.status.with_untracked(|it| it.team.sign_in == SignIn::None && it.storage != StorageKind::Git);
    let tab = move |page: Page| {
        let is_proposals = page == Page::Proposals;
        let is_idle = move || is_proposals && works_alone && waiting.get() == 0 && place.page() != page;
        let badge = move || {
            (is_proposals && waiting.get() > 0).then(|| view! { <span class="badge badge-changed">{waiting}</span> })
        };
        view! {
            <a
                href=move || place.page_url(page)
                hidden=is_idle
                aria-current=move || (place.page() == page).then_some("page")
            >
                {page.title()}
                {badge}
            </a>
        }
    };
    let link = Memo::new(move |_| match session.outage.read().is_some() {
        true if account::is_signed_out(session) => ("lock warn", "Signed out".into(), String::new()),
        true => ("error danger", "No answer from the server".into(), String::new()),
        false => link_in_words(&session.status.read()),
    });
    view! {
        <div class="topbar">
            <a class="brand" href=place.url(Page::Queues, &[])>
                "Queuewright"
            </a>
            <span class="muted" aria-hidden="true">
                "/"
            </span>
            <b class="cluster">{session.status.read_untracked().cluster.clone()}</b>
            {partitions::picker()}
            <span class="status" role="status" title=move || link.get().2>
                {move || icon(link.get().0)}
                {move || link.get().1}
            </span>
            <nav class="tabs" aria-label="Main">
                {Page::TABS.map(tab).into_iter().collect_view()}
            </nav>
            {search(place)}
            <div hidden=draft.is_frozen data-repeats="">
                {icon_button("undo", "Undo", move || !draft.can_undo(), move || draft.undo())}
                {icon_button("redo", "Redo", move || !draft.can_redo(), move || draft.redo())}
            </div>
            {for_editors(review_button(draft, place))}
            {account::account()}
        </div>
    }
    .into_any()
}

/// An icon, a few words, and more for the tooltip.
pub fn link_in_words(status: &Status) -> (&'static str, String, String) {
    let (noun, title) = (status.scheduler.noun(), status.scheduler.title());
    let named = |version: &str| format!("{title} {version}").trim_end().to_owned();
    match &status.link {
        _ if status.version.is_none() && status.storage.has_owner() && status.read_only.is_some() => {
            let what = capitalized(status.storage.noun());
            ("error danger", format!("{what} cannot be read"), status.read_only.clone().unwrap_or_default())
        }
        Link::FileOnly if status.storage.has_owner() => {
            ("edit", format!("No {noun}"), format!("No {noun} is configured, so nothing can be read back."))
        }
        Link::FileOnly => {
            ("edit", "File only".into(), format!("No {noun} is configured, so an apply only writes the file."))
        }
        Link::Connecting => ("more", format!("Asking the {noun}"), String::new()),
        Link::Unreachable { reason } => ("error danger", format!("{title} unreachable"), reason.clone()),
        Link::Standby => ("lock warn", "ResourceManager on standby".into(), "No ResourceManager is active.".into()),
        Link::Active { version, differences, awaits_restart: true } => {
            ("warn warn", format!("{} needs a restart", named(version)), differences.join("\n"))
        }
        Link::Active { version, differences, .. } if status.store.is_some() => {
            let (mark, state) = if differences.is_empty() { ("ok ok", "in sync") } else { ("warn warn", "differs") };
            let more = format!("{}.\n{}", status.destination(), differences.join("\n"));
            (mark, format!("ResourceManager {version}, store {state}"), more.trim_end().into())
        }
        Link::Active { version, differences, .. } if differences.is_empty() => {
            ("ok ok", format!("{}, active, in sync", named(version)), String::new())
        }
        Link::Active { version, differences, .. } => (
            "warn warn",
            format!("{} differs from {}", capitalized(status.storage.noun()), named(version)),
            differences.join("\n"),
        ),
    }
}

fn search(place: Place) -> AnyView {
    let on_input = move |event| {
        place.search.set(event_target_value(&event));
        if place.page() != Page::Queues {
            place.go(&place.page_url(Page::Queues));
        }
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" => place.search.set(String::new()),
        "Enter" | "ArrowDown" => {
            event.prevent_default();
            browser::focus(queues::TREE_ID);
        }
        _ => {}
    };
    view! {
        <label class="field push">
            {icon("search muted")}
            <input
                id="search"
                data-own-undo=""
                autocomplete="off"
                aria-label="Search queues, users, groups and properties"
                placeholder="Search"
                prop:value=place.search
                on:input=on_input
                on:keydown=on_key
            /> <kbd>"/"</kbd>
        </label>
    }
    .into_any()
}

fn review_button(draft: Draft, place: Place) -> AnyView {
    let look = Memo::new(move |_| (place.page() == Page::Review, draft.is_dirty.get()));
    let label = move || match draft.changes.read().len() {
        0 => "Review text changes".into(),
        changes => format!("Review {}", count(changes, "change")),
    };
    (move || match look.get() {
        (true, _) => view! {
            <a class="button" href=move || place.page_url(Page::Queues)>
                "Back to editing"
            </a>
        }
        .into_any(),
        (_, true) => view! {
            <a class="button button-primary" href=place.url(Page::Review, &[])>
                {label}
            </a>
        }
        .into_any(),
        (_, false) => view! {
            <button class="button" disabled>
                "No changes"
            </button>
        }
        .into_any(),
    })
    .into_any()
}

fn shortcut(event: &KeyboardEvent, draft: Draft, place: Place) {
    let within = |selector| browser::closest(event, selector).is_some();
    let command = (event.ctrl_key() || event.meta_key()) && !event.alt_key();
    match event.key().to_lowercase().as_str() {
        _ if within("dialog") => return,
        "/" if !command && !within("input:not([type=radio], [type=checkbox]), textarea, select") => {
            browser::focus("search")
        }
        "s" if command => {
            // Leaving a field ends a name that is still being typed.
            browser::blur();
            place.go(&place.url(Page::Review, &[]));
        }
        "z" | "y" if within("[data-own-undo]:not(:placeholder-shown)") => return,
        "z" if command && !event.shift_key() => draft.undo(),
        "z" | "y" if command => draft.redo(),
        _ => return,
    }
    event.prevent_default();
}
