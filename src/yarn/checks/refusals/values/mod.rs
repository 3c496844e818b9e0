//! Values that do not parse, and settings that belong to no queue.

pub mod capacity_out_of_range;
pub mod configuration_store;
pub mod container_size_range;
pub mod endless_variable;
pub mod malformed_number;
pub mod malformed_workflow_mapping;
pub mod node_sorting_policy;
pub mod resource_calculator;
pub mod template_variable;
pub mod unchecked_class;
pub mod unfinished_label_key;

use crate::model::Finding;
use crate::yarn::scheduler::Model;

pub fn check(model: &Model) -> Vec<Finding> {
    let checks = [
        capacity_out_of_range::check,
        configuration_store::check,
        container_size_range::check,
        endless_variable::check,
        malformed_number::check,
        malformed_workflow_mapping::check,
        node_sorting_policy::check,
        resource_calculator::check,
        template_variable::check,
        unfinished_label_key::check,
    ];
    checks.iter().flat_map(|check| check(model)).collect()
}
