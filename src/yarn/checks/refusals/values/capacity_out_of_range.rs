//! A percentage or a weight is too large, or negative.

use crate::model::{Finding, Rule, Severity};
use crate::yarn::java;
use crate::yarn::scheduler::{Model, Problem};

pub const RULE: Rule = Rule {
    name: "capacity-out-of-range",
    severity: Severity::Error,
    explanation: "A capacity is a percentage from 0 to 100, or a weight from `0w` to `10000w`. A label's maximum \
        capacity is from 0 to 100 too: -1 means no limit only in the default partition.",
    upstream: "`CapacitySchedulerConfiguration`; 3.1 to 3.5",
};

pub fn check(model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    for fault in &model.faults {
        let Problem::OutOfRange(range) = fault.problem else { continue };
        let message = format!("{} is {}, and must be {range}.", model.subject(&fault.key), java::trim(&fault.value));
        let finding = model.refusal_of_key(&RULE, &fault.key, fault.when, message);
        findings.push(if fault.key.ends_with("maximum-capacity") { finding.with_value("100") } else { finding });
    }
    findings
}
