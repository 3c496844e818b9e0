//! Legacy mode, the only one before Hadoop 3.4: siblings use percentages, weights or absolute amounts, and shares
//! multiply from root.

use std::collections::BTreeMap;

use super::division::Division;
use crate::model::Hadoop;
use crate::yarn::capacity::Quantity;
use crate::yarn::scheduler::{Model, NodeId, Origin};

impl<'a> Division<'a> {
    pub(super) fn divide_in_legacy_mode(&mut self, model: &'a Model, parent: NodeId, children: &[NodeId]) {
        self.share_out_weights(model, parent, children);
        let mut asked: BTreeMap<&str, Quantity> = BTreeMap::new();
        for (&label, slot) in children.iter().flat_map(|&child| self.slots[child].iter()) {
            let sum = asked.entry(label).or_default();
            *sum = [*sum, slot.asked].into_iter().sum();
        }
        for &child in children {
            let (own, above) = (&model.nodes[child].partitions, &model.nodes[parent].partitions);
            let is_absolute = model.is_absolute_queue(&model.nodes[child]);
            let labels: Vec<&'a str> = match model.hadoop {
                // A parent sizes its children before 3.4, and each queue sizes itself after that.
                Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3 if is_absolute => above.keys().map(String::as_str).collect(),
                Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3 => {
                    self.slots[child].keys().copied().filter(|label| above.contains_key(label)).collect()
                }
                _ => self.slots[child].keys().copied().collect(),
            };
            for label in labels {
                let (above, size) = (self.slot(parent, label), self.size(label));
                let slot = self.slot_mut(child, label);
                if model.hadoop >= Hadoop::V3_4 {
                    // The larger counts, so a weight that a refresh has replaced stays in force.
                    let fraction = slot.fraction.max(slot.weight_fraction);
                    if fraction > 0.0 && !slot.fraction.is_nan() {
                        slot.share = fraction * above.share;
                    }
                    if slot.maximum_fraction > 0.0 {
                        slot.maximum_share = slot.maximum_fraction * above.maximum_share;
                    }
                    if !own.contains_key(label) {
                        continue;
                    }
                }
                if is_absolute {
                    self.size_absolute(model, parent, child, label, asked.get(label).copied().unwrap_or_default());
                } else {
                    (slot.guaranteed, slot.maximum) = (size.times(slot.share), size.times(slot.maximum_share));
                }
            }
        }
    }

    fn share_out_weights(&mut self, model: &'a Model, parent: NodeId, children: &[NodeId]) {
        let mut weights: BTreeMap<&'a str, Vec<(NodeId, Option<f32>)>> = BTreeMap::new();
        for &child in children {
            let node = &model.nodes[child];
            // A dynamic queue has a weight of 1 in each of its parent's partitions.
            let default = (node.origin == Origin::Dynamic).then_some(1.0);
            let labels = self.slots[if default.is_some() { parent } else { child }].keys();
            for &label in labels.filter(|label| self.slots[parent].contains_key(label)) {
                let weight = node.partitions.get(label).and_then(|partition| partition.capacity.weight);
                weights.entry(label).or_default().push((child, weight.or(default)));
            }
        }
        for (label, weights) in weights {
            let sum: f32 = weights.iter().filter_map(|(_, weight)| *weight).sum();
            let is_faulty = weights.iter().any(|&(child, _)| self.slot(child, label).is_faulty);
            for (child, weight) in weights.into_iter().filter(|_| f64::from(sum) > 1e-6) {
                let slot = self.slot_mut(child, label);
                slot.weight_fraction = weight.unwrap_or(-1.0) / sum;
                slot.is_faulty |= is_faulty;
            }
        }
    }

    /// `asked` is what the queue and its siblings ask for together.
    fn size_absolute(&mut self, model: &Model, parent: NodeId, child: NodeId, label: &'a str, asked: Quantity) {
        let (above, size, calculator, total) =
            (self.slot(parent, label), self.size(label), self.calculator, self.total);
        let is_short = calculator.compare(total, above.guaranteed, asked).is_lt() && !(parent == 0 && size.is_none());
        let ceiling = match (model.hadoop, model.nodes[parent].parent) {
            (Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3, None) => size,
            _ if !above.asked_maximum.is_none() => above.asked_maximum,
            (Hadoop::V3_1 | Hadoop::V3_2 | Hadoop::V3_3, Some(grandparent)) => self.slot(grandparent, label).maximum,
            _ => above.maximum,
        };
        let slot = self.slot_mut(child, label);
        // Once one resource is short, all are scaled to the parent's, upwards too.
        slot.guaranteed = slot.asked.map(|resource, amount| match asked.0[resource] {
            all if is_short && all != 0 => (amount as f32 * (above.guaranteed.0[resource] as f32 / all as f32)) as i64,
            _ => amount,
        });
        slot.maximum =
            if slot.asked_maximum.is_none() { ceiling } else { calculator.min(size, slot.asked_maximum, ceiling) };
        self.derive_fractions(model.hadoop, total, parent, child, label);
        let unlabelled = self.slot(child, "").fraction;
        let slot = self.slot_mut(child, label);
        (slot.share, slot.maximum_share) = (slot.fraction * above.share, slot.maximum_fraction * above.maximum_share);
        if model.hadoop == Hadoop::V3_1 {
            let [share, maximum_share] = above.held_shares();
            slot.skewed_shares = Some([unlabelled / share, slot.maximum_fraction / maximum_share]);
        }
        slot.needs_size = true;
    }
}
