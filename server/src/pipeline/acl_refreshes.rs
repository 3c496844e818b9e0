//! The refreshes of the admin and service ACLs. Each loads only lists that were reviewed, and its failure undoes nothing.

use queuewright_app::protocol::{Ending, Outcome, Refresh, StepState};
use serde::{Deserialize, Serialize};

use super::start::{blocked, nothing_written};
use super::{Job, Pipeline, Reply, append, ending};

/// An ACL refresh that the admin has agreed to, and the digest of the lists that they agreed to.
#[derive(Serialize, Deserialize)]
pub struct ReviewedAcls {
    refresh: Refresh,
    digest: String,
}

impl Pipeline<'_> {
    pub(super) fn review_acls(&mut self, job: &Job) -> Result<Vec<ReviewedAcls>, Ending> {
        let (mut reviewed, mut lacking) = (Vec::new(), Vec::new());
        for refresh in job.acl_refreshes() {
            let preview = self.target.inspect_acls(refresh, self.journal);
            let preview = preview.inspect_err(|why| self.journal.say(&why.detail)).map_err(nothing_written)?;
            if job.confirmed.as_ref().is_some_and(|confirmed| !preview.is_agreed(confirmed)) {
                lacking.push(format!("{} To agree, confirm {}.", preview.lines().join(" "), preview.pinned_id()));
            }
            self.journal.say(preview.lines().join("\n"));
            reviewed.push(ReviewedAcls { refresh, digest: preview.digest });
        }
        match lacking.is_empty() {
            true => Ok(reviewed),
            false => Err(blocked("These lists, as they are now, need your confirmation.", lacking.join(" "))),
        }
    }

    /// Says in `end` what became of each. Gives the outcome of the first that failed, after which no other is run.
    pub(super) fn refresh_acls(&mut self, reviewed: &[ReviewedAcls], end: &mut Ending) -> Option<Outcome> {
        let mut failure = None;
        for one in reviewed {
            let name = one.refresh.title();
            if failure.is_some() {
                self.journal.skip(name, "The refresh before it had a problem.");
                append(&mut end.detail, &format!("\"{name}\" was not run."));
                continue;
            }
            self.journal.begin(name);
            let sentence = self.load_acls(one).unwrap_or_else(|why| {
                self.journal.finish(StepState::Failed);
                failure = Some(why.outcome);
                format!("had a problem. {} {}", why.headline, why.detail)
            });
            append(&mut end.detail, &format!("\"{name}\" {sentence}"));
        }
        failure
    }

    fn load_acls(&mut self, reviewed: &ReviewedAcls) -> Result<String, Ending> {
        let preview = self.target.inspect_acls(reviewed.refresh, self.journal)?;
        if preview.digest != reviewed.digest {
            let headline = format!("The lists in {} changed after they were reviewed.", preview.file);
            return Err(ending(Outcome::Conflict, headline, "They were not loaded."));
        }
        let (state, sentence) = match self.target.activate(reviewed.refresh, 1, self.journal) {
            Reply::Accepted => {
                self.target.probe_access(self.journal)?;
                let admins = preview.admins().map(|admins| format!(" The cluster's admins are now: {admins}."));
                (StepState::Done, format!("is done.{}", admins.unwrap_or_default()))
            }
            Reply::Skipped(why) => (StepState::Skipped, format!("loaded nothing. {why}")),
            Reply::Refused(message) => {
                return Err(ending(Outcome::Refused, format!("The {} keeps its old lists:", self.noun()), message));
            }
            Reply::NotTaken(why) => return Err(why),
            Reply::Lost(why) => {
                self.journal.finish(StepState::Unknown);
                return Err(ending(
                    Outcome::Unreachable,
                    "No answer came, so the lists may or may not be loaded:",
                    format!("{why}."),
                ));
            }
        };
        self.journal.finish(state);
        Ok(sentence)
    }
}
