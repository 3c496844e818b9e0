//! The answers of `plan`, `check` and `promote`.

use std::sync::Arc;

use queuewright_core as domain;
use queuewright_core::access::AccessDiff;
use queuewright_core::carry::{Choice, Standing};
use queuewright_core::facade::Config;
use queuewright_core::model::{Grantee, is_accepted};
use queuewright_core::yarn;
use serde::Serialize;
use utoipa::ToSchema;

use super::AclKind;
use super::declare::public;

#[derive(Serialize, ToSchema)]
pub struct Plan {
    /// Whether the scheduler would take the refresh. Null if it does not read the file. Any error among the findings
    /// blocks an apply.
    #[schema(required)]
    accepted: Option<bool>,
    access: Vec<AccessChange>,
    /// Whose submissions are refused, land elsewhere or are accepted after the change.
    submissions: Vec<SubmissionChange>,
    /// What the admin list, the ACL switch and the service ACLs give and take.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cluster_access: Vec<ClusterAccessChange>,
    access_notes: Vec<String>,
    changes: Vec<Change>,
    confirmations: Vec<Confirmation>,
    findings: Vec<Finding>,
}

impl Plan {
    /// `findings` are the plan's, and any that the caller adds.
    pub fn new(plan: &domain::plan::Plan, findings: &[domain::model::Finding]) -> Self {
        let unknown = AccessDiff::default();
        let AccessDiff { changes: access, submissions, cluster, notes, .. } = plan.access().unwrap_or(&unknown);
        let is_read = plan.draft().config().and_then(Config::yarn).and_then(yarn::Config::other_scheduler).is_none();
        Self {
            accepted: is_read.then(|| is_accepted(findings)),
            access: converted(access),
            submissions: converted(submissions),
            cluster_access: converted(cluster),
            access_notes: notes.clone(),
            changes: converted(plan.changes()),
            confirmations: converted(&plan.confirmations()),
            findings: converted(findings),
        }
    }
}

#[derive(Serialize)]
pub struct CheckedFile {
    file: String,
    accepted: Option<bool>,
    findings: Vec<Finding>,
}

impl CheckedFile {
    pub fn new(file: &str, accepted: Option<bool>, findings: &[domain::model::Finding]) -> Self {
        Self { file: file.into(), accepted, findings: converted(findings) }
    }
}

#[derive(Serialize)]
pub struct Promotion {
    /// Null if the change was not carried over.
    text: Option<String>,
    changes: Vec<Change>,
    /// Those that the result has, and that the file had not.
    errors: Vec<String>,
    clashes: Vec<Clash>,
}

impl Promotion {
    pub fn new(
        text: Option<&str>,
        changes: &[domain::model::Change],
        errors: Vec<String>,
        clashes: Vec<domain::carry::Clash>,
    ) -> Self {
        Self { text: text.map(String::from), changes: converted(changes), errors, clashes: converted(&clashes) }
    }
}

#[derive(Serialize)]
struct Clash {
    name: String,
    #[serde(flatten)]
    kind: ClashKind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum ClashKind {
    /// Null is not set.
    Value {
        old: Option<String>,
        new: Option<String>,
        onto: Option<String>,
    },
    /// In words.
    Queue {
        old: Option<String>,
        new: Option<String>,
        onto: Option<String>,
    },
    SameQueue {
        question: String,
    },
}

impl From<domain::carry::Clash> for Clash {
    fn from(domain::carry::Clash { name, choice }: domain::carry::Clash) -> Self {
        let kind = match choice {
            Choice::SameQueue(doubt) => ClashKind::SameQueue { question: doubt.question },
            Choice::Sides(sides) => {
                let is_value = matches!(sides[0], Standing::Value(_));
                let [old, new, onto] = sides.map(|side| match side {
                    Standing::Value(value) => value,
                    Standing::Words(words) => Some(words),
                });
                if is_value { ClashKind::Value { old, new, onto } } else { ClashKind::Queue { old, new, onto } }
            }
        };
        Self { name, kind }
    }
}

fn converted<S: Clone, T: From<S>>(items: &[S]) -> Vec<T> {
    items.iter().cloned().map(T::from).collect()
}

public! {
    enum Severity from domain::model::Severity { Error, Warning, Note }
    enum Shift from domain::access::Shift { Refused, Moved, Accepted }

    struct AccessChange from(it: domain::access::AccessChange) {
        gains: bool,
        kind: AclKind,
        principals: Vec<Principal>,
        // Shared, since a large diff names each queue thousands of times.
        #[schema(value_type = Vec<String>)]
        queues: Vec<Arc<str>>,
        who: String,
        what: String,
        detail: String,
        is_by_move: bool,
        [omitted_if_empty]
        /// How many queues a very large diff leaves out of `queues`.
        more_queues: usize,
    }

    struct ClusterAccessChange from(it: domain::access::ClusterAccessChange) {
        gains: bool,
        who: String,
        what: String,
        key: String,
    }

    struct SubmissionChange from(it: domain::access::SubmissionChange) {
        shift: Shift,
        who: String,
        what: String,
        detail: String,
        lands_in: Option<String>,
        landed_in: Vec<String>,
    }

    struct Change from(it: domain::model::Change) {
        subject: String,
        queue: Option<String>,
        summary: String,
        detail: String,
        keys: Vec<String>,
    }

    struct Confirmation from(it: domain::model::Confirmation) {
        id: String,
        sentence: String,
    }

    struct Finding from(it: domain::model::Finding) {
        rule: String,
        severity: Severity,
        message: String,
        line: Option<usize>,
        queue: Option<String>,
        key: Option<String>,
        fix: Option<Fix>,
        /// An error that the scheduler accepts now and fails on later.
        latent: bool,
    }

    struct Fix from(it: domain::model::Fix) {
        label: String,
    }
}

#[derive(PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case", tag = "type", content = "name")]
pub enum Principal {
    Everyone,
    Group(String),
    User(String),
    ProxiedBy(String),
}

impl From<Grantee> for Principal {
    fn from(grantee: Grantee) -> Self {
        match grantee {
            Grantee::Everyone => Self::Everyone,
            Grantee::Group(name) => Self::Group(name),
            Grantee::User(name) => Self::User(name),
            Grantee::ProxiedBy(name) => Self::ProxiedBy(name),
        }
    }
}
