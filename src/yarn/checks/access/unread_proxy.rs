//! A list admits those whom a user proxies, in a release that cannot.

use crate::access::{AccessTree, List};
use crate::hash::HashSet;
use crate::model::{Finding, Grantee, Hadoop, Rule, Severity};
use crate::yarn::Config;

pub const RULE: Rule = Rule {
    name: "unread-proxy-entry",
    severity: Severity::Warning,
    explanation: "In later releases, `~hive` in a list admits everyone for whom hive acts as a proxy. Hadoop 3.1 reads \
                  it as a user whose name starts with `~`. List those people, or their groups.",
    upstream: "",
};

pub fn check(config: &Config, tree: &AccessTree) -> Vec<Finding> {
    if config.context.hadoop > Hadoop::V3_1 {
        return Vec::new();
    }
    let mut seen = HashSet::default();
    let finding = |list: &List| {
        let acl = list.acl.to_acl();
        let proxy = acl.grantees().find(|grantee| matches!(grantee, Grantee::ProxiedBy(_)))?;
        let name = proxy.name();
        let message = format!("Hadoop 3.1 reads ~{name} as a plain name, so it admits nobody for whom {name} acts.");
        Some(RULE.finding(message).at(config, list.key.clone()))
    };
    let has_any = |list: &&List| config.raw(&list.key).is_some_and(|raw| raw.contains('~'));
    let lists = tree.nodes.iter().flat_map(|node| &node.lists).filter(has_any);
    lists.filter(|list| seen.insert(&list.key)).filter_map(finding).collect()
}
