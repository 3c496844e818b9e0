//! Gives a queue its first capacity on a node label, so that every set of siblings above it still passes.

use super::siblings::Siblings;
use crate::model::{Edit, Fix, Hadoop, QueueId};
use crate::yarn::Config;
use crate::yarn::capacity::Mode;
use crate::yarn::capacity::mode::{ALL_PERCENT, Amount, NOTHING};

/// Each grant reads all the siblings on its way, so a check offers only this many. The rest follow as these are made.
pub const MOST_GRANTS: usize = 25;

impl Config {
    /// Sets the label's capacity on `queue` and on each queue above it that has none. `None` if no value would do.
    pub(in crate::yarn) fn grant_label(&self, queue: QueueId, label: &str) -> Option<Fix> {
        let mut edits = Vec::new();
        if self.raw(&self.capacity_key(0, label)).is_none() {
            edits.push(Edit::set(self.capacity_key(0, label), "100"));
        }
        let lineage: Vec<QueueId> = self.tree.lineage(queue).collect();
        // What the parent has of the label, if it is new. Root has all of it.
        let mut granted = None;
        for (depth, pair) in lineage.windows(2).enumerate().rev() {
            let (id, parent, key) = (pair[0], pair[1], self.capacity_key(pair[0], label));
            if self.raw(&key).is_some() {
                granted = None;
                continue;
            }
            let siblings = Siblings::beside(self, parent, label, Some(id));
            let total = siblings.total();
            // A label that no sibling has takes the mode of the queue's own capacity.
            let usual = self.amount(id, "").and_then(|(mode, amount)| Some((mode?, amount)));
            let mode = usual.map(|(mode, _)| mode).filter(|_| total == NOTHING).or(siblings.mode);
            let above = granted.or_else(|| Some(self.amount(parent, label).filter(|_| parent != 0)?.1));
            let holders = siblings.members.iter().filter(|member| member.amount != NOTHING).count();
            let is_full = mode == Some(Mode::Percent) && total[0] > 99.9;
            // Children whose keys counted for nothing so far must now fit in what the queue gets.
            let next = depth.checked_sub(1).map(|below| self.capacity_key(lineage[below], label));
            let is_settled = next.as_ref().is_none_or(|next| self.raw(next).is_some());
            let beneath = Siblings::of(self, id, label);
            let amount = match mode {
                None if self.is_legacy_mode() => return None,
                // A queue is absolute on every label or on none.
                Some(Mode::Absolute) if usual.is_none() && self.is_legacy_mode() => return None,
                Some(Mode::Weight) => [if holders == 0 { 1.0 } else { total[0] / holders as f64 }, 0.0],
                _ if above == Some(NOTHING) => NOTHING,
                _ if next.is_some() && is_settled && beneath.total() == NOTHING => NOTHING,
                None => NOTHING,
                // With this, the queue ends up with the average of the siblings that have any.
                Some(Mode::Percent) if is_full => [total[0] / holders as f64, 0.0],
                Some(Mode::Percent) => [ALL_PERCENT[0] - total[0], 0.0],
                Some(Mode::Absolute) => {
                    let (usual, needed) = (usual.map_or(NOTHING, |(_, amount)| amount), beneath.total());
                    within([0, 1].map(|part| usual[part].max(needed[part])), above, total)
                }
            };
            if amount == NOTHING && beneath.total() != NOTHING {
                return None;
            }
            // Before 3.4, Hadoop does not take an absolute 0 for absolute.
            if mode == Some(Mode::Absolute) && amount[0] == 0.0 && self.context.hadoop <= Hadoop::V3_3 {
                return None;
            }
            edits.push(Edit::set(key, self.spelled(mode.unwrap_or(Mode::Percent), amount, None)));
            if is_full && amount != NOTHING {
                edits.push(Edit::FitChildren { queue: self.tree[parent].path.to_string(), label: label.into() });
            }
            let is_unbalanced = self.children_total(id, label).is_some_and(|all| all.percent > 0.0 && !all.is_whole);
            if is_settled && is_unbalanced && self.is_legacy_mode() {
                edits.push(Edit::FitChildren { queue: self.tree[id].path.to_string(), label: label.into() });
            }
            granted = Some(amount);
        }
        let is_taken = edits.iter().any(|edit| matches!(edit, Edit::FitChildren { .. }));
        let from = if is_taken { ", from other queues" } else { "" };
        Some(Fix { label: format!("Give {} capacity on {label}{from}", self.tree[queue].path), edits })
    }
}

/// As much of `wanted` as the siblings, who have `taken`, leave of their parent's `whole`.
fn within(wanted: Amount, whole: Option<Amount>, taken: Amount) -> Amount {
    [0, 1].map(|part| whole.map_or(wanted[part], |whole| wanted[part].min(whole[part] - taken[part]).max(0.0)))
}
