//! The copies of the file that an HA pair's other ResourceManagers read, and what a start found unfinished.

use serde::{Deserialize, Serialize};

/// The id of the confirmation that lets an apply leave out copies that cannot be reached, or that no `--mirror` names.
pub const SKIP_UNREACHABLE_MIRRORS: &str = "skip-unreachable-mirrors";
/// The id of the confirmation that lets an apply overwrite mirrors that someone else has changed.
pub const OVERWRITE_MIRRORS: &str = "overwrite-mirrors";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Copies {
    /// That a ResourceManager reads a copy that no `--mirror` names.
    pub unseen: Option<Notice>,
    pub mirrors: Vec<CopyReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyReport {
    /// A path or a URL.
    pub location: String,
    pub state: CopyState,
    /// What it holds, if that could be read.
    pub version: Option<String>,
    pub headline: String,
    /// What follows from that, and how to mend it.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CopyState {
    InStep,
    /// It holds a version that the history has, so overwriting it loses nothing.
    Behind,
    /// It holds something that the file never did.
    Differs,
    /// It cannot be read, or could not be written.
    Unreachable,
    /// Another apply is changing it.
    Busy,
}

/// Something that the admin should know, and that holds nothing up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub headline: String,
    pub detail: String,
}
