//! The Access page: one question with its answer, and who may do what everywhere.

mod answer;
mod asker;
mod diff;
pub mod lock_down;
mod matrix;

pub use answer::{path_table, stored_chip, verdict};
pub use asker::Asking;
pub use diff::diff_list;

use leptos::prelude::*;
use queuewright_core::workbench::{AclKind, Config, Question, Remark, Tone, ask};

use crate::state::{Draft, Place};
use crate::widgets::{select, when_readable};

pub fn page() -> AnyView {
    view! { <main class="page"><h1 class="visually-hidden">"Access"</h1>{when_readable(content)}</main> }.into_any()
}

fn content() -> AnyView {
    let (draft, place): (Draft, Place) = (expect_context(), expect_context());
    let asking = Asking::new();
    let action = Signal::derive(move || place.param("action").unwrap_or("submit".into()));
    let question = Memo::new(move |_| {
        let kind = if action.get() == "administer" { AclKind::Administer } else { AclKind::Submit };
        Some(Question { asker: asking.asker()?, kind, queue: place.param("queue").filter(|queue| !queue.is_empty())? })
    });
    let answer = move || {
        let Some(question) = question.get() else {
            return view! { <p class="section muted">"Name a user and a queue, or pick a cell below."</p> }.into_any();
        };
        let Some(mut answer) = asking.with_config(|config| ask(config, &question)) else {
            return view! { <p class="section muted">"The file on disk cannot be read."</p> }.into_any();
        };
        answer.remarks.extend(asking.groups_remark());
        if let Some(other) = asking.with_other(|config| ask(config, &question)).filter(|_| draft.is_dirty.get()) {
            let side = if asking.is_live() { "In the draft" } else { "Live" };
            answer.remarks.push(Remark { tone: Tone::Info, text: format!("{side}: {}.", other.headline) });
        }
        view! {
            <div class="answer">
                {verdict(answer.allowed, answer.headline, answer.reason, answer.remarks)}
                {path_table(answer.steps, &question.asker.user, asking.is_live())}
            </div>
        }
        .into_any()
    };
    let actions = AclKind::BOTH.map(|kind| (kind.verb().into(), kind.verb_for_queue().into())).to_vec();
    let choose_action = Callback::new(move |action: String| place.set_params(&[("action", Some(&action))]));
    view! {
        <section class="card" aria-label="Question">
            <div class="question">
                <span>"Can"</span>
                {asking.fields()}
                <label><span class="visually-hidden">"Action"</span>{select(actions, action, choose_action)}</label>
                {asking.param_field("queue", "Queue", queue_paths(draft))}
                <span>"?"</span>
                {asking.side_and_link()}
            </div>
            {answer}
        </section>
        {matrix::matrix(asking)}
    }
    .into_any()
}

pub fn queue_paths(draft: Draft) -> Vec<String> {
    let paths = |config: &Config| config.tree.ids().map(|id| config.tree[id].path.to_string()).collect();
    draft.with_config(paths).unwrap_or_default()
}
