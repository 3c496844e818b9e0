//! What a check has to say about a file.

use serde::{Deserialize, Serialize};

use crate::edit::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The scheduler refuses the file, or takes it and then crashes, hangs or cannot restart. Blocks an apply.
    Error,
    /// Accepted, but probably not meant.
    Warning,
    /// Cannot be known from the files at hand.
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Stable, and named after the problem.
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub line: Option<usize>,
    /// The path of the queue that it is about.
    pub queue: Option<String>,
    /// The property whose field shows it.
    pub key: Option<String>,
    pub fix: Option<Fix>,
}

/// One undoable edit of the draft that clears a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    pub label: String,
    #[serde(skip)]
    pub edits: Vec<Edit>,
}

impl Finding {
    pub(crate) fn new(rule: &'static str, severity: Severity, message: impl Into<String>) -> Self {
        Self { rule, severity, message: message.into(), line: None, queue: None, key: None, fix: None }
    }

    pub(crate) fn with_fix(self, label: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { fix: Some(Fix { label: label.into(), edits }), ..self }
    }
}
