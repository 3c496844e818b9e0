//! What the scheduler takes, and is probably not meant.

mod built_in_queues;
mod checksum_in_file;
mod cpu_quota;
mod deny_acts_as_allow;
mod dropped_acl_name;
mod dropped_filter_name;
mod ignored_property;
mod ineffective_setting;
mod memory_in_bytes;
mod misnamed_queue_key;
mod no_default_partition;
mod shadowed_rule;
mod unquoted_setting;
mod user_read_as_group;

use super::Stage;

pub const STAGE: Stage = Stage {
    rules: &[
        dropped_acl_name::RULE,
        user_read_as_group::RULE,
        cpu_quota::RULE,
        memory_in_bytes::RULE,
        deny_acts_as_allow::RULE,
        dropped_filter_name::RULE,
        shadowed_rule::RULE,
        ignored_property::RULE,
        ineffective_setting::RULE,
        no_default_partition::RULE,
        checksum_in_file::RULE,
        misnamed_queue_key::RULE,
        built_in_queues::RULE,
        unquoted_setting::RULE,
    ],
    of_file: &[
        no_default_partition::check,
        checksum_in_file::check,
        misnamed_queue_key::check,
        built_in_queues::check,
        unquoted_setting::check,
    ],
    of_partition: &[
        dropped_acl_name::check,
        user_read_as_group::check,
        cpu_quota::check,
        memory_in_bytes::check,
        deny_acts_as_allow::check,
        dropped_filter_name::check,
        shadowed_rule::check,
        ignored_property::check,
        ineffective_setting::check,
    ],
};
