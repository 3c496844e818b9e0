//! The apply pipeline: check, record, write, refresh, read back, and restore on a refusal.
//!
//! It is synchronous and knows no scheduler: all that is particular lies behind [`Target`].

mod acl_refreshes;
mod baseline;
mod closing;
mod failover;
mod intent;
mod interruptions;
mod job;
mod journal;
mod mirrors;
mod read_back;
mod refresh_alone;
mod settle;
mod start;
mod target;
mod undo;

use queuewright_app::protocol::{Ending, Outcome, Refresh, Run, StepState};
use queuewright_core::workbench::Scheduler;

pub use intent::Intent;
use intent::{Change, Place};
pub use interruptions::{close_interrupted, interrupted, tell};
pub use job::{Body, Draft, Job};
pub use journal::Journal;
pub use mirrors::Waivers;
pub use settle::{Patience, taken_over};
pub use target::{Reply, Target, Unread, WriteFault};

use crate::files::{Content, WhenFull};
use crate::store::Store;

const START: &str = "Confirm the starting point";
const BACK_UP: &str = "Back up";
const WRITE: &str = "Write";
const REFRESH: &str = "Refresh";
const REFRESH_AGAIN: &str = "Refresh again";
const READ_BACK: &str = "Read back";

pub struct Pipeline<'a> {
    pub target: &'a mut dyn Target,
    pub store: &'a Store,
    pub journal: &'a Journal,
    pub patience: &'a Patience,
}

pub fn ending(outcome: Outcome, headline: impl Into<String>, detail: impl Into<String>) -> Ending {
    Ending {
        outcome,
        headline: headline.into(),
        detail: detail.into(),
        observations: Vec::new(),
        is_unconfirmed: false,
        needs_attention: false,
    }
}

/// Whether the scheduler accepted a refresh of the queues in this run.
pub fn has_refreshed(run: &Run) -> bool {
    run.steps.iter().any(|step| [REFRESH, REFRESH_AGAIN].contains(&&*step.name) && step.state == StepState::Done)
}

/// Adds to a paragraph.
fn append(detail: &mut String, sentence: &str) {
    *detail = format!("{detail} {sentence}").trim().into();
}

