//! What a server's flags forbid, whatever the actor's role.

use anyhow::Result;
use queuewright_app::protocol::{Actor, ActorKind, Proposal, Refusal, Role, SignIn, Team};

use super::Service;
use crate::pipeline::Job;

/// The default is the command line's.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    pub sign_in: SignIn,
    pub is_read_only: bool,
    pub needs_second_person: bool,
    pub logs_audit: bool,
}

/// What entitles an admin to start a job.
#[derive(Clone, Copy)]
pub(super) enum Warrant<'p> {
    Own,
    /// The job is made from this proposal, which they have approved.
    Approval(&'p Proposal),
    /// The job only starts the queues that a retirement has stopped, which needs no second person.
    Cancellation,
}

impl Service {
    /// Only the first call counts.
    pub fn govern(&self, policy: Policy) {
        self.policy.get_or_init(|| policy);
    }

    pub fn policy(&self) -> Policy {
        self.policy.get().copied().unwrap_or_default()
    }

    /// For every change, since work that outlives a request may carry a role from before a restart.
    pub fn may_change(&self, actor: &Actor, role: Role) -> Result<(), Refusal> {
        match self.policy().is_read_only {
            true => Err(Refusal::forbidden("this server is read-only.")),
            false => actor.require(role),
        }
    }

    /// Whether `actor` may change the configuration with no proposal.
    pub fn may_apply_alone(&self, actor: &Actor) -> Result<(), Refusal> {
        self.may_change(actor, Role::Admin)?;
        match self.policy().needs_second_person {
            true => Err(Refusal::forbidden("every change needs a second person here. Propose it for another admin.")),
            false => Ok(()),
        }
    }

    /// A mirror's token may bring what two people have agreed to on the other server.
    pub fn may_mirror(&self, actor: &Actor) -> Result<(), Refusal> {
        self.may_change(actor, Role::Admin)?;
        match self.policy().needs_second_person && actor.kind != ActorKind::Mirror {
            true => Err(Refusal::forbidden("under --second-person, a mirror needs a token made with --mirror.")),
            false => Ok(()),
        }
    }

    pub(super) fn may_start(&self, actor: &Actor, job: &Job, warrant: Warrant) -> Result<(), Refusal> {
        match &job.draft {
            Some(_) if job.is_copy() => self.may_mirror(actor),
            Some(_) if matches!(warrant, Warrant::Own) => self.may_apply_alone(actor),
            _ => self.may_change(actor, Role::Admin),
        }
    }

    /// Sets apart the drafts of people who share a browser. A viewer has none, and gets theirs back with their role.
    pub(super) fn draft_owner(&self, actor: &Actor) -> String {
        match self.policy().sign_in {
            _ if actor.role == Role::Viewer => "\n".into(),
            SignIn::None => String::new(),
            SignIn::Password | SignIn::Proxy => format!("\n{}", actor.name),
        }
    }

    pub(super) fn team(&self, actor: &Actor) -> Result<Team> {
        let Policy { sign_in, is_read_only, needs_second_person, .. } = self.policy();
        let (name, open_proposals) = (actor.name.clone(), self.store.open_proposals(self.proposal_in_stages())?);
        Ok(Team { name, role: actor.role, sign_in, is_read_only, needs_second_person, open_proposals })
    }
}
