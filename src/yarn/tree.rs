//! The queues that the `queues` lists name, starting from root.

use std::sync::Arc;

use super::config::{Config, PREFIX};
use super::java;
use crate::read_error::ReadError;
pub use crate::tree::{QueueId, Tree};

const MAX_LEVELS: usize = 100;
const MAX_QUEUES: usize = 200_000;

/// The names in a `queues` value: split at commas only, with empty items dropped before the rest are trimmed.
pub(super) fn listed_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter(|item| !item.is_empty()).map(java::trim)
}

impl Tree {
    pub(super) fn of(config: &Config) -> Result<Self, ReadError> {
        let mut tree = Self::default();
        tree.add(config, None, "root")?;
        Ok(tree)
    }

    fn add(&mut self, config: &Config, parent: Option<QueueId>, name: &str) -> Result<(), ReadError> {
        let path: Arc<str> = parent.map_or(name.into(), |parent| [&self[parent].path, ".", name].concat().into());
        if self.find(&path).is_some() {
            return Ok(());
        }
        let too_deep = parent.is_some_and(|parent| self[parent].depth + 1 == MAX_LEVELS);
        if let Some(parent) = parent.filter(|_| too_deep || self.ids().len() == MAX_QUEUES) {
            return Err(ReadError {
                line: config.document.line_of(&Config::key(&self[parent].path, "queues")).unwrap_or(1),
                message: match too_deep {
                    true => format!("Queues are nested deeper than the limit of {MAX_LEVELS} levels."),
                    false => format!("There are more queues than the limit of {MAX_QUEUES}."),
                },
            });
        }
        let list = config.get(&Config::key(&path, "queues")).unwrap_or_default();
        let id = self.push(parent, path);
        for child in listed_names(&list) {
            self.add(config, Some(id), child)?;
        }
        Ok(())
    }

    /// The deepest queue whose path starts `key`, and the rest of the key.
    pub(crate) fn owner<'k>(&self, key: &'k str) -> Option<(QueueId, &'k str)> {
        let rest = key.strip_prefix(PREFIX)?;
        rest.rmatch_indices('.').find_map(|(dot, _)| Some((self.find(&rest[..dot])?, &rest[dot + 1..])))
    }
}
