//! What the pipeline is asked to do.

use std::collections::BTreeMap;

use anyhow::Result;
use queuewright_core::model::{ClusterEdits, Consent};
use queuewright_protocol::Refresh;

use crate::files::Content;

/// An apply, or with no draft, refreshes alone.
pub struct Job {
    pub draft: Option<Draft>,
    pub refreshes: Vec<Refresh>,
    pub consent: Consent,
    /// For a delegate's job: the queues beneath which its effects must stay.
    pub delegated: Option<Vec<String>>,
    /// Whose proposal it applies.
    pub proposer: Option<String>,
}

/// The new content of a set of files, usually one.
pub struct Draft {
    pub queues: FileDraft,
    /// By their names in [`Setup::other_files`](crate::setup::Setup::other_files).
    pub others: BTreeMap<String, FileDraft>,
    /// They are made in each ResourceManager's own site files, after `others`.
    pub cluster_edits: ClusterEdits,
    pub note: String,
    /// The reason for applying in spite of errors.
    pub force: Option<String>,
}

pub struct FileDraft {
    pub body: Body,
    /// The version that the storage must still have.
    pub base: Option<String>,
    /// The bytes of that version, if known, to show how the storage has changed.
    pub base_content: Option<Content>,
}

pub enum Body {
    /// From a browser: encoded like the file that it replaces, and no file that it names is opened.
    Text(String),
    /// From a user of this machine: written as it is.
    File(Content),
    /// From the Queuewright that this file is a mirror of, which has checked it: written as it is, and not passed on.
    Copy(Content),
}

impl Body {
    /// The bytes that would replace `old`.
    pub fn over(&self, old: &Content) -> Result<Content> {
        match self {
            Self::File(content) | Self::Copy(content) => Ok(content.clone()),
            Self::Text(text) if old.text().is_ok_and(|old| old == *text) => Ok(old.clone()),
            Self::Text(text) => Ok(old.edited(text)?),
        }
    }
}

impl FileDraft {
    /// With no `base`, it replaces whatever is there.
    pub fn new(body: Body, base: Option<Content>) -> Self {
        Self { body, base: base.as_ref().map(|base| base.version.clone()), base_content: base }
    }
}

impl Draft {
    pub fn new(queues: FileDraft, note: String, force: Option<String>) -> Self {
        Self { queues, others: BTreeMap::new(), cluster_edits: ClusterEdits::default(), note, force }
    }
}

impl Job {
    pub fn new(draft: Option<Draft>, refreshes: Vec<Refresh>, consent: Consent) -> Self {
        Self { draft, refreshes, consent, delegated: None, proposer: None }
    }

    pub fn body(&self) -> Option<&Body> {
        self.draft.as_ref().map(|draft| &draft.queues.body)
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.body(), Some(Body::Copy(_)))
    }

    pub fn refreshes_queues(&self) -> bool {
        self.refreshes.contains(&Refresh::Queues)
    }

    pub fn cluster_edits(&self) -> &ClusterEdits {
        static NONE: ClusterEdits = ClusterEdits(BTreeMap::new());
        self.draft.as_ref().map_or(&NONE, |draft| &draft.cluster_edits)
    }

    /// Those that load nothing of the draft, in the order in which they run.
    pub fn acl_refreshes(&self) -> impl Iterator<Item = Refresh> {
        let is_asked = |refresh: &Refresh| self.refreshes.contains(refresh) && !refresh.loads(self.cluster_edits());
        Refresh::ACLS.into_iter().filter(is_asked)
    }
}
