//! What differs between two files by meaning, whatever their order and formatting.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};

use super::acl::{acl_field, parse_acl};
use super::config::Config;
use super::index::SETTINGS;
use super::model::{Limit, Partition, PlacementRule};
use super::tree::QueueId;
use crate::access::AclKind;
use crate::change::Change;
use crate::edit::{Edit, Funding};
use crate::hash::HashMap;
use crate::words::{capitalized, listed, quoted};
use crate::yaml::{Member, Value};
use crate::yarn::{acl_change, rule_changes};

type Side<'a> = (&'a Config, &'a Partition);
/// The values of one queue, or of a partition itself, by field.
type Fields<'a> = BTreeMap<&'a str, &'a str>;

/// The keys whose values differ, in the new file's order and then the old one's.
pub(super) fn changed_keys<'a>(old: &'a Config, new: &'a Config) -> impl Iterator<Item = &'a str> {
    let value = |config: &'a Config, key: &str| config.index.get(key).and_then(|entry| entry.value.as_deref());
    let set = new.values().filter(move |(key, now)| value(old, key) != Some(now));
    set.chain(old.values().filter(move |(key, _)| value(new, key).is_none())).map(|(key, _)| key)
}

pub fn changes(old: &Config, new: &Config) -> Vec<Change> {
    let mut changes = Vec::new();
    let fields = [old, new].map(fields_by_owner);
    let of = |side: usize, owner: &str| fields[side].get(owner).cloned().unwrap_or_default();
    for partition in new.real_partitions() {
        let Some(before) = old.real_partitions().find(|before| before.name == partition.name) else {
            changes.push(of_partition(partition, "is added"));
            continue;
        };
        let own = |partition: &Partition| format!("{}partition", partition.prefix);
        let subject = Subject {
            owner: own(partition),
            name: format!("Partition {}", partition.name),
            is_queue: false,
            is_in_base: true,
        };
        let (was, now) = (of(0, &own(before)), of(1, &own(partition)));
        changes.extend(subject.values(&was, &now));
        let rules = [(&was, &before.rules[..]), (&now, &partition.rules[..])];
        changes.extend(subject.list("placementrules", "placement rules", rules, PlacementRule::sentence));
        let limits = [(&was, &before.limits[..]), (&now, &partition.limits[..])];
        changes.extend(subject.list("limits", "limits", limits, Limit::in_words));

        let pairing = Pairing::of((old, before), (new, partition));
        for id in partition.tree.ids() {
            let (path, is_top) =
                (partition.path(id), partition.tree[id].parent.is_none_or(|parent| pairing.origins[parent].is_some()));
            let Some(origin) = pairing.origins[id] else {
                changes.extend(is_top.then(|| addition(partition, id, &of(1, &path))));
                continue;
            };
            changes.extend(pairing.relocated.contains(&id).then(|| relocation(before, origin, partition, id)));
            let is_in_base = before.tree[origin].path == partition.tree[id].path;
            let subject = Subject { owner: path.clone(), name: path.clone(), is_queue: true, is_in_base };
            let (mut was, mut now) = (of(0, &before.path(origin)), of(1, &path));
            // Writing out the root that YuniKorn adds changes nothing, and a rename is told already.
            for fields in [&mut was, &mut now] {
                fields.retain(|&field, name| {
                    field != "name" || !(pairing.relocated.contains(&id) || (id == 0 && *name == "root"))
                });
            }
            changes.extend(subject.values(&was, &now));
            let limits = [(&was, &before.tree[origin].limits[..]), (&now, &partition.tree[id].limits[..])];
            changes.extend(subject.list("limits", "limits", limits, Limit::in_words));
        }
        let leaves = partition.tree.ids().filter(|&id| partition.tree[id].is_leaf);
        let leaves_now: BTreeSet<QueueId> = leaves.filter_map(|id| pairing.origins[id]).collect();
        changes.extend(pairing.removed.iter().map(|&gone| removal(before, gone, &leaves_now)));
    }
    let removed =
        old.real_partitions().filter(|before| new.real_partitions().all(|partition| partition.name != before.name));
    changes.extend(removed.map(|partition| of_partition(partition, "is removed")));
    for (owner, name) in [("settings", "The ConfigMap"), ("file", "The file")] {
        let subject = Subject { owner: owner.into(), name: name.into(), is_queue: false, is_in_base: true };
        changes.extend(subject.values(&of(0, owner), &of(1, owner)));
    }
    changes
}

fn fields_by_owner(config: &Config) -> HashMap<&str, Fields<'_>> {
    let mut owners: HashMap<&str, Fields> = HashMap::default();
    for (key, value) in config.values() {
        let field = key.strip_prefix(SETTINGS).or_else(|| {
            let (partition, rest) = config.split(key)?;
            config.partitions[partition].owner(rest).map(|owner| owner.1).or(Some(rest.split_once('.')?.1))
        });
        if let Some(field) = field {
            owners.entry(&key[..key.len() - field.len() - 1]).or_default().insert(field, value);
        }
    }
    owners
}

