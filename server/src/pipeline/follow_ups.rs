//! Refreshes that depend on no write, and whose failure undoes nothing.

use queuewright_app::protocol::{Ending, Outcome, Refresh};
use queuewright_core::workbench::{Scheduler, Verdict};

use super::read_back::{contradicted, contradictions};
use super::{Job, Pipeline, REFRESH, Reply, WRITE, append, ending, state_of};
use crate::files::Content;

pub const ALL: [(Refresh, &str); 2] =
    [(Refresh::AdminAcls, "Refresh admin ACLs"), (Refresh::ServiceAcls, "Refresh service ACLs")];

impl Pipeline<'_> {
    /// Runs those of the ACL refreshes that are `wanted`. Gives the outcome of the first that failed.
    pub(super) fn follow_up(&mut self, wanted: &[Refresh], show_rest: bool, ending: &mut Ending) -> Option<Outcome> {
        let mut failure = None;
        for (refresh, name) in ALL {
            if !wanted.contains(&refresh) {
                if show_rest && self.target.scheduler() == Scheduler::Yarn {
                    self.journal.skip(name, "Switched off.");
                }
                continue;
            }
            self.journal.begin(name);
            let reply = self.target.activate(refresh, 1, self.journal);
            self.journal.finish(state_of(&reply));
            let (outcome, sentence) = match reply {
                Reply::Accepted => continue,
                // Service authorization is off on most clusters, which is no news after an apply.
                Reply::Skipped(_) if refresh == Refresh::ServiceAcls && show_rest => continue,
                Reply::Skipped(why) => (None, format!("was skipped. {why}")),
                Reply::Refused(message) => (Some(Outcome::Refused), format!("failed: {message}")),
                Reply::NotTaken(why) => (Some(why.outcome), format!("failed. {} {}", why.headline, why.detail)),
                Reply::Lost(why) => (Some(Outcome::Unreachable), format!("got no answer: {why}.")),
            };
            failure = failure.or(outcome);
            append(&mut ending.detail, &format!("\"{name}\" {sentence}"));
        }
        failure
    }

    /// Refreshes what the target already holds.
    pub(super) fn refresh_alone(&mut self, job: &Job, current: &Content) -> Ending {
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
            end.detail = format!("The {} has loaded the file.", self.noun());
            if was_behind {
                end.outcome = Outcome::Refreshed;
            }
        } else if !self.target.has_scheduler() {
            end.detail = format!("No {} is configured, so nothing was refreshed.", self.noun());
        }
        match self.follow_up(&job.refreshes, is_apply && !job.refreshes.is_empty(), &mut end) {
            Some(outcome) if !is_apply => Ending { outcome, headline: "A refresh failed.".into(), ..end },
            _ => end,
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
        if let Some(detail) = contradictions(&observations) {
            return Err(Ending { observations, ..contradicted(detail, self.noun()) });
        }
        self.clear_trouble();
        Ok(())
    }
}
