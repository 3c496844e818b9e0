//! The file changed since the draft began: how, where both sides clash, and what the admin can do about it.

use std::sync::Arc;

use leptos::prelude::*;
use queuewright_core::workbench::{Carried, Config, Edit, PREFIX, carry_over, changes, count};

use super::changes::change_list;
use super::diff::diff_card;
use crate::state::{Draft, Session};
use crate::widgets::{button, card, notice, value_chip};

/// Gives the draft's next text.
type Choice = Box<dyn Fn() -> Result<Arc<str>, String>>;

pub fn outside_edit() -> AnyView {
    let (draft, session): (Draft, Session) = (expect_context(), expect_context());
    let view = move || {
        let (disk, base, current) = (session.outside_edit.get()?, draft.base.get()?.reading, draft.current.get()?);
        let in_store = session.status.read_untracked().store.is_some();
        let configs = (|| Some([base.config()?, current.config()?, disk.reading.config()?]))();
        let fixed = |text: &Arc<str>| -> Choice {
            let text = text.clone();
            Box::new(move || Ok(text.clone()))
        };
        let choice = |looks, label: &'static str, text: Choice| {
            let (disk, mine) = (disk.clone(), current.text.clone());
            button(looks, label, move || match text() {
                Ok(text) => {
                    session.run.set(None);
                    // As an edit of the old draft, so that Undo brings that back.
                    session.rebase(disk.clone(), Some(mine.clone()));
                    draft.replace(text);
                }
                Err(why) => draft.refusal.set(Some(why)),
            })
        };
        let replace = || choice("", "Replace it with my draft", fixed(&current.text));
        let (remark, first, clashes) = match configs.map(|sides| (sides, carry_over(sides[0], sides[1], sides[2]))) {
            Some((sides, Ok(carried))) => {
                let (table, resolved) = clashes(&carried, sides);
                (remark_on(&carried), choice("primary", "Carry my changes over", resolved), table)
            }
            Some((_, Err(reason))) => (format!("Your changes cannot be carried over. {reason}"), replace(), None),
            None => {
                ("One of the files cannot be read, so your changes cannot be carried over.".into(), replace(), None)
            }
        };
        let body = view! {
            <p><b>"The "{session.status.read_untracked().holder()}" changed since your draft began, so the draft cannot be applied as it is. "</b>{remark}</p>
            <div class="row">{first} {choice("", "Drop my draft", fixed(&disk.reading.text))}</div>
        };
        let theirs = base.config().zip(disk.reading.config()).map(|(base, disk)| changes(base, disk));
        let in_words = theirs.filter(|theirs| !theirs.is_empty()).map(|theirs| {
            card(
                if in_store { "What changed in the store" } else { "What changed on disk" },
                change_list(Signal::stored(theirs), false),
            )
        });
        let exact = diff_card(
            if in_store { "In the store since then" } else { "On disk since then" }.into(),
            &base.text,
            &disk.reading.text,
            ().into_any(),
        );
        Some((notice("warn", body.into_any()), clashes, in_words, exact))
    };
    view.into_any()
}

fn remark_on(carried: &Carried<Config>) -> String {
    let remark = match carried.overridden.len() {
        0 => "Carrying your changes over keeps these too, and you review the result.".into(),
        clashes => format!("You both changed {}: choose below which value stays.", count(clashes, "key")),
    };
    remark + if carried.whole { "" } else { " Only your values come along, not edits of comments or layout." }
}

/// The keys that both changed, side by side, and the text with the admin's choice for each.
fn clashes(carried: &Carried<Config>, [base, mine, theirs]: [&Config; 3]) -> (Option<AnyView>, Choice) {
    let yielded = RwSignal::new(Vec::<String>::new());
    let row = |key: &String| {
        let name = key.strip_prefix(PREFIX).unwrap_or(key).to_owned();
        let option = |side: &Config, yields: bool| {
            let own = key.clone();
            let choose = move |_| {
                yielded.write().retain(|other| *other != own);
                yielded.write().extend(yields.then(|| own.clone()));
            };
            let label = format!("{} value of {name}", if yields { "Their" } else { "My" });
            view! { <td><label class="row"><input type="radio" name=key.clone() aria-label=label checked=!yields on:change=choose />{value_chip(side.value(key), false)}</label></td> }
        };
        view! { <tr><th scope="row"><code>{name.clone()}</code></th><td>{value_chip(base.value(key), false)}</td>{option(mine, false)}{option(theirs, true)}</tr> }
    };
    let table = (!carried.overridden.is_empty()).then(|| {
        let table = view! {
            <table class="table clashes">
                <thead><tr><th>"Key"</th><th>"Was"</th><th>"In your draft"</th><th>"On disk now"</th></tr></thead>
                <tbody>{carried.overridden.iter().map(row).collect_view()}</tbody>
            </table>
        };
        card("Where you both changed it", table.into_any())
    });
    let (merged, theirs) = (carried.config.clone(), theirs.clone());
    let resolved = move || {
        let reverts = Some(yielded.get()).filter(|keys| !keys.is_empty()).map(|keys| Edit::Revert { keys });
        Ok(merged.edit(reverts.as_slice(), Some(&theirs)).map_err(|error| error.to_string())?.text())
    };
    (table, Box::new(resolved))
}
