//! What each queue is really guaranteed and may grow to, and the limits that follow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::capacity::{Capacity, labelled};
use super::config::{Config, PREFIX};
use super::context::Resources;
use super::java;
use super::kind::QueueKind;
use super::tree::QueueId;

/// One queue's amounts, when a ResourceManager starts on the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amounts {
    /// By node label. `""`, the default partition, is always there.
    pub partitions: BTreeMap<String, Share>,
    /// For a leaf, unless they depend on a cluster size that is not known.
    pub applications: Option<ApplicationLimits>,
}

/// A queue's part of one partition. What depends on an unknown cluster size or on a faulty value is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// A fraction of the partition, like `maximum_share`.
    pub guaranteed_share: Option<f32>,
    pub maximum_share: Option<f32>,
    pub guaranteed: Option<Resources>,
    pub maximum: Option<Resources>,
    /// For a leaf: what its application masters may hold together while the rest of the cluster is busy.
    pub application_master_limit: Option<Resources>,
    /// For a leaf: the most that one user can hold.
    pub user_limit: Option<Resources>,
}

/// How many applications a leaf takes, running and pending together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApplicationLimits {
    pub total: i32,
    pub per_user: i32,
}

impl Amounts {
    pub fn share(&self, label: &str) -> Share {
        self.partitions.get(label).copied().unwrap_or_default()
    }
}

/// Every queue's amounts in `config.context.cluster`, indexed by [`QueueId`].
pub fn amounts(config: &Config) -> Vec<Amounts> {
    let mut amounts = vec![Amounts::default(); config.tree.ids().len()];
    let cluster = &config.context.cluster;
    for label in cluster.keys().map(String::as_str).chain([""]) {
        for (id, (guaranteed_share, maximum_share)) in shares(config, label).into_iter().enumerate() {
            let of = |share: Option<f32>| {
                let (whole, share) = (cluster.get(label)?, f64::from(share?));
                let part = |amount: i64| (amount as f64 * share) as i64;
                Some(Resources { memory: part(whole.memory), vcores: part(whole.vcores) })
            };
            let (guaranteed, maximum) = (of(guaranteed_share), of(maximum_share));
            let share = Share { guaranteed_share, maximum_share, guaranteed, maximum, ..Share::default() };
            amounts[id].partitions.insert(label.into(), share);
        }
    }
    let system = config.get(&format!("{PREFIX}maximum-applications")).and_then(|value| java::parse_int(&value));
    for id in config.tree.ids().filter(|&id| config.kind(id) == QueueKind::Leaf) {
        let own = config.field(id, "maximum-applications").and_then(|value| java::parse_int(&value));
        let computed = amounts[id].share("").guaranteed_share.map(|share| system.unwrap_or(10_000) as f32 * share);
        let total = own.or(computed.map(|total| total as i32));
        amounts[id].applications = total.map(|total| ApplicationLimits { total, per_user: total });
    }
    amounts
}

fn shares(config: &Config, label: &str) -> Vec<(Option<f32>, Option<f32>)> {
    let field = labelled(label, "maximum-capacity");
    let maximum = |id: QueueId| match Capacity::parse(config.field(id, &field).as_deref()) {
        Capacity::Unset | Capacity::Percent(-1.0) => Some(1.0),
        Capacity::Percent(percent) if percent.is_finite() => Some(percent / 100.0),
        _ => None,
    };
    let mut shares = vec![(Some(1.0), maximum(0)); config.tree.ids().len()];
    for parent in config.tree.ids() {
        let children = &config.tree[parent].children;
        let capacities: Vec<Capacity> = children.iter().map(|&child| config.capacity(child, label)).collect();
        let weights: f32 =
            capacities.iter().map(|c| if let Capacity::Weight(weight) = c { *weight } else { 0.0 }).sum();
        for (&child, capacity) in children.iter().zip(capacities) {
            let fraction = match capacity {
                Capacity::Weight(weight) => Some(weight / weights),
                other => other.percent().map(|percent| percent as f32 / 100.0),
            };
            let of_parent =
                |whole: Option<f32>, part: Option<f32>| Some(whole? * part?).filter(|share| share.is_finite());
            shares[child] = (of_parent(shares[parent].0, fraction), of_parent(shares[parent].1, maximum(child)));
        }
    }
    shares
}
