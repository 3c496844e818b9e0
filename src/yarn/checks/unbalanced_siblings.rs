//! Sibling percentages add up to neither 100 nor 0 (`AbstractParentQueue.setChildQueues`).

use crate::edit::Edit;
use crate::finding::{Finding, Severity};
use crate::words::number;
use crate::yarn::{Config, PREFIX, java};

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
        let finding = Finding::new("unbalanced-siblings", Severity::Error, message);
        Some(finding.at(config, Config::key(path, "queues")).with_fix("Fit to 100%", vec![fit]))
    };
    config.tree.ids().filter_map(unbalanced).collect()
}
