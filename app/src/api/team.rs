//! The server functions for proposals, the audit trail and accounts.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::CallError;
#[cfg(feature = "ssr")]
use super::call;
use queuewright_protocol::{
    AccountList, AccountOrder, Approval, AuditEvent, NewProposal, Proposal, ProposalReview, Role, Run, Search,
};

#[server(prefix = "/fn", endpoint = "propose", input = Json)]
pub async fn propose(proposal: NewProposal) -> Result<Proposal, CallError> {
    call(|cluster, actor| cluster.proposals.propose(actor, proposal)).await
}

#[server(prefix = "/fn", endpoint = "proposals", input = Json)]
pub async fn proposals() -> Result<Vec<Proposal>, CallError> {
    call(|cluster, _| cluster.proposals.list()).await
}

#[server(name = ProposalCall, prefix = "/fn", endpoint = "proposal", input = Json)]
pub async fn proposal(id: i64) -> Result<ProposalReview, CallError> {
    call(move |cluster, _| cluster.proposals.review(id)).await
}

#[server(prefix = "/fn", endpoint = "approve", input = Json)]
pub async fn approve(approval: Approval) -> Result<Run, CallError> {
    call(|cluster, actor| cluster.proposals.approve(actor, approval)).await
}

#[server(prefix = "/fn", endpoint = "approve-in-stages", input = Json)]
pub async fn approve_in_stages(approval: Approval) -> Result<(), CallError> {
    call(|cluster, actor| cluster.proposals.approve_in_stages(actor, approval)).await
}

#[server(prefix = "/fn", endpoint = "export-proposal", input = Json)]
pub async fn export_proposal(id: i64, version: String) -> Result<(), CallError> {
    call(move |cluster, actor| cluster.proposals.export(actor, id, version).map(drop)).await
}

#[server(prefix = "/fn", endpoint = "decline", input = Json)]
pub async fn decline(id: i64, reason: String) -> Result<Proposal, CallError> {
    call(move |cluster, actor| cluster.proposals.decline(actor, id, &reason)).await
}

#[server(prefix = "/fn", endpoint = "withdraw", input = Json)]
pub async fn withdraw(id: i64) -> Result<Proposal, CallError> {
    call(move |cluster, actor| cluster.proposals.withdraw(actor, id)).await
}

#[server(prefix = "/fn", endpoint = "audit", input = Json)]
pub async fn audit_events(
    before: Option<i64>,
    #[server(default)] search: Search,
) -> Result<Vec<AuditEvent>, CallError> {
    call(move |cluster, actor| cluster.audit.events(actor, before, &search)).await
}

#[server(prefix = "/fn", endpoint = "accounts", input = Json)]
pub async fn accounts() -> Result<AccountList, CallError> {
    call(|cluster, actor| cluster.accounts.list(actor)).await
}

#[server(prefix = "/fn", endpoint = "change-account", input = Json)]
pub async fn change_account(order: AccountOrder) -> Result<(), CallError> {
    call(|cluster, actor| cluster.accounts.change(actor, order)).await
}

#[server(prefix = "/fn", endpoint = "change-password", input = Json)]
pub async fn change_password(old: String, new: String) -> Result<(), CallError> {
    call(move |cluster, actor| cluster.accounts.change_password(actor, &old, &new)).await
}

#[server(prefix = "/fn", endpoint = "add-token", input = Json)]
pub async fn add_token(name: String, role: Role, days: u16) -> Result<String, CallError> {
    call(move |cluster, actor| cluster.accounts.add_token(actor, name, role, days)).await
}

#[server(prefix = "/fn", endpoint = "revoke-token", input = Json)]
pub async fn revoke_token(name: String) -> Result<(), CallError> {
    call(move |cluster, actor| cluster.accounts.revoke_token(actor, &name)).await
}
