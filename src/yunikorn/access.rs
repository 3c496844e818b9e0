//! YuniKorn's side of access: each queue's two lists, and the queues that placement rules create.

use super::acl::{acl_field, parse_acl};
use super::changes::moved_paths;
use super::config::Config;
use super::model::Partition;
use super::placement::{RECOVERY_QUEUE, Submission, creating_parents, place};
use super::tree::QueueId;
use crate::access::{
    AccessDiff, AccessTree, AclKind, Answer, Asker, InEffect, List, Matrix, Members, Node, PathBudget, Question,
    Stored, Tone,
};
use crate::hash::HashMap;

/// The long lists that have been read, by their text. An alias can give one to thousands of queues.
type Known<'p> = HashMap<&'p str, Members>;

fn members<'p>(value: &'p str, known: &mut Known<'p>) -> Members {
    const LONG: usize = 64;
    let read = || parse_acl(value).into();
    if value.len() < LONG { read() } else { known.entry(value).or_insert_with(read).clone() }
}

fn node<'p>(config: &Config, partition: &'p Partition, id: QueueId, known: &mut Known<'p>) -> Node {
    let queue = &partition.tree[id];
    let lists = AclKind::BOTH.map(|kind| {
        let (key, value) = (partition.key(id, acl_field(kind)), queue.acls[kind as usize].as_deref());
        let entry = config.index.get(&key);
        let stored = match (value, entry) {
            (Some(value), _) => Stored::Value(value.into()),
            (None, Some(_)) => Stored::EmptyElement,
            (None, None) => Stored::NotSet,
        };
        let line = entry.and_then(|entry| config.line_at(entry.offset));
        List { acl: members(value.unwrap_or_default(), known), abridged: None, key, stored, line }
    });
    Node { path: partition.path(id).into(), parent: queue.parent, is_leaf: queue.is_leaf, lists, ..Node::default() }
}

/// The file's queues keep their [`QueueId`]. After them come the nodes that stand for dynamic queues, which have no
/// lists of their own.
pub(super) fn access_tree(config: &Config, partition: &Partition) -> AccessTree {
    let dynamic = creating_parents(partition).into_iter().map(|parent| Node {
        path: partition.key(parent, Node::NEW_LEAF).into(),
        parent: Some(parent),
        is_leaf: true,
        is_dynamic: true,
        ..Node::default()
    });
    let mut known = Known::default();
    AccessTree::new(partition.tree.ids().map(|id| node(config, partition, id, &mut known)).chain(dynamic).collect())
}

/// From root down.
fn nodes_to(config: &Config, queue: QueueId) -> Vec<Node> {
    let mut nodes: Vec<Node> =
        config.tree().lineage(queue).map(|id| node(config, config.partition(), id, &mut Known::default())).collect();
    nodes.reverse();
    nodes
}

/// What the lists on a path say.
pub(super) fn walk(config: &Config, path: &str, asker: &Asker, kind: AclKind) -> Answer {
    Answer::walk(&nodes_to(config, config.tree().nearest(path).unwrap_or(0)), path, asker, kind)
}

/// What one of a queue's lists comes to, with what each ancestor adds.
pub fn in_effect(config: &Config, queue: QueueId, kind: AclKind) -> InEffect {
    InEffect::of(&nodes_to(config, queue), kind)
}

pub fn access_matrix(config: &Config) -> Matrix {
    Matrix::new(access_tree(config, config.partition()))
}

/// Who gains and who loses what, in every partition that both files have.
pub fn access_diff(old: &Config, new: &Config) -> AccessDiff {
    let (mut whole, mut budget) = (AccessDiff::default(), PathBudget::default());
    for partition in new.partitions.iter() {
        let Some(before) = old.partitions.iter().find(|before| before.name == partition.name) else { continue };
        let before = Partition { prefix: partition.prefix.clone(), ..before.clone() };
        let trees = [access_tree(old, &before), access_tree(new, partition)];
        let moves = moved_paths((old, &before), (new, partition));
        let diff = AccessDiff::between(&trees[0], &trees[1], &moves, &mut budget);
        whole.changes.extend(diff.changes);
        whole.notes.extend(diff.notes);
        diff.confirmations.into_iter().for_each(|confirmation| whole.confirm(confirmation));
    }
    whole.changes.sort_by_key(|change| change.gains);
    whole
}

/// The queue ACLs' answer and its path, with remarks on whatever else could change the outcome.
pub fn ask(config: &Config, question: &Question) -> Answer {
    let (tree, Question { asker, kind, queue: name }) = (config.tree(), question);
    let named: Vec<QueueId> = tree.ids().filter(|&id| tree[id].name.eq_ignore_ascii_case(name)).collect();
    let path = match (tree.nearest(name), &named[..]) {
        (Some(_), _) => name.to_lowercase(),
        (None, [only]) => tree[*only].path.to_string(),
        (None, []) => return Answer::no_queue(format!("There is no queue {name}.")),
        (None, _) => return Answer::no_queue(format!("{} queues are named {name}. Give the full path.", named.len())),
    };
    let (existing, nearest) = (tree.find(&path), tree.nearest(&path).unwrap_or(0));
    if *kind == AclKind::Submit && path == RECOVERY_QUEUE {
        return Answer { queue: Some(path), ..Answer::no_queue("No ACL admits anyone to the recovery queue.".into()) };
    }
    let mut answer = walk(config, &path, asker, *kind);
    if existing.is_none() && creating_parents(config.partition()).contains(&nearest) {
        let text = format!("{path} is not in the file. A rule may create it, and then its ancestors' lists decide.");
        answer.remarks.push(Tone::Info.remark(text));
    } else if existing.is_none() {
        answer.headline += if answer.lists_allow { ", but there is no such queue" } else { "" };
        answer.remarks.push(Tone::Caution.remark(format!("There is no queue {path}. These are its ancestors' lists.")));
    }
    let submission = Submission { asker: asker.clone(), queue: Some(path.clone()), ..Submission::default() };
    let user = &asker.user;
    answer.remarks.extend(match (kind, existing.map(|queue| tree[queue].is_leaf)) {
        (AclKind::Administer, _) => {
            Some(Tone::Info.remark("In YuniKorn an administer list gives no more than the right to submit."))
        }
        (_, Some(false)) => Some(Tone::Info.remark(format!("{path} is a parent. Applications go to leaves."))),
        _ => match place(config, &submission).queue {
            Some(queue) if queue == path => {
                Some(Tone::Fine.remark(format!("A pod of {user} that asks for {path} lands there.")))
            }
            Some(queue) => Some(
                Tone::Caution.remark(format!("A pod of {user} that only asks for {path} lands in {queue} instead.")),
            ),
            None => answer.lists_allow.then(|| {
                Tone::Info.remark(format!("Asking for {path} is not enough: a placement rule must lead there."))
            }),
        },
    });
    answer
}
