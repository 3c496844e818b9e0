//! Who asks, and what they may do.

use serde::{Deserialize, Serialize};

use super::Refusal;

/// Each may do all that the one before it may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Viewer,
    /// Drafts and proposes.
    Editor,
    /// Applies.
    Admin,
}

/// The server works it out for each request; the browser never says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    pub name: String,
    pub role: Role,
    /// Where the request came from. `None` on the command line.
    pub address: Option<String>,
}

impl Actor {
    /// A user of this machine, whom the files' own permissions hold back.
    pub fn local(name: String) -> Self {
        Self { name, role: Role::Admin, address: None }
    }

    pub fn require(&self, role: Role) -> Result<(), Refusal> {
        let needed = format!("{role:?}").to_lowercase();
        (self.role >= role).then_some(()).ok_or_else(|| Refusal(format!("This needs the {needed} role.")))
    }
}
