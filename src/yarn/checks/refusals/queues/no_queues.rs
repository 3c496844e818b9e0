//! Root has no children.

use crate::model::{Edit, Finding, Hadoop, Rule, Severity};
use crate::yarn::QueueKind;
use crate::yarn::scheduler::{Model, global};

pub const RULE: Rule = Rule {
    name: "no-queues",
    severity: Severity::Error,
    explanation: "`root.queues` must name at least one queue. From Hadoop 3.4, root may create its children instead.",
    upstream: "`CapacitySchedulerQueueManager.parseQueue`; 3.1 to 3.5",
};

pub fn check(model: &Model) -> Vec<Finding> {
    let root = &model.nodes[0];
    if !root.listed.is_empty() || (model.hadoop >= Hadoop::V3_4 && root.kind != QueueKind::Parent) {
        return Vec::new();
    }
    let finding =
        model.refusal(&RULE, root, "queues", "There are no queues: root.queues must name at least one.".into());
    let edits = vec![Edit::set(global("root.queues"), "default"), Edit::set(global("root.default.capacity"), "100")];
    vec![finding.with_fix("Add root.default", edits)]
}
