//! Whether the scheduler runs what it has just accepted.

use queuewright_app::protocol::{Ending, Outcome, StepState};
use queuewright_core::workbench::{Observation, Verdict, count};

use super::{Change, Pipeline, READ_BACK, Unread, ending, some_of};
use crate::files::Content;

impl Pipeline<'_> {
    pub(super) fn read_back(&mut self, change: &Change) -> Ending {
        let observations = self.observe(Some(&change.old), &change.new);
        let ending = match self
            .replaced(&change.new)
            .or_else(|| contradictions(&observations).map(|detail| contradicted(detail, self.noun())))
        {
            Some(failure) => self.raise(change, failure, false),
            None => {
                let confirmed = observations.iter().filter(|seen| seen.verdict == Verdict::Confirmed).count();
                let detail = match (confirmed, observations.len() - confirmed) {
                    (0, 0) => "It accepted the file, in which no value changes.".into(),
                    (0, _) => "It accepted the file. None of the changes could be read back from it.".into(),
                    (_, 0) => "It accepted the file, and shows every change.".into(),
                    (_, unseen) => format!(
                        "It accepted the file, and shows {}. {unseen} more could not be read back.",
                        count(confirmed, "changed value")
                    ),
                };
                self.clear_trouble();
                ending(Outcome::Applied, format!("The {} runs the new file.", self.noun()), detail)
            }
        };
        Ending { observations, ..ending }
    }

    /// The ending if, after a refresh of `content`, the target holds something else.
    pub(super) fn replaced(&self, content: &Content) -> Option<Ending> {
        // That a remote target does not answer is no sign that anyone has changed it.
        let is_there =
            self.target.read().map_or_else(|error| error.is::<Unread>(), |now| now.version == content.version);
        let detail = format!(
            "Their change is left alone, and the {} may have read either version. Check the file, then \
             refresh.",
            self.noun()
        );
        (!is_there).then(|| ending(Outcome::Failed, "Someone else changed the file during the refresh.", detail))
    }

    /// The whole step of reading back.
    pub(super) fn observe(&mut self, old: Option<&Content>, new: &Content) -> Vec<Observation> {
        self.journal.begin(READ_BACK);
        let could_look = self.look_across_failover(self.journal);
        let observations = self.target.confirm(old, new);
        let with = |verdict| observations.iter().filter(move |seen| seen.verdict == verdict);
        let [confirmed, contradicted, unseen] =
            [Verdict::Confirmed, Verdict::Contradicted, Verdict::NotObservable].map(|verdict| with(verdict).count());
        self.journal.say(format!("{confirmed} confirmed, {contradicted} contradicted, {unseen} not observable"));
        with(Verdict::Contradicted).for_each(|seen| self.journal.say(&seen.detail));
        self.journal.finish(match (could_look, contradicted) {
            (false, _) => StepState::Skipped,
            (true, 0) => StepState::Done,
            (true, _) => StepState::Failed,
        });
        observations
    }
}

/// The first few contradictions, if there are any.
pub fn contradictions(observations: &[Observation]) -> Option<String> {
    let mut details: Vec<&str> =
        observations.iter().filter(|seen| seen.verdict == Verdict::Contradicted).map(|seen| &*seen.detail).collect();
    details.dedup();
    (!details.is_empty()).then(|| some_of(&details))
}

pub fn contradicted(detail: String, noun: &str) -> Ending {
    ending(
        Outcome::Contradicted,
        format!("The {noun} took the refresh, but does not run this file."),
        format!("{detail} It reads some other copy: check its configuration directory and any mount."),
    )
}
