//! A change on its way through a git forge.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullRequest {
    pub number: i64,
    /// Its page at the forge.
    pub url: String,
    pub state: PullRequestState,
    /// The run that opened it, and that run's revision.
    pub run: String,
    pub revision: i64,
    /// In RFC 3339 form, in UTC.
    pub time: String,
    pub author: String,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PullRequestState {
    Open,
    /// It was not merged.
    Closed,
    Merged,
    /// The deployed copy has its values, and the scheduler does not show them yet.
    Deployed,
    /// The scheduler shows its values.
    InForce,
    /// The deployed copy has its values, and the scheduler cannot show whether it runs them.
    Unconfirmed,
    /// It was merged, and the repository no longer has its values.
    Overtaken,
}

impl PullRequestState {
    /// As the database, scripts and the audit trail have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::Merged => "merged",
            Self::Deployed => "deployed",
            Self::InForce => "in-force",
            Self::Unconfirmed => "unconfirmed",
            Self::Overtaken => "overtaken",
        }
    }

    pub fn is_on_its_way(self) -> bool {
        matches!(self, Self::Open | Self::Merged | Self::Deployed)
    }
}
