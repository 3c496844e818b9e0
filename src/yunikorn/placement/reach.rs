//! Under which of the file's queues the rules can create others.

use std::collections::BTreeSet;

use super::rule::Kind;
use crate::hash::HashSet;
use crate::yunikorn::model::{Partition, PlacementRule};
use crate::yunikorn::tree::{QueueId, Tree};

/// What a rule can give, for any submission.
#[derive(Default)]
struct Reach {
    parents: BTreeSet<QueueId>,
    /// The nearest existing ancestors of the queues that it can create.
    creates_under: BTreeSet<QueueId>,
}

pub(in crate::yunikorn) fn creating_parents(partition: &Partition) -> BTreeSet<QueueId> {
    let tree = &partition.tree;
    let (all, mut found) = (tree.ids().filter(|&queue| !tree[queue].is_leaf).count(), BTreeSet::new());
    let mut seen = HashSet::default();
    for rule in
        partition.rules.iter().filter(|rule| rule.create && seen.insert(rule.chain().map(gist).collect::<Vec<_>>()))
    {
        found.extend(reach(rule, tree).creates_under);
        if found.len() == all {
            break;
        }
    }
    found
}

/// All that [`reach`] reads of one rule. Many rules differ only in whom their filters name.
fn gist(rule: &PlacementRule) -> (&str, &str, bool, bool) {
    (&rule.name, &rule.value, rule.create, rule.denies() && !rule.has_filter())
}

fn reach(rule: &PlacementRule, tree: &Tree) -> Reach {
    if rule.denies() && !rule.has_filter() {
        return Reach::default();
    }
    let above =
        rule.parent.as_ref().map_or(Reach { parents: [0].into(), ..Reach::default() }, |parent| reach(parent, tree));
    let mut own = Reach { creates_under: above.creates_under, ..Reach::default() };
    match rule.kind() {
        Some(Kind::Fixed) => {
            for &parent in &above.parents {
                let path = if rule.is_qualified() {
                    rule.value.clone()
                } else {
                    format!("{}.{}", tree[parent].path, rule.value)
                };
                match tree.find(&path) {
                    Some(queue) => _ = own.parents.insert(queue),
                    None => own.creates_under.extend(tree.nearest(&path)),
                }
            }
        }
        // Neither a user's name nor a namespace's is ever a full path.
        Some(kind) if kind == Kind::User || (kind == Kind::Tag && rule.value.eq_ignore_ascii_case("namespace")) => {
            own.parents.extend(above.parents.iter().flat_map(|&parent| &tree[parent].children));
            own.creates_under.extend(above.parents);
        }
        Some(_) => own = Reach { parents: tree.ids().collect(), creates_under: tree.ids().collect() },
        None => return Reach::default(),
    }
    own.parents.retain(|&queue| !tree[queue].is_leaf);
    own.creates_under.retain(|&queue| rule.create && !tree[queue].is_leaf);
    own
}
