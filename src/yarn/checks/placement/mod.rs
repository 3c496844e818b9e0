//! Checks of placement rules.

mod engines;
mod hanging_rule;
mod idle_rule;
mod malformed_rules;
mod misread_target;
#[cfg(test)]
mod tests;
mod unusable_target;

pub use malformed_rules::is_of_missing_file;

use crate::model::{Finding, Rule};
use crate::yarn::Config;
use crate::yarn::placement::{Listed, Queues, RuleSet};

pub const RULES: &[Rule] = &[
    engines::RULE,
    engines::UNCHECKED,
    malformed_rules::RULE,
    malformed_rules::UNREAD_FILE,
    unusable_target::RULE,
    misread_target::RULE,
    hanging_rule::RULE,
    idle_rule::RULE,
];

pub fn check(config: &Config, is_refresh: bool) -> Vec<Finding> {
    let set = RuleSet::of(config);
    let mut findings = engines::check(config, &set);
    findings.extend(malformed_rules::check(config, &set));
    findings.extend(idle_rule::of_other_format(config, &set));
    if !set.rules.is_empty() {
        let queues = Queues::at_start(config);
        findings.extend(unusable_target::check(config, &set, &queues, is_refresh));
        findings.extend(misread_target::check(config, &set, &queues));
        findings.extend(hanging_rule::check(config, &set, &queues));
        findings.extend(idle_rule::check(config, &set, &queues));
    }
    findings
}

/// A finding at one rule. `predicate` follows the rule's name in a sentence.
fn about(rule: &Rule, config: &Config, (index, listed): (usize, &Listed), predicate: &str) -> Finding {
    let spelling =
        if listed.text.starts_with('{') { String::new() } else { format!(", {},", crate::text::quoted(&listed.text)) };
    let finding = rule.finding(format!("Placement rule {}{spelling} {predicate}.", index + 1));
    Finding { line: listed.line, ..finding.at(config, listed.source.key().into()) }
}
