//! The lists that a refresh of the admin or service ACLs would load, and the review's tick boxes for the two.

use leptos::prelude::*;
use queuewright_core::workbench::yarn::ClusterList;

use crate::protocol::{AclPreview, Refresh};
use crate::state::Session;
use crate::widgets::{notice, value_chip};

pub fn preview_of(session: Session, refresh: Refresh) -> Option<AclPreview> {
    session.status.read().acl_previews.iter().find(|preview| preview.refresh == refresh).cloned()
}

pub fn acl_lists(preview: AclPreview) -> AnyView {
    if let Some(why) = preview.obstacle {
        return notice("danger", view! { <p>{why}</p> }.into_any());
    }
    let row = |list: ClusterList| {
        let (value, words) = (value_chip(list.value.as_deref(), false), list.in_words());
        view! { <dt><code>{list.key}</code></dt><dd>{value}" "{words}</dd> }
    };
    let remarks = preview.remarks.into_iter().map(|remark| notice("warn", view! { <p>{remark}</p> }.into_any()));
    view! {
        <div class="acl-lists stack small">
            <p class="muted wrap">"The ResourceManager loads this from "<code>{preview.file}</code></p>
            <dl>{preview.lists.into_iter().map(row).collect_view()}</dl>
            {remarks.collect_view()}
        </div>
    }
    .into_any()
}

/// Each shows its lists while it is ticked.
pub fn section(session: Session, chosen: RwSignal<Vec<Refresh>>) -> AnyView {
    let tick_box = move |refresh: Refresh| {
        let toggle = move |event| {
            let mut chosen = chosen.write();
            chosen.retain(|other| *other != refresh);
            chosen.extend(event_target_checked(&event).then_some(refresh));
        };
        let is_ticked = Memo::new(move |_| chosen.read().contains(&refresh));
        let preview = Memo::new(move |_| preview_of(session, refresh).filter(|_| is_ticked.get()));
        view! {
            <label class="row">
                <input type="checkbox" prop:checked=is_ticked disabled=move || session.is_applying() on:change=toggle />
                {refresh.title()}
            </label>
            {move || preview.get().map(acl_lists)}
        }
    };
    let offered: Vec<Refresh> = session.status.read_untracked().acl_previews.iter().map(|one| one.refresh).collect();
    let section = (!offered.is_empty()).then(|| {
        view! {
            <section class="section stack">
                <div class="section-head"><h2>"Other refreshes"</h2><span class="muted small push">"A queue change needs neither"</span></div>
                {offered.into_iter().map(tick_box).collect_view()}
            </section>
        }
    });
    section.into_any()
}
