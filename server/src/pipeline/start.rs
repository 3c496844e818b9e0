//! All that must hold before anything is written.

use queuewright_app::protocol::{Ending, Outcome, Refresh};
use queuewright_core::workbench::{Confirmation, count, unified_patch};

use super::acl_refreshes::ReviewedAcls;
use super::mirrors::Mirrored;
use super::{Body, Draft, Job, Pipeline, Unread, ending, some_of};
use crate::files::Content;

pub struct Plan {
    pub old: Content,
    pub new: Content,
    /// The errors that were overridden.
    pub errors: Vec<String>,
    pub mirrors: Vec<Mirrored>,
    pub acls: Vec<ReviewedAcls>,
}

/// Whether the target or a mirror does.
pub fn lacks(new: &Content, old: &Content, mirrors: &[Mirrored]) -> bool {
    new.version != old.version || mirrors.iter().any(|mirror| !mirror.has(new))
}

pub fn blocked(what: &str, detail: impl Into<String>) -> Ending {
    ending(Outcome::Blocked, format!("{what} Nothing was written."), detail)
}

pub fn nothing_written(ending: Ending) -> Ending {
    Ending { headline: format!("{} Nothing was written.", ending.headline), ..ending }
}

pub fn failed(error: anyhow::Error) -> Ending {
    let outcome = error.downcast_ref().map_or(Outcome::Failed, |Unread(outcome, _)| *outcome);
    ending(outcome, "The apply could not start. Nothing was written.", format!("{error:#}"))
}

impl Pipeline<'_> {
    pub(super) fn confirm_starting_point(&mut self, job: &Job) -> Result<Plan, Ending> {
        self.settle_earlier(job)?;
        let old = self.target.read().map_err(failed)?;
        let new = match &job.draft {
            Some(draft) => self.content_of(job, draft, &old)?,
            None => old.clone(),
        };
        if let Some(why) = self.target.why_read_only().filter(|_| new.version != old.version) {
            return Err(blocked("This file cannot be applied from here.", why));
        }
        let mirrors = match job.draft.as_ref().filter(|_| !job.is_copy()) {
            Some(draft) => self.inspect_mirrors(&old, &new, draft.waivers, job.refreshes.contains(&Refresh::Queues))?,
            None => Vec::new(),
        };
        let writes = lacks(&new, &old, &mirrors);
        if !job.refreshes.is_empty() {
            self.target.reach(self.journal).map_err(nothing_written)?;
        }
        let errors = match writes || job.refreshes.contains(&Refresh::Queues) {
            true if job.is_copy() => self.check_copy(&old, &new).map(|()| Vec::new())?,
            true => self.check(job, &old, &new)?,
            false => Vec::new(),
        };
        let acls = self.review_acls(job)?;
        let new = if writes { self.target.as_stored(new, job)? } else { new };
        Ok(Plan { old, new, errors, mirrors, acls })
    }

    fn content_of(&self, job: &Job, draft: &Draft, current: &Content) -> Result<Content, Ending> {
        let stored_base = || self.target.as_stored(draft.base_content.clone()?, job).ok().map(|base| base.version);
        let is_current = |base: &String| *base == current.version || stored_base().as_ref() == Some(&current.version);
        if !draft.base.as_ref().is_none_or(is_current) {
            return Err(self.conflict(draft.base_content.as_ref(), current));
        }
        self.journal.say(format!("the file has {}", current.summary()));
        match &draft.body {
            Body::File(content) | Body::Copy(content) => Ok(content.clone()),
            Body::Text(text) if current.text().is_ok_and(|current| current == *text) => Ok(current.clone()),
            Body::Text(text) => {
                current.edited(text).map_err(|error| blocked("The draft cannot be saved.", error.to_string()))
            }
        }
    }

    pub(super) fn conflict(&self, base: Option<&Content>, current: &Content) -> Ending {
        self.journal.say(format!("the file now has {}", current.summary()));
        let how = base.map(|base| {
            if let (Ok(then), Ok(now)) = (base.text(), current.text()) {
                self.journal.say(unified_patch("file", &then, &now));
            }
            some_of(&self.target.changes_in_words(base, current))
        });
        let detail = format!("{} Review the draft against the file as it is now.", how.unwrap_or_default());
        ending(Outcome::Conflict, "The file changed since this draft began. Nothing was written.", detail.trim())
    }

    /// The sender may have forced it, or be going back, so only what is no configuration and never was one here is refused.
    fn check_copy(&self, old: &Content, new: &Content) -> Result<(), Ending> {
        if self.store.was_replaced(&new.version).map_err(failed)? {
            return Ok(());
        }
        let read = self.target.errors(old, new, false);
        read.map(drop).map_err(|error| blocked("The file cannot be checked.", format!("{error:#}")))
    }

    fn check(&self, job: &Job, old: &Content, new: &Content) -> Result<Vec<String>, Ending> {
        if let Some(why) = self.target.why_rules_are_lacking() {
            return Err(blocked("This Hadoop release is not supported.", why));
        }
        let draft = job.draft.as_ref();
        let is_trusted = draft.is_some_and(|draft| matches!(draft.body, Body::File(_)));
        let errors = self.target.errors(old, new, is_trusted);
        let errors = errors.map_err(|error| blocked("The file cannot be checked.", format!("{error:#}")))?;
        errors.iter().for_each(|error| self.journal.say(format!("error: {error}")));
        match draft.and_then(|draft| draft.force.as_ref()) {
            _ if errors.is_empty() => self.journal.say("no errors"),
            Some(reason) => self.journal.say(format!("going on in spite of that: {reason}")),
            None => {
                let what = format!("The {} has {}.", draft.map_or("file", |_| "draft"), count(errors.len(), "error"));
                return Err(blocked(&what, some_of(&errors)));
            }
        }
        for Confirmation { id, sentence } in self.target.confirmations(old, new, is_trusted) {
            if job.confirmed.as_ref().is_some_and(|ids| ids.iter().all(|agreed| agreed != id)) {
                return Err(blocked(
                    "This change needs your confirmation.",
                    format!("{sentence} To agree, confirm {id}."),
                ));
            }
            self.journal.say(format!("confirmed: {sentence}"));
        }
        Ok(errors)
    }
}
