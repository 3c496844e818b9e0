//! What a draft changes, and what is left of that on a file that changed under it, for either scheduler.

use crate::edit::Edit;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Change {
    /// A queue's path, or a key that belongs to no queue.
    pub subject: String,
    /// The queue in the new file that the subject names.
    pub queue: Option<String>,
    /// Continues the subject as a sentence.
    pub summary: String,
    pub detail: String,
    pub keys: Vec<String>,
    /// Takes this change out of the new file, given the old one as the base.
    #[serde(skip)]
    pub revert: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Carried<C> {
    pub config: C,
    /// Keys that both sides changed, each to another value, or that one changed in a queue that the other removed.
    /// The draft's value is kept.
    pub overridden: Vec<String>,
    /// False if only values could be carried, and the draft's other edits (comments, layout) could not.
    pub whole: bool,
}
