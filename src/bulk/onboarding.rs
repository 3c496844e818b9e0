//! Gives a team its queue, its lists and the rules that place its work there.

use crate::error::{EditError, refuse};
use crate::facade::Config;
use crate::model::{Acl, AclKind, Edit, Funding, Principal, Scheduler};
use crate::text::quoted;
use crate::yarn::{self, PlacementRule, RuleEdit, RuleFormat, RuleRow};
use crate::yunikorn;

#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    pub parent: String,
    pub name: String,
    /// For YuniKorn, this and the maximum are lists such as `memory=64Gi,vcore=16`.
    pub capacity: String,
    pub from: Funding,
    /// Empty for none.
    pub maximum: String,
    pub members: Acl,
    pub admins: Acl,
    /// Whether the members' work goes to the queue when it names none.
    pub is_placed: bool,
}

fn names(acl: &Acl) -> impl Iterator<Item = (Principal, &String)> {
    [Principal::User, Principal::Group]
        .into_iter()
        .flat_map(|kind| acl.names(kind).iter().map(move |name| (kind, name)))
}

pub fn onboard(config: &Config, team: &Team) -> Result<Vec<Edit>, EditError> {
    let Team { parent, name, capacity, from, maximum, members, admins, is_placed } = team.clone();
    if members.is_nobody() {
        refuse!("Name the team's group, or at least one of its users.");
    }
    let (scheduler, path) = (config.scheduler(), config.scheduler().path(&parent, &name));
    let key = |field: &str| scheduler.key(Some(&path), field);
    let mut edits = vec![Edit::AddQueue { parent, name, capacity: capacity.clone(), from }];
    match scheduler {
        Scheduler::Yarn if maximum.is_empty() => {}
        Scheduler::Yarn => edits.push(Edit::set(key("maximum-capacity"), maximum.trim_end_matches('%'))),
        Scheduler::YuniKorn => {
            edits.extend(resources(&key("resources.guaranteed"), &capacity)?);
            edits.extend(resources(&key("resources.max"), &maximum)?);
        }
    }
    for (kind, acl) in AclKind::BOTH.into_iter().zip([&members, &admins]).filter(|(_, acl)| !acl.is_nobody()) {
        let add = |value: String, (principal, name): (_, &String)| scheduler.add_to_acl(&value, principal, name);
        edits.push(Edit::set(key(scheduler.acl_field(kind)), names(acl).try_fold(scheduler.nobody().into(), add)?));
    }
    match (config.yarn(), config.yunikorn()) {
        (Some(config), _) if is_placed => edits.extend(yarn_rules(config, &path, &members)?),
        (_, Some(config)) if is_placed => edits.extend(yunikorn_rules(config, &path, &members)),
        _ => {}
    }
    Ok(edits)
}

fn resources(key: &str, list: &str) -> Result<Vec<Edit>, EditError> {
    let entry = |item: &str| {
        let Some((resource, amount)) = item.split_once('=').map(|(name, amount)| (name.trim(), amount.trim())) else {
            refuse!("{} is not a resource with its amount, such as memory=64Gi.", quoted(item));
        };
        yunikorn::parse_quantity(resource, amount).map_err(EditError)?;
        Ok(Edit::set(format!("{key}.{resource}"), amount))
    };
    list.split(',').filter(|item| !item.trim().is_empty()).map(entry).collect()
}

/// One for each name, before the first rule that could take those people elsewhere.
fn yarn_rules(config: &yarn::Config, path: &str, members: &Acl) -> Result<Vec<Edit>, EditError> {
    let (mut config, mut edits) = (config.clone(), Vec::new());
    let mut change = |config: &mut yarn::Config, change: RuleEdit| {
        let more = yarn::edit_rules(config, &change)?;
        *config = config.edit(&more, None)?;
        edits.extend(more);
        Ok::<_, EditError>(yarn::placement_rules(config).rules)
    };
    let format = yarn::placement_rules(&config).format;
    let target = if format == RuleFormat::Json { "customPlacement" } else { "queue" };
    // The queue is not in the file yet, so the editor of rules cannot shorten its path.
    let path = path.rsplit('.').next().filter(|_| config.context.hadoop.goes_by_names()).unwrap_or(path);
    for (principal, name) in names(members) {
        let subject = if principal == Principal::User { "user" } else { "group" };
        let rule = PlacementRule::new(format).with("type", subject).with("matches", name).with(target, path);
        let rules = change(&mut config, RuleEdit::Add(rule.clone()))?;
        let could_win = |row: &RuleRow| {
            let (kind, whom) = (row.rule.get("type"), row.rule.get("matches"));
            // A member may be in any other group too. A rule for one user is more exact than one for a group.
            kind == Some("group")
                || (kind == Some(subject) && whom == Some(name))
                || decides_for_everyone(&row.rule, format)
        };
        if let Some((from, to)) = rules.iter().rposition(|row| row.rule == rule).zip(rules.iter().position(could_win))
            && to < from
        {
            change(&mut config, RuleEdit::Move { from, to })?;
        }
    }
    Ok(edits)
}

/// A rule that only honours the queue asked for stays ahead, or the team could no longer choose another.
fn decides_for_everyone(rule: &PlacementRule, format: RuleFormat) -> bool {
    let only_honours =
        rule.get("policy") == Some("specified") && rule.get("fallbackResult").is_none_or(|result| result == "skip");
    match (format, rule.get("type"), rule.get("matches")) {
        (RuleFormat::Json, Some("user"), Some("*")) | (RuleFormat::Json, Some("application"), Some("%application")) => {
            !only_honours
        }
        (RuleFormat::Legacy, Some("user"), Some("%user")) => true,
        _ => false,
    }
}

/// One rule, before the first that could take a member elsewhere.
fn yunikorn_rules(config: &yunikorn::Config, path: &str, members: &Acl) -> Vec<Edit> {
    const LIST: &str = "partition.placementrules";
    let key = |index: usize, field: &str| format!("{LIST}[{index}].{field}");
    let count = config.items(LIST);
    // With no rules a pod gets the queue that it asks for, and the first rule would end that.
    let mut edits = Vec::from_iter((count == 0).then(|| Edit::set(key(0, "name"), "provided")));
    let (last, users, groups) = (count.max(1), members.users.join(","), members.groups.join(","));
    let fields = [
        ("name", "fixed"),
        ("value", path),
        ("filter.type", "allow"),
        ("filter.users", users.as_str()),
        ("filter.groups", groups.as_str()),
    ];
    edits.extend(
        fields
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(field, value)| Edit::set(key(last, field), value)),
    );
    let could_win = |&index: &usize| {
        let get = |field| config.get(&key(index, field)).unwrap_or_default();
        let is_other_user = |name: &str| !yunikorn::is_pattern(name) && members.users.iter().all(|own| own != name);
        let (users, has_groups) = (get("filter.users"), !get("filter.groups").is_empty());
        let is_for_other_users =
            get("filter.type") != "deny" && !has_groups && !users.is_empty() && users.split(',').all(is_other_user);
        !is_for_other_users && !get("name").eq_ignore_ascii_case("provided")
    };
    edits.extend((0..count).find(could_win).map(|to| Edit::MoveItem { key: format!("{LIST}[{last}]"), to }));
    edits
}
