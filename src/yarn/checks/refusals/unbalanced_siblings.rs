//! Sibling percentages add up to neither 100 nor 0 (`AbstractParentQueue.setChildQueues`).

use crate::edit::Edit;
use crate::finding::{Finding, Rule, Severity};
use crate::words::number;
use crate::yarn::{Config, PREFIX, java};

pub const RULE: Rule = Rule {
    name: "unbalanced-siblings",
    severity: Severity::Error,
    explanation: "The percentages of one parent's children must add up to 100.",
    upstream: "`AbstractParentQueue.setChildQueues`; 3.3, 3.4 and 3.5",
};

pub fn check(config: &Config) -> Vec<Finding> {
    if config.get(&format!("{PREFIX}legacy-queue-mode.enabled")).and_then(|value| java::parse_bool(&value))
        == Some(false)
    {
        return Vec::new();
    }
    let unbalanced = |queue| {
        let total = config.children_total(queue, "").filter(|total| !total.is_whole && total.percent > 0.05)?;
        let path = &config.tree[queue].path;
        let message = format!("The children of {path} add up to {}%, not 100%.", number(total.percent, 4));
        let fit = Edit::FitChildren { queue: path.to_string(), label: String::new() };
        let finding = RULE.finding(message);
        Some(finding.at(config, Config::key(path, "queues")).with_fix("Fit to 100%", vec![fit]))
    };
    config.tree.ids().filter_map(unbalanced).collect()
}
