//! Where one submission lands, rule by rule, and whether that queue takes it.

use leptos::prelude::*;
use queuewright_core::workbench::{Asker, RuleOutcome, Scheduler, Submission, TraceStep, place as place_submission};

use crate::access::{Asking, path_table, queue_paths, verdict};
use crate::state::{Draft, Place};

pub fn tester() -> AnyView {
    let (draft, place): (Draft, Place) = (expect_context(), expect_context());
    let asking = Asking::new();
    let given = move |name| place.param(name).filter(|value| !value.is_empty());
    let result = move || {
        let items =
            |name| given(name).unwrap_or_default().split(',').map(|item| item.trim().to_owned()).collect::<Vec<_>>();
        let tag = |pair: &String| pair.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
        let namespace = given("namespace").map(|namespace| ("namespace".to_owned(), namespace));
        let groups = items("first-groups").into_iter().filter(|group| !group.is_empty()).collect();
        let submission = Submission {
            asker: asking.asker()?,
            queue: given("queue"),
            name: given("name"),
            priority: None,
            tags: items("tags").iter().filter_map(tag).chain(namespace).collect(),
            earlier: given("first").map(|user| Asker { user, groups, real_user: None }),
        };
        let mut placement = asking.with_config(|config| place_submission(config, &submission))?;
        placement.remarks.extend(asking.groups_remark());
        let checked = submission.earlier.as_ref().filter(|_| placement.joins).unwrap_or(&submission.asker);
        Some(view! {
            <div class="answer">
                {verdict(placement.accepted, placement.headline, placement.reason, placement.remarks)}
                <div>
                    {trace(placement.trace)}
                    {placement.access.map(|answer| path_table(answer.steps, &checked.user, asking.is_live()))}
                </div>
            </div>
        })
    };
    let is_pod = expect_context::<Scheduler>() == Scheduler::YuniKorn;
    let field = move |name, label| asking.param_field(name, label, Vec::new());
    let of_pod = move || {
        view! {
            <div class="question question-more">
                <span>"with"</span>
                {field("name", "Application id")}
                {field("tags", "Other tags, as K=V")}
                <span title="With the same application id, or with none in the same namespace">"after a first pod by"</span>
                {field("first", "First user")}
                <span>"in"</span>
                {field("first-groups", "Their groups")}
            </div>
        }
    };
    view! {
        <section class="card" aria-label="Tester">
            <div class="question">
                <span>"When"</span>
                {asking.fields()}
                <span>{if is_pod { "starts a pod in" } else { "submits" }}</span>
                {if is_pod { field("namespace", "Namespace") } else { field("name", "Application name") }}
                <span>{if is_pod { "for" } else { "to" }}</span>
                {asking.param_field("queue", "Requested queue", queue_paths(draft))}
                {asking.side_and_link()}
            </div>
            {is_pod.then(of_pod)}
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
