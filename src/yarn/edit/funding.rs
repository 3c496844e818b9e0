//! Moves percentages between siblings, so that their total stays as it was.

use super::Values;
use crate::edit::{EditError, Funding, refuse};
use crate::words::number;
use crate::yarn::capacity::labelled;
use crate::yarn::{Config, QueueId};

const DECIMALS: usize = 6;

impl Config {
    /// Gives `amount` percentage points to `siblings`, or takes them if it is negative.
    pub(super) fn fund(
        &self,
        siblings: &[QueueId],
        label: &str,
        amount: f64,
        who: &Funding,
    ) -> Result<Values, EditError> {
        let funders = match who {
            _ if amount == 0.0 || siblings.is_empty() => return Ok(Values::new()),
            Funding::Nobody => return Ok(Values::new()),
            Funding::AllSiblings => siblings.to_vec(),
            Funding::Sibling(path) => match self.tree.find(path).filter(|id| siblings.contains(id)) {
                Some(sibling) => vec![sibling],
                None => refuse!("{path} is not a sibling of that queue."),
            },
        };
        let total: f64 = self.percents(&funders, label)?.iter().sum();
        if total + amount < -1e-9 {
            let holder =
                if let Funding::Sibling(path) = who { format!("{path} has") } else { "The siblings have".into() };
            refuse!(
                "{holder} only {}%, so {}% cannot come from there.",
                number(total, DECIMALS),
                number(-amount, DECIMALS)
            );
        }
        self.scale(&funders, label, total + amount)
    }

    pub(super) fn fit_children(&self, queue: QueueId, label: &str) -> Result<Values, EditError> {
        self.scale(&self.tree[queue].children, label, 100.0)
    }

    fn percents(&self, queues: &[QueueId], label: &str) -> Result<Vec<f64>, EditError> {
        let percent = |&queue: &QueueId| match self.capacity(queue, label).percent() {
            Some(percent) if percent >= 0.0 => Ok(percent),
            _ => refuse!("The capacity of {} is not a percentage.", self.tree[queue].path),
        };
        queues.iter().map(percent).collect()
    }

    fn scale(&self, queues: &[QueueId], label: &str, target: f64) -> Result<Values, EditError> {
        let old = self.percents(queues, label)?;
        let field = labelled(label, "capacity");
        let pairs = queues.iter().zip(old.iter().zip(apportion(&old, target, if old.len() > 100 { 1e4 } else { 1e2 })));
        let changed = pairs.filter(|(_, (old, new))| (*old - new).abs() > 1e-9);
        Ok(changed
            .map(|(&id, (_, new))| (Config::key(&self.tree[id].path, &field), Some(number(new, DECIMALS))))
            .collect())
    }
}

/// Short decimals in proportion to `shares` that add up to exactly `target`, by largest remainder.
pub fn apportion(shares: &[f64], target: f64, steps_per_point: f64) -> Vec<f64> {
    let total: f64 = shares.iter().sum();
    let fraction = |share: &f64| if total > 0.0 { share / total } else { 1.0 / shares.len() as f64 };
    let exact: Vec<f64> = shares.iter().map(|share| fraction(share) * target * steps_per_point).collect();
    let mut steps: Vec<f64> = exact.iter().map(|exact| (exact + 1e-6).floor()).collect();
    let mut order: Vec<usize> = (0..shares.len()).collect();
    order.sort_by(|&a, &b| (exact[b] - steps[b]).total_cmp(&(exact[a] - steps[a])));
    let mut left = target * steps_per_point - steps.iter().sum::<f64>();
    for index in order {
        let extra = left.clamp(0.0, 1.0);
        steps[index] += extra;
        left -= extra;
    }
    steps.iter().map(|steps| steps / steps_per_point).collect()
}
