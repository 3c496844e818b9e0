//! The file or the ConfigMap as a target of the pipeline. The scheduler loads by itself, so to activate is to wait.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use queuewright_app::protocol::{Ending, Outcome, Refresh};
use queuewright_core::workbench::{
    Config, Confirmation, Context, Finding, Observation, Scheduler, Severity, access_diff, changes, check, count,
};
use serde_json::Value;

use super::config_map::Seen;
use super::read_back::{Expected, short};
use super::rest::{Loaded, Rest, Running};
use super::{Home, YuniKorn};
use crate::files::{Content, Hold, LockedFile, WriteOptions};
use crate::pipeline::{Job, Journal, Reply, Target, WriteFault, ending};
use crate::service::Source;

const POLL: Duration = Duration::from_millis(200);
pub const HOT_REFRESH_IS_OFF: &str =
    "service.enableConfigHotRefresh is false. Switch it on and restart the scheduler, or write with --refresh none.";

pub struct QueuesTarget {
    source: Arc<YuniKorn>,
    lock: LockedFile,
    running: Option<Running>,
    /// The ConfigMap before our first write.
    first: Option<Seen>,
    /// The first write is the change, and a second takes it back.
    writes: usize,
}

fn unreachable(detail: impl Into<String>) -> Ending {
    ending(Outcome::Unreachable, "The scheduler cannot be reached.", detail)
}

impl QueuesTarget {
    pub fn lock(source: Arc<YuniKorn>, wait: Duration) -> Result<Self> {
        Ok(Self { lock: LockedFile::open(source.home.anchor(), wait)?, source, running: None, first: None, writes: 0 })
    }

    fn rest(&self) -> Result<&Rest, Ending> {
        self.source.rest.as_ref().ok_or_else(|| unreachable("--yunikorn-url is not given."))
    }

    fn config(&self, content: &Content) -> Result<Config> {
        let live = self.running.as_ref().map(|running| running.tree.clone());
        let cluster = live.as_ref().map(|live| live.cluster.clone()).unwrap_or_default();
        Ok(Config::read(content.text()?, Arc::new(Context { live, cluster, ..self.source.context("") }))?)
    }

    fn both(&self, old: &Content, new: &Content) -> Option<(Config, Config)> {
        self.config(old).ok().zip(self.config(new).ok())
    }

    fn read_running(&mut self, journal: &Journal) -> Result<(), Ending> {
        self.running = None;
        let rest = self.rest()?;
        journal.say(format!("GET {}/ws/v1/config", rest.url));
        let running = rest.running(self.source.surroundings.partition.as_deref(), self.source.limits.question);
        let running = running.map_err(|error| unreachable(format!("{error:#}.")))?;
        journal.say(format!(
            "checksum {}, {}",
            short(&running.loaded.checksum),
            count(running.tree.queues.len(), "queue")
        ));
        self.running = Some(running);
        Ok(())
    }

    /// Why what was written has not arrived, as far as can be told from outside.
    fn why_not_loaded(&self, rest: &Rest, expected: &Expected, loaded: &Loaded, limit: Duration) -> String {
        let wanted = expected.checksum.as_deref().map(short).unwrap_or_default();
        let fact = match expected.has_queues(loaded) {
            true => format!("After {limit:?} it still does not show the new setting."),
            false => format!("After {limit:?} its checksum is still {}, not {wanted}.", short(&loaded.checksum)),
        };
        match (rest.objection(&expected.queues, self.source.limits.question), &self.source.home) {
            (Some(objection), _) => format!("{fact} Its validator says: {objection}"),
            (None, Home::File(..)) => {
                format!("{fact} Either nothing brings this file into its ConfigMap, or its log says why.")
            }
            (None, _) => format!("{fact} Only its log says why. It may also watch another namespace."),
        }
    }
}

impl Target for QueuesTarget {
    fn scheduler(&self) -> Scheduler {
        Scheduler::YuniKorn
    }

    fn read(&self) -> Result<Content> {
        self.source.read()
    }

    fn as_stored(&self, new: Content, _: &Job) -> Result<Content, Ending> {
        let blocked =
            |error| ending(Outcome::Blocked, "The draft cannot be stored. Nothing was written.", format!("{error:#}."));
        self.source.as_read_back(new).map_err(blocked)
    }

    fn why_read_only(&self) -> Option<String> {
        // If the question fails, the write says why.
        _ = self.source.home.map().map(|map| map.ask_why_unwritable());
        self.source.why_read_only()
    }

