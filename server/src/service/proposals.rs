//! One person proposes exact bytes, and an admin applies or declines them.

use anyhow::{Context, Result, bail, ensure};
use queuewright_app::api::TeamBackend;
use queuewright_app::protocol::{
    Actor, ActorKind, ApplyRequest, Approval, AuditEvent, NewProposal, Progress, Proposal, ProposalReview,
    ProposalState, Refusal, Role, Run, is_same_person,
};

use super::policy::Warrant;
use super::{Service, check_note, refusal};
use crate::locked;

const MAX_OPEN_EACH: usize = 20;

impl Service {
    /// The proposal that an unfinished retirement is applying.
    pub(super) fn proposal_in_stages(&self) -> Option<i64> {
        self.retirement().filter(|job| matches!(job.progress, Progress::Working | Progress::Halted))?.proposal
    }

    /// Adds what the store cannot know: how the file and the latest run stand.
    fn as_of_now(&self, mut proposal: Proposal) -> Proposal {
        let running = locked(&self.latest).as_ref().filter(|journal| !journal.is_over()).map(|journal| journal.run());
        let is_running = running.is_some_and(|run| Some(run.id) == proposal.run);
        if proposal.state == ProposalState::Open && (is_running || self.proposal_in_stages() == Some(proposal.id)) {
            proposal.state = ProposalState::Applying;
        }
        let has_moved_on = self.source.version().is_ok_and(|version| version != proposal.base);
        Proposal { is_stale: proposal.state == ProposalState::Open && has_moved_on, ..proposal }
    }

    fn open_proposal(&self, id: i64) -> Result<Proposal> {
        // A run's outcome is stored before it is over, so the second look sees that of one that has just ended.
        let first = self.as_of_now(self.store.proposal(id)?);
        let proposal =
            if first.state == ProposalState::Open { self.as_of_now(self.store.proposal(id)?) } else { first };
        match proposal.state {
            ProposalState::Open => Ok(proposal),
            ProposalState::Applying => bail!("Proposal {id} is being applied"),
            ProposalState::Applied => bail!("Proposal {id} has been applied"),
            ProposalState::Declined => bail!("Proposal {id} has been declined"),
            ProposalState::Withdrawn => bail!("Proposal {id} has been withdrawn"),
        }
    }

    fn add_proposal(&self, actor: &Actor, NewProposal { base, text, note }: NewProposal) -> Result<Proposal> {
        ensure!(!note.trim().is_empty(), "A proposal needs a note that says why");
        check_note(&note)?;
        self.ensure_ours_to_write()?;
        let current = self.source.read()?;
        ensure!(current.version == base, "The file changed since this draft began. Review the draft against it first");
        let new = current.edited(&text)?;
        ensure!(new.version != base, "The draft equals the file, so there is nothing to propose");
        let _one_at_a_time = locked(&self.deciding);
        let mut own = self.store.proposals()?;
        own.retain(|other| other.state == ProposalState::Open && is_same_person(&other.proposer, &actor.name));
        if let Some(twin) = own.iter().find(|other| other.base == base && other.version == new.version) {
            bail!("You have already proposed exactly this, as proposal {}", twin.id);
        }
        ensure!(own.len() < MAX_OPEN_EACH, "You have {MAX_OPEN_EACH} open proposals. Withdraw one first");
        let id = self.store.add_proposal(&actor.name, &note, &current, &text, &new.version)?;
        self.audit(actor, "proposal", "proposed", &format!("Proposal {id}: {note}"));
        self.store.proposal(id)
    }

    fn review(&self, id: i64) -> Result<ProposalReview> {
        let proposal = self.as_of_now(self.store.proposal(id)?);
        let (base, text) = self.store.proposal_texts(id)?;
        // A draft may begin from it. A data directory that takes nothing shows in the status.
        let _ = self.store.keep_served(&base);
        Ok(ProposalReview { proposal, base: base.text_to_mend(), text })
    }

