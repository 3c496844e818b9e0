//! The file changed since the draft began: how, and what the admin can do about it.

use leptos::prelude::*;
use queuewright_core::workbench::{PREFIX, carry_over, changes, listed};

use super::changes::change_list;
use super::diff::diff_card;
use crate::state::{Draft, Session};
use crate::widgets::{button, notice};

pub fn outside_edit() -> AnyView {
    let (draft, session): (Draft, Session) = (expect_context(), expect_context());
    let view = move || {
        let (disk, base, current) = (session.outside_edit.get()?, draft.base.get()?.reading, draft.current.get()?);
        let theirs =
            base.config().zip(disk.reading.config()).map(|(base, disk)| changes(base, disk)).unwrap_or_default();
        let carried = (|| Some(carry_over(base.config()?, current.config()?, disk.reading.config()?)))();
        let (remark, carry) = match carried {
            Some(Ok(carried)) => {
                let mut remark = String::from("Carrying your changes over keeps these too, and you review the result.");
                if !carried.overridden.is_empty() {
                    let keys = listed(carried.overridden.iter().map(|key| key.strip_prefix(PREFIX).unwrap_or(key)));
                    remark = format!(
                        "You both changed {keys}: carrying over keeps your value there, and their other changes."
                    );
                }
                if !carried.whole {
                    remark += " Only your values come along, not edits of comments or layout.";
                }
                (remark, Some(("Carry my changes over", carried.config.text())))
            }
            Some(Err(reason)) => (format!("Your changes cannot be carried over. {reason}"), None),
            None => ("One of the files cannot be read, so your changes cannot be carried over.".into(), None),
        };
        let choice = |looks, label: &'static str, text: Option<std::sync::Arc<str>>| {
            let (disk, mine) = (disk.clone(), current.text.clone());
            button(looks, label, move || {
                session.run.set(None);
                // As an edit of the old draft, so that Undo brings that back.
                session.rebase(disk.clone(), Some(mine.clone()));
                draft.replace(text.clone().unwrap_or_else(|| disk.reading.text.clone()));
            })
        };
        let first = match carry {
            Some((label, text)) => choice("primary", label, Some(text)),
            None => choice("", "Replace it with my draft", Some(current.text.clone())),
        };
        let body = view! {
            <p><b>"The file changed since your draft began, so the draft cannot be applied as it is. "</b>{remark}</p>
            <div class="row">{first} {choice("", "Drop my draft", None)}</div>
        };
        let in_words = (!theirs.is_empty()).then(|| {
            view! { <section class="card"><div class="card-head"><h2>"What changed on disk"</h2></div>{change_list(Signal::stored(theirs), false)}</section> }
        });
        Some(
            view! { {notice("warn", body.into_any())} {in_words} {diff_card("On disk since then".into(), &base.text, &disk.reading.text, ().into_any())} },
        )
    };
    view.into_any()
}
