//! Which rows the tree lists, given the search and the folded queues.

use std::collections::HashSet;

use queuewright_core::workbench::{Config, QueueId, Row};

/// Queues whose path, or one of whose properties, holds the text.
pub fn matches(config: &Config, search: &str) -> Vec<bool> {
    let search = search.to_lowercase();
    let holds = |text: &str| text.to_lowercase().contains(&search);
    let mut found: Vec<bool> = config.tree.ids().map(|id| holds(&config.tree[id].path)).collect();
    for (key, value) in config.values() {
        if let Some((owner, field)) = config.owner(key).filter(|(_, field)| *field != "queues") {
            found[owner] |= holds(field) || holds(value);
        }
    }
    found
}

/// The matches with their ancestors, in the tree's order.
pub fn with_ancestors(config: &Config, mut shown: Vec<bool>) -> Vec<QueueId> {
    for id in config.tree.ids().rev() {
        if let Some(parent) = config.tree[id].parent {
            shown[parent] |= shown[id];
        }
    }
    config.tree.ids().filter(|&id| shown[id]).collect()
}

pub fn unfolded(rows: &[Row], folded: &HashSet<String>) -> Vec<QueueId> {
    let mut hidden_below = usize::MAX;
    let mut shown = Vec::new();
    for (id, row) in rows.iter().enumerate() {
        if row.depth <= hidden_below {
            hidden_below = if folded.contains(&row.path) { row.depth } else { usize::MAX };
            shown.push(id);
        }
    }
    shown
}
