//! Faults in the settings of one queue.

pub mod allocation_above_cluster;
pub mod duplicate_leaf_name;
pub mod guarantee_exceeds_maximum;
pub mod inaccessible_default_label;
pub mod label_beyond_parent;
pub mod lifetime_above_maximum;
pub mod malformed_priority_acl;
pub mod maximum_above_parent;
pub mod mixed_across_labels;
pub mod no_queues;
pub mod ordering_policy;
pub mod reservable_capacity;
pub mod reservable_parent;
pub mod running_under_stopped;
pub mod unknown_state;
pub mod unusable_leaf_template;
pub mod unusable_vector;
pub mod unweighted_template;
pub mod user_weight_out_of_range;

use crate::model::Finding;
use crate::yarn::scheduler::Model;

pub fn check(model: &Model) -> Vec<Finding> {
    let checks = [
        allocation_above_cluster::check,
        duplicate_leaf_name::check,
        guarantee_exceeds_maximum::check,
        inaccessible_default_label::check,
        label_beyond_parent::check,
        lifetime_above_maximum::check,
        malformed_priority_acl::check,
        maximum_above_parent::check,
        mixed_across_labels::check,
        no_queues::check,
        ordering_policy::check,
        reservable_capacity::check,
        reservable_parent::check,
        running_under_stopped::check,
        unknown_state::check,
        unusable_leaf_template::check,
        unusable_vector::check,
        unweighted_template::check,
        user_weight_out_of_range::check,
    ];
    checks.iter().flat_map(|check| check(model)).collect()
}
