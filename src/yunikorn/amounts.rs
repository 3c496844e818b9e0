//! What each queue is guaranteed and may grow to, once its ancestors' maximums are counted.

use super::config::Config;
use super::quantity::{Quantities, is_zero, least};
use super::tree::{Queue, Tree};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Amounts {
    pub guaranteed: Quantities,
    /// A resource that it does not name is not limited.
    pub maximum: Quantities,
    /// Of the resource of which it has the largest part of the cluster, if the cluster's size is known.
    pub guaranteed_share: Option<f32>,
    /// Of the resource that binds it first.
    pub maximum_share: Option<f32>,
    /// The fewest running applications that it or an ancestor allows.
    pub max_applications: Option<u64>,
}

/// A map of zeros is discarded, and so are the resources of any queue named root.
fn counted(queue: &Queue, own: Quantities) -> Quantities {
    if is_zero(&own) || queue.name.eq_ignore_ascii_case("root") { Quantities::new() } else { own }
}

/// What the file limits each queue to, by its own maximum and its ancestors'. Indexed by `QueueId`.
pub(super) fn maximums(tree: &Tree) -> Vec<Quantities> {
    let mut all: Vec<Quantities> = Vec::new();
    for queue in tree.ids().map(|id| &tree[id]) {
        let own = counted(queue, queue.settings.max());
        all.push(match queue.parent {
            Some(parent) => least(own, &all[parent]),
            None => own,
        });
    }
    all
}

/// Indexed by `QueueId`.
pub fn amounts(config: &Config) -> Vec<Amounts> {
    let (tree, cluster) = (config.tree(), &config.context.cluster);
    let shares = |own: &Quantities| -> Vec<f32> {
        let sized = cluster.iter().filter(|(_, total)| **total > 0);
        sized.filter_map(|(resource, &total)| Some((*own.get(resource)? as f32 / total as f32).min(1.0))).collect()
    };
    let mut all: Vec<Amounts> = Vec::new();
    for (queue, limit) in tree.ids().map(|id| &tree[id]).zip(maximums(tree)) {
        let above = queue.parent.map(|parent| &all[parent]);
        let guaranteed = if above.is_some() { counted(queue, queue.settings.guaranteed()) } else { cluster.clone() };
        let maximum = least(limit, cluster);
        let own_applications = Some(queue.settings.max_applications).filter(|&most| most > 0);
        all.push(Amounts {
            guaranteed_share: (!cluster.is_empty()).then(|| shares(&guaranteed).into_iter().fold(0.0, f32::max)),
            maximum_share: (!cluster.is_empty()).then(|| shares(&maximum).into_iter().fold(1.0, f32::min)),
            guaranteed,
            maximum,
            max_applications: own_applications.into_iter().chain(above.and_then(|above| above.max_applications)).min(),
        });
    }
    all
}
