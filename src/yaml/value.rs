//! What a text means, apart from how it is written. An edit states its intent in these terms, and is proved in them.

use std::collections::{HashMap, HashSet};

use super::document::{Document, Kind, NodeId};
use super::scalar::{Style, Typed};

/// Indexes pass over null items, as go-yaml does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

pub(crate) type Path = Vec<Step>;

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

/// When a new scalar gets quotes, besides where the syntax needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Wherever it could be taken for another type, and where the old value had them.
    Text,
    /// Where the old value had them.
    Loose,
    /// Never: it is a number or a boolean.
    Bare,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    Scalar(String, Spelling),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Scalar(own, _), Self::Scalar(other, _)) => own == other,
            (Self::List(own), Self::List(other)) => own == other,
            (Self::Map(own), Self::Map(other)) if own.len() == other.len() => {
                let by_key: HashMap<&str, &Self> = other.iter().map(|(key, value)| (&**key, value)).collect();
                own.iter().all(|(key, value)| by_key.get(&**key) == Some(&value))
            }
            _ => false,
        }
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Scalar(text.into(), Spelling::Text)
    }

    /// This value at the end of a path of new mappings and lists.
    pub(super) fn nested(self, steps: &[Step]) -> Self {
        steps.iter().rev().fold(self, |value, step| match step {
            Step::Key(key) => Self::Map(vec![(key.clone(), value)]),
            Step::Index(_) => Self::List(vec![value]),
        })
    }

    /// What is at a path, made null if it is missing. `None` if something else is in the way.
    pub(super) fn reach(&mut self, path: &[Step]) -> Option<&mut Self> {
        let Some((step, rest)) = path.split_first() else { return Some(self) };
        if matches!(self, Self::Null) {
            *self = if matches!(step, Step::Key(_)) { Self::Map(Vec::new()) } else { Self::List(Vec::new()) };
        }
        match (self, step) {
            (Self::Map(entries), Step::Key(key)) => {
                let index = entries.iter().position(|entry| entry.0 == *key).unwrap_or_else(|| {
                    entries.push((key.clone(), Self::Null));
                    entries.len() - 1
                });
                entries[index].1.reach(rest)
            }
            (Self::List(items), Step::Index(index)) => {
                items.extend((*index == items.len()).then_some(Self::Null));
                items.get_mut(*index)?.reach(rest)
            }
            _ => None,
        }
    }

    /// Removes what is at a path, and what that leaves empty more than `keep` steps down. True if it empties this one.
    pub(super) fn remove(&mut self, path: &[Step], keep: usize) -> bool {
        let Some((step, rest)) = path.split_first() else { return false };
        let goes = |value: &mut Self| rest.is_empty() || (value.remove(rest, keep.saturating_sub(1)) && keep == 0);
        match (self, step) {
            (Self::Map(entries), Step::Key(key)) => {
                let index = entries.iter().position(|entry| entry.0 == *key);
                let gone = index.filter(|&index| goes(&mut entries[index].1)).map(|index| entries.remove(index));
                gone.is_some() && entries.is_empty()
            }
            (Self::List(items), Step::Index(index)) => {
                let gone = items.get_mut(*index).is_some_and(goes).then(|| items.remove(*index));
                gone.is_some() && items.is_empty()
            }
            _ => false,
        }
    }
}

impl Document {
    /// With aliases and merges expanded.
    pub fn value(&self, node: NodeId) -> Value {
        match self.kind(node) {
            Kind::Scalar(scalar) if scalar.typed == Typed::Null => Value::Null,
            Kind::Scalar(scalar) => {
                let is_bare = scalar.style == Style::Plain || scalar.typed != Typed::Text;
                Value::Scalar(scalar.text.clone(), if is_bare { Spelling::Bare } else { Spelling::Text })
            }
            Kind::List => Value::List(self.items(node).iter().map(|item| self.value(item.value)).collect()),
            Kind::Map | Kind::Alias(_) => {
                let (mut seen, mut entries) = (HashSet::new(), Vec::new());
                for entry in self.entries(node) {
                    let name = self.name(&entry);
                    // A repeat gets a key that no text can have, so that adding one never goes unnoticed.
                    let key =
                        if seen.insert(name) { name.into() } else { format!("{name}\0{}", entries.len() - seen.len()) };
                    entries.push((key, self.value(entry.value)));
                }
                Value::Map(entries)
            }
        }
    }

    /// The list of all documents.
    pub(super) fn meaning(&self) -> Value {
        Value::List(self.roots.iter().map(|&root| self.value(root)).collect())
    }
}
