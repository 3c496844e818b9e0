//! The server functions for proposals and the audit trail.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;

#[cfg(feature = "ssr")]
use super::call;
#[cfg(feature = "ssr")]
use crate::protocol::Actor;
use crate::protocol::{Approval, AuditEvent, NewProposal, Proposal, ProposalReview, Refusal, Run};

#[cfg(feature = "ssr")]
pub trait TeamBackend {
    fn propose(&self, actor: &Actor, new: NewProposal) -> Result<Proposal, Refusal>;
    /// Every open proposal, then the latest of the others. Each part has the newest first.
    fn proposals(&self, actor: &Actor) -> Result<Vec<Proposal>, Refusal>;
    fn proposal(&self, actor: &Actor, id: i64) -> Result<ProposalReview, Refusal>;
    /// Starts the apply of a proposal and returns at once.
    fn approve(&self, actor: &Actor, approval: Approval) -> Result<Run, Refusal>;
    /// Starts the retirement that a proposal needs if it removes running queues.
    fn approve_in_stages(&self, actor: &Actor, approval: Approval) -> Result<(), Refusal>;
    fn decline(&self, actor: &Actor, id: i64, reason: &str) -> Result<Proposal, Refusal>;
    fn withdraw(&self, actor: &Actor, id: i64) -> Result<Proposal, Refusal>;
    /// A page of events, newest first, that are older than the event `before`.
    fn audit_events(&self, actor: &Actor, before: Option<i64>) -> Result<Vec<AuditEvent>, Refusal>;
}

#[server(prefix = "/fn", endpoint = "propose", input = Json)]
pub async fn propose(proposal: NewProposal) -> Result<Proposal, Refusal> {
    call(|backend, actor| backend.propose(actor, proposal)).await
}

#[server(prefix = "/fn", endpoint = "proposals", input = Json)]
pub async fn proposals() -> Result<Vec<Proposal>, Refusal> {
    call(|backend, actor| backend.proposals(actor)).await
}

#[server(name = ProposalCall, prefix = "/fn", endpoint = "proposal", input = Json)]
pub async fn proposal(id: i64) -> Result<ProposalReview, Refusal> {
    call(move |backend, actor| backend.proposal(actor, id)).await
}

#[server(prefix = "/fn", endpoint = "approve", input = Json)]
pub async fn approve(approval: Approval) -> Result<Run, Refusal> {
    call(|backend, actor| backend.approve(actor, approval)).await
}

#[server(prefix = "/fn", endpoint = "approve-in-stages", input = Json)]
pub async fn approve_in_stages(approval: Approval) -> Result<(), Refusal> {
    call(|backend, actor| backend.approve_in_stages(actor, approval)).await
}

#[server(prefix = "/fn", endpoint = "decline", input = Json)]
pub async fn decline(id: i64, reason: String) -> Result<Proposal, Refusal> {
    call(move |backend, actor| backend.decline(actor, id, &reason)).await
}

#[server(prefix = "/fn", endpoint = "withdraw", input = Json)]
pub async fn withdraw(id: i64) -> Result<Proposal, Refusal> {
    call(move |backend, actor| backend.withdraw(actor, id)).await
}

#[server(prefix = "/fn", endpoint = "audit", input = Json)]
pub async fn audit_events(before: Option<i64>) -> Result<Vec<AuditEvent>, Refusal> {
    call(move |backend, actor| backend.audit_events(actor, before)).await
}
