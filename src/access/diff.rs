//! Who gains and who loses what between two trees.
//!
//! A queue that only one tree has is compared with what would judge its path in the other, so adding a queue shows
//! what its own lists add, and not everything that it inherits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::list::{AclKind, Grantee};
use super::tree::{AccessTree, Cursor, Node};
use crate::hash::{HashMap, HashSet};
use crate::words::{capitalized, listed};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AccessDiff {
    /// Losses, then gains. Within each, "everyone" comes first.
    pub changes: Vec<AccessChange>,
    /// Sentences about new queues, and whatever else bears on the changes.
    pub notes: Vec<String>,
    /// What the admin must agree to before an apply.
    pub confirmations: Vec<Confirmation>,
}

/// One right that some principals gain or lose on the same queues.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AccessChange {
    pub gains: bool,
    pub kind: AclKind,
    /// A loss by [`Grantee::Everyone`] is a loss by all whom the new lists do not name.
    pub principals: Vec<Grantee>,
    /// Every queue concerned, parents too.
    pub queues: Vec<Arc<str>>,
    /// "Everyone not listed", or "Group analysts".
    pub who: String,
    /// "submit, on 8 of 9 leaves".
    pub what: String,
    /// A second line. May be empty.
    pub detail: String,
    /// It compares a queue with the path that it moved from, not with its own.
    pub is_by_move: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confirmation {
    /// What an apply names to show that the admin agreed.
    pub id: &'static str,
    pub sentence: String,
}

/// One queue, and the node that judges it in each tree.
struct Pair<'t> {
    node: &'t Node,
    judges: [usize; 2],
    /// Whether each tree has the queue itself.
    is_in: [bool; 2],
}

const OLD: usize = 0;
const NEW: usize = 1;

impl AccessDiff {
    pub(crate) fn between<'t>(old: &'t AccessTree, new: &'t AccessTree) -> Self {
        let trees = [old, new];
        // A dynamic parent exists only for the sake of its leaves.
        let is_queue = |node: &&Node| node.is_leaf || !node.is_dynamic;
        let queues = |tree: &'t AccessTree| tree.order.iter().map(|&index| &tree.nodes[index]).filter(is_queue);
        let removed =
            queues(old).filter(|node| !new.find(&node.path).is_some_and(|index| is_queue(&&new.nodes[index])));
        let pair = |node: &'t Node| {
            let Node { path, is_leaf, .. } = node;
            let judges = trees.map(|tree| tree.judge_of(path, *is_leaf));
            Pair { node, judges, is_in: [OLD, NEW].map(|side| trees[side].nodes[judges[side]].path == *path) }
        };
        let pairs: Vec<Pair> = queues(new).chain(removed).map(pair).collect();

        let mut changes: Vec<AccessChange> = [AclKind::Administer, AclKind::Submit]
            .into_iter()
            .flat_map(|kind| changes_of(trees, &pairs, kind))
            .collect();
        changes.sort_by_key(|change| (change.gains, change.principals[0] != Grantee::Everyone));
        let confirmations = openings(&changes, new).into_iter().chain(closings(trees, &pairs)).collect();
        Self { changes, notes: new_leaves(new, &pairs), confirmations }
    }

    /// Adds what queues gain or lose by moving, given each one's old and new path: they leave their ancestors' lists.
    pub(crate) fn add_moves(&mut self, old: &AccessTree, new: &AccessTree, moves: &[(String, String)]) {
        let pair = |(from, to): &(String, String)| {
            let judges = [old.find(from)?, new.find(to)?];
            Some(Pair { node: &new.nodes[judges[NEW]], judges, is_in: [true; 2] })
        };
        let pairs: Vec<Pair> = moves.iter().filter_map(pair).collect();
        let mut changes =
            [AclKind::Administer, AclKind::Submit].map(|kind| changes_of([old, new], &pairs, kind)).concat();
        for change in &mut changes {
            change.what = format!("{}, on {}", change.kind.verb(), listed(&change.queues));
            change.is_by_move = true;
            change.detail = "compared with where it was before the move".into();
        }
        for confirmation in openings(&changes, new).into_iter().chain(closings([old, new], &pairs)) {
            self.confirm(confirmation);
        }
        self.changes.extend(changes);
        self.changes.sort_by_key(|change| change.gains);
    }

    /// Adds a confirmation, or its sentence to one of the same kind.
    pub(crate) fn confirm(&mut self, confirmation: Confirmation) {
        match self.confirmations.iter_mut().find(|known| known.id == confirmation.id) {
            Some(known) => known.sentence += &format!(" {}", confirmation.sentence),
            None => self.confirmations.push(confirmation),
        }
    }

    /// The whole diff as lines of text. None if nothing changes.
    pub fn sentences(&self) -> Vec<String> {
        let sentence = |change: &AccessChange| {
            let detail = if change.detail.is_empty() { String::new() } else { format!(" ({})", change.detail) };
            format!("{}  {}: {}{detail}", if change.gains { "+ Gains" } else { "- Loses" }, change.who, change.what)
        };
        self.changes.iter().map(sentence).chain(self.notes.iter().cloned()).collect()
    }
}

