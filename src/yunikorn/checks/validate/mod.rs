//! What YuniKorn's validator, and so its webhook, refuses.

mod applications_exceed_parent;
mod empty_limit;
mod invalid_limit_names;
mod invalid_node_sorting;
mod invalid_queue_name;
mod limit_exceeds_ancestor;
mod limit_exceeds_queue;
mod malformed_quantity;
mod malformed_rule;
mod partition_without_queues;
mod repeated_partition;
mod repeated_queue;
mod resources_do_not_fit;
mod resources_on_root;
mod root_limits_differ;
mod too_many_acl_words;
mod unusable_fixed_queue;

pub(super) use malformed_quantity::malformed;

use super::Stage;

pub const STAGE: Stage = Stage {
    rules: &[
        repeated_partition::RULE,
        partition_without_queues::RULE,
        resources_on_root::RULE,
        root_limits_differ::RULE,
        too_many_acl_words::RULE,
        invalid_queue_name::RULE,
        repeated_queue::RULE,
        invalid_limit_names::RULE,
        empty_limit::RULE,
        limit_exceeds_queue::RULE,
        limit_exceeds_ancestor::RULE,
        malformed_quantity::RULE,
        resources_do_not_fit::RULE,
        applications_exceed_parent::RULE,
        malformed_rule::RULE,
        unusable_fixed_queue::RULE,
        invalid_node_sorting::RULE,
    ],
    of_file: &[repeated_partition::check],
    of_partition: &[
        partition_without_queues::check,
        resources_on_root::check,
        root_limits_differ::check,
        too_many_acl_words::check,
        invalid_queue_name::check,
        repeated_queue::check,
        invalid_limit_names::check,
        empty_limit::check,
        limit_exceeds_queue::check,
        limit_exceeds_ancestor::check,
        malformed_quantity::check,
        resources_do_not_fit::check,
        applications_exceed_parent::check,
        malformed_rule::check,
        unusable_fixed_queue::check,
        invalid_node_sorting::check,
    ],
};
