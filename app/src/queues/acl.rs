//! The ACL editor. The choice, the chips and the stored value are three views of one string.

use leptos::prelude::*;
use queuewright_core::workbench::{Acl, AclKind, Config, Edit, Principal};

use super::chips::chips;
use crate::widgets::{Stored, change_marks, findings_at, line_link, segmented, value_chip, value_input};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    NotSet,
    Nobody,
    Everyone,
    OnlyThese,
}

const CHOICES: [Choice; 4] = [Choice::NotSet, Choice::Nobody, Choice::Everyone, Choice::OnlyThese];

pub fn editor(queue: &str, kind: AclKind) -> AnyView {
    let title = if kind == AclKind::Submit { "Submit" } else { "Administer" };
    let key = Config::key(queue, kind.field());
    let stored = Stored::of(key.clone());
    let is_root = queue == "root";
    // "Only these" with no name yet stores one space, as "Nobody" does.
    let wants_names = RwSignal::new(false);
    let choice = Memo::new(move |_| match stored.value.read().as_deref().map(Acl::parse) {
        None => Choice::NotSet,
        Some(acl) if acl.everyone => Choice::Everyone,
        Some(acl) if acl.is_nobody() && !wants_names.get() => Choice::Nobody,
        Some(_) => Choice::OnlyThese,
    });
    // Arrow keys pass through the other choices, which must not cost the admin the list.
    let last_list = StoredValue::new(None::<String>);
    let choose = Callback::new(move |index: usize| {
        if choice.get_untracked() == Choice::OnlyThese {
            last_list.set_value(stored.value.get_untracked());
        }
        wants_names.set(CHOICES[index] == Choice::OnlyThese);
        match CHOICES[index] {
            Choice::NotSet => stored.set(None),
            Choice::Nobody => stored.set(Some(Acl::NOBODY)),
            Choice::Everyone => stored.set(Some(Acl::EVERYONE)),
            Choice::OnlyThese => stored.set(Some(last_list.get_value().as_deref().unwrap_or(Acl::NOBODY))),
        }
    });
    let chosen = Signal::derive(move || choice.get() as usize);
    let names = move |principal, label: &'static str, placeholder| {
        let value = move || stored.value.get_untracked().unwrap_or_default();
        let write = move |value: String| {
            wants_names.set(true);
            stored.draft.try_edit(&[Edit::set(stored.key.get_value(), value)])
        };
        let add = Callback::new(move |names: Vec<String>| {
            let added = names.iter().try_fold(value(), |value, name| Acl::add(&value, principal, name));
            write(added.map_err(|error| error.to_string())?)
        });
        let remove = Callback::new(move |name: String| write(Acl::remove(&value(), principal, &name)));
        let listed = Memo::new(move |_| Acl::parse(&stored.text().read()).names(principal).to_vec());
        view! {
            <span class="acl-label">{label}</span>
            {chips(format!("{title}: {}", label.to_lowercase()), placeholder, listed.into(), add, remove)}
        }
    };
    let has_chips = Memo::new(move |_| choice.get() == Choice::OnlyThese);
    view! {
        <section class="section acl" aria-label=title>
            <div class="section-head"><h3>{title}</h3><code class="muted">{kind.field()}</code>{change_marks(stored)}</div>
            <span class="acl-label">"Allow"</span>
            {segmented(title.into(), &["Not set", "Nobody", "Everyone", "Only these"], chosen, choose)}
            {move || has_chips.get().then(|| untrack(|| (names(Principal::User, "Users", "Add a user"), names(Principal::Group, "Groups", "Add a group"))))}
            <span class="acl-label">"Stored as"</span>
            <div>
                {value_input(stored, format!("{title}: exact stored value"))}
                <p class="acl-hint"><span>{move || meaning(stored, is_root)}</span>{line_link(stored)}</p>
                {move || stored.is_changed().then(|| view! { <p class="acl-hint">"Was"{value_chip(stored.old_value.read().as_deref(), false)}</p> })}
            </div>
            {findings_at(vec![key])}
        </section>
    }
    .into_any()
}

/// How YARN reads the stored value.
fn meaning(stored: Stored, is_root: bool) -> AnyView {
    let expanded = stored.draft.with_config(|config| config.get(&stored.key.read_value()).map(String::from)).flatten();
    let empty = if stored.is_empty_element.get() { "Hadoop reads an empty element as not set. " } else { "" };
    match expanded.as_deref() {
        None if is_root => {
            view! { <span class="warn">{empty}"On root, not set means "<b>"everyone"</b>"."</span> }.into_any()
        }
        None => format!("{empty}Not set adds nobody to those whom its ancestors admit.").into_any(),
        Some(Acl::NOBODY) if is_root => "One space means nobody.".into_any(),
        Some(Acl::NOBODY) => "One space adds nobody to those whom its ancestors admit.".into_any(),
        Some(value) => match Acl::parse(value) {
            acl if value.starts_with(' ') && acl.groups.len() == 1 => {
                format!("The leading space makes this {}, not a user.", acl.in_words()).into_any()
            }
            acl => format!("Admits {}.", acl.in_words()).into_any(),
        },
    }
}
