//! Which version the scheduler has loaded, and the edits since that wait for a refresh.

use std::time::Duration;

use anyhow::Result;
use queuewright_app::protocol::{Link, UNREFRESHED_EDITS};
use queuewright_core::workbench::{Config, Confirmation, Scheduler, Verdict, listed, unrefreshed};

use super::Service;
use super::history::in_words;
use crate::files::Content;
use crate::pipeline::Journal;

impl Service {
    /// The version that the scheduler is last known to have loaded, if the target has moved on since.
    pub(super) fn last_loaded(&self, version: Option<&str>, link: &Link) -> Result<Option<String>> {
        let is_behind = |loaded: &String| *link != Link::FileOnly && version.is_some_and(|version| version != loaded);
        // A store is always in force, and YuniKorn loads each edit by itself.
        let waits_for_refresh = self.source.store().is_none() && self.source.scheduler() == Scheduler::Yarn;
        Ok(self.store.loaded()?.filter(|loaded| is_behind(loaded) && waits_for_refresh))
    }

    /// That version's bytes.
    pub(super) fn unrefreshed_since(&self, version: &str) -> Result<Option<Content>> {
        let loaded = self.last_loaded(Some(version), &self.source.link_unseen())?;
        Ok(loaded.map(|version| self.store.content(&version)).transpose()?.flatten())
    }

    /// `None` unless the two differ, and both can be read.
    pub fn loaded_and_on_disk(&self) -> Option<(Config, Config)> {
        let loaded = self.unrefreshed_since(&self.source.version().ok()?).ok()??;
        Some((self.source.config(&loaded).ok()?, self.source.config(&self.source.read().ok()?).ok()?))
    }

    /// What must be agreed to if applying `text` would also put edits into force that nobody has reviewed here.
    pub(super) fn unrefreshed_in(&self, text: &str) -> Option<Confirmation> {
        let (loaded, disk) = self.loaded_and_on_disk()?;
        let edits = unrefreshed(&loaded, &disk, &Config::read(text, disk.context.clone()).ok()?);
        let edits = listed(edits.iter().map(in_words));
        let sentence = format!("Edits on disk that were never refreshed also go live: {edits}.");
        (!edits.is_empty()).then_some(Confirmation { id: UNREFRESHED_EDITS, sentence })
    }

    /// Finds out whether someone else has refreshed: the scheduler shows some of the edits, and contradicts none.
    pub(super) fn notice_outside_refresh(&self) -> Result<()> {
        let Some(old) = self.unrefreshed_since(&self.source.version()?)? else { return Ok(()) };
        let mut target = self.source.clone().lock(Duration::ZERO)?;
        let current = target.read()?;
        if target.hold(&current).is_some() || !target.look(&Journal::silent()) {
            return Ok(());
        }
        let shows = |old: Option<&Content>, new: &Content, verdict: Verdict| {
            target.confirm(old, new).iter().any(|seen| seen.verdict == verdict)
        };
        // A value that the edit only spelled out is confirmed whichever file runs, so the old one must be ruled out.
        if shows(Some(&current), &old, Verdict::Contradicted) && !shows(None, &current, Verdict::Contradicted) {
            self.store.keep_loaded(&current)?;
        }
        Ok(())
    }
}
