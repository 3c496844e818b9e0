//! What a draft would do to the applications that the scheduler remembers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use queuewright_app::protocol::Refusal;
use queuewright_core::workbench::{Config, PastApplication, Replay, replay};

use super::{Service, refusal};
use crate::locked;

/// Every review within this time shares one list, which costs the scheduler a walk through all of its applications.
const FRESH: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Remembered(Mutex<Option<Recall>>);

struct Recall {
    at: Instant,
    /// A failure is remembered too, or each review in turn would wait for a silent scheduler.
    applications: Result<Arc<[PastApplication]>, Refusal>,
    groups: HashMap<String, Option<Vec<String>>>,
}

impl Service {
    /// `None` if the scheduler keeps no such list.
    pub(super) fn replay_through(&self, text: &str) -> Result<Option<Replay>> {
        // One replay at a time, so that many browsers cannot crowd the scheduler or the processor.
        let mut remembered = locked(&self.remembered.0);
        let recall = match remembered.take().filter(|recall| recall.at.elapsed() < FRESH) {
            Some(recall) => recall,
            None => {
                let Some(applications) = self.source.applications().transpose() else { return Ok(None) };
                Recall {
                    at: Instant::now(),
                    applications: applications.map(Arc::from).map_err(refusal),
                    groups: HashMap::new(),
                }
            }
        };
        let recall = remembered.insert(recall);
        let (_, base) = self.current_config()?;
        let draft = Config::read(text, base.context.clone())?;
        let (applications, deadline) = (recall.applications.clone()?, Instant::now() + self.source.limits().question);
        let Some((base, draft)) = base.yarn().zip(draft.yarn()) else { return Ok(None) };
        let groups = |user: &str| {
            if !recall.groups.contains_key(user) && Instant::now() < deadline {
                recall.groups.insert(user.into(), self.source.groups(user).ok().flatten());
            }
            recall.groups.get(user)?.clone()
        };
        Ok(Some(replay(base, draft, &applications, groups)))
    }
}
