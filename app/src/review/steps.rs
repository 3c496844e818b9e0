//! The steps of an apply, each with its live result.

use leptos::prelude::*;

use crate::protocol::{Refresh, Step, StepState};

pub fn refresh_title(refresh: Refresh) -> &'static str {
    match refresh {
        Refresh::Queues => "Refresh queues",
        Refresh::AdminAcls => "Refresh admin ACLs",
        Refresh::ServiceAcls => "Refresh service ACLs",
    }
}

pub fn steps(steps: &[Step]) -> AnyView {
    view! { <ol class="steps">{steps.iter().enumerate().map(|(index, step)| step_item(index + 1, step)).collect_view()}</ol> }.into_any()
}

fn step_item(number: usize, step: &Step) -> AnyView {
    let (class, mark, word) = match step.state {
        StepState::Waiting => ("", None, "Not started"),
        StepState::Running => ("is-running", None, "Running…"),
        StepState::Done => ("is-done", Some("check"), "Done"),
        StepState::Skipped => ("", Some("minus"), "Skipped"),
        StepState::Failed => ("is-failed", Some("close"), "Failed"),
        StepState::Unknown => ("is-unknown", Some("more"), "Unknown"),
    };
    let took = step.millis.filter(|_| step.state != StepState::Skipped).map(|millis| match millis {
        ..1000 => format!(", {millis} ms"),
        _ => format!(", {}.{} s", millis / 1000, millis % 1000 / 100),
    });
    view! {
        <li class=class>
            <span class="step-mark">{mark.map_or_else(|| number.into_any(), crate::widgets::icon)}</span>
            <div>
                <div class="section-head"><h3>{step.name.clone()}</h3><span class="step-state small push">{word}{took}</span></div>
                {(!step.output.is_empty()).then(|| view! { <pre class="console">{step.output.join("\n")}</pre> })}
            </div>
        </li>
    }
    .into_any()
}
