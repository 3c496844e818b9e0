//! The queue tree as the rows of a table.

use std::collections::HashSet;

use super::access::access_tree;
use super::amounts::{amounts, maximums};
use super::changes::changed_keys;
use super::config::Config;
use super::quantity::{Quantities, show_quantity};
use super::tree::QueueId;
use crate::finding::{Finding, worst_by_queue};
use crate::yarn::{Row, State};

pub fn rows(config: &Config, base: Option<&Config>, findings: &[Finding]) -> Vec<Row> {
    let (tree, worst, amounts) = (config.tree(), worst_by_queue(findings), amounts(config));
    let keys = base.into_iter().flat_map(|base| changed_keys(base, config));
    let changed: HashSet<QueueId> = keys.filter_map(|key| Some(config.owner(key)?.0)).collect();
    let submitters = access_tree(config, config.partition()).submitters();
    let maximums = maximums(tree);
    let row = |id: QueueId| {
        let queue = &tree[id];
        let capacity = shown(&queue.settings.guaranteed());
        let old = base.and_then(|base| Some(shown(&base.tree()[base.tree().find(&queue.path)?].settings.guaranteed())));
        Row {
            path: queue.path.to_string(),
            name: queue.name.clone(),
            depth: queue.depth,
            has_children: !queue.children.is_empty(),
            old_capacity: old.filter(|old| *old != capacity),
            capacity,
            maximum: shown(&maximums[id]),
            guaranteed_share: amounts[id].guaranteed_share,
            maximum_share: amounts[id].maximum_share,
            state: State::Running,
            submitters: submitters[id].clone(),
            changed: changed.contains(&id),
            worst_finding: worst.get(&*queue.path).copied(),
        }
    };
    tree.ids().map(row).collect()
}

/// "4Gi, 2 vcore", or a dash for none.
fn shown(quantities: &Quantities) -> String {
    let each = quantities.iter().map(|(resource, &amount)| match show_quantity(resource, amount) {
        amount if resource == "memory" && amount.ends_with(char::is_alphabetic) => amount,
        amount => format!("{amount} {resource}"),
    });
    if quantities.is_empty() { "–".into() } else { each.collect::<Vec<_>>().join(", ") }
}
