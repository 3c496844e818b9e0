//! After this refresh, a queue has another share than a restart would give it.

use std::collections::BTreeMap;

use crate::finding::{Finding, Rule, Severity};
use crate::words::number;
use crate::yarn::amounts::Division;
use crate::yarn::capacity::labelled;
use crate::yarn::scheduler::{MEMORY, Model};
use crate::yarn::{Config, QueueId};

pub const RULE: Rule = Rule {
    name: "refresh-differs-from-restart",
    severity: Severity::Warning,
    explanation: "A refresh keeps some of what the old file gave: a weight's share where it is larger than the new \
        percentage, the amounts of a label whose keys are gone, and the way that shares were derived \
        before `legacy-queue-mode.enabled` changed. Restart the ResourceManager to get what the file says.",
    upstream: "`AbstractParentQueue.reinitialize` and `CSQueueUtils.updateAbsoluteCapacitiesByNodeLabels`; 3.3, 3.4 and 3.5",
};

/// Smaller differences in a share are rounding.
const NOTICEABLE: f32 = 0.005;

pub fn check(model: &Model) -> Vec<Finding> {
    let cluster = &model.config.context.cluster;
    let (refreshed, restarted) = (Division::after_refresh(model, cluster), Division::at_start(model, cluster));
    let mut differs = vec![false; model.nodes.len()];
    // One finding for each parent, at the highest level that differs.
    let mut findings: BTreeMap<QueueId, Finding> = BTreeMap::new();
    for (id, node) in model.listed().iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        let difference = |label: &&str| {
            let size = restarted.size(label).0[MEMORY] as f32;
            let [now, later] = [&refreshed, &restarted].map(|division| division.slot(id, label));
            let held = [now, later].map(|slot| slot.guaranteed.0[MEMORY] as f32 / size);
            let percent = |share: f32| number(f64::from(share) * 100.0, 1);
            let (what, [now, later]) =
                [("is guaranteed", held), ("has its limits worked out from", [now.share, later.share])]
                    .into_iter()
                    .find(|(_, [now, later])| size > 0.0 && (now - later).abs() > NOTICEABLE)?;
            let partition = if label.is_empty() { "the cluster".into() } else { format!("the label {label}") };
            let message = format!(
                "After this refresh, {} {what} {}% of {partition}. A restart would make that {}%.",
                node.path,
                percent(now),
                percent(later)
            );
            Some(model.located(&RULE, &Config::key(&node.path, &labelled(label, "capacity")), message))
        };
        let finding = if differs[parent] { None } else { refreshed.slots[id].keys().find_map(difference) };
        differs[id] = differs[parent] || finding.is_some();
        if let Some(finding) = finding {
            findings.entry(parent).or_insert(finding);
        }
    }
    findings.into_values().collect()
}
