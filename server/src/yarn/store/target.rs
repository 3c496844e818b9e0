//! The store as a target of the pipeline.
//!
//! A store is changed and put into force by one request. So a write only stages the content, and the refresh sends it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use queuewright_app::protocol::{AclPreview, Ending, Outcome, Refresh};
use queuewright_core::workbench::{
    Confirmation, Hadoop, Observation, PREFIX, Scheduler, StoreTerms, StoreValues, Verdict, count, quoted,
    store_mutation,
};
use serde_json::Value;

use super::Held;
use crate::files::{Content, Hold, WriteOptions};
use crate::pipeline::{Body, Job, Journal, Reply, Target, Unread, WriteFault, ending};
use crate::yarn::YarnFile;
use crate::yarn::target::{FileTarget, unreachable};

const OVERLAP: &str =
    "Another change reached the store at the same moment. If it set the same keys, the later one won.";

pub struct StoreTarget {
    yarn: Arc<YarnFile>,
    /// Gives the lock and the mark of an unsettled apply, and judges texts. The file itself is never written.
    file: FileTarget,
    staged: Option<Staged>,
    /// The version that the store had at the last look.
    seen: Option<String>,
    /// There is no conditional write, so a change between our last reading and our request shows only afterwards.
    was_overlapped: bool,
}

struct Staged {
    wanted: Held,
    /// What the store held before, and all that we have sent since: after a lost answer it may hold any of them.
    starts: Vec<Held>,
}

impl Staged {
    fn explains(&self, held: &Held) -> bool {
        self.starts.iter().any(|start| start.content.version == held.content.version)
    }

    fn mutation(&self, journal: &Journal) -> Result<String> {
        let starts: Vec<StoreValues> = self.starts.iter().map(|start| start.values.clone()).collect();
        let changes = self.wanted.values.changes_from(&starts);
        journal.say(format!("{} to change in the store", count(changes.len(), "key")));
        for (key, value) in &changes {
            let key = key.strip_prefix(PREFIX).unwrap_or(key);
            journal
                .say(value.map_or_else(|| format!("remove {key}"), |value| format!("set {key} to {}", quoted(value))));
        }
        Ok(store_mutation(&changes)?)
    }
}

fn not_read(Unread(outcome, why): Unread) -> Ending {
    match outcome {
        Outcome::Unreachable => unreachable(format!("{why}.")),
        _ => ending(outcome, "The store cannot be changed from here.", format!("{why}.")),
    }
}

impl StoreTarget {
    pub fn lock(yarn: Arc<YarnFile>, wait: Duration) -> Result<Self> {
        let mut file = FileTarget::lock(yarn.clone(), wait)?;
        file.only_judges = true;
        Ok(Self { file, yarn, staged: None, seen: None, was_overlapped: false })
    }

    /// With nothing staged, the request is empty: it makes the scheduler load the store again.
    fn send(&mut self, stretch: u32, journal: &Journal) -> Result<Reply, Ending> {
        let (yarn, limits) = (self.yarn.clone(), self.yarn.limits);
        let rest = yarn.rest.as_ref().ok_or_else(|| unreachable("Its web address is not known."))?;
        let counter = yarn.last_active().and_then(|active| rest.store_counter(&active, limits.question));
        let (active, held) = yarn.read_store().map_err(not_read)?;
        let xml = match &self.staged {
            Some(staged) if !staged.explains(&held) => {
                journal.say(format!("someone else has changed the store, which now has {}", held.content.summary()));
                let detail = "Review the draft against the store as it is now.";
                return Err(ending(Outcome::Conflict, "The store changed during this apply.", detail));
            }
            Some(staged) => staged.mutation(&Journal::silent()),
            None => store_mutation(&[]).map_err(Into::into),
        };
        let xml = xml.map_err(|error| ending(Outcome::Blocked, "The change cannot be sent.", error.to_string()))?;
        let reply = rest.mutate(&active, &xml, limits.refresh * stretch, journal);
        match (&reply, &mut self.staged) {
            (Reply::Accepted, Some(staged)) => {
                let counters = counter.zip(rest.store_counter(&active, limits.question));
                self.was_overlapped = staged.starts.len() == 1 && counters.is_some_and(|(then, now)| now > then + 1);
                self.staged = None;
            }
            // A refusal by an unchecked exception leaves the new values in place, so they too must be taken back.
            (Reply::Lost(_) | Reply::Refused(_), Some(staged)) if !staged.explains(&staged.wanted) => {
                staged.starts.push(staged.wanted.clone());
            }
            _ => {}
        }
        Ok(reply)
    }
}

impl Target for StoreTarget {
    fn scheduler(&self) -> Scheduler {
        Scheduler::Yarn
    }

    fn read(&self) -> Result<Content> {
        let (_, held) = self.yarn.read_store()?;
        let staged = self.staged.as_ref().filter(|staged| staged.explains(&held));
        Ok(staged.map_or(held.content, |staged| staged.wanted.content.clone()))
    }

    fn why_read_only(&self) -> Option<String> {
        None
    }

