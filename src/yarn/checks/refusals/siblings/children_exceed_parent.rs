//! Children's absolute resources add up to more than their parent's.

use super::family::Family;
use crate::model::{Finding, Rule, Severity};
use crate::yarn::Config;
use crate::yarn::capacity::{Quantity, for_label, labelled};
use crate::yarn::scheduler::Model;

pub const RULE: Rule = Rule {
    name: "children-exceed-parent",
    severity: Severity::Error,
    explanation: "In legacy mode, the absolute capacities of one parent's children cannot add up to more than its \
        own. The default resource calculator compares only memory.",
    upstream: "`AbstractParentQueue.setChildQueues`; 3.1 to 3.5",
};

pub fn check(model: &Model, family: &Family) -> Vec<Finding> {
    let finding = |label: &&str| {
        let own = family.own(label)?.capacity.absolute;
        let asked: Quantity = family.members(label).iter().map(|(_, child)| child.capacity.absolute).sum();
        let when = model.when_greater(Some(label), asked, own).filter(|_| !own.is_none())?;
        let path = &family.parent.path;
        let message = format!("The children of {path} add up to {asked}{}, more than its own {own}.", for_label(label));
        Some(model.refusal_of_key(
            &RULE,
            &Config::key(path, &labelled(label, "capacity")),
            when.max(family.when),
            message,
        ))
    };
    family.labels.iter().filter_map(finding).collect()
}
