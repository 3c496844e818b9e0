//! Following a failover or a restart that falls in the middle of an apply.

use std::time::{Duration, Instant, SystemTime};

use queuewright_app::protocol::{Ending, Outcome};

use super::{Change, Journal, Pipeline, ending};

impl Pipeline<'_> {
    /// How long a failover may take. `None` where there is no standby.
    pub(super) fn failover_limit(&self) -> Option<Duration> {
        self.target.pair().filter(|pair| pair.members > 1).map(|pair| pair.failover_limit)
    }

    /// Looks at what runs, waiting for the next active scheduler if the last one has just gone.
    pub(super) fn look_across_failover(&mut self, journal: &Journal) -> bool {
        let (since, limit) = (Instant::now(), self.failover_limit().unwrap_or_default());
        let mut could_look = self.target.look(journal);
        if self.target.has_lost_sight() && since.elapsed() < limit {
            journal.say("waiting for one to become active");
        }
        while self.target.has_lost_sight() && since.elapsed() < limit && self.patience.pause(since) {
            could_look = self.target.look(&Journal::silent());
        }
        could_look
    }

    /// The reason to go back, if it may be the new file that keeps every scheduler from starting or taking over.
    pub(super) fn fruitless_wait(&self, change: &mut Change) -> Option<Ending> {
        let Some(pair) = self.target.pair().filter(|_| self.target.is_leaderless()) else {
            change.intent.leaderless_since = None;
            return None;
        };
        let waited = change.intent.leaderless_since.get_or_insert_with(SystemTime::now).elapsed().unwrap_or_default();
        let detail =
            "A ResourceManager neither starts nor takes over on a file that it refuses. Its log says whether it tried.";
        (waited >= pair.failover_limit || !change.intent.errors.is_empty())
            .then(|| ending(Outcome::Unreachable, "No ResourceManager became active on the new file.", detail))
    }
}
