//! Queues under a key, or in a ConfigMap, that the scheduler does not read.

use crate::edit::Edit;
use crate::finding::{Finding, Rule, Severity};
use crate::slips::is_near;
use crate::words::{listed, quoted};
use crate::yunikorn::config::Config;
use crate::yunikorn::holder::{MAP_NAMES, looks_like_queues};
use crate::yunikorn::index::SETTINGS;

pub const RULE: Rule = Rule {
    name: "misnamed-queue-key",
    severity: Severity::Warning,
    explanation: "The scheduler reads only the key `queues.yaml` (or that of `service.policyGroup`), and only in the \
                  ConfigMaps `yunikorn-configs` and `yunikorn-defaults`. Queues under a near miss such as \
                  `queues.yml` are ignored without a word, and the built-in ones, open to everyone, run instead. The \
                  fix renames the key.",
    upstream: "the shim's `FlattenConfigMaps`; 1.9",
};

pub fn check(config: &Config) -> Vec<Finding> {
    let Some((outer, wrapper)) = &config.outer else { return Vec::new() };
    let is_meant = |name: &&str| {
        let has_queues = config.setting(name).is_some_and(looks_like_queues);
        is_near(name, &wrapper.key) || (has_queues && config.is_built_in)
    };
    let of_key = |name: &str| {
        let instead =
            if config.is_built_in { " It runs its built-in queues instead, which are open to everyone." } else { "" };
        let key = [SETTINGS, name].concat();
        let finding =
            RULE.finding(format!("The scheduler reads {}, not {name}.{instead}", wrapper.key)).on(config, key.clone());
        match config.held {
            Some(_) => finding,
            None => finding.with_fix(
                format!("Write {}", wrapper.key),
                vec![Edit::RenameKey { key, to: [SETTINGS, &wrapper.key].concat() }],
            ),
        }
    };
    let of_name = wrapper.name.as_ref().filter(|name| !MAP_NAMES.contains(&&*name.0)).map(|(name, at)| {
        let message = format!("The scheduler reads only the ConfigMaps {}, not {}.", listed(MAP_NAMES), quoted(name));
        Finding { line: Some(outer.line_at(*at)), ..RULE.finding(message) }
    });
    config.keys_under("settings").into_iter().filter(is_meant).map(of_key).chain(of_name).collect()
}
