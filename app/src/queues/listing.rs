//! Which rows the tree lists, given the search and the folded queues.

use std::collections::{HashMap, HashSet};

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

/// Puts each dynamic queue under its parent, if that is listed and `is_shown` agrees. Their ids follow those of `rows`.
pub fn with_dynamic(
    listed: Vec<QueueId>,
    rows: &[Row],
    dynamic: &[Row],
    is_shown: impl Fn(&Row, &Row) -> bool,
) -> Vec<QueueId> {
    let in_file: HashSet<&str> = rows.iter().filter(|_| !dynamic.is_empty()).map(|row| &*row.path).collect();
    let mut children: HashMap<&str, Vec<QueueId>> = HashMap::new();
    for (index, row) in dynamic.iter().enumerate().filter(|(_, row)| !in_file.contains(&*row.path)) {
        children.entry(row.path.rsplit_once('.').unwrap_or_default().0).or_default().push(rows.len() + index);
    }
    let row_of = |id: QueueId| rows.get(id).or_else(|| dynamic.get(id - rows.len()));
    let (mut waiting, mut all): (Vec<QueueId>, _) = (listed.into_iter().rev().collect(), Vec::new());
    while let Some((id, parent)) = waiting.pop().and_then(|id| Some((id, row_of(id)?))) {
        all.push(id);
        let beneath = children.get(&*parent.path).into_iter().flatten().rev();
        waiting.extend(beneath.filter(|&&child| row_of(child).is_some_and(|child| is_shown(parent, child))));
    }
    all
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
