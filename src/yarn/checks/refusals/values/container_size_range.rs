//! The cluster's smallest container is empty, or larger than its largest.

use crate::model::{Finding, Rule, Severity};
use crate::yarn::java;
use crate::yarn::scheduler::{ALLOCATION_KEYS, Model, When};

pub const RULE: Rule = Rule {
    name: "container-size-range",
    severity: Severity::Error,
    explanation: "`yarn.scheduler.minimum-allocation-mb` and `-vcores` must be above 0, and no more than the \
        matching maximum.",
    upstream: "`CapacitySchedulerConfigValidator.validateMemoryAllocation` and `validateVCores`; 3.1 to 3.5",
};

pub fn check(model: &Model) -> Vec<Finding> {
    let amount = |(key, default): (&str, i32)| model.value(key).map_or(Some(default), |value| java::parse_int(&value));
    let finding = |[minimum, maximum]: [(&str, i32); 2]| {
        let (smallest, largest) = (amount(minimum)?, amount(maximum)?);
        let message = match smallest {
            ..=0 => format!("{} is {smallest}, and must be above 0.", minimum.0),
            _ if smallest > largest => format!("{} is {smallest}, above the maximum of {largest}.", minimum.0),
            _ => return None,
        };
        let key = if model.config.raw(minimum.0).is_some() { minimum.0 } else { maximum.0 };
        Some(model.refusal_of_key(&RULE, key, When::Now, message))
    };
    ALLOCATION_KEYS.into_iter().filter_map(finding).collect()
}
