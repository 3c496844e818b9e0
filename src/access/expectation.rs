//! Statements about access and placement that a file must keep true.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::list::{Acl, AclKind, Grantee, Principal};
use super::members::Search;
use super::tree::{AccessTree, Node};
use crate::words::quoted;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expectations {
    must: Vec<Statement>,
    must_not: Vec<Statement>,
    only: Vec<Statement>,
    pub(crate) lands: Vec<Landing>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Statement {
    #[serde(default)]
    users: Vec<String>,
    #[serde(default)]
    groups: Vec<String>,
    #[serde(default)]
    everyone: bool,
    action: AclKind,
    /// That queue alone.
    queue: Option<String>,
    /// That queue and everything beneath it.
    under: Option<String>,
}

/// A submission that must be accepted in a given queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Landing {
    pub user: String,
    #[serde(default)]
    pub groups: Vec<String>,
    pub asks_for: Option<String>,
    pub name: Option<String>,
    /// YuniKorn's, such as `namespace`.
    #[serde(default)]
    pub tags: BTreeMap<String, String>,
    pub queue: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    Must,
    MustNot,
    Only,
}

/// One statement about access.
pub(crate) struct Expectation<'e> {
    pub demand: Demand,
    statement: &'e Statement,
}

pub(crate) struct Counterexample {
    pub sentence: String,
    /// The list to look at.
    pub key: Option<String>,
}

