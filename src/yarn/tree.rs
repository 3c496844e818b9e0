//! The queues that the `queues` lists name, starting from root.

use std::collections::HashMap;
use std::ops::{Index, Range};
use std::sync::Arc;

use super::config::{Config, PREFIX};
use super::java;
use crate::xml::ReadError;

const MAX_LEVELS: usize = 100;
const MAX_QUEUES: usize = 200_000;

/// A queue's place in one tree: parents come before their children, and root is 0.
pub type QueueId = usize;

#[derive(Clone, Debug)]
pub struct Queue {
    pub path: Arc<str>,
    name_at: usize,
    pub parent: Option<QueueId>,
    /// In the list's order, each once.
    pub children: Vec<QueueId>,
    /// 0 for root.
    pub depth: usize,
    subtree_end: QueueId,
}

impl Queue {
    /// As the parent's list has it, so it may hold dots.
    pub fn name(&self) -> &str {
        &self.path[self.name_at..]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    queues: Vec<Queue>,
    by_path: HashMap<Arc<str>, QueueId>,
}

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
        if self.by_path.contains_key(&path) {
            return Ok(());
        }
        let (id, depth) = (self.queues.len(), parent.map_or(0, |parent| self[parent].depth + 1));
        if let Some(parent) = parent {
            if depth == MAX_LEVELS || id == MAX_QUEUES {
                return Err(ReadError {
                    line: config.document.line_of(&Config::key(&self[parent].path, "queues")).unwrap_or(1),
                    message: match depth {
                        MAX_LEVELS => format!("Queues are nested deeper than the limit of {MAX_LEVELS} levels."),
                        _ => format!("There are more queues than the limit of {MAX_QUEUES}."),
                    },
                });
            }
            self.queues[parent].children.push(id);
        }
        self.by_path.insert(path.clone(), id);
        let list = config.get(&Config::key(&path, "queues")).unwrap_or_default();
        let name_at = path.len() - name.len();
        self.queues.push(Queue { path, name_at, parent, children: Vec::new(), depth, subtree_end: id });
        for child in listed_names(&list) {
            self.add(config, Some(id), child)?;
        }
        self.queues[id].subtree_end = self.queues.len();
        Ok(())
    }

    pub fn ids(&self) -> Range<QueueId> {
        0..self.queues.len()
    }

    pub fn find(&self, path: &str) -> Option<QueueId> {
        self.by_path.get(path).copied()
    }

    /// The queue and everything beneath it.
    pub fn subtree(&self, queue: QueueId) -> Range<QueueId> {
        queue..self[queue].subtree_end
    }

    /// The queue, then its ancestors up to root.
    pub fn lineage(&self, queue: QueueId) -> impl Iterator<Item = QueueId> {
        std::iter::successors(Some(queue), |&id| self[id].parent)
    }

    /// The deepest queue whose path starts `key`, and the rest of the key.
    pub fn owner<'k>(&self, key: &'k str) -> Option<(QueueId, &'k str)> {
        let rest = key.strip_prefix(PREFIX)?;
        rest.rmatch_indices('.').find_map(|(dot, _)| Some((self.find(&rest[..dot])?, &rest[dot + 1..])))
    }
}

impl Index<QueueId> for Tree {
    type Output = Queue;

    fn index(&self, id: QueueId) -> &Queue {
        &self.queues[id]
    }
}
