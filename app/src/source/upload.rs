//! Files from the admin's computer.

use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use queuewright_core::xml::{MAX_FILE_BYTES, too_large};
use queuewright_core::yarn::is_exchanged;

use super::key_values::take_in;
use crate::browser;
use crate::state::{Draft, Place};

/// A file's name, and its text or why it has none.
pub type Upload = (String, Result<String, String>);

pub fn file_button(label: &'static str, take: Callback<Upload>) -> AnyView {
    let (input, place): (_, Place) = (NodeRef::<Input>::new(), expect_context());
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
            // The admin may have left the page meanwhile.
            untrack(|| take.try_run((file.name(), decoded.map(|text| String::from_utf8_lossy(&text).into()))));
        });
    };
    view! {
        <label class="button file-button">
            {label} <input type="file" class="visually-hidden" node_ref=input on:change=on_change />
        </label>
    }
    .into_any()
}

pub fn upload_as_draft(draft: Draft) -> AnyView {
    let take = move |text: String| {
        if draft.context().scheduler.features().has_flat_keys && is_exchanged(&text) {
            return take_in(draft, &text, None).map(drop);
        }
        draft.replace(text);
        Ok(())
    };
    file_button("Upload as draft", Callback::new(move |(_, text): Upload| draft.refusal.set(text.and_then(take).err())))
}
