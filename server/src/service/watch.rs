//! One background poll of the scheduler serves every browser, so that no request ever waits for it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::Result;
use queuewright_app::protocol::Outcome;

use super::{Service, Sight};
use crate::locked;

const INTERVAL: Duration = Duration::from_secs(2);
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Watch {
    /// With the time at which that look began.
    sight: Mutex<Option<(Instant, Arc<Sight>)>>,
    last_asked: Mutex<Option<Instant>>,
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
                let is_up = service.look(service.source.limits().question);
                // A large tree costs the scheduler time under its lock.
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
        let seen = locked(&self.watch.sight).as_ref().map(|(_, sight)| sight.clone());
        seen.unwrap_or_else(|| Arc::new(Sight { link: self.source.link_unseen(), ..Sight::default() }))
    }

    /// So that a run's ending and the queues that it left appear together.
    pub(super) fn look_after_run(&self, outcome: Outcome) {
        if self.is_watching.load(Ordering::Relaxed) {
            let is_silent = matches!(outcome, Outcome::Unreachable | Outcome::Unknown);
            let limit = self.source.limits().question;
            self.look(if is_silent { limit.min(INTERVAL) } else { limit });
        }
    }

    /// Gives whether the scheduler answered.
    fn look(&self, limit: Duration) -> bool {
        let began = Instant::now();
        let sight = self.source.look(limit);
        let is_up = sight.live.is_some();
        let mut latest = locked(&self.watch.sight);
        if latest.as_ref().is_none_or(|(earlier, _)| *earlier < began) {
            *latest = Some((began, Arc::new(sight)));
        }
        is_up
    }
}