fn changes_of(trees: [&AccessTree; 2], pairs: &[Pair], kind: AclKind) -> Vec<AccessChange> {
    let mut cursors = [Cursor::default(), Cursor::default()];
    // How many lists on each tree's current path name a grantee, and who is on one path alone, with whether it is the new.
    let mut counts: HashMap<Grantee, [usize; 2]> = HashMap::default();
    let mut differing: BTreeSet<(Grantee, bool)> = BTreeSet::new();
    let mut found: BTreeMap<(Grantee, bool), Vec<usize>> = BTreeMap::new();
    for (index, pair) in pairs.iter().enumerate() {
        for side in [OLD, NEW] {
            cursors[side].go_to(trees[side], pair.judges[side], |node, joins| {
                for grantee in node.grantees(kind) {
                    let count = counts.entry(grantee.clone()).or_default();
                    differing.remove(&(grantee.clone(), count[NEW] > 0));
                    count[side] = if joins { count[side] + 1 } else { count[side] - 1 };
                    if (count[OLD] > 0) != (count[NEW] > 0) {
                        differing.insert((grantee, count[NEW] > 0));
                    }
                }
            });
        }
        // "Everyone" sorts first, and stands for all the names when it is on either path.
        let shown = match counts.get(&Grantee::Everyone).map_or([false; 2], |count| count.map(|lists| lists > 0)) {
            [true, true] => 0,
            [false, false] => usize::MAX,
            _ => 1,
        };
        for entry in differing.iter().take(shown) {
            match found.get_mut(entry) {
                Some(queues) => queues.push(index),
                None => drop(found.insert(entry.clone(), vec![index])),
            }
        }
    }
    let mut alike: BTreeMap<(Vec<usize>, bool), Vec<Grantee>> = BTreeMap::new();
    for ((grantee, gains), queues) in found {
        alike.entry((queues, gains)).or_default().push(grantee);
    }
    let counted = |pair: &Pair| !pair.node.is_dynamic && (pair.node.is_leaf || kind == AclKind::Administer);
    let total = pairs.iter().filter(|pair| counted(pair)).count();
    let change = |((indexes, gains), principals): ((Vec<usize>, bool), Vec<Grantee>)| {
        let queues: Vec<&Pair> = indexes.iter().map(|&index| &pairs[index]).collect();
        let (place, mut detail) = in_words(&queues, counted, total, kind);
        let mut who = capitalized(&listed(principals.iter().map(Grantee::to_string)));
        if principals[0] == Grantee::Everyone && !gains {
            who = "Everyone not listed".into();
            let openers = trees[NEW].topmost(|node| node.opens(kind));
            let tops = trees[NEW].order.iter().filter(|&&node| openers[node] == Some(node));
            let open = listed(tops.map(|&node| &trees[NEW].nodes[node].path));
            if !open.is_empty() {
                detail = format!("still open to everyone: {open}");
            }
        }
        let queues = queues.iter().map(|pair| pair.node.path.clone()).collect();
        AccessChange {
            gains,
            kind,
            principals,
            queues,
            who,
            what: format!("{}, on {place}", kind.verb()),
            detail,
            is_by_move: false,
        }
    };
    alike.into_iter().map(change).collect()
}

