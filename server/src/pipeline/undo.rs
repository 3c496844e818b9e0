//! Going back: the old bytes, and the queues as they ran before.

use std::time::SystemTime;

use queuewright_app::protocol::{Ending, Outcome, StepState};

use super::read_back::contradictions;
use super::{Change, Journal, Pipeline, REFRESH, REFRESH_AGAIN, Reply, WriteFault, append, ending, some_of};
use crate::files::Content;

const RESTORE: &str = "Restore the old file";
const RESUME: &str = "Load the version that ran before";
const TAKE_BACK: &str = "Take back what the refusal left in force";

/// A queue that must become a parent again is stopped in one round and started in the next.
const MAX_ROUNDS: usize = 3;

/// Why going back stopped short.
enum Halt {
    Unanswered,
    Write(WriteFault),
}

impl Pipeline<'_> {
    pub(super) fn after_refusal(&mut self, change: &mut Change, message: &str, stretch: u32) -> Option<Ending> {
        let mut reason = self.target.refusal_in_words(message, &change.old, &change.new);
        if !change.intent.errors.is_empty() {
            append(&mut reason, &format!("The checks had found: {}", some_of(&change.intent.errors)));
        }
        change.intent.setback =
            Some(ending(Outcome::Refused, format!("The {} refused the change.", self.noun()), reason));
        self.undo(change, stretch)
    }

    /// The scheduler never read the new file, so only the bytes need to go back.
    pub(super) fn after_no_refresh(&mut self, change: &mut Change, why: Ending) -> Option<Ending> {
        self.journal.drop_waiting();
        change.intent.setback = Some(why.clone());
        match self.restore(change) {
            Ok(()) => Some(with_old_file_back(why)),
            Err(fault) => self.not_restored(change, why, fault),
        }
    }

    pub(super) fn after_failed_write(&mut self, change: &mut Change, fault: WriteFault) -> Option<Ending> {
        let error = match fault {
            WriteFault::Changed => {
                change.intent.mirrors.clear();
                let current = self.target.read();
                return Some(self.conflict(Some(&change.old), current.as_ref().unwrap_or(&change.old)));
            }
            WriteFault::Refused(message) => {
                change.intent.mirrors.clear();
                self.journal.say(&message);
                return Some(ending(Outcome::Refused, "The write was refused. Nothing was written.", message));
            }
            WriteFault::Lost(why) => {
                self.journal.say(why);
                self.journal.finish(StepState::Unknown);
                change.intent.write_lost_since = Some(SystemTime::now());
                return None;
            }
            WriteFault::Failed(error) => error,
        };
        let detail = format!("{error:#}.");
        self.journal.say(&detail);
        self.journal.finish(StepState::Failed);
        match self.target.read() {
            Ok(current) if current.version == change.old.version => {
                change.intent.mirrors.clear();
                Some(ending(Outcome::Failed, "The file could not be written, and is as it was.", detail))
            }
            current => {
                change.current = current.map(|current| current.version).unwrap_or_default();
                self.after_no_refresh(change, ending(Outcome::Failed, "The file could not be written.", detail))
            }
        }
    }

    /// Brings back the old file and the old queues, then ends with the intent's setback.
    pub(super) fn undo(&mut self, change: &mut Change, stretch: u32) -> Option<Ending> {
        let setback = change.intent.setback.clone()?;
        self.journal.drop_waiting();
        let resumed = self.content_to_resume(change);
        let old_refusal = match self.go_back(change, &resumed, stretch) {
            Ok(old_refusal) => old_refusal,
            Err(Halt::Unanswered) => return None,
            Err(Halt::Write(fault)) => return self.not_restored(change, setback, fault),
        };
        let mut left_over = contradictions(&self.observe(Some(&change.new), &resumed));
        if self.target.has_lost_sight() {
            return None;
        }
        if let Some(mut end) = self.replaced(&change.old) {
            end.detail = format!("{} {} {}", setback.headline, setback.detail, end.detail);
            return Some(self.raise(change, end, false));
        }
        if self.target.undoing(&resumed, &change.intent.before).is_some() {
            left_over.get_or_insert("Its queues or their states are not as they were.".into());
        }
        let mut end = with_old_file_back(setback);
        let [what, it] = match resumed.version == change.old.version {
            true => ["the old file", "it"],
            false => ["the version that ran before"; 2],
        };
        if let Some(message) = &old_refusal {
            let reason = self.target.refusal_in_words(message, &resumed, &resumed);
            append(&mut end.detail, &format!("It refuses a refresh of {what} too. {reason}"));
        }
        if let Some(left_over) = &left_over {
            end.outcome = Outcome::Failed;
            end.headline = format!("The old file is back, but the {} does not run {it}.", self.noun());
            append(&mut end.detail, &format!("{left_over} Restarting the {} loads the file afresh.", self.noun()));
        }
        let is_amiss = left_over.is_some() || self.account_for_baseline(change, &resumed, &mut end);
        Some(if is_amiss || old_refusal.is_some() { self.raise(change, end, false) } else { end })
    }

    /// Leaves the old file in the target, and `resumed` in force. Gives the scheduler's message if it refuses that.
    fn go_back(&mut self, change: &mut Change, resumed: &Content, stretch: u32) -> Result<Option<String>, Halt> {
        self.restore(change).map_err(Halt::Write)?;
        self.journal.begin(if resumed.version == change.old.version { REFRESH_AGAIN } else { RESUME });
        let mut old_refusal = self.refusal_of(change, resumed, stretch)?;
        let silent = Journal::silent();
        for _ in 0..MAX_ROUNDS {
            self.look_across_failover(&silent);
            if self.target.has_lost_sight() {
                return Err(Halt::Unanswered);
            }
            let Some(undoing) = self.target.undoing(resumed, &change.intent.before) else { break };
            self.journal.begin(TAKE_BACK);
            self.target.changes_in_words(resumed, &undoing).iter().for_each(|words| self.journal.say(words));
            let was_refused = self.refusal_of(change, &undoing, stretch)?.is_some();
            self.journal.begin(REFRESH);
            old_refusal = self.refusal_of(change, resumed, stretch)?;
            if was_refused {
                break;
            }
        }
        Ok(old_refusal)
    }

    /// Has the scheduler load `content`, and ends the running step. The target holds the old file before and after.
    fn refusal_of(&mut self, change: &mut Change, content: &Content, stretch: u32) -> Result<Option<String>, Halt> {
        if content.version == change.old.version {
            return self.refusal_of_refresh(stretch);
        }
        // So that a write of it that is cut short can be recognized.
        let _ = self.store.keep_served(content);
        let answer = self.write(change, content.clone()).map_err(Halt::Write).and_then(|()| {
            // If the scheduler reads a mirror that fails here, reading back shows what is left over.
            let _ = self.spread(change, content);
            self.refusal_of_refresh(stretch)
        });
        // Whatever the answer, only the old file may stay: the next start of the scheduler reads it.
        self.journal.finish(StepState::Failed);
        self.restore(change).map_err(Halt::Write)?;
        answer
    }

    fn refusal_of_refresh(&mut self, stretch: u32) -> Result<Option<String>, Halt> {
        match self.refresh_queues(stretch) {
            Reply::Accepted | Reply::Skipped(_) => Ok(None),
            Reply::Refused(message) => Ok(Some(message)),
            Reply::NotTaken(_) | Reply::Lost(_) => Err(Halt::Unanswered),
        }
    }

    pub(super) fn restore(&mut self, change: &mut Change) -> Result<(), WriteFault> {
        let mut written = Ok(());
        if change.current != change.old.version {
            self.journal.begin(RESTORE);
            written = self.write(change, change.old.clone());
            self.journal.finish_if(written.is_ok());
        }
        self.restore_mirrors(change);
        written
    }

    pub(super) fn not_restored(&self, change: &mut Change, cause: Ending, fault: WriteFault) -> Option<Ending> {
        const THEN: &str = "Once that is mended, `serve` or the next `apply` puts it back.";
        change.is_stuck = matches!(fault, WriteFault::Failed(_) | WriteFault::Refused(_));
        let why = match fault {
            WriteFault::Lost(_) => return None,
            WriteFault::Changed => "Someone else has changed the file meanwhile, and their edit is left alone.".into(),
            WriteFault::Refused(message) => format!("{}. {THEN}", message.trim_end_matches('.')),
            WriteFault::Failed(error) => format!("{error:#}. {THEN}"),
        };
        let risk = format!("The {} may not start on the file as it is.", self.noun());
        let detail = format!("{} {} {why} {risk}", cause.headline, cause.detail);
        let end = ending(Outcome::Failed, "The old file could not be put back.", detail);
        Some(self.raise(change, end, change.is_stuck))
    }
}

fn with_old_file_back(ending: Ending) -> Ending {
    Ending { headline: format!("{} The old file is back.", ending.headline), ..ending }
}
