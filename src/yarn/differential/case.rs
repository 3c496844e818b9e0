//! A question for the real ResourceManager, and its answers. `scripts/oracle/README.md` describes the fields.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Hadoop, State};
use crate::yarn::{ClusterNode, Job, Outcome, fixtures};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    pub id: String,
    #[serde(flatten)]
    pub last: Step,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Step>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub site: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<ClusterNode>,
    pub queues: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<Job>,
    /// By release lines, with spaces between those that agree.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub verdicts: BTreeMap<String, Verdict>,
}

/// One file, and what is asked while it is in force.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub xml: Option<String>,
    /// Relative to the directory above the case file's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Short for a tidy `xml`: each `key=value`, without the scheduler's prefix.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub submit: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub access: Vec<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub accepted: bool,
    pub error: String,
    pub refused_before: Option<usize>,
    pub crashed: Option<String>,
    pub properties: Option<BTreeMap<String, String>>,
    pub queues: BTreeMap<String, QueueFacts>,
    pub submit_before: Vec<Submitted>,
    pub submit: Vec<Submitted>,
    pub access: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<PlayedJob>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlayedJob {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The ResourceManager's words on an application that has not started.
    #[serde(default)]
    pub diagnostics: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Submitted {
    pub accepted: bool,
    pub queue: String,
    pub error: String,
    /// The leaf that was created for it, though it was then refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct QueueFacts {
    pub state: State,
    pub leaf: bool,
    /// A number, or a string for one that JSON lacks.
    pub absolute_capacity: Value,
    pub absolute_maximum: Value,
    pub maximum_applications: Option<i32>,
    pub user_applications: Option<i32>,
    /// By label, then by the name of the amount: memory and vcores.
    pub partitions: BTreeMap<String, BTreeMap<String, [i64; 2]>>,
}

impl Case {
    /// Reads one case a line.
    pub fn read_all(path: &Path) -> Vec<Self> {
        let read = |path: &Path| std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut cases = Self::parse_all(&String::from_utf8(read(path)).unwrap());
        for step in cases.iter_mut().flat_map(|case| case.before.iter_mut().chain([&mut case.last])) {
            if let Some(file) = step.file.take() {
                step.xml = Some(String::from_utf8(read(&path.with_file_name("..").join(file))).unwrap());
            }
        }
        cases
    }

    pub fn parse_all(lines: &str) -> Vec<Self> {
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn answers(&self) -> impl Iterator<Item = (Hadoop, &Verdict)> {
        self.verdicts
            .iter()
            .flat_map(|(lines, verdict)| lines.split(' ').map(move |line| (Hadoop::nearest(line).unwrap(), verdict)))
    }
}

impl Step {
    pub fn of(xml: &str) -> Self {
        Self { xml: Some(xml.into()), ..Self::default() }
    }

    pub fn text(&self) -> String {
        let pairs = || self.keys.iter().map(|pair| pair.split_once('=').unwrap()).collect::<Vec<_>>();
        self.xml.clone().unwrap_or_else(|| fixtures::xml(&pairs()))
    }
}
