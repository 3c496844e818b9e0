//! One text, read in its context: properties as the scheduler sees them, and the queue tree.

use std::borrow::Cow;
use std::sync::Arc;

use super::context::Context;
use super::java;
use super::live::State;
use super::site::hadoop_default;
use super::tree::{QueueId, Tree};
use crate::xml::{Document, Property, ReadError};

pub const PREFIX: &str = "yarn.scheduler.capacity.";

#[derive(Clone, Debug)]
pub struct Config {
    pub document: Document,
    pub context: Arc<Context>,
    pub tree: Arc<Tree>,
}

impl Config {
    pub fn read(text: impl Into<Arc<str>>, context: Arc<Context>) -> Result<Self, ReadError> {
        Self::new(Document::read(text.into(), context.includes.clone())?, context)
    }

    pub fn new(document: Document, context: Arc<Context>) -> Result<Self, ReadError> {
        let mut config = Self { document, context, tree: Arc::default() };
        config.tree = Tree::of(&config)?.into();
        Ok(config)
    }

    pub fn text(&self) -> Arc<str> {
        self.document.shared_text()
    }

    /// The full key of one of a queue's properties.
    pub fn key(queue: &str, field: &str) -> String {
        [PREFIX, queue, ".", field].concat()
    }

    /// The unexpanded value: this file's, unless a site file has made the key final.
    pub fn raw(&self, key: &str) -> Option<&str> {
        match self.context.site.get(key) {
            Some(site) if site.is_final => Some(&site.value),
            site => self.document.get(key).or(site.map(|site| site.value.as_str())),
        }
    }

    /// What `${name}` stands for.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.raw(name).or_else(|| hadoop_default(name))
    }

    /// The value after `${...}` expansion. One that Hadoop cannot expand stays raw.
    pub fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        let raw = self.raw(key)?;
        Some(java::expand(raw, |name| self.variable(name)).unwrap_or(Cow::Borrowed(raw)))
    }

    /// One of a queue's own properties, expanded.
    pub fn field(&self, queue: QueueId, field: &str) -> Option<Cow<'_, str>> {
        self.get(&Self::key(&self.tree[queue].path, field))
    }

    /// The properties that belong to `queue` itself, or with `None` to no queue, each with its short name.
    pub fn properties_of(&self, queue: Option<QueueId>) -> impl Iterator<Item = (&str, Property<'_>)> {
        self.document.properties().filter_map(move |property| match self.tree.owner(property.key) {
            Some((owner, field)) => (Some(owner) == queue).then_some((field, property)),
            None => queue.is_none().then(|| (property.key.strip_prefix(PREFIX).unwrap_or(property.key), property)),
        })
    }

    /// The state that the queue's own key gives it.
    pub fn own_state(&self, queue: QueueId) -> Option<State> {
        match self.field(queue, "state")?.to_ascii_uppercase().as_str() {
            "RUNNING" => Some(State::Running),
            "STOPPED" => Some(State::Stopped),
            _ => None,
        }
    }

    /// The state that the queue has when a ResourceManager starts on this file.
    pub fn state(&self, queue: QueueId) -> State {
        self.tree.lineage(queue).find_map(|id| self.own_state(id)).unwrap_or_default()
    }
}
