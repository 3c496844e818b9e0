//! A queue says RUNNING under a parent that the file stops.

use crate::edit::Edit;
use crate::finding::{Finding, Rule, Severity};
use crate::yarn::State;
use crate::yarn::scheduler::{Model, Node, Origin};

pub const RULE: Rule = Rule {
    name: "running-under-stopped",
    severity: Severity::Error,
    explanation: "A queue cannot be `RUNNING` while its parent is `STOPPED`, by its own key or by an ancestor's.",
    upstream: "`QueueStateHelper.initializeState`; 3.3, 3.4 and 3.5",
};

pub fn check(model: &Model) -> Vec<Finding> {
    let finding = |node: &Node| {
        let parent = model.parent(node).filter(|parent| parent.state == State::Stopped)?;
        let message =
            format!("The state of {} cannot be RUNNING while {} is stopped.", model.name(node), model.name(parent));
        let finding = model.refusal(&RULE, node, "state", message);
        Some(match node.origin {
            Origin::Listed => finding.with_fix("Stop it too", vec![Edit::Stop { queue: node.path.to_string() }]),
            _ => finding.with_removal(),
        })
    };
    // A live dynamic queue is stopped along with its parent, and is not built anew.
    let built = model.nodes.iter().filter(|node| node.origin != Origin::Dynamic);
    built.filter(|node| node.own_state == Some(State::Running)).filter_map(finding).collect()
}
