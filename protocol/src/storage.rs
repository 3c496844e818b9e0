//! Where the queues are kept, and what sentences call that.

use serde::{Deserialize, Serialize};

use super::{Refresh, StepKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StorageKind {
    #[default]
    File,
    /// A ResourceManager's mutable store. What it holds is in force.
    Store,
    ConfigMap,
    Ambari,
    /// A file in a git repository, which only a merged pull request changes.
    Git,
    /// A file that only the admin's deliver command changes.
    Command,
}

impl StorageKind {
    /// The place, as in "the store has changed".
    pub fn noun(self) -> &'static str {
        match self {
            Self::File | Self::Command => "file",
            Self::Store => "store",
            Self::ConfigMap => "ConfigMap",
            Self::Ambari => "Ambari configuration",
            Self::Git => "repository",
        }
    }

    /// One version of what it holds, as in "the old file".
    pub fn version_noun(self) -> &'static str {
        if matches!(self, Self::File | Self::Git | Self::Command) { "file" } else { "configuration" }
    }

    /// Whether another tool brings a change to the scheduler.
    pub fn has_owner(self) -> bool {
        matches!(self, Self::Ambari | Self::Git | Self::Command)
    }

    /// Whether it keeps neither comments nor order.
    pub fn keeps_only_values(self) -> bool {
        matches!(self, Self::Store | Self::Ambari)
    }

    /// The steps of an apply that goes well, without those of the mirrors.
    pub fn steps(self, writes: bool, refreshes: &[Refresh]) -> Vec<StepKind> {
        let mut steps = vec![StepKind::Start];
        match self {
            _ if !writes => {}
            Self::Git => steps.push(StepKind::OpenPullRequest),
            _ => steps.extend([StepKind::BackUp, StepKind::Write]),
        }
        if refreshes.contains(&Refresh::Queues) {
            steps.extend([StepKind::Refresh, StepKind::ReadBack]);
        }
        steps.extend(Refresh::ACLS.into_iter().filter(|refresh| refreshes.contains(refresh)).map(StepKind::from));
        steps
    }

    pub fn title_of(self, step: StepKind) -> &'static str {
        match (self, step) {
            (Self::Ambari, StepKind::Write) => "Save a version in Ambari",
            (Self::Ambari, StepKind::Refresh) => "Refresh through Ambari",
            (Self::Command, StepKind::Write) => "Save the draft for the command",
            (Self::Command, StepKind::Refresh) => "Run the deliver command",
            (Self::Command, StepKind::RefreshAgain) => "Deliver the old file",
            _ => step.title(),
        }
    }
}
