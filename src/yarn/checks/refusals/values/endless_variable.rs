//! `${...}` cannot be expanded in a value that the scheduler reads.

use crate::hash::HashMap;
use crate::model::{Finding, Hadoop, Rule, Severity};
use crate::yarn::PREFIX;
use crate::yarn::scheduler::{Model, Problem, When, all_keys, expanded};

pub const RULE: Rule = Rule {
    name: "endless-variable",
    severity: Severity::Error,
    explanation: "Hadoop gives up on a value after 19 substitutions of `${...}`, so two keys that refer to each \
        other are refused once the scheduler reads either.",
    upstream: "`Configuration.substituteVars`; 3.1 to 3.5",
};

/// When the scheduler reads a key that holds text or a switch. The model knows this of the values that it parses.
fn when_read(model: &Model, key: &str) -> Option<When> {
    let is_new = model.hadoop >= Hadoop::V3_4;
    if model.hadoop == Hadoop::V3_1 && key.contains("multi-node-") {
        return None;
    }
    let is_read = match model.config.tree.owner(key).map(|(queue, field)| (model.nodes[queue].is_plain_leaf(), field)) {
        Some((is_leaf, "acl_application_max_priority")) => is_leaf,
        Some((is_leaf, "allow-zero-capacity-sum")) => is_new && !is_leaf,
        Some((_, "auto-queue-creation-v2.enabled")) => is_new,
        Some((_, "acl_submit_applications" | "acl_administer_queue" | "ordering-policy" | "reservable")) => true,
        Some((_, field)) => matches!(field, "auto-create-child-queue.enabled" | "multi-node-sorting.policy"),
        None => match &key[PREFIX.len()..] {
            "multi-node-placement-enabled" | "multi-node-sorting.policy.names" | "user-metrics.enable" => {
                return Some(When::Start);
            }
            "legacy-queue-mode.enabled" | "mapping-rule-format" => is_new,
            "queue-mappings" | "queue-mappings-override.enable" | "multi-node-sorting.policy" => true,
            "workflow-priority-mappings" | "workflow-priority-mappings-override.enable" => true,
            "lazy-preemption-enabled" | "per-node-heartbeat.multiple-assignments-enabled" => true,
            name => matches!(name, "reservations-continue-look-all-nodes" | "rack-locality-full-reset"),
        },
    };
    is_read.then_some(When::Now)
}

pub fn check(model: &Model) -> Vec<Finding> {
    let keys = model.config.may_have_variables().then(|| all_keys(model.config)).into_iter().flatten();
    let mut by_raw_value = HashMap::default();
    let endless = keys.filter(|key| {
        let is_endless = || matches!(expanded(model.config, key), Some(Err(_)));
        let raw = model.config.raw(key).filter(|raw| raw.contains('$'));
        raw.is_some_and(|raw| *by_raw_value.entry(raw).or_insert_with(is_endless))
    });
    let texts = endless.filter_map(|key| Some((key, when_read(model, key)?)));
    let parsed = model.faults.iter().filter(|fault| fault.problem == Problem::Endless);
    let finding = |(key, when): (&str, When)| {
        let message = format!(
            "{} cannot be expanded: its variables refer to each other, or need more than 19 substitutions.",
            model.subject(key)
        );
        model.refusal_of_key(&RULE, key, when, message)
    };
    texts.chain(parsed.map(|fault| (&*fault.key, fault.when))).map(finding).collect()
}
