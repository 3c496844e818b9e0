//! Which scheduler a file is for, what sentences call it, and how it spells keys and lists.

use serde::{Deserialize, Serialize};

use crate::access::{Acl, AclKind, Principal};
use crate::edit::EditError;
use crate::yarn::PREFIX;
use crate::yunikorn;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    #[default]
    Yarn,
    YuniKorn,
}

impl Scheduler {
    /// By the extension of a file's name.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match &*extension.to_ascii_lowercase() {
            "xml" => Some(Self::Yarn),
            "yaml" | "yml" => Some(Self::YuniKorn),
            _ => None,
        }
    }

    /// The running process, as it stands after "the".
    pub fn noun(self) -> &'static str {
        self.either("ResourceManager", "scheduler")
    }

    /// The same, standing alone.
    pub fn title(self) -> &'static str {
        self.either("ResourceManager", "YuniKorn")
    }

    pub fn syntax(self) -> &'static str {
        self.either("XML", "YAML")
    }

    /// The full key of a queue's field, or with `None` of a field of no queue.
    pub fn key(self, queue: Option<&str>, field: &str) -> String {
        [self.either(PREFIX, ""), queue.unwrap_or_default(), if queue.is_some() { "." } else { "" }, field].concat()
    }

    /// The path that a queue of this name has.
    pub fn path(self, parent: &str, name: &str) -> String {
        format!("{parent}.{}", self.either(name.into(), name.to_lowercase()))
    }

    pub fn acl_field(self, kind: AclKind) -> &'static str {
        self.either(kind.field(), yunikorn::acl_field(kind))
    }

    /// The value of a list that admits nobody.
    pub fn nobody(self) -> &'static str {
        self.either(Acl::NOBODY, "")
    }

    pub fn parse_acl(self, value: &str) -> Acl {
        self.either::<fn(&str) -> Acl>(Acl::parse, yunikorn::parse_acl)(value)
    }

    pub fn add_to_acl(self, value: &str, principal: Principal, name: &str) -> Result<String, EditError> {
        match self {
            Self::Yarn => Acl::add(value, principal, name),
            Self::YuniKorn => yunikorn::add_to_acl(value, principal, name),
        }
    }

    pub fn remove_from_acl(self, value: &str, principal: Principal, name: &str) -> String {
        match self {
            Self::Yarn => Acl::remove(value, principal, name),
            Self::YuniKorn => yunikorn::remove_from_acl(value, principal, name),
        }
    }

    pub fn either<T>(self, yarn: T, yunikorn: T) -> T {
        match self {
            Self::Yarn => yarn,
            Self::YuniKorn => yunikorn,
        }
    }
}
