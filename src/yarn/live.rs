//! The queues of a running ResourceManager.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::context::{Cluster, Resources};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveTree {
    /// By full path.
    pub queues: BTreeMap<String, LiveQueue>,
    pub cluster: Cluster,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LiveQueue {
    pub state: State,
    pub leaf: bool,
    /// Created by a submission, not by the file.
    pub dynamic: bool,
    pub applications: usize,
    pub maximum_allocation: Option<Resources>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    #[default]
    Running,
    /// Stopped, with applications that have yet to finish. Never in a file.
    Draining,
    Stopped,
}

/// What reading the scheduler back showed of one change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub key: String,
    pub verdict: Verdict,
    /// A sentence that names the queue and says what the scheduler shows.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Confirmed,
    Contradicted,
    NotObservable,
}
