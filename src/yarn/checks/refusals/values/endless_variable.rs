//! `${...}` cannot be expanded in a value that the scheduler reads.

use crate::finding::{Finding, Rule, Severity};
use crate::yarn::PREFIX;
use crate::yarn::scheduler::{Model, Problem, When, all_keys, expanded};

pub const RULE: Rule = Rule {
    name: "endless-variable",
    severity: Severity::Error,
    explanation: "Hadoop gives up on a value after 19 substitutions of `${...}`, so two keys that refer to each \
        other are refused once the scheduler reads either.",
    upstream: "`Configuration.substituteVars`; 3.3, 3.4 and 3.5",
};

/// What the scheduler reads as text, besides the values that the model parses.
const QUEUE_FIELDS: [&str; 6] = [
    "acl_submit_applications",
    "acl_administer_queue",
    "ordering-policy",
    "reservable",
    "auto-create-child-queue.enabled",
    "multi-node-sorting.policy",
];
const GLOBAL_FIELDS: [&str; 6] = [
    "queue-mappings",
    "queue-mappings-override.enable",
    "workflow-priority-mappings",
    "lazy-preemption-enabled",
    "reservations-continue-look-all-nodes",
    "user-metrics.enable",
];

pub fn check(model: &Model) -> Vec<Finding> {
    let is_read = |key: &&str| match model.config.tree.owner(key) {
        Some((queue, "acl_application_max_priority")) => model.nodes[queue].is_leaf(),
        Some((_, field)) => QUEUE_FIELDS.contains(&field),
        None => GLOBAL_FIELDS.contains(&&key[PREFIX.len()..]),
    };
    let texts =
        all_keys(model.config).filter(|key| matches!(expanded(model.config, key), Some(Err(_)))).filter(is_read);
    let parsed = model.faults.iter().filter(|fault| fault.problem == Problem::Endless);
    let finding = |(key, when): (&str, When)| {
        let message = format!(
            "{} cannot be expanded: its variables refer to each other, or need more than 19 substitutions.",
            model.subject(key)
        );
        model.refusal_of_key(&RULE, key, when, message)
    };
    texts.map(|key| (key, When::Now)).chain(parsed.map(|fault| (&*fault.key, fault.when))).map(finding).collect()
}
