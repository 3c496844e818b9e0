//! One background poll of the scheduler serves every browser, so that no request waits long for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::Result;
use queuewright_core::facade::Config;
use queuewright_core::model::Context;
use queuewright_protocol::{Link, Outcome};

use crate::control::Poll;
use crate::files::Content;
use crate::locked;
use crate::setup::Setup;

const INTERVAL: Duration = Duration::from_secs(2);
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(60);

/// How long a status waits for a file that has just changed to be compared with the scheduler.
const COMPARISON_WAIT: Duration = Duration::from_secs(2);
const NOT_COMPARED: &str = "The file has just changed, and is not compared with the running queues yet.";
/// Callers within this time share a poll.
const ROUND: Duration = Duration::from_millis(250);

pub struct Poller {
    setup: Arc<Setup>,
    is_watching: AtomicBool,
    seen: Mutex<Option<Seen>>,
    last_asked: Mutex<Option<Instant>>,
    /// Since when a caller has known of a version that no poll has compared.
    outdated_since: Mutex<Option<Instant>>,
}

struct Seen {
    poll: Arc<Poll>,
    /// The version of the file when the poll began.
    version: Option<String>,
    /// When the poll began.
    began: Instant,
    /// Counts the changes of the live queues. It starts from the clock, since an open page outlasts a restart.
    stamp: u64,
}

impl Poller {
    pub(super) fn of(setup: &Arc<Setup>) -> Self {
        let (is_watching, seen, last_asked, outdated_since) = Default::default();
        Self { setup: setup.clone(), is_watching, seen, last_asked, outdated_since }
    }

    /// Says that a thread calls [`Self::poll`] and [`Self::pause`] in turn from now on.
    pub(super) fn begin_watching(&self) {
        self.is_watching.store(true, Ordering::Relaxed);
    }

    /// Waits until the poll after the one that `began` is due.
    pub(super) fn pause(&self, began: Instant, is_up: bool) {
        // A large tree costs the scheduler time under its lock.
        let busy_interval = if is_up { INTERVAL.max(began.elapsed() * 5) } else { INTERVAL };
        let is_watched = || locked(&self.last_asked).is_some_and(|asked| asked > began);
        let is_outdated = || locked(&self.outdated_since).is_some();
        while !is_outdated() && began.elapsed() < if is_watched() { busy_interval } else { UNWATCHED_INTERVAL } {
            sleep(Duration::from_millis(100));
        }
    }

    /// What `stored_texts` are read with, and the queues that the last poll saw.
    pub(super) fn live_context(&self, stored_texts: &[&str], partition: Option<String>) -> Arc<Context> {
        let context = self.setup.judge.context(stored_texts).with_live(self.latest().live.clone());
        Arc::new(Context { partition: partition.or(context.partition), ..context })
    }

    /// The storage as it is now, read with those queues.
    pub(super) fn current_config(&self) -> Result<(Content, Config)> {
        let content = self.setup.storage.read()?;
        let text = content.text()?;
        let context = self.live_context(&[&text], None);
        Ok((content, Config::read(text, context)?))
    }

    pub(super) fn latest(&self) -> Arc<Poll> {
        self.stamped().0
    }

    /// For an answer about this moment. With no page open, the latest poll may be a minute old.
    pub(super) fn fresh(&self) -> Arc<Poll> {
        // Callers in quick succession share a poll, since a large tree costs the scheduler time under its lock.
        let asked = Instant::now();
        let is_stale = || {
            let seen = locked(&self.seen);
            seen.as_ref().is_none_or(|seen| seen.poll.live.is_some() && seen.began + ROUND < asked)
        };
        while self.is_watching.load(Ordering::Relaxed) && is_stale() && asked.elapsed() < COMPARISON_WAIT {
            locked(&self.outdated_since).get_or_insert(asked);
            sleep(Duration::from_millis(10));
        }
        self.latest()
    }

    /// The latest poll with its stamp, and a link whose differences are those of `version`.
    pub(super) fn latest_of(&self, version: Option<&str>, is_running: bool) -> (Arc<Poll>, u64, Link) {
        let is_outdated = || {
            let seen = locked(&self.seen);
            let is_active = |seen: &&Seen| matches!(seen.poll.link, Link::Active { .. });
            seen.as_ref().filter(is_active).is_some_and(|seen| seen.version.as_deref() != version)
        };
        // A running apply keeps the scheduler busy, and looks for itself when it ends.
        if is_outdated() && !is_running {
            let since = *locked(&self.outdated_since).get_or_insert_with(Instant::now);
            while is_outdated() && since.elapsed() < COMPARISON_WAIT {
                sleep(Duration::from_millis(10));
            }
        }
        let is_outdated = is_outdated();
        let (poll, stamp) = self.stamped();
        let link = match poll.link.clone() {
            Link::Active { version, .. } if is_outdated => {
                Link::Active { version, differences: vec![NOT_COMPARED.into()], awaits_restart: false }
            }
            link => link,
        };
        (poll, stamp, link)
    }

    fn stamped(&self) -> (Arc<Poll>, u64) {
        *locked(&self.last_asked) = Some(Instant::now());
        let seen = locked(&self.seen).as_ref().map(|seen| (seen.poll.clone(), seen.stamp));
        seen.unwrap_or_else(|| (Arc::new(self.setup.control.first_link().into()), 0))
    }

    /// So that a run's ending and the queues that it left appear together.
    pub(super) fn poll_after_run(&self, outcome: Outcome) {
        if self.is_watching.load(Ordering::Relaxed) {
            let is_silent =
                matches!(outcome, Outcome::Unreachable | Outcome::Unknown | Outcome::Written | Outcome::PullRequest);
            let limit = self.setup.settings.timeouts.question;
            self.poll(if is_silent { limit.min(INTERVAL) } else { limit });
        }
    }

    pub(super) fn poll(&self, limit: Duration) -> Arc<Poll> {
        let began = Instant::now();
        self.setup.storage.poll();
        // A data directory that takes nothing shows in the status.
        let _ = self.setup.adopt_deployed();
        let version = self.setup.storage.version().ok();
        let poll = Arc::new(self.setup.control.poll(&*self.setup.storage, limit));
        locked(&self.outdated_since).take_if(|since| *since <= began);
        let mut latest = locked(&self.seen);
        if latest.as_ref().is_none_or(|earlier| earlier.began < began) {
            let stamp = match &*latest {
                Some(earlier) => earlier.stamp + u64::from(earlier.poll.live != poll.live),
                None => UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
            };
            *latest = Some(Seen { poll: poll.clone(), version, began, stamp });
        }
        poll
    }
}
