//! Runs the pipeline on a thread of its own, one run at a time, whatever becomes of the caller.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use queuewright_app::protocol::{Actor, ApplyRequest, Ending, Outcome, Refresh, Run};

use super::policy::Warrant;
use super::{Service, UNWRITABLE_STORE, check_note, spawn_thread};
use crate::files::Busy;
use crate::locked;
use crate::pipeline::{
    Body, Draft, Intent, Job, Journal, Patience, Pipeline, Target, Waivers, close_interrupted, ending, interrupted,
    taken_over,
};

const TICK: Duration = Duration::from_millis(20);

/// Unique across processes, and in the order of time.
pub(super) fn new_run_id() -> Result<String> {
    Ok(format!("{:016x}-{:x}", SystemTime::UNIX_EPOCH.elapsed()?.as_micros(), std::process::id()))
}

impl Service {
    pub(super) fn offered(&self, refreshes: Vec<Refresh>) -> Result<Vec<Refresh>> {
        let is_offered = refreshes.iter().all(|refresh| self.settings.refreshes.contains(refresh));
        ensure!(is_offered, "This server was started without that refresh");
        Ok(refreshes)
    }

    pub(super) fn job_for(&self, request: ApplyRequest) -> Result<Job> {
        let ApplyRequest { base, text, note, refreshes, force, confirmed } = request;
        check_note(&note)?;
        force.as_deref().map_or(Ok(()), check_note)?;
        let base_content = self.store.content(&base)?;
        let (waivers, confirmed) = (Waivers::among(&confirmed), Some(confirmed));
        let draft = Draft { body: Body::Text(text), base: Some(base), base_content, note, force, waivers };
        Ok(Job { draft: Some(draft), refreshes: self.offered(refreshes)?, confirmed })
    }

    pub fn start(&self, actor: &Actor, job: Job) -> Result<Arc<Journal>> {
        self.start_for(actor, job, Warrant::Own)
    }

    pub(super) fn start_for(&self, actor: &Actor, job: Job, warrant: Warrant) -> Result<Arc<Journal>> {
        self.may_start(actor, &job, warrant)?;
        let approved = if let Warrant::Approval(proposal) = warrant { Some(proposal) } else { None };
        let draft = job.draft.as_ref();
        let force = draft.and_then(|draft| draft.force.as_deref());
        ensure!(force.is_none_or(|reason| !reason.trim().is_empty()), "Applying in spite of errors needs a reason");
        if !self.is_running() {
            // So that the edit's revision comes before this one's. Under the target's lock it is looked for again.
            let _ = self.notice_outside_edit();
        }
        let mut latest = locked(&self.latest);
        ensure!(!self.patience.is_stopping.load(Ordering::Relaxed), "The server is stopping");
        match latest.as_ref().filter(|journal| !journal.is_over()).map(|journal| journal.run().ending) {
            Some(Some(_)) => bail!("The outcome of the last apply is still unknown, and other applies wait for it"),
            Some(None) => bail!("Another apply is running. Try again when it has ended"),
            None => {}
        }

        self.store.health()?;
        let (id, presence) = (new_run_id()?, self.store.presence().context(UNWRITABLE_STORE)?);
        let note = draft.map_or("Refresh only", |draft| &draft.note);
        let (journal, author) = (Journal::new(id.clone(), &job.expected_steps()), actor.name.clone());
        let begun = self.store.begin(&id, &author, note, force).and_then(|()| self.store.save_report(&journal.run()));
        begun.context(UNWRITABLE_STORE)?;
        if let Some(proposal) = approved {
            let text = draft.and_then(|draft| if let Body::Text(text) = &draft.body { Some(&**text) } else { None });
            self.store.attach_run(proposal, &id, &author, text).context(UNWRITABLE_STORE)?;
        }
        self.audit_start(actor, &id, &job, approved);
        let journal =
            self.spawn(journal, presence, move |service, journal| service.lock_and_run(&author, &job, journal))?;
        Ok(latest.insert(journal).clone())
    }

