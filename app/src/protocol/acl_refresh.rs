//! The refreshes of the admin and service ACLs, as an admin reviews them.

use queuewright_core::workbench::Confirmation;
use queuewright_core::workbench::yarn::ClusterList;
use serde::{Deserialize, Serialize};

use super::Refresh;

/// What one of the two refreshes would load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AclPreview {
    pub refresh: Refresh,
    /// The path of the one file that it reads.
    pub file: String,
    pub lists: Vec<ClusterList>,
    /// What else the admin should know, in sentences.
    pub remarks: Vec<String>,
    /// Why the lists are not known, so that the refresh cannot be run.
    pub obstacle: Option<String>,
    /// Changes whenever `lists` does.
    pub digest: String,
}

impl Refresh {
    /// In the order in which they run. The admin list is last, since it takes hold even on an open connection.
    pub const ACLS: [Self; 2] = [Self::ServiceAcls, Self::AdminAcls];

    pub fn title(self) -> &'static str {
        match self {
            Self::Queues => "Refresh queues",
            Self::AdminAcls => "Refresh admin ACLs",
            Self::ServiceAcls => "Refresh service ACLs",
        }
    }
}

impl AclPreview {
    /// Whom the admin list admits, in words. `None` for the service ACLs.
    pub fn admins(&self) -> Option<String> {
        self.lists.first().filter(|_| self.refresh == Refresh::AdminAcls).map(ClusterList::in_words)
    }

    pub fn confirmation(&self) -> Confirmation {
        match self.admins() {
            Some(admins) => {
                Confirmation { id: "refresh-admin-acls", sentence: format!("The cluster's admins will be: {admins}.") }
            }
            None => Confirmation {
                id: "refresh-service-acls",
                sentence: "The service ACLs that are shown will decide who may connect to the ResourceManager.".into(),
            },
        }
    }

    /// The confirmation's id in the form that agrees to these very lists, and to no later ones.
    pub fn pinned_id(&self) -> String {
        format!("{}:{}", self.confirmation().id, self.digest)
    }

    pub fn is_agreed(&self, confirmed: &[String]) -> bool {
        confirmed.iter().any(|id| id == self.confirmation().id || *id == self.pinned_id())
    }

    /// The file, the lists and the remarks, for a terminal or a log.
    pub fn lines(&self) -> Vec<String> {
        let line = |list: &ClusterList| match &list.value {
            Some(value) => format!("{} is {value:?}: {}.", list.key, list.in_words()),
            None => format!("{} is not set: {}.", list.key, list.in_words()),
        };
        let head = format!("\"{}\" loads these lists from {}:", self.refresh.title(), self.file);
        [head].into_iter().chain(self.lists.iter().map(line)).chain(self.remarks.iter().cloned()).collect()
    }
}
