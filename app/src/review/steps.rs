//! The steps of an apply, each with its live result.

use leptos::prelude::*;
use queuewright_core::workbench::listed;

use super::mirrors;
use crate::protocol::{Refresh, Status, Step, StepState};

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

/// The steps that an apply would take, before there is a run to show.
pub fn planned(status: &Status, refreshes: &[Refresh], draining: &[String]) -> Vec<Step> {
    let step = |name: &str, output: &[&str], on: bool| Step {
        name: name.into(),
        state: if on { StepState::Waiting } else { StepState::Skipped },
        output: output.iter().map(|&line| line.into()).collect(),
        millis: None,
    };
    let mut steps = Vec::new();
    if !draining.is_empty() {
        steps.push(step(
            &format!("Stop {}", listed(draining)),
            &["No new application is taken there. No other queue stops."],
            true,
        ));
        steps.push(step(
            "Wait for its applications",
            &["The whole draft waits with them. You can cancel until they have finished."],
            true,
        ));
    }
    steps.extend([
        step("Confirm the starting point", &[], true),
        step("Back up", &[], true),
        step("Write", &[&status.destination()], true),
    ]);
    steps.extend(mirrors::planned_step(&status.copies));
    if status.refreshes.contains(&Refresh::Queues) {
        steps.extend(["Refresh", "Read back"].map(|name| step(name, &[], refreshes.contains(&Refresh::Queues))));
    }
    let of_acls = Refresh::ACLS.into_iter().filter(|refresh| refreshes.contains(refresh));
    steps.extend(of_acls.map(|refresh| step(refresh.title(), &[], true)));
    steps
}
