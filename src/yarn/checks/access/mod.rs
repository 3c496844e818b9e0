//! Checks of ACLs.

use crate::finding::{Finding, Rule};
use crate::yarn::Config;

pub const RULES: &[Rule] = &[];

pub fn check(_config: &Config, _running: Option<&Config>) -> Vec<Finding> {
    Vec::new()
}
