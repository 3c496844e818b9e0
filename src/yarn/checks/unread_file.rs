//! The site files say that the ResourceManager does not take its queues from this file.

use crate::model::{Finding, Rule, Severity};
use crate::yarn::hadoop::is_mutable_store;
use crate::yarn::{Config, Enforcement, STORE_KEY, java};

pub const RULES: &[Rule] = &[OTHER_SCHEDULER, MUTABLE_STORE];

const OTHER_SCHEDULER: Rule = Rule {
    name: "other-scheduler",
    severity: Severity::Warning,
    explanation: "`yarn.resourcemanager.scheduler.class` names the Fair or the FIFO Scheduler, and neither reads \
                  capacity-scheduler.xml. So there is no verdict: `check`, `plan`, `can` and `place` exit with 2. To check \
                  the file before you switch schedulers, pass `--site` with the yarn-site.xml that you will use.",
    upstream: "`ResourceManager.createScheduler`; 3.1 to 3.5",
};

const MUTABLE_STORE: Rule = Rule {
    name: "mutable-store",
    severity: Severity::Warning,
    explanation: "`yarn.scheduler.configuration.store.class` names a mutable store. The ResourceManager then refuses \
                  `yarn rmadmin -refreshQueues`, and an edit of the file changes nothing. `queuewright apply` and the \
                  editor send the change to the store instead. Only `plan` and `check --against` give this warning.",
    upstream: "`AdminService.refreshQueues`; 3.1 to 3.5",
};

pub fn check(config: &Config) -> Option<Finding> {
    config.other_scheduler().map(|_| OTHER_SCHEDULER.finding(Enforcement::of(config).sentence(config)))
}

/// For someone who may go on to refresh by hand.
pub fn refused_refresh(config: &Config) -> Option<Finding> {
    let store = config.site_value(STORE_KEY)?;
    let store = Some(java::trim(&store)).filter(|store| is_mutable_store(store))?;
    Some(MUTABLE_STORE.finding(format!(
        "The ResourceManager refuses `yarn rmadmin -refreshQueues`, because it keeps its queues in a mutable store \
         ({STORE_KEY} is {store}). Send this change with `queuewright apply`."
    )))
}
