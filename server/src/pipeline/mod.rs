//! The apply pipeline: check, record, write, refresh, read back, and restore on a refusal.
//!
//! It is synchronous and knows no scheduler: all that is particular lies behind [`Target`].

mod closing;
mod failover;
mod follow_ups;
mod interruptions;
mod journal;
mod mirrors;
mod settle;
mod start;
mod target;
mod undo;

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use queuewright_app::protocol::{Ending, Outcome, Refresh, StepState};
use queuewright_core::workbench::{Observation, Scheduler, Verdict, count};
use serde::{Deserialize, Serialize};

pub use interruptions::{close_interrupted, interrupted};
pub use journal::Journal;
pub use mirrors::Waivers;
pub use settle::{Patience, taken_over};
pub use target::{Reply, Target, Unread, WriteFault};

use crate::files::{Content, Hold};
use crate::store::Store;

const START: &str = "Confirm the starting point";
const BACK_UP: &str = "Back up";
const WRITE: &str = "Write";
const REFRESH: &str = "Refresh";
const READ_BACK: &str = "Read back";

/// An apply, or with no draft, refreshes alone.
pub struct Job {
    pub draft: Option<Draft>,
    pub refreshes: Vec<Refresh>,
}

pub struct Draft {
    pub body: Body,
    /// The version that the target must still have.
    pub base: Option<String>,
    /// The bytes of that version, if known, to show how the target has changed.
    pub base_content: Option<Content>,
    pub note: String,
    /// The reason for applying in spite of errors.
    pub force: Option<String>,
    /// The ids of the confirmations that the admin has agreed to. `None` agrees to any.
    pub confirmed: Option<Vec<String>>,
    pub waivers: Waivers,
}

pub enum Body {
    /// From a browser: encoded like the file that it replaces, and no file that it names is opened.
    Text(String),
    /// From a user of this machine: written as it is.
    File(Content),
    /// From the Queuewright that this file is a mirror of, which has checked it: written as it is, and not passed on.
    Copy(Content),
}

/// All that is needed to settle an apply, stored before the target is touched.
#[derive(Serialize, Deserialize)]
pub struct Intent {
    pub run: String,
    author: String,
    old_version: String,
    new_version: String,
    backup: PathBuf,
    refreshes: Vec<Refresh>,
    /// From [`Target::standing`].
    before: serde_json::Value,
    /// The errors that were overridden.
    errors: Vec<String>,
    /// Every version that this apply has written or was about to.
    written: Vec<String>,
    is_unanswered: bool,
    /// Once the change is known to have failed: how to end when the old state is back.
    setback: Option<Ending>,
    #[serde(default)]
    mirrors: Vec<mirrors::Mirrored>,
    /// Whether every mirror has been given the new content.
    #[serde(default)]
    is_spread: bool,
    /// Whether the new content is a [`Body::Copy`].
    #[serde(default)]
    is_received: bool,
    /// Since when no scheduler of a pair has been seen active.
    #[serde(default)]
    leaderless_since: Option<SystemTime>,
}

/// An apply from its backup on.
struct Change {
    intent: Intent,
    old: Content,
    new: Content,
    /// The version that we last saw in the target.
    current: String,
    /// The mirrors that could not be put back, each with the reason.
    stranded: Vec<(String, String)>,
    /// The old content could not be written, so the intent stays and that is tried again.
    is_stuck: bool,
}

impl Change {
    fn new(intent: Intent, old: Content, new: Content) -> Self {
        Self { intent, current: old.version.clone(), old, new, stranded: Vec::new(), is_stuck: false }
    }
}

pub struct Pipeline<'a> {
    pub target: &'a mut dyn Target,
    pub store: &'a Store,
    pub journal: &'a Journal,
    pub patience: &'a Patience,
}

pub fn ending(outcome: Outcome, headline: impl Into<String>, detail: impl Into<String>) -> Ending {
    Ending { outcome, headline: headline.into(), detail: detail.into(), observations: Vec::new() }
}

