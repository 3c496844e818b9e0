//! Working as a team: who is signed in, proposals, and the audit trail.

use queuewright_core::model::ClusterEdits;
use queuewright_core::text::csv_record;
use serde::{Deserialize, Serialize};

use super::{Refresh, Role};

/// The asker's standing on this server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Team {
    pub name: String,
    pub role: Role,
    /// The queues beneath which this editor may apply changes. Empty for any other role.
    pub delegated: Vec<String>,
    pub sign_in: SignIn,
    /// Whether the server makes everyone a viewer.
    pub is_read_only: bool,
    /// Whether every apply needs a proposal from someone else.
    pub needs_second_person: bool,
    pub open_proposals: u32,
}

impl Team {
    pub fn may_edit(&self) -> bool {
        self.role >= Role::Editor
    }

    pub fn may_apply_alone(&self) -> bool {
        self.role == Role::Admin && !self.needs_second_person
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SignIn {
    /// People are not told apart: the server has a secret link, or lets everyone in.
    #[default]
    None,
    /// With a password or single sign-on, so there is a session to end.
    Session,
    Proxy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewProposal {
    /// The version that the draft began from.
    pub base: String,
    pub text: String,
    #[serde(default)]
    pub cluster_edits: ClusterEdits,
    pub note: String,
    /// An open proposal of the same person, which this one revises.
    #[serde(default)]
    pub replaces: Option<i64>,
}

/// An open one is given as a change of the file as it is now, unless it clashes with what has changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: i64,
    /// In RFC 3339 form, in UTC.
    pub time: String,
    pub proposer: String,
    pub note: String,
    pub base: String,
    /// The SHA-256 of the bytes that an apply writes, in hex.
    pub version: String,
    #[serde(default, skip_serializing_if = "ClusterEdits::is_empty")]
    pub cluster_edits: ClusterEdits,
    pub state: ProposalState,
    /// It was made for an earlier file, and `base` and `version` are those of its change carried over.
    pub is_carried: bool,
    /// Why an open proposal cannot be carried over onto the file as it is now.
    pub clash: Option<String>,
    /// Who declined or withdrew it, or last tried to apply it.
    pub decided_by: Option<String>,
    /// Why it was declined.
    pub reason: Option<String>,
    /// The last try to apply it.
    pub run: Option<String>,
    /// Why that try did not succeed.
    pub refusal: Option<String>,
    /// The revised proposal, for which this one was withdrawn.
    pub replaced_by: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProposalState {
    Open,
    Applying,
    Applied,
    /// It was approved, and became a pull request.
    PullRequest,
    /// It was approved, and exported for the tool that owns the file.
    Exported,
    Declined,
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposalReview {
    pub proposal: Proposal,
    /// The text of the version that it began from.
    pub base: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: i64,
    /// The [`Proposal::version`] that the admin reviewed.
    pub version: String,
    pub refreshes: Vec<Refresh>,
    /// The admin's reason for applying in spite of errors.
    pub force: Option<String>,
    #[serde(default)]
    pub confirmed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditEvent {
    pub id: i64,
    /// In RFC 3339 form, in UTC.
    pub time: String,
    /// `None` if nobody could be identified.
    pub user: Option<String>,
    /// `None` on the command line.
    pub address: Option<String>,
    pub action: String,
    pub outcome: String,
    pub detail: String,
    pub run: Option<String>,
}

impl AuditEvent {
    /// How many events one call gives.
    pub const PAGE: u32 = 100;

    pub fn csv(events: &[Self]) -> String {
        let row = |Self { time, user, address, action, outcome, detail, .. }: &Self| {
            let [user, address] = [user, address].map(|text| text.as_deref().unwrap_or_default());
            csv_record([time, user, address, action, outcome, detail])
        };
        let header = csv_record(["time", "user", "address", "action", "outcome", "detail"]);
        [header].into_iter().chain(events.iter().map(row)).collect()
    }
}