    fn lock_and_run(&self, author: &str, job: &Job, journal: &Journal) -> Ending {
        let mut target = match self.source.clone().lock(self.source.limits().lock) {
            Ok(target) => target,
            Err(error) => {
                let outcome = if error.is::<Busy>() { Outcome::Blocked } else { Outcome::Failed };
                return ending(outcome, "The apply could not start. Nothing was written.", format!("{error:#}"));
            }
        };
        self.with_history(&mut *target, job.draft.as_ref(), journal, |target| match self.obstacle_to(job) {
            Some(why) => ending(Outcome::Blocked, "Nothing was written.", why),
            None => self.pipeline(target, journal).run(author, job),
        })
    }

    /// What bars a draft for reasons that the pipeline does not know. The command line asks about unrefreshed edits itself.
    fn obstacle_to(&self, job: &Job) -> Option<String> {
        let draft = job.draft.as_ref()?;
        if let Err(why) = self.ensure_ours_to_write() {
            return Some(format!("{why}."));
        }
        let (Body::Text(text), Some(confirmed)) = (&draft.body, &job.confirmed) else { return None };
        // A draft of another version is a conflict, which says more.
        let is_current = draft.base.is_none() || draft.base == self.source.version().ok();
        let needed = self.unrefreshed_in(text).filter(|_| is_current && job.refreshes.contains(&Refresh::Queues))?;
        confirmed
            .iter()
            .all(|id| id != needed.id)
            .then(|| format!("{} That needs your confirmation ({}).", needed.sentence, needed.id))
    }

    /// For a command: one attempt at whatever earlier processes left. What stays unsettled holds up its own run.
    pub fn recover(&self) {
        let _ = self.take_up(Some(Patience::none()));
        self.wait_for_run();
    }

    pub(super) fn resume_unsettled(&self) -> Result<()> {
        self.take_up(None)
    }

    /// Takes up what a process with this data directory left unfinished, unless that process still runs.
    fn take_up(&self, patience: Option<Patience>) -> Result<()> {
        let closed = close_interrupted(&self.store);
        let mut latest = locked(&self.latest);
        let is_busy = latest.as_ref().is_some_and(|journal| !journal.is_over());
        if is_busy || self.patience.is_stopping.load(Ordering::Relaxed) || self.store.intent::<Intent>()?.is_none() {
            return closed;
        }
        let mut target = self.source.clone().lock(Duration::ZERO)?;
        // Only under the lock is it certain that its owner has not just settled it.
        let Some(intent) = self.store.intent::<Intent>()? else { return Ok(()) };
        // Our own run, and no hold: only the record is missing, so the scheduler is left alone until there is room.
        if let Some(run) = latest.as_ref().map(|journal| journal.run()).filter(|run| run.id == intent.run)
            && self.source.hold().is_none()
        {
            self.store.save_report(&run)?;
        }
        let journal = intent.journal(&self.store)?;
        let resume = move |service: &Self, journal: &Journal| {
            let patience = patience.as_ref().unwrap_or(&service.patience);
            service.with_history(&mut *target, None, journal, |target| {
                Pipeline { target, store: &service.store, journal, patience }.resume(intent)
            })
        };
        *latest = Some(self.spawn(journal, self.store.presence()?, resume)?);
        Ok(())
    }

    pub(super) fn run_by_id(&self, id: &str) -> Result<Run> {
        let latest = locked(&self.latest).as_ref().map(|journal| journal.run()).filter(|run| run.id == id);
        latest.map_or_else(|| self.stored_run(id), Ok)
    }

    /// A run that is not this process's latest. It is open while some process has a run going, or an intent says that
    /// it will be settled.
    fn stored_run(&self, id: &str) -> Result<Run> {
        let stillness = self.store.stillness()?;
        // The intent first: an outcome is stored before its intent is cleared.
        let is_unsettled = self.store.intent::<Intent>()?.is_some_and(|intent| intent.run == id);
        let run = self.store.report(id)?.context("No such run is known")?;
        Ok(if is_unsettled || stillness.is_none() { run } else { interrupted(run) })
    }