impl Expectations {
    /// Finds what the types allow and makes no sense.
    pub fn validate(&self) -> Result<(), String> {
        if *self == Self::default() {
            return Err("the file has no statement. Add a [[must]], [[must-not]], [[only]] or [[lands]] table".into());
        }
        for (table, statements) in [("must", &self.must), ("must-not", &self.must_not), ("only", &self.only)] {
            for (index, statement) in statements.iter().enumerate() {
                let fault = if statement.queue.is_some() == statement.under.is_some() {
                    "needs either queue or under".into()
                } else if table != "only" && statement.principals().is_nobody() {
                    "needs users, groups or everyone = true".into()
                } else if table == "only" && statement.everyone {
                    "is always true with everyone".into()
                } else if let Some(fault) = statement.names().find_map(|(kind, name)| name_fault(table, kind, name)) {
                    fault
                } else {
                    continue;
                };
                return Err(format!("[[{table}]] number {} {fault}", index + 1));
            }
        }
        for (index, Landing { user, groups, .. }) in self.lands.iter().enumerate() {
            if let Some(name) = groups.iter().chain([user]).find(|name| name.is_empty() || name.trim() != *name) {
                let (number, name) = (index + 1, quoted(name));
                return Err(format!(
                    "[[lands]] number {number} has the name {name}. A name cannot be empty, or have a space at an end"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn of_access(&self) -> impl Iterator<Item = Expectation<'_>> {
        let tables = [(Demand::Must, &self.must), (Demand::MustNot, &self.must_not), (Demand::Only, &self.only)];
        tables.into_iter().flat_map(|(demand, all)| all.iter().map(move |statement| Expectation { demand, statement }))
    }
}

/// Why no scheduler's list could hold a name. A `must-not` about such a name would pass in silence.
fn name_fault(table: &str, principal: Principal, name: &str) -> Option<String> {
    let advice = if name.is_empty() {
        "Write a name, or remove it"
    } else if name == "*" && table == "only" {
        "Name the users and groups, or remove the statement"
    } else if name == "*" {
        "For everyone, write everyone = true"
    } else if name.contains(',') {
        "Write each name in its own quotes, as in [\"contractors\", \"temps\"]"
    } else if name.contains(char::is_control) {
        "Remove the line end, tab or other control character"
    } else if name.trim_matches(' ') != name {
        "Remove the space at its start or end"
    } else if principal == Principal::User && name.contains(' ') {
        "A user's name cannot have a space"
    } else {
        return None;
    };
    Some(format!("names {}, which no ACL can hold. {advice}", quoted(name)))
}

impl Statement {
    fn names(&self) -> impl Iterator<Item = (Principal, &str)> {
        let users = self.users.iter().map(|name| (Principal::User, name.as_str()));
        users.chain(self.groups.iter().map(|name| (Principal::Group, name.as_str())))
    }

    fn principals(&self) -> Acl {
        Acl { everyone: self.everyone, users: self.users.clone(), groups: self.groups.clone() }
    }

    fn path(&self) -> &str {
        self.queue.as_deref().or(self.under.as_deref()).unwrap_or_default()
    }
}

impl Expectation<'_> {
    pub(crate) fn names(&self) -> impl Iterator<Item = (Principal, &str)> {
        self.statement.names()
    }

    /// A queue that is gone breaks the statement, so that a rename cannot switch it off.
    pub(crate) fn counterexample<'t>(&self, tree: &'t AccessTree) -> Option<Counterexample> {
        let (statement, right) = (self.statement, self.statement.action);
        let Some(top) = tree.find(statement.path()) else {
            return Some(Counterexample { sentence: format!("there is no queue {}", statement.path()), key: None });
        };
        let is_in_scope = |&index: &usize| match statement.under {
            Some(_) => {
                (tree.nodes[index].is_leaf || right == AclKind::Administer)
                    && tree.lineage(index).any(|above| above == top)
            }
            None => index == top,
        };
        let scope: Vec<usize> = tree.order.iter().copied().filter(is_in_scope).collect();
        let principals = statement.principals();
        // The first queue in scope that a fitting entry reaches.
        let admitted = |fits: &dyn Fn(&Grantee) -> bool| {
            let mut search = Search::new(fits);
            let mut entry = |node: &'t Node| {
                right.granted_by().iter().find_map(|&kind| Some((kind, search.first_in(&node.list(kind).acl)?)))
            };
            let granting = tree.topmost(|node| entry(node).is_some());
            let (queue, at) =
                scope.iter().find_map(|&queue| Some((&tree.nodes[queue], &tree.nodes[granting[queue]?])))?;
            let (kind, grantee) = entry(at)?;
            let (verb, list) = (right.verb_for_queue(), kind.verb());
            let sentence = format!("{grantee} may {verb} {}, by the {list} list of {}", queue.path, at.path);
            Some(Counterexample { sentence, key: Some(at.list(kind).key.clone()) })
        };
        let named: HashSet<Grantee> = principals.grantees().collect();
        // These have the right throughout the scope, so they need no walk of their own.
        let at_top: HashSet<&Grantee> = tree.lineage(top).flat_map(|node| tree.nodes[node].grantees(right)).collect();
        match self.demand {
            Demand::Only => admitted(&|grantee| !named.contains(grantee)),
            Demand::MustNot => admitted(&|grantee| *grantee == Grantee::Everyone || named.contains(grantee)),
            Demand::Must => {
                principals.grantees().filter(|principal| !at_top.contains(principal)).find_map(|principal| {
                    let mut search =
                        Search::new(|grantee: &Grantee| [&Grantee::Everyone, &principal].contains(&grantee));
                    let granting = tree.topmost(|node| {
                        right.granted_by().iter().any(|&kind| search.first_in(&node.list(kind).acl).is_some())
                    });
                    let queue = &tree.nodes[scope.iter().copied().find(|&queue| granting[queue].is_none())?];
                    let sentence = format!("no list lets {principal} {} {}", right.verb_for_queue(), queue.path);
                    Some(Counterexample {
                        sentence,
                        key: Some(queue.list(right).key.clone()).filter(|key| !key.is_empty()),
                    })
                })
            }
        }
    }
}

impl fmt::Display for Expectation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Statement { action, under, .. } = self.statement;
        let whom = self.statement.principals().in_words();
        let what = if under.is_some() { format!("{} under", action.verb()) } else { action.verb_for_queue().into() };
        match self.demand {
            Demand::Must => write!(f, "{whom} must be able to {what}"),
            Demand::MustNot => write!(f, "{whom} must not {what}"),
            Demand::Only if self.statement.principals().is_nobody() => write!(f, "nobody may {what}"),
            Demand::Only => write!(f, "only {whom} may {what}"),
        }?;
        write!(f, " {}", self.statement.path())
    }
}