/// Which of the old queues each new one is.
struct Pairing {
    origins: Vec<Option<QueueId>>,
    /// The new queues that were themselves moved or renamed.
    relocated: BTreeSet<QueueId>,
    /// The topmost old queues that are gone.
    removed: Vec<QueueId>,
}

impl Pairing {
    fn of((old, before): Side, (new, after): Side) -> Self {
        /// Guessing at moves is quadratic, and pointless when a whole tree was replaced.
        const MOST_GUESSES: usize = 200;
        let (old_tree, tree) = (&before.tree, &after.tree);
        let gone: Vec<QueueId> = old_tree.ids().filter(|&id| tree.find(&old_tree[id].path).is_none()).collect();
        let tops = |ids: &[QueueId]| -> Vec<QueueId> {
            let is_top = |&id: &QueueId| old_tree[id].parent.is_none_or(|parent| ids.binary_search(&parent).is_err());
            ids.iter().copied().filter(is_top).collect()
        };
        let mut candidates = Some(tops(&gone)).filter(|tops| tops.len() <= MOST_GUESSES).unwrap_or_default();
        let (mut origins, mut relocated) = (Vec::<Option<QueueId>>::new(), BTreeSet::new());
        let old_values: HashMap<QueueId, OnceCell<Value>> =
            candidates.iter().map(|&id| (id, OnceCell::new())).collect();
        for id in tree.ids() {
            let values = LazyCell::new(|| nameless(new, tree[id].item));
            let (name, parent) = (&tree[id].name, tree[id].parent.and_then(|parent| origins[parent]));
            let in_place = parent.and_then(|parent| old_tree.find(&Config::key(&old_tree[parent].path, name)));
            // A queue has moved if its name is kept, and is renamed if its parent and its values are.
            let is_same = |&other: &QueueId| {
                old_tree[other].name.eq_ignore_ascii_case(name)
                    || (old_tree[other].parent == parent
                        && *old_values[&other].get_or_init(|| nameless(old, old_tree[other].item)) == *values)
            };
            origins.push(if id == 0 { Some(0) } else { in_place }.or_else(|| {
                let found = candidates.iter().position(is_same).filter(|_| parent.is_some())?;
                relocated.insert(id);
                Some(candidates.remove(found))
            }));
        }
        let kept: BTreeSet<QueueId> = origins.iter().flatten().copied().collect();
        let removed = tops(&gone.into_iter().filter(|id| !kept.contains(id)).collect::<Vec<_>>());
        Self { origins, relocated, removed }
    }
}

fn nameless(config: &Config, item: Option<Member>) -> Value {
    match item.map(|item| config.document.value(item.value)) {
        Some(Value::Map(entries)) => Value::Map(entries.into_iter().filter(|entry| entry.0 != "name").collect()),
        _ => Value::Null,
    }
}

/// The old and the new path of each queue that moves to another parent, and of those beneath it.
pub(super) fn moved_paths(old: Side, new: Side) -> Vec<(String, String)> {
    let (Pairing { origins, relocated, .. }, before, after) = (Pairing::of(old, new), old.1, new.1);
    let has_moved = |&id: &QueueId| {
        after.tree[id].parent.and_then(|parent| origins[parent])
            != origins[id].and_then(|origin| before.tree[origin].parent)
    };
    let moved = relocated.into_iter().filter(has_moved).flat_map(|id| after.tree.subtree(id));
    moved.filter_map(|id| Some((before.path(origins[id]?), after.path(id)))).collect()
}

fn of_partition(partition: &Partition, summary: &str) -> Change {
    let detail = capitalized(&beneath(partition, 0).unwrap_or_default());
    let (subject, keys) = (format!("Partition {}", partition.name), vec![partition.own_key("name")]);
    Change {
        subject,
        queue: None,
        summary: summary.into(),
        detail,
        keys,
        revert: vec![Edit::Revert { keys: vec![format!("[{}]partition", partition.name)] }],
    }
}

fn beneath(partition: &Partition, queue: QueueId) -> Option<String> {
    let below = partition.tree.subtree(queue).skip(1);
    (below.len() > 0).then(|| format!("with {} beneath it", listed(below.map(|id| &partition.tree[id].name))))
}

fn parent_path(partition: &Partition, queue: QueueId) -> String {
    partition.path(partition.tree[queue].parent.unwrap_or(queue))
}

fn acl_kind(field: &str) -> Option<AclKind> {
    AclKind::BOTH.into_iter().find(|&kind| acl_field(kind) == field)
}

fn addition(partition: &Partition, queue: QueueId, fields: &Fields) -> Change {
    let (path, name) = (partition.path(queue), partition.tree[queue].name.clone());
    let facts =
        fields.iter().filter(|(field, _)| **field != "name" && !field.starts_with("limits[")).map(|(field, value)| {
            match acl_kind(field) {
                Some(kind) => format!("{}: {}", kind.verb(), parse_acl(value).in_words()),
                None => format!("{} {}", field.trim_start_matches("resources."), in_words(Some(value))),
            }
        });
    let limits = partition.tree[queue].limits.iter().map(|limit| format!("a limit for {}", limit.in_words()));
    Change {
        summary: "is added".into(),
        detail: capitalized(&facts.chain(limits).chain(beneath(partition, queue)).collect::<Vec<_>>().join(", ")),
        keys: fields.keys().map(|field| Config::key(&path, field)).collect(),
        revert: vec![Edit::Relist { parent: parent_path(partition, queue), name, listed: false }],
        queue: Some(path.clone()),
        subject: path,
    }
}