    fn pipeline<'a>(&'a self, target: &'a mut dyn Target, journal: &'a Journal) -> Pipeline<'a> {
        Pipeline { target, store: &self.store, journal, patience: &self.patience }
    }

    fn spawn(
        &self,
        journal: Journal,
        presence: File,
        work: impl FnOnce(&Self, &Journal) -> Ending + Send + 'static,
    ) -> Result<Arc<Journal>> {
        let (service, journal) = (self.this.upgrade().context("The server is stopping")?, Arc::new(journal));
        let shared = journal.clone();
        self.patience.is_dismissed.store(false, Ordering::Relaxed);
        spawn_thread("apply", move || {
            // After a panic the recorded intent is settled like that of a killed process.
            let end = catch_unwind(AssertUnwindSafe(|| work(&service, &journal))).unwrap_or_else(|_| {
                ending(Outcome::Failed, "Queuewright failed during this apply.", "Its log has the details.")
            });
            service.look_after_run(end.outcome);
            let mut run = service.in_own_words(journal.ended(end));
            if let (Err(error), Some(end)) = (service.store.save_report(&run), &mut run.ending) {
                end.detail = format!("{} This outcome could not be recorded: {error:#}.", end.detail);
            }
            service.audit_ending(&run);
            drop(presence);
            journal.end(run);
        })?;
        Ok(shared)
    }

    fn in_own_words(&self, mut run: Run) -> Run {
        let mut texts: Vec<&mut String> = run.steps.iter_mut().map(|step| &mut step.name).collect();
        if let Some(Ending { outcome, headline, detail, .. }) = &mut run.ending {
            texts.push(headline);
            // What blocks an apply is said by a check, which may mean some other file.
            texts.extend((*outcome != Outcome::Blocked).then_some(detail));
        }
        texts.into_iter().for_each(|text| *text = self.source.in_own_words(text));
        run
    }

    /// Takes no more runs. One in progress finishes; an unknown outcome is left for the next start.
    pub fn begin_stopping(&self) {
        let _no_run_starts = locked(&self.latest);
        self.patience.is_stopping.store(true, Ordering::Relaxed);
    }

    pub fn is_running(&self) -> bool {
        locked(&self.latest).as_ref().is_some_and(|journal| !journal.is_over())
    }

    pub fn wait_for_run(&self) {
        while self.is_running() {
            sleep(TICK);
        }
    }

    pub(super) fn dismiss(&self) -> Result<()> {
        let is_unknown = |journal: &Arc<Journal>| !journal.is_over() && journal.run().ending.is_some();
        if locked(&self.latest).as_ref().is_some_and(is_unknown) {
            self.patience.is_dismissed.store(true, Ordering::Relaxed);
            let deadline = Instant::now() + self.source.limits().question * 2;
            while self.is_running() && Instant::now() < deadline {
                sleep(TICK);
            }
        }
        let latest = locked(&self.latest);
        ensure!(
            latest.as_ref().is_none_or(|journal| journal.is_over()),
            "An apply is running. Try again when it has ended"
        );
        if self.store.intent::<Intent>()?.is_some() || self.source.hold().is_some() {
            let target = self.source.clone().lock(Duration::ZERO)?;
            target.set_hold(None)?;
            if let Some(intent) = self.store.intent::<Intent>()? {
                let run = intent.journal(&self.store)?.ended(taken_over());
                self.store.save_report(&run)?;
                self.store.set_intent(&intent.run, None::<&Intent>)?;
                if let Some(journal) = latest.as_ref().filter(|journal| journal.run().id == run.id) {
                    journal.end(run);
                }
            }
        }
        self.store.set_trouble(None)
    }
}
