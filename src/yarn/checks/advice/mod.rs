//! What the ResourceManager accepts, though the admin did not mean it.

mod ambiguous_name;
mod dead_acl_key;
mod guarantee_above_maximum;
mod hidden_queue;
mod ignored_key;
mod ignored_maximum;
mod listed_twice;
mod names_differ_in_case;
mod needs_restart;
mod no_room;
mod no_way_back;
mod odd_name;
mod out_of_range;
mod repeated_key;
mod skipped_resource;
mod survey;
#[cfg(test)]
mod tests;
mod unknown_key;
mod unknown_label;
mod unlisted_queue;
mod unread_source;
mod unrecognized_flag;
mod unusable_label;

use std::collections::HashSet;

use survey::Survey;

use crate::model::{Finding, Rule, Severity};
use crate::yarn::Config;

macro_rules! rules {
    ($($module:ident),*) => {
        pub const RULES: &[Rule] = &[$($module::RULE),*];
        const CHECKS: &[fn(&Survey) -> Vec<Finding>] = &[$($module::check),*];
    };
}

rules!(
    ambiguous_name,
    dead_acl_key,
    guarantee_above_maximum,
    hidden_queue,
    ignored_key,
    ignored_maximum,
    listed_twice,
    names_differ_in_case,
    needs_restart,
    no_room,
    no_way_back,
    odd_name,
    out_of_range,
    repeated_key,
    skipped_resource,
    unknown_key,
    unknown_label,
    unlisted_queue,
    unread_source,
    unrecognized_flag,
    unusable_label
);

pub fn check(config: &Config, running: Option<&Config>) -> Vec<Finding> {
    let survey = Survey::of(config, running);
    CHECKS.iter().flat_map(|check| check(&survey)).collect()
}

/// Drops advice that only retells an error: about a value that is refused, or about amounts in a refused file.
pub fn yield_to_errors(findings: &mut Vec<Finding>) {
    let about_amounts = [no_room::RULE.name, guarantee_above_maximum::RULE.name];
    let about_values = [
        ignored_key::RULE.name,
        listed_twice::RULE.name,
        needs_restart::RULE.name,
        out_of_range::RULE.name,
        skipped_resource::RULE.name,
    ];
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    let refused: HashSet<Option<String>> = errors.map(|error| error.key.clone()).collect();
    let is_loaded = crate::model::is_accepted(findings);
    findings.retain(|finding| match finding.rule {
        rule if about_amounts.contains(&rule) => is_loaded,
        rule => !(about_values.contains(&rule) && refused.contains(&finding.key)),
    });
}
