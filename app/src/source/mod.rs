//! The Source page: the file as text, and the ways to bring one in and take one out.

mod editor;
mod key_values;

use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use queuewright_core::xml::{Include, MAX_FILE_BYTES, too_large};
use queuewright_core::yarn::is_exchanged;

use crate::browser;
use crate::queues::problems;
use crate::state::{Draft, Page, Place, Session};
use crate::widgets::{button, for_editors, in_browser, when_readable};

pub fn page() -> AnyView {
    let (draft, place, session): (Draft, Place, Session) = (expect_context(), expect_context(), expect_context());
    let has_lines = session.features().has_flat_keys;
    let as_lines = Memo::new(move |_| has_lines && place.param("as").as_deref() == Some("lines"));
    let is_loaded = Memo::new(move |_| draft.current.read().is_some());

    view! {
        <main class="pane">
            <div class="pane-head">
                <h1>"Source"</h1>
                <span class="muted">{move || session.status.read().destination()}</span>
                <span class="push"></span>
                {for_editors(upload(draft, place))}
                {button(
                    "",
                    if draft.is_frozen { "Download" } else { "Download draft" },
                    move || download_draft(draft, place, session),
                )}
            </div>
            {has_lines
                .then(|| {
                    view! {
                        <nav class="tabs" aria-label="Form">
                            <a
                                href=place.url(Page::Source, &[])
                                aria-current=move || (!as_lines.get()).then_some("page")
                            >
                                "XML"
                            </a>
                            <a
                                href=place.url(Page::Source, &[("as", "lines")])
                                aria-current=move || as_lines.get().then_some("page")
                            >
                                "key=value lines and JSON"
                            </a>
                        </nav>
                    }
                })}
            {move || match (as_lines.get(), is_loaded.get()) {
                (false, true) => in_browser(|| (editor::editor(), included_files(draft)).into_any()),
                _ => when_readable(key_values::panels),
            }}
            {problems()}
        </main>
    }
    .into_any()
}

pub fn download_draft(draft: Draft, place: Place, session: Session) {
    browser::send_once(save_draft(draft, place, session));
}

/// In the file's own encoding.
pub async fn save_draft(draft: Draft, place: Place, session: Session) {
    draft.settle();
    let Some(current) = draft.current.get_untracked() else { return };
    match browser::post(&place.resource("/file/encode"), &browser::text_blob(&current.text)).await {
        Ok(bytes) => browser::download(&session.file_name(), &browser::bytes_blob(&bytes)),
        Err(reason) => draft.refusal.set(Some(reason)),
    }
}

fn upload(draft: Draft, place: Place) -> AnyView {
    let input = NodeRef::<Input>::new();
    let on_change = move |_| {
        let Some((input, file)) = input.get_untracked().and_then(|input| Some((input.clone(), input.files()?.get(0)?)))
        else {
            return;
        };
        spawn_local(async move {
            let decoded = match file.size() > MAX_FILE_BYTES as f64 {
                true => Err(too_large().message),
                false => browser::post(&place.resource("/file/decode"), &file).await,
            };
            input.set_value("");
            let take = |text: &str| {
                if draft.context().scheduler.features().has_flat_keys && is_exchanged(text) {
                    return untrack(|| key_values::take_in(draft, text, None)).map(drop);
                }
                draft.replace(text);
                Ok(())
            };
            draft.refusal.set(decoded.and_then(|text| take(&String::from_utf8_lossy(&text))).err());
        });
    };
    view! {
        <label class="button file-button">
            "Upload as draft" <input type="file" class="visually-hidden" node_ref=input on:change=on_change />
        </label>
    }
    .into_any()
}

fn included_files(draft: Draft) -> AnyView {
    let file = |(href, include): (&String, &Include)| {
        let Include::Text(text) = include else { return None };
        Some(view! {
            <details class="drawer">
                <summary>
                    <span class="icon icon-down muted"></span>
                    <b>{href.clone()}</b>
                    <span class="muted small push">"Included, read-only"</span>
                </summary>
                <pre class="drawer-body section" tabindex="0">
                    {text.to_string()}
                </pre>
            </details>
        })
    };
    let includes = Memo::new(move |_| {
        draft.current.read().as_ref().map(|current| current.context.includes.clone()).unwrap_or_default()
    });
    (move || includes.read().iter().filter_map(file).collect_view()).into_any()
}
