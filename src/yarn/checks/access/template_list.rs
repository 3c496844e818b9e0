//! A template's list is the only way in for someone.

use std::collections::HashSet;

use crate::access::{AccessTree, AclKind, Grantee};
use crate::finding::{Finding, Rule, Severity};
use crate::yarn::Config;

pub const RULE: Rule = Rule {
    name: "template-acl-admits-once",
    severity: Severity::Warning,
    explanation: "A template's list admits the submission that creates a queue. The authorizer learns the new queue's \
                  lists only at the next refresh, so until then the same user's second application is refused. Grant \
                  access on the parent instead.",
    upstream: "",
};

pub fn check(config: &Config, tree: &AccessTree) -> Vec<Finding> {
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.is_dynamic) {
        for list in
            node.lists.iter().filter(|list| !list.acl.is_nobody() && !seen.contains(&list.key)).collect::<Vec<_>>()
        {
            let listed = tree.lineage(index).map(|index| &tree.nodes[index]).filter(|node| !node.is_dynamic);
            let above: HashSet<Grantee> = listed.flat_map(|node| node.grantees(AclKind::Submit)).collect();
            let only_here = list.acl.grantees().find(|grantee| !above.contains(grantee));
            if let Some(grantee) = only_here.filter(|_| !above.contains(&Grantee::Everyone)) {
                let message = format!(
                    "Only a template admits {grantee} to {}. After the submission that creates the queue, they are \
                     refused until the next refresh.",
                    node.path
                );
                findings.push(RULE.finding(message).at(config, list.key.clone()));
                seen.insert(&list.key);
            }
        }
    }
    findings
}
