//! One background poll of the ResourceManager serves every browser, so that no request ever waits for it.

use std::os::unix::fs::MetadataExt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread::{self, sleep};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use queuewright_app::protocol::{Link, Outcome};
use queuewright_core::workbench::{LiveTree, differences};

use super::{Service, locked};
use crate::files::Content;
use crate::pipeline::Journal;
use crate::yarn::{Active, Silence};

const INTERVAL: Duration = Duration::from_secs(2);
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(60);
const MAX_DIFFERENCES: usize = 50;

#[derive(Default)]
pub struct Watch {
    sight: Mutex<Option<Arc<Sight>>>,
    last_asked: Mutex<Option<Instant>>,
    version: Mutex<Option<(Stamp, String)>>,
}

/// Inode, length and time of last change.
type Stamp = (u64, u64, i64, i64);

/// What one poll saw.
pub struct Sight {
    began: Instant,
    pub link: Link,
    pub live: Option<LiveTree>,
    pub active: Option<Active>,
}

impl Service {
    /// Starts polling, and settling what earlier processes left.
    pub fn watch(self: &Arc<Self>) -> Result<()> {
        self.is_watching.store(true, Ordering::Relaxed);
        // Another process may be at it, or the file may be gone for a moment: each round tries again.
        let _ = self.resume_unsettled();
        let service = self.clone();
        thread::Builder::new().name("watch".into()).stack_size(8 << 20).spawn(move || {
            loop {
                let began = Instant::now();
                let is_up = service.look(service.yarn.limits.question);
                // A large tree costs the ResourceManager time under its scheduler's lock.
                let busy_interval = if is_up { INTERVAL.max(began.elapsed() * 5) } else { INTERVAL };
                let is_watched = || locked(&service.watch.last_asked).is_some_and(|asked| asked > began);
                while began.elapsed() < if is_watched() { busy_interval } else { UNWATCHED_INTERVAL } {
                    sleep(Duration::from_millis(100));
                }
                let _ = service.resume_unsettled();
            }
        })?;
        Ok(())
    }

    pub(super) fn sight(&self) -> Arc<Sight> {
        *locked(&self.watch.last_asked) = Some(Instant::now());
        locked(&self.watch.sight).clone().unwrap_or_else(|| {
            let link = match (&self.yarn.rest, &self.yarn.admin) {
                (Some(_), _) => Link::Connecting,
                (None, Some(_)) => Link::Unreachable { reason: "Its web address is not known: give --rm-url.".into() },
                (None, None) => Link::FileOnly,
            };
            Arc::new(Sight { began: Instant::now(), link, live: None, active: None })
        })
    }

    pub(super) fn active(&self) -> Option<Active> {
        locked(&self.watch.sight).as_ref()?.active.clone()
    }

    /// So that a run's ending and the queues that it left appear together.
    pub(super) fn look_after_run(&self, outcome: Outcome) {
        if self.is_watching.load(Ordering::Relaxed) {
            let is_silent = matches!(outcome, Outcome::Unreachable | Outcome::Unknown);
            let limit = self.yarn.limits.question;
            self.look(if is_silent { limit.min(INTERVAL) } else { limit });
        }
    }

    /// Gives whether the ResourceManager answered.
    fn look(&self, limit: Duration) -> bool {
        let Some(rest) = &self.yarn.rest else { return false };
        let (began, known, silent) = (Instant::now(), self.active(), Journal::new(String::new(), &[]));
        let mut sight = Sight { began, link: Link::Standby, live: None, active: known.clone() };
        match rest.active(known.as_ref(), limit, &silent) {
            Err(Silence::Standby) => {}
            Err(Silence::Unreachable(reason)) => sight.link = Link::Unreachable { reason },
            Ok(active) => {
                match rest.running(&active, limit, &silent) {
                    Err(error) => sight.link = Link::Unreachable { reason: format!("{error:#}.") },
                    Ok(running) => {
                        let config =
                            Content::read(&self.yarn.path).and_then(|file| self.yarn.config(&file, Some(&active)));
                        let mut differences = match config {
                            Ok(config) => differences(&config, &running),
                            Err(error) => vec![format!("The file cannot be read: {error:#}")],
                        };
                        differences.truncate(MAX_DIFFERENCES);
                        sight.link = Link::Active { version: active.version.clone(), differences };
                        sight.live = Some(running.tree);
                    }
                }
                sight.active = Some(active);
            }
        }
        let is_up = sight.live.is_some();
        let mut latest = locked(&self.watch.sight);
        if latest.as_ref().is_none_or(|latest| latest.began < began) {
            *latest = Some(Arc::new(sight));
        }
        is_up
    }

    /// Hashes the file only when it has changed.
    pub(super) fn version_on_disk(&self) -> Result<String> {
        let path = &self.yarn.path;
        let file = path.metadata().with_context(|| format!("{} cannot be read", path.display()))?;
        let stamp = (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
        let mut known = locked(&self.watch.version);
        if let Some((_, version)) = known.as_ref().filter(|(seen, _)| *seen == stamp) {
            return Ok(version.clone());
        }
        // Time stamps are coarse, so a fresh one could also be that of the next write.
        let is_settled = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() as i64 > file.ctime() + 2;
        let version = Content::read(path)?.version;
        *known = is_settled.then(|| (stamp, version.clone()));
        Ok(version)
    }
}
