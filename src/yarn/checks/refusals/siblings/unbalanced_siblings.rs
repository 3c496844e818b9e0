//! Sibling percentages do not add up to 100.

use std::collections::HashSet;

use super::family::{Family, Form, TOLERANCE};
use super::for_label;
use crate::edit::Edit;
use crate::finding::{Finding, Rule, Severity};
use crate::words::{listed, number};
use crate::yarn::scheduler::Model;
use crate::yarn::{Config, Hadoop};

pub const RULE: Rule = Rule {
    name: "unbalanced-siblings",
    severity: Severity::Error,
    explanation: "In legacy mode, the percentages of one parent's children add up to 100, give or take 0.05, in the \
        default partition and for each label that has a key under the parent. From Hadoop 3.4, root has \
        every label that any key names. A sum of 0 passes only under a parent that has no percentage \
        itself, or from 3.4 with `allow-zero-capacity-sum`, which an existing parent takes up only at a \
        restart.",
    upstream: "`AbstractParentQueue.setChildQueues`; 3.3, 3.4 and 3.5",
};

pub fn check(model: &Model, family: &Family) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &label in family.labels.iter().filter(|_| family.form == Form::Percent) {
        let (sum, own) = (family.sum(label), family.own_fraction(label));
        let is_zero = sum.abs() <= TOLERANCE;
        let must_be_whole = match model.hadoop {
            Hadoop::V3_3 => own > 0.0,
            _ => !is_zero || (family.parent_form == Form::Percent && own > TOLERANCE && !family.may_sum_to_zero),
        };
        if (1.0 - sum).abs() > TOLERANCE && must_be_whole {
            findings.push(finding(model, family, label));
        }
    }
    findings
}

fn finding(model: &Model, family: &Family, label: &str) -> Finding {
    let (parent, members) = (family.parent, family.members(label));
    let percent = members.iter().map(|(_, own)| f64::from(own.capacity.fraction) * 100.0).sum();
    let mut message =
        format!("The children of {} add up to {}%{}, not 100%.", parent.path, number(percent, 4), for_label(label));
    let repeats = family.repeats(model);
    if !repeats.is_empty() {
        let times = if family.is_live { "once" } else { "each time" };
        message += &format!(" The list repeats {}, which counts {times}.", listed(&repeats));
    } else if percent == 0.0
        && !family.may_sum_to_zero
        && model.is_on(parent, "allow-zero-capacity-sum")
        && model.hadoop >= Hadoop::V3_4
    {
        message += " On an existing parent, allow-zero-capacity-sum takes effect only at a restart.";
    } else if (percent - 100.0).abs() < 0.0501 {
        message += " That is at the edge of what the scheduler allows, where the order of the children decides.";
    } else if members.is_empty() && parent.parent.is_none() && !label.is_empty() {
        message += " A key for that label on any queue, listed or not, makes root share it out.";
    }
    let finding = family.refusal(model, &RULE, parent, "queues", message);
    let fit = Edit::FitChildren { queue: parent.path.to_string(), label: label.into() };
    let is_fittable =
        model.config.tree.find(&parent.path).and_then(|id| model.config.children_total(id, label)).is_some();
    let names = || parent.listed.iter().map(|&child| &model.nodes[child].path[parent.path.len() + 1..]);
    let mut seen = HashSet::new();
    let once = (!repeats.is_empty()).then(|| {
        Edit::set(
            Config::key(&parent.path, "queues"),
            names().filter(|name| seen.insert(*name)).collect::<Vec<_>>().join(","),
        )
    });
    if is_fittable { finding.with_fix("Fit to 100%", once.into_iter().chain([fit]).collect()) } else { finding }
}
