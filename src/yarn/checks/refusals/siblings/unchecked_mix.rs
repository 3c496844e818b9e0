//! Siblings mix percentages and absolute resources in a way that the scheduler overlooks.

use super::family::Family;
use super::mixed_siblings;
use crate::model::{Finding, Rule, Severity};
use crate::yarn::scheduler::Model;

pub const RULE: Rule = Rule {
    name: "unchecked-mix",
    severity: Severity::Warning,
    explanation: "Siblings mix percentages and absolute resources in legacy mode. The scheduler overlooks this under \
        root before Hadoop 3.4, and later when the absolute ones happen to come last. It then checks no sum, \
        and may guarantee the same resources twice.",
    upstream: "",
};

pub fn check(model: &Model, family: &Family) -> Vec<Finding> {
    let consequence = "The scheduler overlooks this mix, and may guarantee the same resources twice.";
    mixed_siblings::finding(model, family, &RULE, &family.uses, consequence).into_iter().collect()
}
