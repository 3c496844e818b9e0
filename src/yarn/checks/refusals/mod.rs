//! What makes the ResourceManager refuse a file, or fail on it later.

mod malformed_capacity;
mod unbalanced_siblings;

use crate::finding::{Finding, Rule};
use crate::yarn::Config;

pub const RULES: &[Rule] = &[malformed_capacity::RULE, unbalanced_siblings::RULE];

pub fn check(config: &Config, _running: Option<&Config>) -> Vec<Finding> {
    [malformed_capacity::check(config), unbalanced_siblings::check(config)].concat()
}
