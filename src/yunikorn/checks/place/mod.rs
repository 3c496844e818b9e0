//! What the scheduler starts on, and then cannot place applications with.

mod crashing_rule;
mod no_partition;
mod unbuildable_rule;

use super::Stage;

pub const STAGE: Stage = Stage {
    rules: &[unbuildable_rule::RULE, crashing_rule::RULE, no_partition::RULE],
    of_file: &[no_partition::check],
    of_partition: &[unbuildable_rule::check, crashing_rule::check],
};
