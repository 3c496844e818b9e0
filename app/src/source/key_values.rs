//! Pasting and exporting `key=value` lines.

use leptos::prelude::*;
use queuewright_core::workbench::{count, export_key_values, paste_key_values};

use crate::browser;
use crate::state::{Draft, Scratch};
use crate::widgets::{button, notice};

pub fn panels() -> AnyView {
    let draft: Draft = expect_context();
    let (pasted, replace) = (expect_context::<Scratch>().pasted, RwSignal::new(false));
    let outcome = RwSignal::new(None::<Result<String, String>>);
    let exported = Memo::new(move |_| draft.with_yarn(export_key_values).unwrap_or_default());
    let take = move || {
        let edits = draft
            .with_yarn(|config| paste_key_values(config, &pasted.read(), replace.get()))
            .ok_or("Mend the XML first.")?;
        draft.try_edit(&edits.map_err(|error| error.to_string())?)?;
        let emptied = match pasted
            .read()
            .lines()
            .filter(|line| line.split_once('=').is_some_and(|(_, value)| value.is_empty()))
            .count()
        {
            0 => String::new(),
            lines => format!(
                " {} had no value: that leaves an empty element, which Hadoop reads as not set.",
                count(lines, "line")
            ),
        };
        pasted.set(String::new());
        Ok(format!("The draft now has {}.{emptied}", count(draft.changes.read().len(), "change")))
    };
    let report = move || {
        outcome.get().map(|outcome| match outcome {
            Ok(sentence) => notice("ok", view! { <p role="status">{sentence}</p> }.into_any()),
            Err(reason) => notice("danger", view! { <p role="alert">{reason}" Nothing was changed."</p> }.into_any()),
        })
    };
    view! {
        <div class="pane-scroll columns section key-values">
            <section hidden=draft.is_frozen>
                <div class="section-head"><h2>"Paste"</h2><span class="muted small">"Split at the first =. A value is never trimmed, so a trailing space counts."</span></div>
                <textarea
                    class="field mono"
                    data-own-undo=""
                    aria-label="Lines to paste"
                    placeholder="yarn.scheduler.capacity.root.default.capacity=100"
                    wrap="off"
                    spellcheck="false"
                    prop:value=pasted
                    on:input=move |event| pasted.set(event_target_value(&event))
                ></textarea>
                {report}
                <div class="row">
                    {button("primary", "Put into the draft", move || outcome.set(Some(take())))}
                    <label class="row">
                        <input type="checkbox" on:change=move |event| replace.set(event_target_checked(&event)) />
                        "Remove the keys that these lines leave out"
                    </label>
                </div>
            </section>
            <section>
                <div class="section-head"><h2>"Export"</h2><span class="muted small">"The draft, in the file's order."</span></div>
                <textarea class="field mono is-locked" aria-label="Exported lines" wrap="off" readonly prop:value=exported></textarea>
                <div class="row">
                    {button("", "Download lines", move || browser::download("capacity-scheduler.txt", &browser::text_blob(&exported.read())))}
                </div>
            </section>
        </div>
    }
    .into_any()
}
