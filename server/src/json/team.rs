//! Proposals, accounts and tokens.

use queuewright_protocol as protocol;

use super::declare::public;
use super::history::KeyEdit;

public! {
    enum Role from protocol::Role { Viewer, Editor, Admin }
    enum ProposalState from protocol::ProposalState { Open, Applying, Applied, PullRequest, Exported, Declined, Withdrawn }

    struct Proposals from(it: Vec<protocol::Proposal>) {
        proposals: Vec<Proposal> = it,
    }

    struct Proposal from(it: protocol::Proposal) {
        id: i64,
        #[schema(format = DateTime)]
        time: String,
        proposer: String,
        note: String,
        /// The version that it changes. For an open proposal that does not clash, that is the file as it is now.
        base: String,
        /// The SHA-256 of the bytes that it writes.
        version: String,
        state: ProposalState,
        /// Whether it is open and clashes with what has changed since.
        is_stale: bool = it.clash.is_some(),
        decided_by: Option<String>,
        reason: Option<String>,
        run: Option<String>,
        [omitted_if_empty]
        /// Why it is stale.
        clash: Option<String>,
        /// Why the last try to apply it did not succeed.
        refusal: Option<String>,
        /// The revised proposal, for which this one was withdrawn.
        replaced_by: Option<i64>,
        /// What it also changes in the site files.
        cluster_edits: Vec<KeyEdit> = it.cluster_edits.0,
    }

    struct ProposalWithText from(it: protocol::ProposalReview) {
        #[serde(flatten)]
        proposal: Proposal,
        text: String,
    }

    struct Users from(it: Vec<protocol::Account>) {
        users: Vec<User> = it,
    }

    struct User from(it: protocol::Account) {
        name: String,
        role: Role,
        [omitted_if_empty]
        groups: Vec<String>,
    }

    struct Tokens from(it: Vec<protocol::Token>) {
        tokens: Vec<Token> = it,
    }

    struct Token from(it: protocol::Token) {
        name: String,
        role: Role,
        owner: Option<String>,
        mirror: bool,
        created: String,
        expires: Option<String>,
        last_used: Option<String>,
    }
}
