//! One text, read by the rules of the scheduler that its context names.

use std::sync::Arc;

use super::Scheduler;
use crate::edit::{Edit, EditError};
use crate::tree::{QueueId, Tree};
use crate::xml::ReadError;
use crate::yarn::{self, Context, State, Stoppage};

#[derive(Clone, Debug)]
pub struct Config {
    pub context: Arc<Context>,
    pub tree: Arc<Tree>,
    pub(super) own: Own,
}

#[derive(Clone, Debug)]
pub(super) enum Own {
    Yarn(yarn::Config),
}

impl From<yarn::Config> for Config {
    fn from(config: yarn::Config) -> Self {
        Self { context: config.context.clone(), tree: config.tree.clone(), own: Own::Yarn(config) }
    }
}

impl Config {
    pub fn read(text: impl Into<Arc<str>>, context: Arc<Context>) -> Result<Self, ReadError> {
        yarn::Config::read(text, context).map(Self::from)
    }

    pub fn scheduler(&self) -> Scheduler {
        self.context.scheduler
    }

    pub fn yarn(&self) -> Option<&yarn::Config> {
        match &self.own {
            Own::Yarn(config) => Some(config),
        }
    }

    pub fn text(&self) -> Arc<str> {
        match &self.own {
            Own::Yarn(config) => config.text(),
        }
    }

    /// Makes all of the edits or none. `base` is the file that the draft began from.
    pub fn edit(&self, edits: &[Edit], base: Option<&Self>) -> Result<Self, EditError> {
        match &self.own {
            Own::Yarn(config) => config.edit(edits, base.and_then(Self::yarn)).map(Self::from),
        }
    }

    /// As this file has it, with nothing expanded or inherited.
    pub fn value(&self, key: &str) -> Option<&str> {
        match &self.own {
            Own::Yarn(config) => config.document.get(key),
        }
    }

    /// Every key that is set, in the file's order.
    pub fn values(&self) -> Box<dyn Iterator<Item = (&str, &str)> + '_> {
        match &self.own {
            Own::Yarn(config) => Box::new(config.document.values()),
        }
    }

    pub fn line_of(&self, key: &str) -> Option<usize> {
        match &self.own {
            Own::Yarn(config) => config.document.line_of(key),
        }
    }

    /// The queue that a key belongs to, and the rest of the key.
    pub fn owner<'k>(&self, key: &'k str) -> Option<(QueueId, &'k str)> {
        match &self.own {
            Own::Yarn(config) => config.tree.owner(key),
        }
    }

    /// The state that the queue has when the scheduler starts on this file.
    pub fn state(&self, queue: QueueId) -> State {
        self.yarn().map_or(State::Running, |config| config.state(queue))
    }

    /// Asked of the file on disk: what must stop before `path` is deleted, renamed, moved or given a first child.
    pub fn stoppage(&self, path: &str) -> Option<Stoppage> {
        self.yarn()?.stoppage(path)
    }
}
