//! A refresh gives a running queue's name to another path, in a release that knows queues by name.

use crate::hash::HashSet;
use crate::model::{Finding, Rule, Severity};
use crate::yarn::config::Holder;
use crate::yarn::scheduler::{Model, Running};

pub const RULE: Rule = Rule {
    name: "name-changes-path",
    severity: Severity::Error,
    explanation: "In Hadoop 3.1 and 3.2, a refresh cannot move a queue to another parent, even if it is stopped. \
        Renaming a parent moves its children, so that is refused too. Give each moved queue a new name. Or remove it \
        in one refresh and add it in the next, or restart the ResourceManager.",
    upstream: "`CapacitySchedulerConfigValidator.validateQueueHierarchy`; 3.1 and 3.2",
};

pub fn check(model: &Model, running: &Running) -> Vec<Finding> {
    let config = model.config;
    let mut moved: Vec<_> =
        running.queues.keys().filter_map(|old| Some((&**old, running.moved_to(old, config)?))).collect();
    moved.sort_by_key(|(old, _)| *old);
    let olds: HashSet<&str> = moved.iter().map(|(old, _)| *old).collect();
    // What only goes along with its parent is left out.
    moved.retain(|(old, _)| old.rsplit_once('.').is_none_or(|(parent, _)| !olds.contains(parent)));
    let finding = |(old, holder): (&str, Holder)| {
        let message = format!(
            "In Hadoop {}, a refresh cannot move {old} to {}. Give the moved queue a new name, or remove it in one \
             apply and add it in the next.",
            model.hadoop,
            holder.path(config)
        );
        let parent = &model.nodes[config.tree[holder.queue].parent.unwrap_or(0)];
        model.refusal(&RULE, parent, "queues", message)
    };
    moved.into_iter().map(finding).collect()
}