/// Where a change holds, and a line that names the queues if that only counts them.
fn in_words(queues: &[&Pair], counted: impl Fn(&Pair) -> bool, total: usize, kind: AclKind) -> (String, String) {
    let name = |pair: &&&Pair| match pair.is_in {
        [false, _] if !pair.node.is_dynamic => format!("{} (new)", pair.node.path),
        [_, false] if !pair.node.is_dynamic => format!("{} (removed)", pair.node.path),
        _ => pair.node.path.to_string(),
    };
    let listed_ones = queues.iter().filter(|pair| counted(pair)).count();
    let mut named: Vec<&&Pair> =
        queues.iter().filter(|pair| counted(pair) || (pair.node.is_dynamic && pair.node.is_leaf)).collect();
    if named.is_empty() {
        named = queues.iter().collect();
    }
    let (noun, names) = (if kind == AclKind::Submit { "leaves" } else { "queues" }, listed(named.iter().map(name)));
    match listed_ones {
        ..=3 => (names, String::new()),
        all if all == total => (format!("all {total} {noun}"), String::new()),
        some => (format!("{some} of {total} {noun}"), names),
    }
}

fn openings(changes: &[AccessChange], new: &AccessTree) -> Option<Confirmation> {
    let opened = |change: &AccessChange| {
        let all: HashSet<usize> = change.queues.iter().filter_map(|path| new.find(path)).collect();
        let is_top = |node: usize| !new.lineage(node).skip(1).any(|above| all.contains(&above));
        let tops = listed(change.queues.iter().filter(|path| new.find(path).is_some_and(is_top)));
        let beneath = if all.iter().all(|&node| is_top(node)) { "" } else { " and the queues beneath" };
        (!tops.is_empty()).then(|| format!("{} {tops}{beneath}", change.kind.verb_for_queue()))
    };
    let to_everyone = changes.iter().filter(|change| change.gains && change.principals[0] == Grantee::Everyone);
    let rights: Vec<String> = to_everyone.filter_map(opened).collect();
    let sentence = format!("Everyone will be able to {}.", rights.join(", and to "));
    (!rights.is_empty()).then_some(Confirmation { id: "open-to-everyone", sentence })
}

fn closings(trees: [&AccessTree; 2], pairs: &[Pair]) -> Option<Confirmation> {
    let reachable = trees.map(AccessTree::reachable);
    let is_closed = |pair: &&Pair| {
        let is_running_leaf = pair.is_in == [true; 2] && pair.node.is_leaf && !pair.node.is_stopped;
        is_running_leaf && reachable[OLD][pair.judges[OLD]] && !reachable[NEW][pair.judges[NEW]]
    };
    let closed = listed(pairs.iter().filter(is_closed).map(|pair| &pair.node.path));
    let sentence = format!("Nobody will be able to submit to {closed}.");
    (!closed.is_empty()).then_some(Confirmation { id: "close-last-way-in", sentence })
}

fn new_leaves(new: &AccessTree, pairs: &[Pair]) -> Vec<String> {
    let submitters = new.all_submitters();
    let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for pair in pairs.iter().filter(|pair| !pair.is_in[OLD] && pair.node.is_leaf && !pair.node.is_dynamic) {
        let submitters = &submitters[pair.judges[NEW]];
        alike
            .entry(format!("{} {}", submitters.who, submitters.aside).trim_end().into())
            .or_default()
            .push(&pair.node.path);
    }
    alike.into_iter().map(|(who, queues)| format!("New: {}. Who may submit: {who}.", listed(queues))).collect()
}
