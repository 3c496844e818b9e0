//! A queue's capacity, and what siblings add up to.

use crate::model::{Hadoop, QueueId};
use crate::yarn::capacity::{Capacity, labelled};
use crate::yarn::config::Config;

/// What the percentages of one parent's children come to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    pub percent: f64,
    /// Whether the scheduler's own arithmetic takes it for 100.
    pub is_whole: bool,
}

impl Config {
    pub fn capacity(&self, queue: QueueId, label: &str) -> Capacity {
        Capacity::parse(self.field(queue, &labelled(label, "capacity")).as_deref())
    }

    /// Whether the scheduler sets the leaf's limit on applications from its share, whatever the keys say.
    pub(crate) fn overrules_applications(&self, leaf: QueueId) -> bool {
        self.context.hadoop == Hadoop::V3_1 && self.is_leaf(leaf) && self.capacity(leaf, "") == Capacity::Resources
    }

    /// `None` unless the queue has children and all of them use percentages.
    pub fn children_total(&self, queue: QueueId, label: &str) -> Option<Total> {
        let children = self.tree[queue].children.iter();
        let percents: Vec<f64> = children.map(|&child| self.capacity(child, label).percent()).collect::<Option<_>>()?;
        let sum: f32 = percents.iter().map(|&percent| percent as f32 / 100.0).sum();
        (!percents.is_empty()).then(|| Total { percent: percents.iter().sum(), is_whole: (1.0 - sum).abs() <= 0.0005 })
    }
}
