//! The default lifetime of applications is longer than their maximum.

use crate::model::{Finding, Hadoop, Rule, Severity};
use crate::yarn::scheduler::{Model, Node};

pub const RULE: Rule = Rule {
    name: "lifetime-above-maximum",
    severity: Severity::Error,
    explanation: "`default-application-lifetime` cannot exceed the queue's `maximum-application-lifetime`, its own \
        or inherited.",
    upstream: "`QueueAppLifetimeAndLimitSettings`; 3.1 to 3.5",
};

pub fn check(model: &Model) -> Vec<Finding> {
    let finding = |node: &Node| {
        let maximum = node.maximum_lifetime;
        let default = node.default_lifetime.filter(|&default| maximum > 0 && default > maximum && !node.is_faulty)?;
        let message = format!(
            "The default lifetime of {} is {default} seconds, above its maximum of {maximum}.",
            model.name(node)
        );
        Some(model.refusal(&RULE, node, "default-application-lifetime", message).with_value(&maximum.to_string()))
    };
    // From 3.4, root is not checked.
    model.nodes.iter().skip(usize::from(model.hadoop >= Hadoop::V3_4)).filter_map(finding).collect()
}
