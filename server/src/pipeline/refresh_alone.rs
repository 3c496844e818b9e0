//! A run that has nothing to write.

use queuewright_app::protocol::{Ending, Outcome, Refresh};
use queuewright_core::workbench::Verdict;

use super::acl_refreshes::ReviewedAcls;
use super::read_back::contradictions;
use super::{Job, Pipeline, REFRESH, Reply, WRITE, append, ending};
use crate::files::Content;

impl Pipeline<'_> {
    /// Refreshes what the target already holds.
    pub(super) fn refresh_alone(&mut self, job: &Job, current: &Content, acls: &[ReviewedAcls]) -> Ending {
        let is_apply = job.draft.is_some();
        let mut end = ending(Outcome::Refreshed, "The refresh is done.", "");
        if is_apply {
            self.journal.drop_waiting();
            self.journal.skip(WRITE, "The file already has these bytes.");
            end = ending(Outcome::Unchanged, "The file already has these bytes.", "");
        }
        if job.refreshes.contains(&Refresh::Queues) {
            let was_behind = contradictions(&self.target.confirm(None, current)).is_some();
            if let Err(failure) = self.refresh_current(current) {
                return failure;
            }
            end.detail = format!("The {} accepted the refresh of the queues.", self.noun());
            if self.unseen_copies().is_some() {
                append(&mut end.detail, "Make sure that the standby's copy equals this file before any failover.");
            }
            if was_behind {
                end.outcome = Outcome::Refreshed;
            }
        } else if !self.target.has_scheduler() {
            end.detail = format!("No {} is configured, so nothing was refreshed.", self.noun());
        }
        match self.refresh_acls(acls, &mut end) {
            Some(outcome) => Ending { outcome, headline: "A refresh had a problem.".into(), ..end },
            None => end,
        }
    }

    fn refresh_current(&mut self, current: &Content) -> Result<(), Ending> {
        self.journal.begin(REFRESH);
        match self.refresh_queues(1) {
            Reply::Accepted | Reply::Skipped(_) => {}
            Reply::NotTaken(why) => return Err(why),
            Reply::Refused(message) => {
                let reason = self.target.refusal_in_words(&message, current, current);
                return Err(ending(
                    Outcome::Refused,
                    format!("The {} refuses the file as it is on disk.", self.noun()),
                    reason,
                ));
            }
            Reply::Lost(why) => {
                let detail = format!("Nothing was written, and the refresh may yet take effect: {why}.");
                return Err(ending(Outcome::Unreachable, format!("The {} did not answer.", self.noun()), detail));
            }
        }
        let mut observations = self.observe(None, current);
        observations.retain(|seen| seen.verdict == Verdict::Contradicted);
        if let Some(failure) = self.replaced(current) {
            return Err(failure);
        }
        if let Some(failure) = self.contradicted(&observations) {
            return Err(Ending { observations, ..failure });
        }
        self.clear_trouble();
        Ok(())
    }
}
