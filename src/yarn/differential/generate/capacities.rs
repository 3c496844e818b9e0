//! The lists of children and their capacities, in every mode and for some labels.

use super::{Generator, LABELS, Queue};
use crate::model::Hadoop;
use crate::text::number;
use crate::yarn::capacity::labelled;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Percent,
    Weight,
    /// With the memory that there is to share out.
    Absolute(u32),
    Mixed,
}

impl Generator {
    pub(super) fn write_capacities(&mut self, root: &Queue) {
        let is_flexible = self.chance(25) && self.may_use_new_features();
        if is_flexible || self.chance(5) {
            self.set("", "legacy-queue-mode.enabled", !is_flexible);
        }
        if self.chance(40) {
            self.set("root", "capacity", 100);
        }
        let labels: Vec<&str> =
            if self.chance(25) { LABELS.into_iter().filter(|_| self.chance(50)).collect() } else { Vec::new() };
        for label in &labels {
            if self.hadoop <= Hadoop::V3_3 || self.chance(60) {
                self.set("root", &labelled(label, "capacity"), 100);
            }
        }
        let form = match self.rng.u32(..100) {
            ..20 => Form::Absolute(self.pick(&[65_536, 204_800, 1_048_576])),
            _ => self.relative_form(is_flexible),
        };
        self.write_children(root, form, &labels, is_flexible);
    }

    fn relative_form(&mut self, is_flexible: bool) -> Form {
        match self.rng.u32(..100) {
            ..50 if is_flexible => Form::Mixed,
            ..70 if self.chance(45) && self.may_use_new_features() => Form::Weight,
            _ => Form::Percent,
        }
    }

    fn write_children(&mut self, parent: &Queue, form: Form, labels: &[&str], is_flexible: bool) {
        if parent.children.is_empty() {
            return;
        }
        let names: Vec<&str> = parent.children.iter().map(Queue::name).collect();
        let separator = self.pick(&[",", ",", ", ", " ,\n      "]);
        self.set(&parent.path, "queues", names.join(separator));
        // Each label goes to the first child, and to some of the others.
        let held: Vec<Vec<&str>> = (0..names.len())
            .map(|index| labels.iter().copied().filter(|_| index == 0 || self.chance(50)).collect())
            .collect();
        let mut memory = vec![u32::MAX; names.len()];
        for label in [""].iter().chain(labels) {
            let holders: Vec<usize> =
                (0..names.len()).filter(|&index| label.is_empty() || held[index].contains(label)).collect();
            for (&index, percent) in holders.iter().zip(self.percentages(holders.len())) {
                let own = self.write_capacity(&parent.children[index].path, label, form, percent);
                memory[index] = memory[index].min(own);
            }
        }
        for (index, child) in parent.children.iter().enumerate() {
            if !labels.is_empty() && self.chance(if held[index].is_empty() { 30 } else { 80 }) {
                let list = if held[index].is_empty() { " ".into() } else { held[index].join(",") };
                self.set(&child.path, "accessible-node-labels", list);
                if let Some(label) = held[index].first().filter(|_| child.children.is_empty() && self.chance(20)) {
                    self.set(&child.path, "default-node-label-expression", label);
                }
            }
            let form = match form {
                Form::Absolute(_) if !is_flexible || self.chance(70) => Form::Absolute(memory[index]),
                _ => self.relative_form(is_flexible),
            };
            self.write_children(child, form, &held[index], is_flexible);
        }
    }

    /// They add up to 100, though now and then only within the scheduler's tolerance.
    fn percentages(&mut self, count: usize) -> Vec<f64> {
        if self.chance(15) {
            return vec![(10_000.0 / count as f64).round() / 100.0; count];
        }
        let steps = self.pick(&[20, 20, 100, 200, 10_000]);
        let mut cuts: Vec<u32> = (1..count).map(|_| self.rng.u32(1..steps)).chain([0, steps]).collect();
        cuts.sort();
        let mut percentages: Vec<f64> =
            cuts.windows(2).map(|cut| f64::from(cut[1] - cut[0]) * 100.0 / f64::from(steps)).collect();
        if count > 1 && self.chance(3) {
            percentages[0] += self.pick(&[-0.05, -0.04, 0.04, 0.05]);
        }
        percentages
    }

    /// Returns the memory that the queue's children can share out, if that is absolute.
    fn write_capacity(&mut self, path: &str, label: &str, form: Form, percent: f64) -> u32 {
        let whole = if let Form::Absolute(whole) = form { whole } else { 131_072 };
        let memory = ((f64::from(whole) * percent / 100.0) as u32).max(1);
        let form = if form == Form::Mixed {
            self.pick(&[Form::Percent, Form::Weight, Form::Absolute(0), Form::Mixed])
        } else {
            form
        };
        let capacity = match form {
            Form::Percent => number(percent, 2) + if percent.fract() == 0.0 && self.chance(15) { ".0" } else { "" },
            Form::Weight => format!("{}w", self.pick(&["1", "1", "2", "3", "5", "0.5", "2.5", "10", "0"])),
            Form::Absolute(_) => self.resources(memory),
            Form::Mixed => {
                let memory = self.pick(&[memory.to_string(), format!("{}%", number(percent, 2)), "2w".into()]);
                format!("[memory={memory}, vcores={}]", self.pick(&["4", "12", "25%", "60%", "1w", "3w"]))
            }
        };
        self.set(path, &labelled(label, "capacity"), capacity);
        if self.chance(40) {
            let maximum = match form {
                Form::Absolute(_) if self.chance(90) => {
                    self.resources(if path.matches('.').count() > 1 { whole } else { whole * 2 })
                }
                Form::Mixed => {
                    self.pick(&["[memory=80%,vcores=50%]", "[memory=65536,vcores=90%]", "[memory=40Gi]"]).into()
                }
                _ if label.is_empty() && self.chance(15) => "-1".into(),
                _ if self.chance(50) => "100".into(),
                _ => self.rng.u32(percent.clamp(0.0, 100.0).ceil() as u32..=100).to_string(),
            };
            self.set(path, &labelled(label, "maximum-capacity"), maximum);
        }
        memory
    }

    fn resources(&mut self, memory: u32) -> String {
        let vcores = memory / self.pick(&[4096, 4096, 4096, 4096, 4096, 4096, 8192, 3000]);
        match self.rng.u32(..10) {
            0 if memory.is_multiple_of(1024) => format!("[memory={}Gi,vcores={vcores}]", memory / 1024),
            1 => format!("[memory={memory}Mi, vcores={vcores}]"),
            2 => format!("[vcores={vcores},memory={memory}]"),
            _ => format!("[memory={memory},vcores={vcores}]"),
        }
    }
}
