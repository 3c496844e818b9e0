//! Where one submission lands, rule by rule, and whether that queue takes it.

use leptos::prelude::*;
use queuewright_core::workbench::{RuleOutcome, Submission, TraceStep, place as place_submission};

use crate::access::{Asking, path_table, queue_paths, verdict};
use crate::state::{Draft, Place};

pub fn tester() -> AnyView {
    let (draft, place): (Draft, Place) = (expect_context(), expect_context());
    let asking = Asking::new();
    let given = move |name| place.param(name).filter(|value| !value.is_empty());
    let result = move || {
        let submission =
            Submission { asker: asking.asker()?, queue: given("queue"), name: given("name"), ..Submission::default() };
        let mut placement = asking.with_config(|config| place_submission(config, &submission))?;
        placement.remarks.extend(asking.groups_remark());
        Some(view! {
            <div class="answer">
                {verdict(placement.accepted, placement.headline, placement.reason, placement.remarks)}
                <div>
                    {trace(placement.trace)}
                    {placement.access.map(|answer| path_table(answer.steps, &submission.asker.user, asking.is_live()))}
                </div>
            </div>
        })
    };
    view! {
        <section class="card" aria-label="Tester">
            <div class="question">
                <span>"When"</span>
                {asking.fields()}
                <span>"submits"</span>
                {asking.param_field("name", "Application name", Vec::new())}
                <span>"to"</span>
                {asking.param_field("queue", "Requested queue", queue_paths(draft))}
                {asking.side_and_link()}
            </div>
            {move || result().map_or_else(|| view! { <p class="section muted">"Name a user to see where a submission lands."</p> }.into_any(), IntoAny::into_any)}
        </section>
    }
    .into_any()
}

fn trace(steps: Vec<TraceStep>) -> AnyView {
    let is_empty = steps.is_empty();
    let row = |step: TraceStep| {
        let (word, decides) = match step.outcome {
            RuleOutcome::NoMatch => ("No match", false),
            RuleOutcome::PassedOn => ("Passed on", false),
            RuleOutcome::Placed => ("Places", true),
            RuleOutcome::Rejected => ("Rejects", true),
            RuleOutcome::NotTried => ("Not tried", false),
        };
        view! {
            <tr class:is-selected=decides>
                <th scope="row">{step.index + 1}</th>
                <td><code>{step.text}</code></td>
                <td class=if decides { "accent" } else { "muted" }>{word}</td>
                <td class="muted">{(step.outcome != RuleOutcome::NotTried).then_some(step.detail)}</td>
            </tr>
        }
    };
    view! {
        <table class="table path trace" hidden=is_empty>
            <thead><tr><th>"Rule"</th><th>"Text"</th><th>"Outcome"</th><th>"Why"</th></tr></thead>
            <tbody>{steps.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
