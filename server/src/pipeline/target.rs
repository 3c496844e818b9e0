//! What the pipeline drives: a place that holds a configuration, and the scheduler that reads it.

use std::sync::Arc;

use anyhow::Result;
use queuewright_app::protocol::{AclPreview, Ending, Outcome, Refresh};
use queuewright_core::workbench::{Confirmation, Observation, Scheduler};
use serde_json::Value;

use super::{Job, Journal, ending};
use crate::files::{Content, Hold, WriteOptions};
use crate::mirror::Pair;

/// What became of a request to load the configuration.
pub enum Reply {
    Accepted,
    /// It does not apply, for this reason.
    Skipped(String),
    /// The scheduler tried, and gave this message.
    Refused(String),
    /// It is certain that the scheduler did not try.
    NotTaken(Ending),
    /// It may have been done, or may yet be.
    Lost(String),
}

#[derive(Debug, thiserror::Error)]
pub enum WriteFault {
    #[error("Someone else has written since.")]
    Changed,
    /// The storage's gatekeeper, such as an admission webhook, turned the write down with this message.
    #[error("{0}")]
    Refused(String),
    /// The write may have landed, or may yet.
    #[error("{0}")]
    Lost(String),
    #[error("{0:#}")]
    Failed(anyhow::Error),
}

/// Why a target that lies with the scheduler cannot be read, and the outcome that this gives an apply.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{1}")]
pub struct Unread(pub Outcome, pub String);

/// One target, locked against other applies for as long as this value lives.
pub trait Target {
    fn scheduler(&self) -> Scheduler;
    fn read(&self) -> Result<Content>;
    /// Why a write would fail or be in vain.
    fn why_read_only(&self) -> Option<String>;
    /// What `read` would give once `new` is written, for a target that does not keep the very bytes.
    fn as_stored(&self, new: Content, _job: &Job) -> Result<Content, Ending> {
        Ok(new)
    }
    fn write_if_unchanged(
        &mut self,
        version: &str,
        content: &Content,
        options: WriteOptions,
        journal: &Journal,
    ) -> Result<(), WriteFault>;
    /// Makes sure that no write that was sent earlier can still land on `version`.
    fn fence(&mut self, _version: &str, _journal: &Journal) -> Result<(), WriteFault> {
        Ok(())
    }
    /// The schedulers that stand by, and their copies.
    fn pair(&self) -> Option<Arc<Pair>> {
        None
    }
    /// After [`Self::reach`] has failed: whether every scheduler is down or stands by.
    fn is_leaderless(&self) -> bool {
        false
    }
    /// Whether the scheduler ignores a write until it is asked to load it.
    fn waits_for_refresh(&self) -> bool {
        false
    }
    /// Names the running scheduler. A restart or a failover changes it.
    fn instance(&self) -> Option<String> {
        None
    }
    /// Why the scheduler no longer finds `content` where we wrote it: a symlink now leads elsewhere.
    fn why_displaced(&self, _content: &Content) -> Option<String> {
        None
    }
    /// Why what was just applied may not last, as through a restart or a failover.
    fn why_not_lasting(&self) -> Option<String> {
        None
    }

    /// The mark of an unsettled apply that wrote `current`.
    fn hold(&self, current: &Content) -> Option<Hold>;
    fn set_hold(&self, hold: Option<&Hold>) -> Result<()>;

    /// Whether any scheduler is configured.
    fn has_scheduler(&self) -> bool;
    /// Proves that the scheduler answers, reads this target and takes orders from us. Also does [`Self::look`].
    fn reach(&mut self, journal: &Journal) -> Result<(), Ending>;
    /// Asks the scheduler to load something. `stretch` multiplies the time limit.
    fn activate(&mut self, refresh: Refresh, stretch: u32, journal: &Journal) -> Reply;
    /// What an ACL refresh would load now. Fails if that is not known, or would lock us out.
    fn inspect_acls(&mut self, _refresh: Refresh, _journal: &Journal) -> Result<AclPreview, Ending> {
        Err(ending(Outcome::Blocked, "This scheduler has no such refresh.", ""))
    }
    /// Proves that an ACL refresh has not locked us out.
    fn probe_access(&mut self, _journal: &Journal) -> Result<(), Ending> {
        Ok(())
    }
    /// Reads what the scheduler runs, for the methods below. `false` if that could not be done.
    fn look(&mut self, journal: &Journal) -> bool;
    /// Whether the last look failed, although this scheduler can be looked at.
    fn has_lost_sight(&self) -> bool;

    /// Why the methods below may be wrong about this scheduler's release.
    fn why_rules_are_lacking(&self) -> Option<String> {
        None
    }
    /// The errors of going from `old` to `new`. Only a trusted `new` has the files that it names opened.
    fn errors(&self, old: &Content, new: &Content, is_trusted: bool) -> Result<Vec<String>>;
    /// What the admin must agree to before going from `old` to `new`.
    fn confirmations(&self, old: &Content, new: &Content, is_trusted: bool) -> Vec<Confirmation>;
    fn changes_in_words(&self, old: &Content, new: &Content) -> Vec<String>;
    /// Compares the changes since `old`, or else all of `new`, with what runs.
    fn confirm(&self, old: Option<&Content>, new: &Content) -> Vec<Observation>;
    /// The running values in which a variable was not filled in.
    fn unexpanded(&self) -> Vec<Observation> {
        Vec::new()
    }
    fn refusal_in_words(&self, message: &str, old: &Content, new: &Content) -> String;
    /// What runs, in a form that can be stored and given to [`Self::undoing`].
    fn standing(&self) -> Value;
    /// What to activate so that the scheduler can return to `old` and to how it stood `before`.
    fn undoing(&self, old: &Content, before: &Value) -> Option<Content>;
}
