//! What Ambari holds besides the queues: edits that this refresh would also deploy, and config groups.

use leptos::prelude::*;
use queuewright_core::plan::{Override, Undeployed};
use queuewright_core::text::listed;
use queuewright_protocol::OwnerState;

use crate::state::Session;
use crate::widgets::card;

pub fn cards() -> AnyView {
    let session: Session = expect_context();
    let state = Memo::new(move |_| session.status.read().owner.clone().filter(|_| !session.is_applying()));
    let cards = move || {
        let OwnerState { undeployed, overrides, .. } = state.get()?;
        let undeployed = undeployed.into_iter().map(|Undeployed { file, keys }| (file, keys));
        let overrides = overrides
            .into_iter()
            .map(|Override { group, hosts, file, keys }| (format!("{group}: {file} on {}", listed(hosts)), keys));
        let undeployed = key_lists("Also deployed: other edits that wait in Ambari", undeployed.collect());
        Some((
            undeployed.map(|card| view! { <div class="unrefreshed">{card}</div> }),
            key_lists("Config groups that give a ResourceManager other values", overrides.collect()),
        ))
    };
    cards.into_any()
}

fn key_lists(title: &'static str, lists: Vec<(String, Vec<String>)>) -> Option<AnyView> {
    let item = |(place, keys): (String, Vec<String>)| {
        view! {
            <li>
                <div class="list-body">
                    <p>
                        <b>{place}</b>
                    </p>
                    <p class="muted small lines">
                        <code>{keys.join("\n")}</code>
                    </p>
                </div>
            </li>
        }
    };
    let items = (!lists.is_empty()).then(|| lists.into_iter().map(item).collect_view())?;
    Some(card(title, view! { <ul class="list">{items}</ul> }.into_any()))
}
