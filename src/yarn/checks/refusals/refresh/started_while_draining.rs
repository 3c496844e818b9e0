//! In Hadoop 3.1, a refresh starts a queue that is still draining.

use crate::model::{Finding, Hadoop, Rule, Severity, State};
use crate::yarn::scheduler::{Model, Node, Running};

pub const RULE: Rule = Rule {
    name: "started-while-draining",
    severity: Severity::Error,
    explanation: "In Hadoop 3.1, a stopped queue cannot start again until its last application has ended. Wait for \
        the applications, or kill them.",
    upstream: "`AbstractCSQueue.activeQueue`; 3.1",
};

pub fn check(model: &Model, running: &Running) -> Vec<Finding> {
    let finding = |node: &Node| {
        running.kept(node).filter(|old| old.state == State::Draining)?;
        let message = format!(
            "{} is still draining, so Hadoop 3.1 cannot start it. Wait until its applications have finished.",
            node.path
        );
        Some(model.refusal(&RULE, node, "state", message))
    };
    let is_started = |node: &&Node| model.hadoop == Hadoop::V3_1 && node.own_state == Some(State::Running);
    model.nodes.iter().filter(is_started).filter_map(finding).collect()
}
