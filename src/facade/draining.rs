//! Judges a change in stages from its two files alone, where no scheduler says which queues run.

use super::{Config, check};
use crate::model::{Edit, Finding, QueueId};

/// The findings of `draft` as a refresh from `base`, once the queues that it removes or turns into parents are stopped.
pub fn check_after_draining(draft: &Config, base: &Config) -> Vec<Finding> {
    let Some((new, old)) = draft.yarn().zip(base.yarn()) else { return check(draft, Some(base)) };
    let goes = |&id: &QueueId| match new.tree.find(&old.tree[id].path) {
        Some(kept) => old.is_leaf(id) && !new.is_leaf(kept),
        None => old.tree[id].parent.is_some_and(|parent| new.tree.find(&old.tree[parent].path).is_some()),
    };
    let stops: Vec<Edit> =
        old.tree.ids().skip(1).filter(goes).map(|id| Edit::Stop { queue: old.tree[id].path.to_string() }).collect();
    // A queue that cannot be stopped keeps its error.
    check(draft, Some(base.edit(&stops, None).as_ref().unwrap_or(base)))
}
