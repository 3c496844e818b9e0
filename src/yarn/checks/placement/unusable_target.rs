//! A placement rule names a queue that is missing, ambiguous or a parent.

use super::about;
use crate::model::{Finding, Rule, Severity};
use crate::yarn::Config;
use crate::yarn::placement::{Queues, RuleSet, fault_of_target};

pub const RULE: Rule = Rule {
    name: "unusable-placement-target",
    severity: Severity::Error,
    explanation: "A rule must name a leaf that exists, or one that an auto-creating parent can create. So removing \
                  a queue that a rule names, or giving it children, needs a change to the rule too.",
    upstream: "`MappingRuleValidationContextImpl`; 3.4 and 3.5. `UserGroupMappingPlacementRule.initialize` and \
               `AppNameMappingPlacementRule.initialize`; 3.1 to 3.3",
};

pub fn check(config: &Config, set: &RuleSet, at_start: &Queues, is_refresh: bool) -> Vec<Finding> {
    // Dynamic queues outlive a refresh, so a short name may mean something else there than at the next start.
    let at_refresh = (is_refresh && config.context.live.is_some()).then(|| Queues::after_refresh(config));
    let unusable = set.in_force().filter_map(|(index, listed)| {
        let fault = |queues| fault_of_target(listed.meaning.as_ref().ok()?, queues, config.context.hadoop);
        let finding = |predicate: String| about(&RULE, config, (index, listed), &predicate);
        match fault(at_refresh.as_ref().unwrap_or(at_start)) {
            Some(fault) => Some(finding(format!("is refused: {fault}"))),
            None => {
                let predicate = format!("would stop the ResourceManager's next start: {}", fault(at_start)?);
                Some(Finding { latent: true, ..finding(predicate) })
            }
        }
    });
    unusable.collect()
}
