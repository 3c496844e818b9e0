//! The queue tree as the rows of a table.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::capacity::Capacity;
use super::config::Config;
use super::java;
use super::live::State;
use super::tree::QueueId;
use crate::access::Submitters;
use crate::finding::{Finding, Severity, worst_by_queue};

/// Rows are indexed by [`QueueId`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub path: String,
    pub name: String,
    pub depth: usize,
    pub has_children: bool,
    /// As written, with its unit.
    pub capacity: String,
    /// What it was before the draft changed it.
    pub old_capacity: Option<String>,
    pub maximum: String,
    /// Fractions of the cluster, where the file decides them.
    pub guaranteed_share: Option<f32>,
    pub maximum_share: Option<f32>,
    pub state: State,
    pub submitters: Submitters,
    pub changed: bool,
    pub worst_finding: Option<Severity>,
}

pub fn rows(config: &Config, base: Option<&Config>, findings: &[Finding]) -> Vec<Row> {
    let worst = worst_by_queue(findings);
    let changed_keys = base.into_iter().flat_map(|base| super::changes::changed_keys(base, config));
    let changed: HashSet<QueueId> = changed_keys.filter_map(|key| Some(config.tree.owner(key)?.0)).collect();
    let amounts = config.amounts();
    let submitters = super::access::submitters(config);
    let mut states = Vec::with_capacity(amounts.len());
    let row = |(id, submitters): (QueueId, Submitters)| {
        let queue = &config.tree[id];
        states.push(config.own_state(id).or(queue.parent.map(|parent| states[parent])).unwrap_or_default());
        let capacity = shown_capacity(config, id);
        let old = base
            .filter(|_| changed.contains(&id))
            .and_then(|base| Some(shown_capacity(base, base.tree.find(&queue.path)?)));
        Row {
            path: queue.path.to_string(),
            name: queue.name().into(),
            depth: queue.depth,
            has_children: !queue.children.is_empty(),
            old_capacity: old.filter(|old| *old != capacity),
            capacity,
            maximum: shown(
                config.field(id, "maximum-capacity").as_deref().filter(|value| *value != "-1").unwrap_or("100"),
            ),
            guaranteed_share: amounts[id].share("").guaranteed_share,
            maximum_share: amounts[id].share("").maximum_share,
            state: match states[id] {
                State::Stopped if config.live_state(id) == Some(State::Draining) => State::Draining,
                state => state,
            },
            submitters,
            changed: changed.contains(&id),
            worst_finding: worst.get(&*queue.path).copied(),
        }
    };
    config.tree.ids().zip(submitters).map(row).collect()
}

fn shown_capacity(config: &Config, queue: QueueId) -> String {
    shown(if queue == 0 { Some("100".into()) } else { config.field(queue, "capacity") }.as_deref().unwrap_or("0"))
}

/// A capacity value with its unit.
pub(super) fn shown(value: &str) -> String {
    match Capacity::parse(Some(value)) {
        Capacity::Percent(percent) => format!("{percent}%"),
        _ => java::trim(value).into(),
    }
}
