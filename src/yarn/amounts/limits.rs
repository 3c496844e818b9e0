//! The limits that follow from a leaf's amounts.

use super::division::Division;
use crate::model::{ApplicationLimits, Hadoop};
use crate::yarn::capacity::{Calculator, MEMORY, Quantity, VCORES};
use crate::yarn::java;
use crate::yarn::scheduler::{Model, NodeId};

pub struct Limits<'m> {
    model: &'m Model<'m>,
    division: &'m Division<'m>,
    /// For each listed queue: how far it can grow in the default partition of an idle cluster, in whole containers.
    room: Vec<Quantity>,
}

impl<'m> Limits<'m> {
    pub fn new(model: &'m Model<'m>, division: &'m Division<'m>) -> Self {
        let mut limits = Self { model, division, room: Vec::new() };
        for (id, node) in model.listed().iter().enumerate() {
            let own = limits.rounded(division.slot(id, "").maximum, f64::floor);
            let within = |parent: NodeId| division.calculator.min(division.total, limits.room[parent], own);
            let room = match node.parent {
                Some(parent) => limits.rounded(within(parent), f64::floor),
                // Before 3.4, root is not held to its own maximum, so labelled nodes count too.
                None if model.hadoop <= Hadoop::V3_3 => division.total,
                None => division.calculator.min(division.total, division.total, division.slot(id, "").maximum),
            };
            limits.room.push(room);
        }
        limits
    }

    /// To a multiple of the smallest container. The calculator that counts only memory gives that one vcore.
    fn rounded(&self, quantity: Quantity, round: fn(f64) -> f64) -> Quantity {
        let mut rounded = quantity.map(|resource, amount| {
            let step = self.model.cluster.minimum_allocation.0[resource].max(1) as f64;
            (round(amount as f64 / step) * step) as i64
        });
        if self.division.calculator == Calculator::Memory {
            rounded.0[VCORES] = (rounded.0[MEMORY] > 0).into();
        }
        rounded
    }

    pub fn application_masters(&self, id: NodeId, label: &str) -> Quantity {
        let slot = self.division.slot(id, label);
        let (guaranteed, share) = (slot.guaranteed, f64::from(slot.application_master_share));
        let room = if label.is_empty() { self.room[id] } else { Quantity::default() };
        let limit = match self.division.calculator {
            Calculator::Memory => {
                guaranteed.map(|resource, amount| (amount.max(room.0[resource]) as f64 * share + 0.5) as i64)
            }
            Calculator::Dominant => {
                let is_room_larger = match self.model.hadoop {
                    Hadoop::V3_1 => Calculator::Dominant.compare(self.division.total, room, guaranteed).is_ge(),
                    _ => guaranteed.fits_in(&room),
                };
                let usable = if is_room_larger { room } else { guaranteed };
                usable.map(|_, amount| ((amount as f64 * share) as f32).ceil() as i64)
            }
        };
        self.rounded(limit, f64::ceil)
    }

    /// What `user-limit-factor` and the queue's maximum leave to a user who is alone in the queue.
    pub fn one_user(&self, id: NodeId, label: &str) -> Quantity {
        let (slot, size, calculator) =
            (self.division.slot(id, label), self.division.size(label), self.division.calculator);
        let (factor, smallest) = (self.user_limit_factor(id), self.model.cluster.minimum_allocation);
        if self.model.hadoop >= Hadoop::V3_4 && (factor == -1.0 || slot.guaranteed.is_none()) {
            return slot.maximum;
        }
        let base = if calculator.compare(size, slot.guaranteed, smallest).is_ge() { slot.guaranteed } else { smallest };
        let limit = base.times(factor.max(0.0));
        let mut rounded = self.rounded(limit, f64::ceil);
        if calculator == Calculator::Memory {
            rounded.0[VCORES] = limit.0[VCORES];
        }
        rounded.map(|resource, amount| amount.min(slot.maximum.0[resource]))
    }

    fn user_limit_factor(&self, id: NodeId) -> f32 {
        self.model.nodes[id].user_limit_factor.unwrap_or(self.model.defaults.user_limit_factor)
    }

    pub fn applications(&self, id: NodeId) -> Option<ApplicationLimits> {
        let (node, defaults) = (&self.model.nodes[id], self.model.defaults);
        if !node.is_plain_leaf() || node.is_faulty || defaults.is_faulty {
            return None;
        }
        let total = node
            .maximum_applications
            .filter(|_| !self.overrules_limits(id))
            .or_else(|| self.computed_applications(id))?;
        let (percent, factor) =
            (node.user_limit_percent.unwrap_or(defaults.user_limit_percent), self.user_limit_factor(id));
        let is_unlimited = factor == -1.0 && self.model.hadoop >= Hadoop::V3_4;
        let per_user = if is_unlimited { total } else { total.min((total as f32 * (percent / 100.0) * factor) as i32) };
        Some(ApplicationLimits { total, per_user })
    }

    /// Until the amounts are worked out, the keys still count.
    fn overrules_limits(&self, id: NodeId) -> bool {
        self.division.is_divided
            && self.model.is_absolute_queue(&self.model.nodes[id])
            && self.model.config.overrules_applications(id)
    }

    fn computed_applications(&self, id: NodeId) -> Option<i32> {
        let (model, node) = (self.model, &self.model.nodes[id]);
        let (system, per_queue) = (model.defaults.system_applications, model.defaults.queue_applications);
        let per_queue = per_queue.filter(|_| !self.overrules_limits(id));
        let is_absolute = model.is_absolute_queue(node) && self.division.is_divided;
        let (base, labels): (i32, Vec<&str>) = match model.hadoop {
            // Each of the parent's labels sets the limit in turn, so the last one decides.
            Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3 if is_absolute => {
                let labels =
                    java::hash_order(model.parent(node)?.partitions.keys().map(String::as_str).collect(), |label| {
                        label
                    });
                (per_queue.unwrap_or(system), labels.last().copied().into_iter().collect())
            }
            Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3 => (per_queue.unwrap_or(system), vec![""]),
            _ => (
                per_queue.map_or(system, |limit| limit.min(system)),
                node.partitions.keys().map(String::as_str).collect(),
            ),
        };
        if (per_queue.is_some() && !is_absolute) || (!model.is_legacy && self.division.total.is_none()) {
            return Some(base);
        }
        let in_partition = |label| {
            let slot = self.division.slot(id, label);
            // What gets nothing of the huge stand-in gets nothing of any cluster.
            let has_any =
                self.division.calculator.compare(self.division.total, slot.guaranteed, Quantity::default()).is_gt();
            let is_unknown = slot.is_faulty || (slot.needs_size && self.division.is_nominal() && has_any);
            (!is_unknown).then_some((base as f32 * slot.held_shares()[0]) as i32)
        };
        labels.into_iter().map(in_partition).collect::<Option<Vec<i32>>>()?.into_iter().max()
    }
}
