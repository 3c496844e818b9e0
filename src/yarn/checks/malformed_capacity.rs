//! A capacity is not a number, a weight or a list of resources.

use crate::finding::{Finding, Severity};
use crate::words::quoted;
use crate::yarn::{Capacity, Config};

pub fn check(config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    for queue in config.tree.ids() {
        // Root's capacity is never parsed.
        for field in ["capacity", "maximum-capacity"].into_iter().skip(usize::from(queue == 0)) {
            let Some(value) = config.field(queue, field) else { continue };
            if Capacity::parse(Some(&value)) == Capacity::Malformed {
                let message = format!("The {field} {} is not a number.", quoted(&value));
                let key = Config::key(&config.tree[queue].path, field);
                findings.push(Finding::new("malformed-number", Severity::Error, message).at(config, key));
            }
        }
    }
    findings
}
