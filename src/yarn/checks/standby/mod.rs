//! What would break the next failover of an HA pair. The standby refreshes from the queues that it loaded when it
//! last started or stepped down, and has seen none of the changes since.

mod converted_behind_standby;
mod moved_behind_standby;
mod removed_without_stop_key;
mod stop_key_dropped;
mod stop_key_kept;
mod stopped_by_old_key;
#[cfg(test)]
mod tests;

use crate::model::{Finding, Rule};
use crate::yarn::Config;

pub const RULES: &[Rule] = &[
    removed_without_stop_key::RULE,
    converted_behind_standby::RULE,
    moved_behind_standby::RULE,
    stop_key_dropped::RULE,
    stopped_by_old_key::RULE,
    stop_key_kept::RULE,
];

const UPSTREAM: &str =
    "`AdminService.transitionToActive`, `CapacitySchedulerConfigValidator.validateQueueHierarchy`; 3.1 to 3.5";
const SAFE_ONCE: &str = "every standby ResourceManager has been restarted";

pub fn check(config: &Config, running: Option<&Config>) -> Vec<Finding> {
    if !config.context.has_standby {
        return Vec::new();
    }
    let checks = [
        removed_without_stop_key::check,
        converted_behind_standby::check,
        moved_behind_standby::check,
        stop_key_dropped::check,
        stopped_by_old_key::check,
    ];
    let of_changes = running.into_iter().flat_map(|running| checks.map(|check| check(config, running))).flatten();
    of_changes.chain(stop_key_kept::check(config)).collect()
}
