//! A list that keeps nobody out, because another list on its path admits everyone.

use std::collections::{BTreeMap, BTreeSet};

use crate::access::{AccessTree, Acl, AclKind, Stored};
use crate::edit::Edit;
use crate::finding::{Finding, Rule, Severity};
use crate::words::{count, listed};
use crate::yarn::Config;

pub const RULE: Rule = Rule {
    name: "voided-acl",
    severity: Severity::Warning,
    explanation: "Access adds up from root, administrators may submit, and on root an unset list means everyone. So a \
                  list keeps nobody out while a list above it, or an administer list beside it, admits everyone. This \
                  is reported once, at the open queue, and again at lists that the draft changes. The fix closes the \
                  open lists, and keeps submission open where no list tried to restrict it.",
    upstream: "",
};

/// Each repeats the whole fix, so there are only so many.
const MOST_EDITED_LISTS: usize = 20;

type ListAt = (usize, AclKind);

pub fn check(config: &Config, tree: &AccessTree, running: Option<&Config>) -> Vec<Finding> {
    let openers = AclKind::BOTH.map(|kind| tree.topmost(|node| node.opens(kind)));
    let mut by_opener: BTreeMap<usize, Vec<ListAt>> = BTreeMap::new();
    for (index, kind) in tree.order.iter().flat_map(|&index| AclKind::BOTH.map(|kind| (index, kind))) {
        if let Some(opener) = openers[kind as usize][index].filter(|_| tree.nodes[index].list(kind).restricts()) {
            by_opener.entry(opener).or_default().push((index, kind));
        }
    }
    if by_opener.is_empty() {
        return Vec::new();
    }
    let unrestricted = unrestricted_children(tree);
    let (mut findings, mut edited) = (Vec::new(), Vec::new());
    for (&opener, voided) in &by_opener {
        let (node, first) = (&tree.nodes[opener], voided[0]);
        let cause = if voided.iter().any(|list| list.1 == AclKind::Administer) || !node.lists[0].acl.everyone {
            AclKind::Administer
        } else {
            AclKind::Submit
        };
        let because = because(tree, (opener, cause), voided.iter().any(|list| list.1 != cause));
        let queues: BTreeSet<usize> = voided.iter().map(|list| list.0).collect();
        let queues = listed(queues.iter().map(|&queue| &tree.nodes[queue].path));
        let message = match voided.len() {
            1 => format!("The {} list of {queues} keeps nobody out: {because}.", first.1.verb()),
            lists => format!("{}, on {queues}, keep nobody out: {because}.", count(lists, "list")),
        };
        let (label, edits) = fix(config, tree, voided, &unrestricted);
        let finding = RULE.finding(message).at(config, node.list(cause).key.clone()).with_fix(label, edits);
        let finding = Finding { line: finding.line.or(tree.nodes[first.0].list(first.1).line), ..finding };

        for &(index, kind) in voided {
            let key = &tree.nodes[index].list(kind).key;
            if edited.len() < MOST_EDITED_LISTS && running.is_some_and(|running| running.raw(key) != config.raw(key)) {
                let cause = if node.list(kind).acl.everyone { kind } else { AclKind::Administer };
                let message = format!(
                    "This {} list keeps nobody out: {}.",
                    kind.verb(),
                    self::because(tree, (opener, cause), cause != kind)
                );
                edited.push(Finding { message, ..finding.clone() }.at(config, key.clone()));
            }
        }
        findings.push(finding);
    }
    findings.extend(edited);
    findings
}

fn because(tree: &AccessTree, (opener, kind): ListAt, reaches_submit: bool) -> String {
    let node = &tree.nodes[opener];
    let by_default =
        if matches!(node.list(kind).stored, Stored::Value(_)) { "" } else { ", since that list is not set" };
    let implied = if reaches_submit && kind == AclKind::Administer { ", and administrators may submit" } else { "" };
    format!("{} lets everyone {}{by_default}{implied}", node.path, kind.verb())
}

/// By parent, the largest subtrees in which, and above which, no list tries to restrict submission.
fn unrestricted_children(tree: &AccessTree) -> BTreeMap<usize, Vec<usize>> {
    let restricts = |index: usize| tree.nodes[index].list(AclKind::Submit).restricts();
    let above = tree.topmost(|node| node.list(AclKind::Submit).restricts());
    let mut within = vec![false; tree.nodes.len()];
    for index in (0..tree.nodes.len()).filter(|&index| restricts(index)).flat_map(|index| tree.lineage(index)) {
        within[index] = true;
    }
    let mut children: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &index in tree.order.iter().filter(|&&index| !within[index] && above[index].is_none()) {
        if let Some(parent) = tree.nodes[index].parent.filter(|&parent| within[parent]) {
            children.entry(parent).or_default().push(index);
        }
    }
    children
}

fn fix(
    config: &Config,
    tree: &AccessTree,
    voided: &[ListAt],
    unrestricted: &BTreeMap<usize, Vec<usize>>,
) -> (String, Vec<Edit>) {
    let (mut closed, mut losing_submit) = (BTreeSet::new(), BTreeSet::new());
    for &(index, right) in voided {
        let path: Vec<usize> = tree.lineage(index).collect();
        let lists = path.iter().flat_map(|&index| right.granted_by().iter().map(move |&kind| (index, kind)));
        closed.extend(lists.filter(|&(index, kind)| tree.nodes[index].list(kind).acl.everyone));
        if let Some(top) = path.iter().rposition(|&index| tree.nodes[index].opens(right)) {
            losing_submit.extend(&path[..=top]);
        }
    }
    let stays_open = |index: usize| {
        let submit = AclKind::Submit;
        tree.lineage(index)
            .any(|index| tree.nodes[index].list(submit).acl.everyone && !closed.contains(&(index, submit)))
    };
    let mut reopened: Vec<usize> =
        losing_submit.iter().filter_map(|parent| unrestricted.get(parent)).flatten().copied().collect();
    // Where only administer lists were written, submission was open through the administer list that now closes.
    reopened.extend(closed.iter().map(|list| list.0).filter(|&index| {
        let is_restricted = |index: usize| tree.nodes[index].list(AclKind::Submit).restricts();
        voided.iter().all(|list| list.1 == AclKind::Administer) && !tree.lineage(index).any(is_restricted)
    }));
    reopened.retain(|&index| !stays_open(index) && !tree.nodes[index].list(AclKind::Submit).key.is_empty());

    let admins = config.named_cluster_admins().filter(|_| closed.contains(&(0, AclKind::Administer)));
    let close = |&(index, kind): &ListAt| {
        let key = &tree.nodes[index].list(kind).key;
        match (index, kind, &admins) {
            (0, AclKind::Administer, Some(admins)) => Edit::set(key, admins),
            (0, ..) => Edit::set(key, Acl::NOBODY),
            _ => Edit::unset(key),
        }
    };
    let open = |&index: &usize| Edit::set(&tree.nodes[index].list(AclKind::Submit).key, Acl::EVERYONE);
    let queues: BTreeSet<usize> = closed.iter().map(|list| list.0).collect();
    let path = |&index: &usize| &tree.nodes[index].path;
    let mut label = format!("Close {}", listed(queues.iter().map(path)));
    label.extend(admins.as_ref().map(|admins| format!(" to all but {}", Acl::parse(admins).in_words())));
    match &reopened[..] {
        [] => {}
        [only] => label += &format!(", and keep {} open for submission", path(only)),
        several => label += &format!(", and keep {} open for submission", count(several.len(), "queue")),
    }
    (label, closed.iter().map(close).chain(reopened.iter().map(open)).collect())
}
