//! A capacity is not a number, a weight or a list of resources.

use crate::finding::{Finding, Rule, Severity};
use crate::words::quoted;
use crate::yarn::{Capacity, Config};

pub const RULE: Rule = Rule {
    name: "malformed-number",
    severity: Severity::Error,
    explanation: "A number that the scheduler reads does not parse.",
    upstream: "`Configuration.getFloat`; 3.3, 3.4 and 3.5",
};

pub fn check(config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    for queue in config.tree.ids() {
        // Root's capacity is never parsed.
        for field in ["capacity", "maximum-capacity"].into_iter().skip(usize::from(queue == 0)) {
            let Some(value) = config.field(queue, field) else { continue };
            if Capacity::parse(Some(&value)) == Capacity::Malformed {
                let message = format!("The {field} {} is not a number.", quoted(&value));
                let key = Config::key(&config.tree[queue].path, field);
                findings.push(RULE.finding(message).at(config, key));
            }
        }
    }
    findings
}
