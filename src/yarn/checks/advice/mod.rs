//! What the ResourceManager accepts, though the admin did not mean it.

mod unread_source;

use crate::finding::{Finding, Rule};
use crate::yarn::Config;

pub const RULES: &[Rule] = &[unread_source::RULE];

pub fn check(config: &Config, _running: Option<&Config>) -> Vec<Finding> {
    unread_source::check(config)
}
