//! Stopping and starting queues.

use super::Values;
use crate::edit::{EditError, refuse};
use crate::yarn::{Config, QueueId, State};

/// What keeps the ResourceManager from letting a queue go or become a parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stoppage {
    /// The first queue at or under the one asked about that is not stopped.
    pub queue: String,
    pub state: State,
    /// Whether the ResourceManager said so. Otherwise it follows from the file on disk.
    pub is_live: bool,
}

impl Config {
    /// Asked of the file on disk: what must stop before `path` is deleted, renamed, moved or given a first child.
    pub fn stoppage(&self, path: &str) -> Option<Stoppage> {
        let is_live = self.context.live.is_some();
        self.tree.subtree(self.tree.find(path)?).find_map(|id| {
            let queue = &self.tree[id].path;
            let state = if is_live { self.live_state(id)? } else { self.state(id) };
            (state != State::Stopped).then(|| Stoppage { queue: queue.to_string(), state, is_live })
        })
    }

    pub fn live_state(&self, queue: QueueId) -> Option<State> {
        Some(self.context.live.as_ref()?.queues.get(&*self.tree[queue].path)?.state)
    }

    /// A child that says RUNNING under a stopped parent is refused, so those are stopped too.
    pub(super) fn stop(&self, queue: QueueId) -> Values {
        let runs = |&id: &QueueId| id == queue || self.own_state(id) == Some(State::Running);
        self.state_values(self.tree.subtree(queue).filter(runs), State::Stopped)
    }

    /// A stopped queue starts only on its own explicit RUNNING, so those that inherited the stop get one too.
    pub(super) fn start(&self, queue: QueueId, all: bool) -> Result<Values, EditError> {
        if let Some(parent) = self.tree[queue].parent.filter(|&parent| self.state(parent) == State::Stopped) {
            refuse!(
                "{} cannot run while {} is stopped. Start that first.",
                self.tree[queue].path,
                self.tree[parent].path
            );
        }
        let stopped_by_key = |id: QueueId| self.own_state(id) == Some(State::Stopped);
        let starts = |&id: &QueueId| {
            let held = !all && self.tree.lineage(id).take_while(|&above| above != queue).any(stopped_by_key);
            id == queue || (!held && (stopped_by_key(id) || self.live_state(id) != Some(State::Running)))
        };
        Ok(self.state_values(self.tree.subtree(queue).filter(starts), State::Running))
    }

    fn state_values(&self, queues: impl Iterator<Item = QueueId>, state: State) -> Values {
        let word = if state == State::Running { "RUNNING" } else { "STOPPED" };
        let differing = queues.filter(|&id| self.own_state(id) != Some(state));
        differing.map(|id| (Self::key(&self.tree[id].path, "state"), Some(word.into()))).collect()
    }
}
