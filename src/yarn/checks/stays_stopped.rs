//! A queue is stopped in the ResourceManager, the file lets it run, and no key starts it.

use std::collections::BTreeMap;

use crate::model::{Finding, Rule, Severity};
use crate::text::{count, listed};
use crate::yarn::Config;

pub const RULE: Rule = Rule {
    name: "stays-stopped",
    severity: Severity::Warning,
    explanation: "A refresh starts a stopped queue only if that queue's `state` is `RUNNING`. Removing `STOPPED` does \
        not start it, and neither does starting its parent. A dynamic queue takes `RUNNING` from its parent's \
        template. The fix adds these keys.",
    upstream: "`QueueStateHelper.reinitializeState`; 3.1 to 3.5",
};

pub fn check(config: &Config, running: Option<&Config>) -> Vec<Finding> {
    let stopped = running.map(Config::stopped_queues).unwrap_or_default();
    let left: Vec<&str> = stopped.iter().map(String::as_str).filter(|path| config.leaves_stopped(path)).collect();
    // One finding for each branch, since its queues can only start together.
    let mut branches: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    for path in left {
        let nearest = config.tree.owner(&Config::key(path, "state")).map_or(0, |(id, _)| id);
        let top = config.tree.lineage(nearest).find(|id| branches.contains_key(id)).unwrap_or(nearest);
        branches.entry(top).or_default().push(path);
    }
    let start_all = |paths: &[&str]| format!("Start {}", count(paths.len(), "queue"));
    let finding = |(top, paths): (usize, Vec<&str>)| {
        let (subject, label) = match paths[..] {
            [only] => (format!("{only} stays"), format!("Start {only}")),
            [first, ref beneath @ ..] if *first == *config.tree[top].path => {
                (format!("{first} and {} beneath it stay", count(beneath.len(), "queue")), start_all(&paths))
            }
            _ => (format!("{} stay", listed(&paths)), start_all(&paths)),
        };
        let condition = if config.context.live.is_some() { "" } else { "If a ResourceManager runs the old file, " };
        let message = format!(
            "{condition}{subject} stopped after a refresh. A stopped queue starts only when its state is set to RUNNING."
        );
        let key = Config::key(&config.tree[top].path, "state");
        RULE.finding(message).with_fix(label, config.starts(paths)).at(config, key)
    };
    branches.into_iter().map(finding).collect()
}
