//! Two leaves have one name, in a release that knows queues by name.

use crate::model::{Finding, QueueId, Rule, Severity};
use crate::yarn::config::Holder;
use crate::yarn::scheduler::Model;

pub const RULE: Rule = Rule {
    name: "duplicate-leaf-name",
    severity: Severity::Error,
    explanation: "In Hadoop 3.1 and 3.2, each leaf needs a name that no other leaf has, even under another parent. A \
        list cannot name a leaf twice either.",
    upstream: "`CapacitySchedulerQueueManager.parseQueue`; 3.1 and 3.2",
};

pub fn check(model: &Model) -> Vec<Finding> {
    let (config, hadoop) = (model.config, model.hadoop);
    let finding = |&(other, leaf): &(Holder, QueueId)| {
        let (first, second) = (other.path(config), &model.nodes[leaf]);
        let message = match first == *second.path {
            true => format!("The leaf {first} is listed twice, which Hadoop {hadoop} refuses."),
            false => format!(
                "The leaves {first} and {} have the same name, which Hadoop {hadoop} refuses. Rename one of them.",
                second.path
            ),
        };
        Some(model.refusal(&RULE, model.parent(second)?, "queues", message))
    };
    config.names().iter().flat_map(|names| &names.clashes).filter_map(finding).collect()
}
