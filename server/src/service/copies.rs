//! Watching the mirrors between applies, and bringing up to date those that an apply left behind.

use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use queuewright_app::protocol::{Actor, Copies, CopyReport, CopyState, Outcome, Role, StepState};

use super::faults::Task;
use super::runs::new_run_id;
use super::{Service, refusal, spawn_thread};
use crate::files::{Content, WhenFull, WriteOptions};
use crate::locked;
use crate::mirror::{Fault, Mirror};
use crate::pipeline::{Intent, Journal, ending};

const INTERVAL: Duration = Duration::from_secs(2);
const RISK: &str = "A failover now would revert changes, or fail.";

/// What the last round saw.
pub type SeenMirrors = Mutex<Vec<CopyReport>>;

impl Service {
    /// Looks at every copy now, and changes none.
    pub fn copies(&self, actor: &Actor, limit: Duration) -> Result<Copies> {
        actor.require(Role::Viewer)?;
        let file = self.source.read()?;
        let mirrors = self.mirrors().into_iter().map(|mirror| self.report_on(&Mirror { limit, ..mirror }, &file));
        Ok(Copies { mirrors: mirrors.collect::<Result<_>>()?, ..self.seen_copies() })
    }

    pub(super) fn seen_copies(&self) -> Copies {
        let unseen = self.source.pair().and_then(|pair| pair.unseen_copies());
        Copies { unseen, mirrors: locked(&self.seen_mirrors).clone() }
    }

    /// Gives the file's bytes to a mirror that still holds `version`.
    pub(super) fn overwrite(&self, actor: &Actor, location: &str, version: &str) -> Result<()> {
        let mirror = self.mirrors().into_iter().find(|mirror| mirror.location() == location);
        let file = self.source.read()?;
        self.bring_up_to_date(&mirror.context("There is no such mirror")?, version, &file, &actor.name)?;
        self.look_at_mirrors()
    }

    /// On a thread of its own, so that a silent mirror and a silent scheduler do not hide each other.
    pub(super) fn watch_mirrors(self: &Arc<Self>) -> Result<()> {
        if self.mirrors().is_empty() {
            return Ok(());
        }
        let service = self.clone();
        spawn_thread("mirrors", move || {
            loop {
                service.faults.note(Task::Mirrors, service.look_at_mirrors());
                sleep(INTERVAL);
            }
        })
    }

    fn mirrors(&self) -> Vec<Mirror> {
        self.source.pair().map(|pair| pair.mirrors.clone()).unwrap_or_default()
    }

    fn look_at_mirrors(&self) -> Result<()> {
        let file = self.source.read()?;
        // During an apply the copies differ for a moment.
        let is_still = || {
            let is_held = self.source.hold().is_some_and(|hold| hold.versions.contains(&file.version));
            !is_held && !self.is_running() && self.source.version().is_ok_and(|version| version == file.version)
        };
        if !is_still() {
            return Ok(());
        }
        let reports = self.mirrors().into_iter().map(|mirror| self.tend(&mirror, &file)).collect::<Result<Vec<_>>>()?;
        if is_still() {
            let mut seen = locked(&self.seen_mirrors);
            let last_known = |(index, report): (usize, CopyReport)| match seen.get(index) {
                Some(earlier) if report.state == CopyState::Busy => earlier.clone(),
                _ => report,
            };
            *seen = reports.into_iter().enumerate().map(last_known).collect();
        }
        Ok(())
    }

    /// Lets a mirror catch up if an apply left it behind, and nobody has edited either side since.
    fn tend(&self, mirror: &Mirror, file: &Content) -> Result<CopyReport> {
        let report = self.report_on(mirror, file)?;
        match (report.state, &report.version) {
            (CopyState::InStep, _) => self.store.clear_debt(&report.location).map(|()| report),
            (CopyState::Behind, Some(version)) if self.store.debt(&report.location)?.contains(&file.version) => {
                match self.bring_up_to_date(mirror, version, file, "queuewright") {
                    Ok(()) => self.report_on(mirror, file),
                    Err(error) => {
                        Ok(CopyReport { detail: format!("{RISK} Catching up failed. {}", refusal(error)), ..report })
                    }
                }
            }
            _ => Ok(report),
        }
    }

    fn report_on(&self, mirror: &Mirror, file: &Content) -> Result<CopyReport> {
        let (location, held) = (mirror.location(), mirror.inspect(file));
        let (state, what, detail) = match &held {
            Ok(held) if held.version == file.version => (CopyState::InStep, "equals the file", String::new()),
            Ok(held) if self.store.is_ours(&location, held, file)? => {
                let detail = format!("{RISK} The next apply brings it up to date.");
                (CopyState::Behind, "holds an earlier version of the file", detail)
            }
            Ok(_) => {
                let detail = format!("{RISK} Compare the two, then mend either one or overwrite the mirror.");
                (CopyState::Differs, "holds changes that this file never had", detail)
            }
            Err(Fault::Busy) => (CopyState::Busy, "is being changed by another apply", "Look again soon.".into()),
            Err(fault) if self.store.debt(&location)?.is_empty() => {
                let detail = format!("{fault} Until it is back, an apply can only go on without it.");
                (CopyState::Unreachable, "cannot be reached", detail)
            }
            Err(fault) => {
                let detail = format!("{RISK} It catches up as soon as it can be reached. {fault}");
                (CopyState::Unreachable, "has missed an apply", detail)
            }
        };
        let (headline, version) = (format!("The mirror {location} {what}."), held.ok().map(|held| held.version));
        Ok(CopyReport { location, state, version, headline, detail })
    }

    fn bring_up_to_date(&self, mirror: &Mirror, version: &str, file: &Content, author: &str) -> Result<()> {
        self.ensure_ours_to_write()?;
        ensure!(!self.policy().is_read_only, "This server is read-only");
        let (location, target) = (mirror.location(), self.source.clone().lock(Duration::from_secs(1))?);
        let is_settled = target.hold(file).is_none() && self.store.intent::<Intent>()?.is_none();
        ensure!(is_settled && target.read()?.version == file.version, "The file is being changed. Try again");
        let held = mirror.read(file)?;
        ensure!(held.version == version, "The mirror has changed since. Look again");
        // What an apply left has been judged, or forced. An edit by hand has not.
        if !self.store.debt(&location)?.contains(&file.version)
            && let Some(error) = target.errors(file, file, false)?.first()
        {
            bail!("The file has an error, so it is not passed on. {error}");
        }
        let journal = Journal::new(new_run_id()?, &[]);
        journal.begin("Write the mirror");
        if !self.store.is_ours(&location, &held, file)? {
            journal.say(format!("its bytes are kept at {}", self.store.keep_aside(&held)?.display()));
        }
        let options = WriteOptions { when_full: WhenFull::Fail, before_overwrite: &|| Ok(()) };
        let how = mirror.write_if_unchanged(version, file, &format!("Brought up to date by {author}"), options)?;
        journal.say(format!("{location}\n{}, {how}", file.summary()));
        journal.finish(StepState::Done);
        let run = journal.ended(ending(Outcome::Written, format!("The mirror {location} has caught up."), ""));
        let _presence = self.store.presence()?;
        self.store.begin(&run.id, author, "Bring a mirror up to date", None)?;
        self.store.save_report(&run)?;
        self.store.clear_debt(&location)
    }
}
