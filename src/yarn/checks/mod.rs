//! What the ResourceManager would say of a file, and what we advise.

mod access;
mod advice;
mod placement;
pub(super) mod refusals;
mod silence;

pub(super) use silence::allowance;
pub use silence::silencers;

use super::config::Config;
use crate::finding::{Finding, Rule, Severity};
use crate::xml::ReadError;

const UNREADABLE: Rule = Rule {
    name: "unreadable-file",
    severity: Severity::Error,
    explanation: "The file is not well-formed XML, lacks an included file, or is past a limit.",
    upstream: "`Configuration.Parser`; 3.3, 3.4 and 3.5",
};

/// Every finding, errors first. With `running`, the file is judged as a refresh from that one.
pub fn check(config: &Config, running: Option<&Config>) -> Vec<Finding> {
    let groups = [refusals::check, placement::check, access::check, advice::check];
    let mut findings: Vec<Finding> = groups.iter().flat_map(|check| check(config, running)).collect();
    silence::apply(config, &mut findings);
    advice::yield_to_errors(&mut findings);
    findings.sort_by_key(|finding| (finding.severity, finding.line));
    findings
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [&[UNREADABLE, silence::RULE], refusals::RULES, placement::RULES, access::RULES, advice::RULES]
        .into_iter()
        .flatten()
}

/// The one finding of a file that cannot be read.
pub fn unreadable(error: &ReadError) -> Finding {
    Finding { line: Some(error.line), ..UNREADABLE.finding(&error.message) }
}

impl Finding {
    /// Points the finding at a property, and at the queue that owns it.
    pub(crate) fn at(self, config: &Config, key: String) -> Self {
        let queue = config.tree.owner(&key).map(|(queue, _)| config.tree[queue].path.to_string());
        Self { line: config.document.line_of(&key), queue, key: Some(key), ..self }
    }
}
