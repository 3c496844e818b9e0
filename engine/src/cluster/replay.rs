//! What a draft would do to the applications that the scheduler remembers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use queuewright_core::facade::Config;
use queuewright_core::yarn::{PastApplication, Replay, replay};
use queuewright_protocol::{Actor, Error, Role};

use super::poller::Poller;
use crate::setup::Setup;
use crate::{error_of, locked};

/// Reviews share a list for up to this time, since it costs the scheduler a walk through all of its applications.
const FRESH: Duration = Duration::from_secs(15);
/// A short list costs nothing, and one more application in it changes the answer.
const SHARED_FROM: usize = 100;

pub struct Replays {
    setup: Arc<Setup>,
    poller: Arc<Poller>,
    remembered: Mutex<Option<Recall>>,
}

struct Recall {
    at: Instant,
    /// A failure is remembered too, or each review in turn would wait for a silent scheduler.
    applications: Result<Arc<[PastApplication]>, Error>,
    groups: HashMap<String, Option<Vec<String>>>,
}

impl Replays {
    pub(super) fn of(setup: &Arc<Setup>, poller: &Arc<Poller>) -> Self {
        Self { setup: setup.clone(), poller: poller.clone(), remembered: Mutex::default() }
    }

    /// `None` if the scheduler keeps no such list.
    pub fn through(&self, actor: &Actor, text: &str) -> Result<Option<Replay>> {
        actor.require(Role::Viewer)?;
        // One replay at a time, so that many browsers cannot crowd the scheduler or the processor.
        let mut remembered = locked(&self.remembered);
        let recall = match remembered.take().filter(|recall| recall.at.elapsed() < FRESH) {
            Some(recall) if !recall.applications.as_ref().is_ok_and(|all| all.len() < SHARED_FROM) => recall,
            recent => {
                let Some(applications) = self.setup.control.applications().transpose() else { return Ok(None) };
                let applications = applications.map(Arc::from).map_err(error_of);
                match recent {
                    Some(recent) => Recall { applications, ..recent },
                    None => Recall { at: Instant::now(), applications, groups: HashMap::new() },
                }
            }
        };
        let recall = remembered.insert(recall);
        let (_, base) = self.poller.current_config()?;
        let draft = Config::read(text, base.context.clone())?;
        let (applications, deadline) =
            (recall.applications.clone()?, Instant::now() + self.setup.settings.timeouts.question);
        let Some((base, draft)) = base.yarn().zip(draft.yarn()) else { return Ok(None) };
        let groups = |user: &str| {
            if !recall.groups.contains_key(user) && Instant::now() < deadline {
                recall.groups.insert(user.into(), self.setup.control.groups(user).ok().flatten());
            }
            recall.groups.get(user)?.clone()
        };
        Ok(Some(replay(base, draft, &applications, groups)))
    }
}
