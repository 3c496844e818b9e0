//! The keys outside the queues' file that decide who may use a ResourceManager, and a draft's edits of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SiteFile {
    YarnSite,
    Policy,
}

impl SiteFile {
    pub const BOTH: [Self; 2] = [Self::YarnSite, Self::Policy];

    pub fn name(self) -> &'static str {
        match self {
            Self::YarnSite => "yarn-site.xml",
            Self::Policy => "hadoop-policy.xml",
        }
    }

    /// The file that holds one of the cluster ACLs.
    pub fn of(key: &str) -> Self {
        if key.starts_with("security.") { Self::Policy } else { Self::YarnSite }
    }
}

/// All that a browser learns of the two files, since yarn-site.xml holds secrets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterAcls {
    /// By [`SiteFile`]: the keys that can be edited and the variables that they name, as that file alone has them.
    pub(crate) files: [BTreeMap<String, String>; 2],
    /// Whether `hadoop.security.authorization` is on, without which no service ACL counts.
    pub is_authorizing: bool,
    /// Why hadoop-policy.xml cannot be read.
    pub policy_fault: Option<String>,
}

impl ClusterAcls {
    /// As it is stored. `None` if the key is not set.
    pub fn value(&self, key: &str) -> Option<&str> {
        self.files[SiteFile::of(key) as usize].get(key).map(String::as_str)
    }
}

/// By key. A stored format: drafts, proposals, intents and revisions hold it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterEdits(pub BTreeMap<String, KeyEdit>);

/// `None` is a key that is not set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyEdit {
    pub old: Option<String>,
    pub new: Option<String>,
}

impl ClusterEdits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of_file(&self, file: SiteFile) -> impl Iterator<Item = (&String, &KeyEdit)> {
        self.0.iter().filter(move |(key, _)| SiteFile::of(key) == file)
    }

    pub fn touches(&self, file: SiteFile) -> bool {
        self.of_file(file).next().is_some()
    }

    /// Those that it touches.
    pub fn files(&self) -> impl Iterator<Item = SiteFile> {
        SiteFile::BOTH.into_iter().filter(|file| self.touches(*file))
    }

    /// With `key` edited from the value that it has `on_disk`. Hadoop reads an empty value as not set.
    pub fn with(mut self, on_disk: &ClusterAcls, key: &str, value: Option<&str>) -> Self {
        let new = value.filter(|value| !value.is_empty()).map(String::from);
        let old = self.0.remove(key).map_or_else(|| on_disk.value(key).map(String::from), |edit| edit.old);
        if new.as_deref() != on_disk.value(key) {
            self.0.insert(key.into(), KeyEdit { old, new });
        }
        self
    }

    /// The keys to which someone else has given a third value since they were edited.
    pub fn clashes(&self, on_disk: &ClusterAcls) -> Vec<&str> {
        let is_third =
            |key: &str, edit: &KeyEdit| ![edit.old.as_deref(), edit.new.as_deref()].contains(&on_disk.value(key));
        self.0.iter().filter(|(key, edit)| is_third(key, edit)).map(|(key, _)| key.as_str()).collect()
    }
}