    /// Hands the proposal's own bytes to `start`, if `actor` may approve them.
    fn approved<T>(
        &self,
        actor: &Actor,
        approval: Approval,
        start: impl FnOnce(ApplyRequest, &Proposal) -> Result<T>,
    ) -> Result<T> {
        self.may_change(actor, Role::Admin)?;
        let Approval { id, version, refreshes, force, confirmed } = approval;
        let _one_at_a_time = locked(&self.deciding);
        let proposal = self.open_proposal(id)?;
        if self.policy().needs_second_person && is_same_person(&proposal.proposer, &actor.name) {
            bail!(Refusal::forbidden("this proposal is your own, so another admin must apply it."));
        }
        if self.policy().needs_second_person && actor.kind == ActorKind::OwnerlessToken {
            bail!(Refusal::forbidden(
                "this token has no owner whom the server knows, so it cannot be the second person. Make a token with \
                 --owner and the name under which its owner signs in."
            ));
        }
        ensure!(!proposal.is_stale, "The file changed since proposal {id} was made, so it must be proposed again");
        let (base, text) = self.store.proposal_texts(id)?;
        let written = base.edited(&text).context("The proposal cannot be saved")?;
        ensure!(version == written.version, "This approval is for other bytes than those of proposal {id}");
        let request =
            ApplyRequest { base: base.version, text, note: proposal.note.clone(), refreshes, force, confirmed };
        start(request, &proposal)
    }

    /// Declines with a reason, and withdraws with none.
    fn close_proposal(&self, actor: &Actor, id: i64, reason: Option<&str>) -> Result<Proposal> {
        check_note(reason.unwrap_or_default())?;
        let _one_at_a_time = locked(&self.deciding);
        let proposal = self.open_proposal(id)?;
        if reason.is_none() && !is_same_person(&proposal.proposer, &actor.name) {
            bail!(Refusal::forbidden("only its proposer can withdraw a proposal."));
        }
        let outcome = if reason.is_some() { "declined" } else { "withdrawn" };
        self.store.close_proposal(id, outcome, &actor.name, reason)?;
        let detail = format!("Proposal {id} from {}. {}", proposal.proposer, reason.unwrap_or_default());
        self.audit(actor, "proposal", outcome, detail.trim_end());
        self.store.proposal(id)
    }
}

impl TeamBackend for Service {
    fn propose(&self, actor: &Actor, new: NewProposal) -> Result<Proposal, Refusal> {
        self.may_change(actor, Role::Editor)?;
        self.add_proposal(actor, new).map_err(refusal)
    }

    fn proposals(&self, _: &Actor) -> Result<Vec<Proposal>, Refusal> {
        Ok(self.store.proposals().map_err(refusal)?.into_iter().map(|proposal| self.as_of_now(proposal)).collect())
    }

    fn proposal(&self, _: &Actor, id: i64) -> Result<ProposalReview, Refusal> {
        self.review(id).map_err(refusal)
    }

    fn approve(&self, actor: &Actor, approval: Approval) -> Result<Run, Refusal> {
        let start =
            |request, proposal: &Proposal| self.start_for(actor, self.job_for(request)?, Warrant::Approval(proposal));
        self.approved(actor, approval, start).map(|journal| journal.run()).map_err(refusal)
    }

    fn approve_in_stages(&self, actor: &Actor, approval: Approval) -> Result<(), Refusal> {
        let start = |request, proposal: &Proposal| self.begin_retirement(actor, request, Some(proposal.id));
        self.approved(actor, approval, start).map_err(refusal)
    }

    fn decline(&self, actor: &Actor, id: i64, reason: &str) -> Result<Proposal, Refusal> {
        self.may_change(actor, Role::Admin)?;
        self.close_proposal(actor, id, Some(reason)).map_err(refusal)
    }

    fn withdraw(&self, actor: &Actor, id: i64) -> Result<Proposal, Refusal> {
        self.may_change(actor, Role::Editor)?;
        self.close_proposal(actor, id, None).map_err(refusal)
    }

    fn audit_events(&self, actor: &Actor, before: Option<i64>) -> Result<Vec<AuditEvent>, Refusal> {
        self.events_for(actor, before).map_err(refusal)
    }
}
