//! Who asks, and what they may do.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Refusal;

const FORBIDDEN: &str = "Not allowed: ";
const SIGNED_OUT: &str = "You are not signed in.";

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

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Viewer => "viewer",
            Self::Editor => "editor",
            Self::Admin => "admin",
        })
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = [Self::Viewer, Self::Editor, Self::Admin].into_iter().find(|role| role.to_string() == text);
        named.ok_or("the roles are viewer, editor and admin")
    }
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
        (self.role >= role).then_some(()).ok_or_else(|| Refusal::forbidden(format!("this needs the {role} role.")))
    }
}

/// Whether two actors' names stand for one person. A token that has an owner is named `token:NAME@OWNER`.
pub fn is_same_person(one: &str, other: &str) -> bool {
    let person = |name: &str| {
        let owner = name.split_once(':').and_then(|(_, token)| token.split_once('@'));
        owner.map_or(name, |(_, owner)| owner).to_lowercase()
    };
    person(one) == person(other)
}

/// A refusal travels as its sentence alone, so the two kinds that callers tell apart are known by their words.
impl Refusal {
    /// This actor may not, however often they try.
    pub fn forbidden(why: impl fmt::Display) -> Self {
        Self(format!("{FORBIDDEN}{why}"))
    }

    pub fn is_forbidden(&self) -> bool {
        self.0.starts_with(FORBIDDEN)
    }

    pub fn signed_out() -> Self {
        Self(SIGNED_OUT.into())
    }
}
