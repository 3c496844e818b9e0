//! Values that Ambari fills in on the host, so that the ResourceManager shows something else than we hold.

use crate::model::{Observation, Verdict};
use crate::yarn::config::Config;
use crate::yarn::hadoop::PREFIX;

/// Whether Jinja would run a part of `value`.
pub fn is_template(value: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|mark| value.contains(mark))
}

pub(super) fn has_template(config: &Config, key: &str) -> bool {
    config.context.fills_in_templates && config.document.get(key).is_some_and(is_template)
}

/// Nothing that is shown can confirm or contradict a template.
pub(super) fn unless_template(config: &Config, seen: Observation) -> Observation {
    if !has_template(config, &seen.key) {
        return seen;
    }
    let name = seen.key.strip_prefix(PREFIX).unwrap_or(&seen.key);
    let detail = format!("{name} is a template, which Ambari fills in on the host.");
    Observation::new(seen.key, Verdict::NotObservable, detail)
}
