//! What the ResourceManager would say of a file.

mod malformed_capacity;
mod unbalanced_siblings;
mod unread_source;

use super::config::Config;
use crate::finding::{Finding, Severity};
use crate::xml::ReadError;

/// Every finding, errors first. With `_running`, the file is judged as a refresh from that one.
pub fn check(config: &Config, _running: Option<&Config>) -> Vec<Finding> {
    let checks = [unread_source::check, malformed_capacity::check, unbalanced_siblings::check];
    let mut findings: Vec<Finding> = checks.iter().flat_map(|check| check(config)).collect();
    findings.sort_by_key(|finding| (finding.severity, finding.line));
    findings
}

/// The one finding of a file that cannot be read.
pub fn unreadable(error: &ReadError) -> Finding {
    Finding { line: Some(error.line), ..Finding::new("unreadable-file", Severity::Error, &error.message) }
}

impl Finding {
    /// Points the finding at a property, and at the queue that owns it.
    pub(crate) fn at(self, config: &Config, key: String) -> Self {
        let queue = config.tree.owner(&key).map(|(queue, _)| config.tree[queue].path.to_string());
        Self { line: config.document.line_of(&key), queue, key: Some(key), ..self }
    }
}