impl Pipeline<'_> {
    pub fn run(&mut self, author: &str, job: &Job) -> Ending {
        self.journal.begin(START);
        let plan = match self.confirm_starting_point(job) {
            Ok(plan) => plan,
            Err(ending) => return ending,
        };
        self.journal.finish(StepState::Done);
        if !start::lacks(&plan.new, &plan.old, &plan.mirrors) {
            return self.refresh_alone(job, &plan.old, &plan.acls);
        }

        self.journal.begin(BACK_UP);
        let run = self.journal.run().id;
        let backup = match self.store.back_up(&run, &plan.old, &plan.new) {
            Ok(backup) => backup,
            Err(error) => {
                self.store.drop_backup(&run);
                return ending(
                    Outcome::Failed,
                    "The old file could not be kept. Nothing was written.",
                    format!("{error:#}"),
                );
            }
        };
        self.journal.say(format!("{}\n{}", backup.display(), plan.old.summary()));
        self.journal.finish(StepState::Done);
        let intent = Intent {
            run,
            author: author.into(),
            old_version: plan.old.version.clone(),
            new_version: plan.new.version.clone(),
            backup,
            refreshes: job.refreshes.clone(),
            before: self.target.standing(),
            errors: plan.errors,
            written: Vec::new(),
            is_unanswered: false,
            setback: None,
            mirrors: plan.mirrors,
            is_spread: false,
            is_received: job.is_copy(),
            skips_unseen_copies: !job.is_copy() && self.unseen_copies().is_some(),
            reviewed_acls: plan.acls,
            baseline: self.baseline(&plan.old),
            leaderless_since: None,
            overwriting: Default::default(),
            write_lost_since: None,
        };
        let mut change = Change::new(intent, plan.old, plan.new);
        match self.write_and_activate(&mut change) {
            Some(ending) => self.close(&change, ending),
            None => self.find_out(change),
        }
    }

    /// Here and below, `None` means that the outcome is unknown.
    fn write_and_activate(&mut self, change: &mut Change) -> Option<Ending> {
        self.journal.begin(WRITE);
        if let Err(fault) = self.write(change, change.new.clone()) {
            return self.after_failed_write(change, fault);
        }
        self.journal.finish(StepState::Done);
        let refreshes_queues = change.intent.refreshes.contains(&Refresh::Queues);
        // One that takes over reads its copy unasked, so on a pair the new file may be in force without any refresh.
        let may_load_unasked = refreshes_queues && self.failover_limit().is_some();
        match self.write_mirrors(change) {
            Err(why) if may_load_unasked => {
                change.intent.setback = Some(why);
                return self.undo(change, 1);
            }
            Err(why) => return self.after_no_refresh(change, why),
            Ok(()) if !refreshes_queues => return Some(self.only_written(change)),
            Ok(()) => {}
        }
        self.journal.begin(REFRESH);
        match self.refresh_queues(1) {
            Reply::Accepted | Reply::Skipped(_) => Some(self.read_back(change)),
            Reply::Refused(message) => self.after_refusal(change, &message, 1),
            Reply::NotTaken(ending) if may_load_unasked && ending.outcome == Outcome::Unreachable => None,
            Reply::NotTaken(ending) => self.after_no_refresh(change, ending),
            Reply::Lost(_) => None,
        }
    }

    /// Records the intent, marks the target, and only then writes.
    fn write(&mut self, change: &mut Change, content: Content) -> Result<(), WriteFault> {
        let is_first = change.intent.written.is_empty();
        if !change.intent.written.contains(&content.version) {
            change.intent.written.push(content.version.clone());
        }
        match self.record(change) {
            Err(error) if is_first => return Err(WriteFault::Failed(error)),
            // A full data directory must not keep the old file from coming back.
            Err(error) => self.journal.say(format!("This step could not be recorded: {error:#}")),
            Ok(()) => {}
        }
        if content.version == change.current {
            self.journal.say("The file already has these bytes.");
        } else {
            let when_full = if content.version == change.old.version { WhenFull::WriteInPlace } else { WhenFull::Fail };
            change.intent.writing(self.store, Place::Target, when_full, |options| {
                self.target.write_if_unchanged(&change.current, &content, options, self.journal)
            })?;
        }
        change.current = content.version;
        Ok(())
    }

    /// Refreshes the queues and ends the running step.
    fn refresh_queues(&mut self, stretch: u32) -> Reply {
        let reply = self.target.activate(Refresh::Queues, stretch, self.journal);
        self.journal.finish(state_of(&reply));
        reply
    }

    /// What sentences call the scheduler.
    fn noun(&self) -> &'static str {
        self.target.scheduler().noun()
    }

    fn only_written(&self, change: &Change) -> Ending {
        let scheduler = self.noun();
        let why = match self.target.has_scheduler() {
            _ if change.intent.is_received => {
                "It mirrors the file of another Queuewright, which does the refresh.".into()
            }
            true => format!("The refresh of the queues is switched off, so the {scheduler} still runs the old ones."),
            false if self.target.scheduler() == Scheduler::YuniKorn => {
                "No scheduler is configured, so deliver the file with kubectl or Helm. A change of \
                 generateUniqueAppId also needs a restart."
                    .into()
            }
            false => format!("No {scheduler} is configured, so nothing was refreshed."),
        };
        self.journal.skip(REFRESH, &why);
        ending(Outcome::Written, "The file is written.", why)
    }
}

fn state_of(reply: &Reply) -> StepState {
    match reply {
        Reply::Accepted => StepState::Done,
        Reply::Skipped(_) => StepState::Skipped,
        Reply::Refused(_) | Reply::NotTaken(_) => StepState::Failed,
        Reply::Lost(_) => StepState::Unknown,
    }
}

/// The first few of these sentences.
fn some_of(sentences: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 3;
    let mut text = sentences.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(" ");
    if sentences.len() > SHOWN {
        append(&mut text, &format!("(And {} more.)", sentences.len() - SHOWN));
    }
    text
}
