//! Who has a right once every ancestor's lists are added up.

use serde::{Deserialize, Serialize};

use super::list::{AclKind, Grantee};
use super::tree::{AccessTree, Cursor, Node, Stored};
use super::walk::AccessStep;
use crate::hash::{HashMap, HashSet};
use crate::words::{capitalized, listed};

/// What one of a queue's lists comes to.
#[derive(Clone, Debug, PartialEq)]
pub struct InEffect {
    /// "Everyone", "Nobody", or the users and groups.
    pub who: String,
    /// Follows `who` after a comma, as in "through root". May be empty.
    pub why: String,
    /// What the other lists add, nearest first: each ancestor's, and for submit any administer list that adds someone.
    pub additions: Vec<AccessStep>,
}

/// Who may submit to a queue, short enough for a column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submitters {
    pub who: String,
    /// Follows `who`, as in "via root", "while stopped" or "and 4 more". May be empty.
    pub aside: String,
}

impl InEffect {
    /// `path` goes from root down to the queue.
    pub(crate) fn of(path: &[Node], right: AclKind) -> Self {
        let mut additions = Vec::new();
        for (depth, node) in path.iter().enumerate().rev() {
            for &kind in right.granted_by() {
                let list = node.list(kind);
                if if kind == right { depth + 1 == path.len() } else { list.acl.is_nobody() } {
                    continue;
                }
                let is_default = list.acl.everyone && !matches!(list.stored, Stored::Value(_));
                let (by_default, role) = (if is_default { " by default" } else { "" }, kind != right);
                let effect = format!(
                    "adds {}{by_default}{}",
                    list.acl.in_words(),
                    if role { ", as administrators" } else { "" }
                );
                additions.push(AccessStep::of(node, depth, kind, effect));
            }
        }
        let opener = |kind: AclKind| path.iter().position(|node| node.list(kind).acl.everyone);
        let (who, why) = match (opener(right), opener(AclKind::Administer)) {
            (Some(depth), _) if depth + 1 == path.len() => ("everyone".into(), String::new()),
            (Some(depth), _) => ("everyone".into(), format!("through {}", path[depth].path)),
            (None, Some(depth)) => ("everyone".into(), format!("because everyone may administer {}", path[depth].path)),
            (None, None) => {
                let mut seen = HashSet::default();
                let all = path
                    .iter()
                    .rev()
                    .flat_map(|node| node.grantees(right))
                    .filter(|grantee| seen.insert(grantee.clone()));
                let names = listed(all.map(|grantee| grantee.to_string()));
                (if names.is_empty() { "nobody".into() } else { names }, String::new())
            }
        };
        Self { who: capitalized(&who), why, additions }
    }
}

impl AccessTree {
    pub(crate) fn submitters(&self, node: usize) -> Submitters {
        let lineage: Vec<usize> = self.lineage(node).collect();
        let (mut seen, mut distinct) = (HashSet::default(), Vec::new());
        for &index in lineage.iter().rev() {
            let grantees: Vec<Grantee> = self.nodes[index].grantees(AclKind::Submit).collect();
            distinct.extend(grantees.into_iter().rev().filter(|grantee| seen.insert(grantee.clone())));
        }
        let opener = lineage.into_iter().rfind(|&index| self.nodes[index].opens(AclKind::Submit));
        self.in_a_column(node, opener, &distinct)
    }

    /// The same for every node, in linear time.
    pub(crate) fn all_submitters(&self) -> Vec<Submitters> {
        let openers = self.topmost(|node| node.opens(AclKind::Submit));
        let mut all = vec![Submitters::default(); self.nodes.len()];
        let (mut cursor, mut counts, mut distinct) =
            (Cursor::default(), HashMap::<Grantee, usize>::default(), Vec::new());
        for &index in &self.order {
            cursor.go_to(self, index, |node, joins| {
                let grantees: Vec<Grantee> = node.grantees(AclKind::Submit).collect();
                for grantee in grantees.into_iter().rev() {
                    let count = counts.entry(grantee.clone()).or_default();
                    *count = if joins { *count + 1 } else { *count - 1 };
                    match (joins, *count) {
                        (true, 1) => distinct.push(grantee),
                        (false, 0) => drop(distinct.pop()),
                        _ => {}
                    }
                }
            });
            all[index] = self.in_a_column(index, openers[index], &distinct);
        }
        all
    }

    /// `opener` is the topmost node on the path that admits everyone. `distinct` ends with the nearest grantees.
    fn in_a_column(&self, node: usize, opener: Option<usize>, distinct: &[Grantee]) -> Submitters {
        const SHOWN: usize = 2;
        let nearest = || distinct.iter().rev().take(SHOWN).map(Grantee::to_string).collect::<Vec<_>>().join(", ");
        let (who, aside) = match (opener, distinct.len()) {
            _ if self.nodes[node].is_stopped => ("nobody".into(), "while stopped".into()),
            (Some(opener), _) if opener == node => ("everyone".into(), String::new()),
            (Some(opener), _) => ("everyone".into(), format!("via {}", self.nodes[opener].name())),
            (None, 0) => ("nobody".into(), String::new()),
            (None, 1..=SHOWN) => (nearest(), String::new()),
            (None, total) => (nearest(), format!("and {} more", total - SHOWN)),
        };
        Submitters { who: capitalized(&who), aside }
    }
}
