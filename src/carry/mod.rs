//! Carries a draft over onto a file that changed under it, for either scheduler.
//!
//! First each queue gets the same path in all three files. Then the values are merged, key by key. Last come the
//! draft's comments and layout, line by line.

mod alignment;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use similar::TextMerge;

use crate::error::EditError;
use crate::model::{Edit, Outline};

#[derive(Clone, Debug)]
pub struct Carried<C> {
    pub config: C,
    /// Where only one side's change can stay.
    pub overridden: Vec<Clash>,
    /// False if only values could be carried, and the draft's other edits (comments, layout) could not.
    pub whole: bool,
}

/// A key that both sides changed, a queue that they gave different paths, or one that one side changed and the
/// other deleted or may have renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    /// A key or a queue. No other clash has this name.
    pub name: String,
    pub choice: Choice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// In the base, in the draft and on disk.
    Sides([Standing; 3]),
    /// To yield is to say yes, so a grant never follows a deletion and an addition unasked.
    SameQueue(Doubt),
}

/// Whether a queue that one side has is one that the other side changed. In sentences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub question: String,
    /// Why it is asked.
    pub facts: String,
    pub if_yes: String,
    pub if_no: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Exactly as the file has it, or not set.
    Value(Option<String>),
    Words(String),
}

impl AsRef<str> for Clash {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// The admin's answers, and the clashes that are met on the way.
#[derive(Default)]
pub(crate) struct Choices<'y> {
    yielded: &'y [String],
    /// The draft loses every clash, but the queues that it deletes stay deleted.
    yields_all: bool,
    /// The file on disk is another cluster's. Two queues that look alike there may never have been one.
    is_between_clusters: bool,
    /// The comments and layout of the base and the draft are nobody's work.
    skips_layout: bool,
    clashes: Vec<Clash>,
}

impl<'y> Choices<'y> {
    /// The draft wins each clash that `yielded` does not name.
    pub fn yielding(yielded: &'y [String]) -> Self {
        Self { yielded, ..Self::default() }
    }

    pub fn between_clusters(self, has_layout: bool) -> Self {
        Self { is_between_clusters: true, skips_layout: !has_layout, ..self }
    }

    /// Notes a clash, and says whether the draft's side stays.
    pub fn draft_wins(&mut self, name: String, sides: [Standing; 3]) -> bool {
        !self.yields(Clash { name, choice: Choice::Sides(sides) })
    }

    fn yields(&mut self, clash: Clash) -> bool {
        let yields = self.yields_all || self.yielded.contains(&clash.name);
        self.clashes.push(clash);
        yields
    }
}

/// What a scheduler's file must be able to do. Paths are those of its outline.
pub(crate) trait Mergeable: Clone {
    fn source(&self) -> Arc<str>;
    /// Another text in this one's context, if it has the same values.
    fn respelled(&self, text: String) -> Option<Self>;
    fn outline(&self) -> Outline<'_>;
    /// Each key with its value, without the lists of children.
    fn settings(&self) -> impl Iterator<Item = (&str, &str)>;
    fn has_queue(&self, path: &str) -> bool;
    /// The path as the admin knows it.
    fn shown<'p>(&self, path: &'p str) -> &'p str;
    /// After a rename or a move, with all that names the queue following it.
    fn relocated(&self, edit: Edit) -> Result<Self, EditError>;
    /// With a new queue that has no values.
    fn with_bare_queue(&self, parent: &str, name: &str) -> Result<Self, EditError>;
    /// With a deleted queue as `base` has it.
    fn with_queue_of(&self, base: &Self, path: &str) -> Result<Self, EditError>;
    fn without_queue(&self, path: &str) -> Result<Self, EditError>;
    /// The last of the three, with the values that the second has changed since the first.
    fn merged(sides: [&Self; 3], choices: &mut Choices) -> Result<Self, EditError>;
}

/// `disk` with the changes that turn `base` into `draft`.
pub(crate) fn carry_over<C: Mergeable>(sides: [&C; 3], mut choices: Choices) -> Result<Carried<C>, EditError> {
    let [base, draft, disk] = &alignment::aligned(sides, &mut choices)?;
    let by_value = C::merged([base, draft, disk], &mut choices)?;
    if choices.skips_layout {
        return Ok(Carried { config: by_value, overridden: choices.clashes, whole: true });
    }
    let by_line = |base: &C, disk: &C| {
        let texts = [base, draft, disk].map(C::source);
        let merge = TextMerge::from_lines(&*texts[0], &*texts[1], &*texts[2]);
        (!merge.is_conflicted()).then(|| by_value.respelled(merge.to_string()))?
    };
    // Where both changed the same lines, what is left to carry is how the draft differs from one of values alone.
    let whole = by_line(base, disk)
        .or_else(|| by_line(&C::merged([base, draft, base], &mut Choices::default()).ok()?, &by_value));
    Ok(Carried { whole: whole.is_some(), config: whole.unwrap_or(by_value), overridden: choices.clashes })
}

/// The values of `draft` without the edits that turned `earlier` into `base`, in the queues that `draft` keeps.
pub(crate) fn without_edits_since<C: Mergeable>(earlier: &C, base: &C, draft: &C) -> Result<C, EditError> {
    let mut choices = Choices { yields_all: true, ..Choices::default() };
    let aligned = alignment::aligned([base, draft, earlier], &mut choices)?;
    C::merged(aligned.each_ref(), &mut choices)
}