    fn write_if_unchanged(
        &mut self,
        version: &str,
        content: &Content,
        options: WriteOptions,
        journal: &Journal,
    ) -> Result<(), WriteFault> {
        self.writes += 1;
        match &self.source.home {
            Home::ConfigMap(map) => map.write_if_unchanged(version, content, &mut self.first, journal),
            Home::File(..) if self.read().map_err(WriteFault::Failed)?.version != version => Err(WriteFault::Changed),
            Home::File(path, _) => {
                let how = self.lock.write(&content.bytes, options);
                let how = how.with_context(|| format!("{} cannot be written", path.display()));
                journal.say(format!("{}\n{}, {}", path.display(), content.summary(), how.map_err(WriteFault::Failed)?));
                Ok(())
            }
        }
    }

    fn fence(&mut self, version: &str, journal: &Journal) -> Result<(), WriteFault> {
        self.source.home.map().map_or(Ok(()), |map| map.fence(version, journal))
    }

    fn hold(&self, current: &Content) -> Option<Hold> {
        self.lock.hold(current)
    }

    fn set_hold(&self, hold: Option<&Hold>) -> Result<()> {
        match hold {
            Some(hold) => hold.place(self.source.home.anchor())?,
            None => Hold::lift(self.source.home.anchor()),
        }
        Ok(())
    }

    fn has_scheduler(&self) -> bool {
        self.source.has_scheduler()
    }

    fn reach(&mut self, journal: &Journal) -> Result<(), Ending> {
        self.read_running(journal)?;
        match self.running.as_ref().is_some_and(|running| running.loaded.ignores_changes()) {
            true => Err(ending(Outcome::Blocked, "The scheduler does not load changes.", HOT_REFRESH_IS_OFF)),
            false => Ok(()),
        }
    }

    fn activate(&mut self, _: Refresh, _: u32, journal: &Journal) -> Reply {
        let (rest, expected) = match (self.rest(), self.read()) {
            (Ok(rest), Ok(stored)) => (rest, Expected::of(&stored)),
            (Err(why), _) => return Reply::NotTaken(why),
            (_, Err(error)) => return Reply::Lost(format!("{error:#}")),
        };
        let (limit, began) = (self.source.limits.refresh, Instant::now());
        let wanted = expected.checksum.as_deref().map_or("the built-in queues", short);
        journal.say(format!("waiting up to {limit:?} for {wanted} at {}/ws/v1/config", rest.url));
        let last = loop {
            match rest.loaded(self.source.limits.question.min(limit)) {
                Ok(loaded) if expected.has_queues(&loaded) && expected.has_setting(&loaded) => return Reply::Accepted,
                last if began.elapsed() >= limit => break last,
                _ => sleep(POLL),
            }
        };
        let reply = match last {
            Ok(loaded) => Reply::Refused(self.why_not_loaded(rest, &expected, &loaded, limit)),
            // Queues that hang or crash the scheduler would do so at each start, so they do not stay.
            Err(error) if self.writes == 1 => {
                Reply::Refused(format!("It stopped answering after the write: {error:#}."))
            }
            Err(error) => Reply::Lost(format!("{error:#}")),
        };
        if let Reply::Refused(why) | Reply::Lost(why) = &reply {
            journal.say(why);
        }
        reply
    }

    fn look(&mut self, journal: &Journal) -> bool {
        self.read_running(journal).is_ok()
    }

    fn has_lost_sight(&self) -> bool {
        self.source.rest.is_some() && self.running.is_none()
    }

    fn errors(&self, old: &Content, new: &Content, _: bool) -> Result<Vec<String>> {
        let findings = check(&self.config(new)?, self.config(old).ok().as_ref());
        let in_words =
            |Finding { line, message, .. }| line.map_or(message.clone(), |line| format!("Line {line}: {message}"));
        Ok(findings.into_iter().filter(|finding| finding.severity == Severity::Error).map(in_words).collect())
    }

    fn confirmations(&self, old: &Content, new: &Content, _: bool) -> Vec<Confirmation> {
        self.both(old, new).map(|(old, new)| access_diff(&old, &new).confirmations).unwrap_or_default()
    }

    fn changes_in_words(&self, old: &Content, new: &Content) -> Vec<String> {
        let changes = self.both(old, new).map(|(old, new)| changes(&old, &new)).unwrap_or_default();
        changes.iter().map(|change| format!("{} {}.", change.subject, change.summary)).collect()
    }

    fn confirm(&self, old: Option<&Content>, new: &Content) -> Vec<Observation> {
        let observe = |running| Expected::of(new).observations(old.map(Expected::of).as_ref(), running);
        self.running.as_ref().map(observe).unwrap_or_default()
    }

    fn refusal_in_words(&self, message: &str, _: &Content, _: &Content) -> String {
        message.into()
    }

    /// A refused reload leaves nothing that the old queues do not take back.
    fn standing(&self) -> Value {
        Value::Null
    }

    fn undoing(&self, _: &Content, _: &Value) -> Option<Content> {
        None
    }
}
