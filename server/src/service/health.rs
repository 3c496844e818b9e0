//! What probes and monitoring ask.

use std::sync::atomic::Ordering;

use queuewright_app::protocol::{Actor, Refusal, Role};

use super::{Service, refusal};
use crate::store::Tally;

impl Service {
    /// Why this server should get no traffic, in words fit for anyone.
    ///
    /// A silent scheduler is no reason: the pages must stay up to say so, and a sidecar must not take its pod out.
    pub fn why_unready(&self) -> Option<&'static str> {
        if self.patience.is_stopping.load(Ordering::Relaxed) {
            Some("The server is stopping.")
        } else if self.source.version().is_err() {
            Some("The file cannot be read.")
        } else if self.store.health().is_err() {
            Some("The data directory cannot be written.")
        } else {
            self.store.trouble().err().map(|_| "The data directory cannot be read.")
        }
    }

    pub fn tallies(&self, actor: &Actor) -> Result<Vec<Tally>, Refusal> {
        actor.require(Role::Viewer)?;
        self.store.tallies().map_err(refusal)
    }
}
