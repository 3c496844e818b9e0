//! Whom a list in a tree admits. A variable or a template gives thousands of queues the same names, so lists share them.

use std::sync::Arc;

use crate::hash::{HashMap, HashSet};
use crate::model::{Acl, Asker, Grantee};

/// Some of a list's entries. Work on a part is done once, however many lists have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part(Arc<[Grantee]>);

/// The same for clones of a part, and for nothing else while the part lives.
pub(crate) type PartId = usize;

impl Part {
    pub(crate) fn id(&self) -> PartId {
        self.0.as_ptr().addr()
    }

    pub(crate) fn grantees(&self) -> &[Grantee] {
        &self.0
    }
}

impl From<Acl> for Part {
    fn from(acl: Acl) -> Self {
        Self(acl.into_grantees().collect())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Members {
    pub everyone: bool,
    /// None is empty. A name may be in several.
    parts: Vec<Part>,
}

impl From<Acl> for Members {
    fn from(acl: Acl) -> Self {
        Self { everyone: acl.everyone, parts: if acl.is_nobody() { Vec::new() } else { vec![acl.into()] } }
    }
}

impl Members {
    /// `parts` hold only names, groups first.
    pub(crate) fn named(mut parts: Vec<Part>) -> Self {
        parts.retain(|part| !part.0.is_empty());
        Self { everyone: false, parts }
    }

    /// For a scheduler that reads `~hive` as a user's name.
    pub(crate) fn without_proxies(mut self) -> Self {
        let plain = |grantee: &Grantee| match grantee {
            Grantee::ProxiedBy(name) => Grantee::User(format!("~{name}")),
            other => other.clone(),
        };
        let has_proxy = |part: &&mut Part| part.0.iter().any(|grantee| matches!(grantee, Grantee::ProxiedBy(_)));
        self.parts.iter_mut().filter(has_proxy).for_each(|part| part.0 = part.0.iter().map(plain).collect());
        self
    }

    pub(crate) fn is_nobody(&self) -> bool {
        self.parts.is_empty()
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(crate) fn grantees(&self) -> impl DoubleEndedIterator<Item = &Grantee> {
        self.parts.iter().flat_map(Part::grantees)
    }

    /// The first entry that lets the asker in.
    pub(crate) fn admits(&self, asker: &Asker) -> Option<Grantee> {
        self.grantees().find(|grantee| grantee.covers(asker)).cloned()
    }

    /// A copy with each name once.
    pub(crate) fn to_acl(&self) -> Acl {
        let (mut acl, mut seen) = (Acl::default(), HashSet::default());
        for grantee in self.grantees().filter(|grantee| seen.insert(*grantee)) {
            match grantee {
                Grantee::Everyone => acl.everyone = true,
                Grantee::Group(name) => acl.groups.push(name.clone()),
                Grantee::User(name) => acl.users.push(name.clone()),
                Grantee::ProxiedBy(name) => acl.users.push(format!("~{name}")),
            }
        }
        acl
    }
}

/// Looks for an entry in many lists, and reads each part once.
pub(super) struct Search<'t, F> {
    fits: F,
    found: HashMap<PartId, Option<&'t Grantee>>,
}

impl<'t, F: Fn(&Grantee) -> bool> Search<'t, F> {
    pub(super) fn new(fits: F) -> Self {
        Self { fits, found: HashMap::default() }
    }

    pub(super) fn first_in(&mut self, members: &'t Members) -> Option<&'t Grantee> {
        members.parts.iter().find_map(|part| {
            *self.found.entry(part.id()).or_insert_with(|| part.0.iter().find(|grantee| (self.fits)(grantee)))
        })
    }
}