/// Adds to a paragraph.
fn append(detail: &mut String, sentence: &str) {
    *detail = format!("{detail} {sentence}").trim().into();
}

impl Job {
    pub fn is_copy(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| matches!(draft.body, Body::Copy(_)))
    }

    pub fn expected_steps(&self) -> Vec<&'static str> {
        let mut steps = vec![START];
        if self.draft.is_some() {
            steps.extend([BACK_UP, WRITE]);
        }
        if self.refreshes.contains(&Refresh::Queues) {
            steps.extend([REFRESH, READ_BACK]);
        }
        let follow_ups = follow_ups::ALL.iter().filter(|(refresh, _)| self.refreshes.contains(refresh));
        steps.extend(follow_ups.map(|(_, name)| name));
        steps
    }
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
            return self.refresh_alone(job, &plan.old);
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
            leaderless_since: None,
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
            return Some(self.after_failed_write(change, fault));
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
            Err(why) => return Some(self.after_no_refresh(change, why)),
            Ok(()) if !refreshes_queues => return Some(self.only_written(change)),
            Ok(()) => {}
        }
        self.journal.begin(REFRESH);
        match self.refresh_queues(1) {
            Reply::Accepted | Reply::Skipped(_) => Some(self.read_back(change)),
            Reply::Refused(message) => self.after_refusal(change, &message, 1),
            Reply::NotTaken(ending) if may_load_unasked && ending.outcome == Outcome::Unreachable => None,
            Reply::NotTaken(ending) => Some(self.after_no_refresh(change, ending)),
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
        match &content.version {
            version if *version == change.current => self.journal.say("The file already has these bytes."),
            version if *version == change.old.version => {
                self.target.write_back(&change.current, &content, self.journal)?
            }
            _ => self.target.write_if_unchanged(&change.current, &content, self.journal)?,
        }
        change.current = content.version;
        Ok(())
    }

    fn record(&self, Change { intent, .. }: &Change) -> Result<()> {
        self.store.set_intent(&intent.run, Some(intent))?;
        self.store.save_report(&self.journal.run())?;
        let hold = Hold {
            run: intent.run.clone(),
            author: intent.author.clone(),
            data_dir: self.store.dir.clone(),
            backup: intent.backup.clone(),
            versions: intent.written.clone(),
            unanswered: intent.is_unanswered,
        };
        if let Err(error) = self.target.set_hold(Some(&hold)) {
            self.journal.say(format!("After a crash, only this data directory would know of this apply: {error:#}"));
        }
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
            false if self.target.scheduler() == Scheduler::YuniKorn => "No scheduler is configured, so deliver the file with kubectl or Helm. A change of generateUniqueAppId also needs a restart.".into(),
false => format!("No {scheduler} is configured, so nothing was refreshed."), };
        self.journal.skip(REFRESH, &why);
        ending(Outcome::Written, "The file is written.", why)
    }

    fn read_back(&mut self, change: &Change) -> Ending {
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
    fn replaced(&self, content: &Content) -> Option<Ending> {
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
    fn observe(&mut self, old: Option<&Content>, new: &Content) -> Vec<Observation> {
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

fn state_of(reply: &Reply) -> StepState {
    match reply {
        Reply::Accepted => StepState::Done,
        Reply::Skipped(_) => StepState::Skipped,
        Reply::Refused(_) | Reply::NotTaken(_) => StepState::Failed,
        Reply::Lost(_) => StepState::Unknown,
    }
}

/// The first few contradictions, if there are any.
fn contradictions(observations: &[Observation]) -> Option<String> {
    let mut details: Vec<&str> =
        observations.iter().filter(|seen| seen.verdict == Verdict::Contradicted).map(|seen| &*seen.detail).collect();
    details.dedup();
    (!details.is_empty()).then(|| some_of(&details))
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

fn contradicted(detail: String, noun: &str) -> Ending {
    ending(
        Outcome::Contradicted,
        format!("The {noun} took the refresh, but does not run this file."),
        format!("{detail} It reads some other copy: check its configuration directory and any mount."),
    )
}
