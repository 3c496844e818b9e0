//! What it takes for a running scheduler to go by a converted file. The checks know what a refresh refuses.

use std::collections::HashSet;

use crate::finding::{Finding, Severity};
use crate::yarn::{Config, check};

const RESTART: &str = "Restart the ResourceManager";

/// `leaves_weights` says that percentages take the place of weights that are in force.
pub fn to_put_in_force(
    draft: &Config,
    converted: &Config,
    running: Option<&Config>,
    leaves_weights: bool,
) -> Vec<String> {
    let identity = |finding: &Finding| (finding.rule, finding.key.clone());
    let known: HashSet<_> = check(draft, running).iter().map(identity).collect();
    let is_new_error = |finding: &&Finding| finding.severity == Severity::Error && !known.contains(&identity(finding));
    let (at_start, at_refresh) = (check(converted, None), check(converted, running));
    let faults: Vec<&Finding> = at_start.iter().filter(is_new_error).collect();
    let mut steps: Vec<String> =
        faults.iter().take(3).map(|fault| format!("Mend this first: {}", fault.message)).collect();
    if let Some(refusal) = at_refresh.iter().find(is_new_error).filter(|_| faults.is_empty()) {
        steps
            .push(format!("Apply it in spite of errors, with no refresh, which would be refused: {}", refusal.message));
        steps.push(format!("{RESTART}."));
        return steps;
    }
    steps.push("Review and apply. One refresh takes it, and no queue has to stop.".into());
    match at_refresh.iter().find(|finding| finding.rule == "refresh-differs-from-restart") {
        Some(difference) => steps.push(format!("{RESTART}. {}", difference.message)),
        None if leaves_weights && converted.is_legacy_mode() => steps.push(format!(
            "{RESTART} before you lower one of these percentages. Until then, each queue keeps at least the share that \
             its weight gave it."
        )),
        None => {}
    }
    steps
}
