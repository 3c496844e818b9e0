//! What the ResourceManager accepts, though the admin did not mean it.

mod ambiguous_name;
mod dead_acl_key;
mod guarantee_above_maximum;
mod ignored_key;
mod ignored_maximum;
mod listed_twice;
mod needs_restart;
mod no_room;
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

use crate::edit::Edit;
use crate::finding::{Finding, Fix, Rule, Severity};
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
    ignored_key,
    ignored_maximum,
    listed_twice,
    needs_restart,
    no_room,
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
    let findings = CHECKS.iter().flat_map(|check| check(&survey));
    findings.map(|finding| Finding { fix: finding.fix.filter(|fix| is_possible(config, fix)), ..finding }).collect()
}

/// A fix cannot touch an included file, and must not write a variable's value in its place.
fn is_possible(config: &Config, fix: &Fix) -> bool {
    let is_own = |key: &str| config.document.property(key).is_some_and(|property| property.defined_in.is_none());
    fix.edits.iter().all(|edit| match edit {
        Edit::Set { key, .. } => is_own(key) && config.get(key).as_deref() == config.document.get(key),
        Edit::Unset { key } | Edit::RenameKey { key, .. } | Edit::DropRepeats { key } => is_own(key),
        _ => true,
    })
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
    findings.retain(|finding| match finding.rule {
        rule if about_amounts.contains(&rule) => refused.is_empty(),
        rule => !(about_values.contains(&rule) && refused.contains(&finding.key)),
    });
}