    fn as_stored(&self, new: Content, job: &Job) -> Result<Content, Ending> {
        let Some(draft) = &job.draft else { return Ok(new) };
        let (active, held) = self.yarn.read_store().map_err(not_read)?;
        let is_trusted = matches!(draft.body, Body::File(_));
        let stored = || {
            anyhow::ensure!(
                job.refreshes.contains(&Refresh::Queues),
                "A mutable store is changed only together with a refresh of the queues, which is switched off."
            );
            let text = new.text()?;
            let includes = if is_trusted { self.yarn.surroundings.context(&[&text])?.includes } else { Arc::default() };
            // The others drop an empty value when they save it, and 3.5 when it receives one.
            let keeps_empty = active.store.as_deref() == Some("memory")
                && Hadoop::nearest(&active.version).is_some_and(|release| release < Hadoop::V3_5);
            let terms = StoreTerms { held: &held.values, keeps_empty, is_trusted };
            Ok(Content::new(StoreValues::of_draft(&text, includes, terms)?.text()?.into_bytes()))
        };
        stored().map_err(|error: anyhow::Error| {
            ending(Outcome::Blocked, "The store cannot take this draft. Nothing was written.", format!("{error:#}"))
        })
    }

    fn write_if_unchanged(
        &mut self,
        version: &str,
        content: &Content,
        _: WriteOptions,
        journal: &Journal,
    ) -> Result<(), WriteFault> {
        let values = content.text().ok().and_then(|text| StoreValues::of_text(&text));
        let values = values.context("The text for the store cannot be read").map_err(WriteFault::Failed)?;
        let starts = match self.staged.take_if(|staged| staged.wanted.content.version == version) {
            Some(earlier) => earlier.starts,
            None => match self.yarn.read_store().map_err(|unread| WriteFault::Failed(unread.into()))? {
                (_, held) if held.content.version == version => vec![held],
                _ => return Err(WriteFault::Changed),
            },
        };
        let staged = Staged { wanted: Held { values, content: content.clone() }, starts };
        staged.mutation(journal).map_err(WriteFault::Failed)?;
        self.staged = Some(staged);
        Ok(())
    }

    fn hold(&self, current: &Content) -> Option<Hold> {
        self.file.hold(current)
    }

    fn set_hold(&self, hold: Option<&Hold>) -> Result<()> {
        self.file.set_hold(hold)
    }

    fn has_scheduler(&self) -> bool {
        true
    }

    fn reach(&mut self, journal: &Journal) -> Result<(), Ending> {
        self.seen = None;
        self.file.read_running(journal)?;
        let (_, held) = self.yarn.read_store().map_err(not_read)?;
        journal.say(format!("the mutable store has {}", held.content.summary()));
        self.seen = Some(held.content.version);
        Ok(())
    }

    fn activate(&mut self, refresh: Refresh, stretch: u32, journal: &Journal) -> Reply {
        match refresh {
            Refresh::Queues => self.send(stretch, journal).unwrap_or_else(Reply::NotTaken),
            Refresh::AdminAcls | Refresh::ServiceAcls => self.file.activate(refresh, stretch, journal),
        }
    }

    fn inspect_acls(&mut self, refresh: Refresh, journal: &Journal) -> Result<AclPreview, Ending> {
        self.file.inspect_acls(refresh, journal)
    }

    fn probe_access(&mut self, journal: &Journal) -> Result<(), Ending> {
        self.file.probe_access(journal)
    }

    fn why_rules_are_lacking(&self) -> Option<String> {
        self.file.why_rules_are_lacking()
    }

    fn why_not_lasting(&self) -> Option<String> {
        let reasons = self.was_overlapped.then(|| OVERLAP.to_owned()).into_iter().chain(self.yarn.why_store_forgets());
        reasons.reduce(|all, next| format!("{all} {next}"))
    }

    fn unexpanded(&self) -> Vec<Observation> {
        self.file.unexpanded()
    }

    fn look(&mut self, journal: &Journal) -> bool {
        self.reach(journal).is_ok()
    }

    fn has_lost_sight(&self) -> bool {
        self.seen.is_none()
    }

    fn errors(&self, old: &Content, new: &Content, is_trusted: bool) -> Result<Vec<String>> {
        self.file.errors(old, new, is_trusted)
    }

    fn confirmations(&self, old: &Content, new: &Content, is_trusted: bool) -> Vec<Confirmation> {
        self.file.confirmations(old, new, is_trusted)
    }

    fn changes_in_words(&self, old: &Content, new: &Content) -> Vec<String> {
        self.file.changes_in_words(old, new)
    }

    /// What the running queues do not show, the store does.
    fn confirm(&self, old: Option<&Content>, new: &Content) -> Vec<Observation> {
        let mut observations = self.file.confirm(old, new);
        if self.staged.is_none() && self.seen.as_ref() == Some(&new.version) {
            for unseen in observations.iter_mut().filter(|one| one.is_not_shown()) {
                let key = unseen.key.strip_prefix(PREFIX).unwrap_or(&unseen.key);
                (unseen.verdict, unseen.detail) = (Verdict::Confirmed, format!("The store has {key} as it was sent."));
            }
        }
        observations
    }

    fn refusal_in_words(&self, message: &str, old: &Content, new: &Content) -> String {
        self.file.refusal_in_words(message, old, new)
    }

    fn standing(&self) -> Value {
        self.file.standing()
    }

    fn undoing(&self, old: &Content, before: &Value) -> Option<Content> {
        let text = self.file.undoing(old, before)?.text().ok()?;
        Some(Content::new(StoreValues::of_text(&text)?.text().ok()?.into_bytes()))
    }
}
