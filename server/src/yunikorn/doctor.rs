//! The links that an apply to YuniKorn depends on.

use std::time::Duration;

use queuewright_app::protocol::{Check, Probe};

use super::YuniKorn;
use super::maps::DEFAULTS;
use super::read_back::Expected;
use super::target::HOT_REFRESH_IS_OFF;
use crate::service::Source;

const READING: Probe = Probe("queues", "Reading the queues");
const WRITING: Probe = Probe("write", "Writing the queues");
const SCHEDULER: Probe = Probe("scheduler", "The scheduler");
const IN_SYNC: Probe = Probe("in-sync", "What it runs");

impl YuniKorn {
    pub(super) fn examine(&self, limit: Duration) -> Vec<Check> {
        let stored = self.read();
        let maps = self.home.map().and_then(|map| Some(map.last_seen().ok()?.maps));
        let reading = match (&stored, maps) {
            (Err(error), _) => READING.failed(format!("{error:#}"), "Check its name, and that we may read it"),
            (_, Some(maps)) if maps.defaults.is_none() => READING.warning(
                format!("We may not read {DEFAULTS}, so the settings there are not known"),
                "Grant get on it in a Role",
            ),
            (_, Some(maps)) => READING.ok(maps.origin()),
            (Ok(content), None) => READING.ok(format!("{} has {}", self.location(), content.summary())),
        };
        let writing = match (self.home.map().map(|map| map.ask_why_unwritable()), self.why_read_only()) {
            (Some(Err(error)), _) => WRITING.skipped(format!("{error:#}")),
            (_, Some(why)) => WRITING.failed(format!("{} cannot be written", self.location()), why),
            _ => WRITING.ok(format!("{} can be written", self.location())),
        };
        let Some(rest) = &self.rest else {
            return vec![reading, writing, SCHEDULER.skipped("--yunikorn-url is not given, so an apply only writes")];
        };
        let running = match rest.running(self.surroundings.partition.as_deref(), limit) {
            Ok(running) => running,
            Err(error) => {
                let mend = "Give --yunikorn-url the address of the scheduler's REST service, which has port 9080";
                return vec![reading, writing, SCHEDULER.unreachable(format!("{error:#}"), mend)];
            }
        };
        let scheduler = match running.loaded.ignores_changes() {
            true => SCHEDULER.failed("It does not load changes while it runs", HOT_REFRESH_IS_OFF),
            false => SCHEDULER.ok(format!("{} answers", rest.url)),
        };
        let in_sync = match stored.map(|content| Expected::of(&content).differences(&running)) {
            Err(_) => IN_SYNC.skipped("The queues cannot be read"),
            Ok(differences) if differences.is_empty() => IN_SYNC.ok("It runs the stored queues"),
            Ok(differences) => IN_SYNC.warning(
                differences.join(" "),
                "The scheduler's log says whether it refused the stored queues. If it did, its next start may fail",
            ),
        };
        vec![reading, writing, scheduler, in_sync]
    }
}