/// `leaves_now` are the old queues that are leaves in the new file.
fn removal(before: &Partition, queue: QueueId, leaves_now: &BTreeSet<QueueId>) -> Change {
    let (parent, name) = (parent_path(before, queue), before.tree[queue].name.clone());
    let is_leaf_now = before.tree[queue].parent.is_some_and(|parent| leaves_now.contains(&parent));
    let facts = ["It drains: running applications finish, and it takes no new ones".into()]
        .into_iter()
        .chain(beneath(before, queue));
    let facts = facts.chain(is_leaf_now.then(|| format!("and {parent} becomes a leaf")));
    Change {
        subject: before.path(queue),
        queue: None,
        summary: "is deleted".into(),
        detail: facts.collect::<Vec<_>>().join(", "),
        keys: vec![before.key(queue, "name")],
        revert: vec![Edit::Relist { parent, name, listed: true }],
    }
}

fn relocation(before: &Partition, origin: QueueId, after: &Partition, id: QueueId) -> Change {
    let (queue, parent) = (after.path(id), parent_path(before, origin));
    let (summary, back) = if parent == parent_path(after, id) {
        ("is renamed", Edit::RenameQueue { queue: queue.clone(), name: before.tree[origin].name.clone() })
    } else {
        let (to, from) = (Funding::Nobody, Funding::Nobody);
        ("is moved", Edit::MoveQueue { queue: queue.clone(), parent, to, capacity: None, from })
    };
    Change {
        subject: queue.clone(),
        queue: Some(queue),
        summary: summary.into(),
        detail: format!("Was {}. To the scheduler this is a new queue, and the old one drains", before.path(origin)),
        keys: vec![after.key(id, "name")],
        revert: vec![back],
    }
}

/// What has fields: a queue, a partition or the settings.
struct Subject {
    /// What its keys start with.
    owner: String,
    name: String,
    is_queue: bool,
    /// Whether the old file has it under the same keys.
    is_in_base: bool,
}

impl Subject {
    fn change(&self, field: &str, (summary, detail): (String, String), otherwise: Vec<Edit>) -> Change {
        let keys = vec![Config::key(&self.owner, field)];
        let revert = if self.is_in_base { vec![Edit::Revert { keys: keys.clone() }] } else { otherwise };
        Change {
            subject: self.name.clone(),
            queue: self.is_queue.then(|| self.owner.clone()),
            summary,
            detail,
            keys,
            revert,
        }
    }

    fn values(&self, before: &Fields, after: &Fields) -> Vec<Change> {
        let fields: BTreeSet<&str> = before.keys().chain(after.keys()).copied().collect();
        let is_in_list = |field: &str| field.starts_with("limits[") || field.starts_with("placementrules[");
        let change = |field: &str| {
            let (key, was, now) =
                (Config::key(&self.owner, field), before.get(field).copied(), after.get(field).copied());
            let verb = match (was, now) {
                (None, _) => "sets",
                (_, None) => "no longer sets",
                _ => "has a new",
            };
            let words = match acl_kind(field) {
                Some(kind) => acl_change(kind, was, now, |value| parse_acl(value.unwrap_or_default())),
                None => (format!("{verb} {field}"), format!("From {} to {}", in_words(was), in_words(now))),
            };
            self.change(field, words, vec![was.map_or(Edit::unset(&key), |was| Edit::set(&key, was))])
        };
        fields
            .into_iter()
            .filter(|field| before.get(field) != after.get(field) && !is_in_list(field))
            .map(change)
            .collect()
    }

    /// A list changes as a whole, since its items have no names.
    fn list<T: PartialEq>(
        &self,
        field: &str,
        noun: &str,
        sides: [(&Fields, &[T]); 2],
        words: fn(&T) -> String,
    ) -> Option<Change> {
        let [was, now] =
            sides.map(|(fields, _)| fields.iter().filter(|(own, _)| own.starts_with(field)).collect::<Vec<_>>());
        (sides[0].1 != sides[1].1 || was != now).then(|| {
            let [before, after] = sides.map(|(_, items)| items.iter().map(words).collect::<Vec<_>>());
            let detail = rule_changes(&before, &after).unwrap_or("They are written another way".into());
            self.change(field, (format!("has other {noun}"), detail), Vec::new())
        })
    }
}

fn in_words(value: Option<&str>) -> String {
    match value {
        None => "not set".into(),
        Some(value) if value.is_empty() || value.len() > 120 || value.contains(char::is_whitespace) => quoted(value),
        Some(value) => value.into(),
    }
}
