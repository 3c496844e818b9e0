//! What screens and commands ask of a file. Each scheduler answers by its own rules.

use super::config::{Config, Own};
use crate::access::{AccessDiff, AclKind, Answer, InEffect, Matrix, Question};
use crate::edit::EditError;
use crate::finding::Finding;
use crate::tree::QueueId;
use crate::yarn::{self, Carried, Change, Field, Placement, Row, Section, Submission, Tab};

/// Every finding, errors first. With `running`, the file is judged as a refresh from that one.
pub fn check(config: &Config, running: Option<&Config>) -> Vec<Finding> {
    match &config.own {
        Own::Yarn(config) => yarn::check(config, running.and_then(Config::yarn)),
    }
}

/// Indexed by [`QueueId`].
pub fn rows(config: &Config, base: Option<&Config>, findings: &[Finding]) -> Vec<Row> {
    match &config.own {
        Own::Yarn(config) => yarn::rows(config, base.and_then(Config::yarn), findings),
    }
}

pub fn changes(old: &Config, new: &Config) -> Vec<Change> {
    match (&old.own, &new.own) {
        (Own::Yarn(old), Own::Yarn(new)) => yarn::changes(old, new),
    }
}

/// `disk` with the changes that turn `base` into `draft`.
pub fn carry_over(base: &Config, draft: &Config, disk: &Config) -> Result<Carried<Config>, EditError> {
    match (&base.own, &draft.own, &disk.own) {
        (Own::Yarn(base), Own::Yarn(draft), Own::Yarn(disk)) => {
            let Carried { config, overridden, whole } = yarn::carry_over(base, draft, disk)?;
            Ok(Carried { config: config.into(), overridden, whole })
        }
    }
}

pub fn access_diff(old: &Config, new: &Config) -> AccessDiff {
    match (&old.own, &new.own) {
        (Own::Yarn(old), Own::Yarn(new)) => yarn::access_diff(old, new),
    }
}

pub fn access_matrix(config: &Config) -> Matrix {
    match &config.own {
        Own::Yarn(config) => yarn::access_matrix(config),
    }
}

pub fn ask(config: &Config, question: &Question) -> Answer {
    match &config.own {
        Own::Yarn(config) => yarn::ask(config, question),
    }
}

pub fn in_effect(config: &Config, queue: QueueId, kind: AclKind) -> InEffect {
    match &config.own {
        Own::Yarn(config) => yarn::in_effect(config, queue, kind),
    }
}

pub fn place(config: &Config, submission: &Submission) -> Placement {
    match &config.own {
        Own::Yarn(config) => yarn::place(config, submission),
    }
}

/// The sections of one tab of a queue, or with `None` of [`Tab::Settings`].
pub fn form(config: &Config, queue: Option<QueueId>, tab: Tab) -> Vec<Section> {
    match &config.own {
        Own::Yarn(config) => yarn::form(config, queue, tab),
    }
}

pub fn field_of(config: &Config, key: &str) -> Option<Field> {
    match &config.own {
        Own::Yarn(config) => yarn::field_of(config, key),
    }
}
