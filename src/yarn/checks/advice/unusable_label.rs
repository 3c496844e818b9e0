//! Capacity on a label that the queue cannot draw on.

use super::survey::{Setting, Survey};
use crate::finding::{Finding, Rule, Severity};
use crate::yarn::catalogue::accessible_labels;
use crate::yarn::{Capacity, Hadoop, Scope};

pub const RULE: Rule = Rule {
    name: "unusable-label-capacity",
    severity: Severity::Warning,
    explanation: "The queue has capacity on a label that is not among its `accessible-node-labels`, or of which its \
                  parent has none to pass on. In Hadoop 3.3 root needs a capacity key for the label too.",
    upstream: "",
};

pub fn check(survey: &Survey) -> Vec<Finding> {
    let config = survey.config;
    let is_nothing = |capacity| matches!(capacity, Capacity::Unset | Capacity::Percent(0.0));
    let finding = |setting: &Setting| {
        let (queue, label) = (setting.queue.filter(|_| setting.parts.template.is_none())?, setting.parts.name);
        let parent = config.tree[queue].parent.filter(|_| !is_nothing(Capacity::parse(Some(&setting.value))))?;
        let parent_has_none = match config.capacity(parent, label) {
            capacity if parent == 0 => config.context.hadoop == Hadoop::V3_3 && capacity == Capacity::Unset,
            capacity => is_nothing(capacity),
        };
        let problem = match accessible_labels(config, queue) {
            Some(labels) if !labels.iter().any(|accessible| accessible == label) => {
                "that is not among its accessible-node-labels".into()
            }
            _ if parent_has_none => format!("gets nothing, as {} has none", config.tree[parent].path),
            _ => return None,
        };
        Some(setting.finding(
            &RULE,
            config,
            format!("{} has capacity on the label {label}, but {problem}.", setting.parts.queue),
        ))
    };
    let is_label_capacity =
        |setting: &&Setting| (setting.parts.spec.scope, setting.parts.spec.field) == (Scope::Label, "capacity");
    survey.known.iter().filter(is_label_capacity).filter_map(finding).collect()
}
