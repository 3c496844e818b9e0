//! A fault that keeps a text from being read, in either format.

use crate::lines::Lines;

/// Why a text is not a configuration, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ReadError {
    pub line: usize,
    pub message: String,
}

impl ReadError {
    pub(crate) fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        Self { line: Lines::of(text).line_of(offset), message: message.into() }
    }
}
