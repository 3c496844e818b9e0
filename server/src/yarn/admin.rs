//! Orders to the ResourceManager, by our own RPC or by a program.

use std::time::Duration;

use anyhow::{anyhow, ensure};
use queuewright_app::protocol::Refresh;

use super::{rmadmin, rpc};
use crate::pipeline::Journal;

pub enum Admin {
    /// `HOST:PORT` of each ResourceManager.
    Rpc(Vec<String>),
    /// A program and its first arguments, and the user to name in its environment.
    Program(Vec<String>, Option<String>),
}

pub enum Fault {
    /// The request did not reach a ResourceManager.
    NotSent(String),
    Lost(String),
    /// The message of the ResourceManager's exception.
    Remote(String),
}

/// Who the ResourceManager takes us for.
pub struct Identity {
    pub user: String,
    pub groups: Vec<String>,
}

impl Fault {
    pub fn says(&self, fragment: &str) -> bool {
        matches!(self, Self::Remote(message) if message.contains(fragment))
    }

    pub fn is_standby(&self) -> bool {
        self.says("is not Active!")
    }
}

impl Admin {
    /// Only an admin may ask for groups, so this is also a harmless proof of the right to refresh.
    pub fn identify(&self, user: &str, limit: Duration, journal: &Journal) -> Result<Identity, Fault> {
        let identity = match self {
            Self::Program(words, named) => rmadmin::identify(words, named.as_deref(), None, user, limit, journal)?,
            Self::Rpc(addresses) => on_active(addresses, "getGroupsForUser", journal, |address| {
                Ok(Identity { user: user.into(), groups: rpc::groups(address, user, user, limit)? })
            })?,
        };
        journal.say(format!("{} is an admin there", identity.user));
        Ok(identity)
    }

    /// Someone's groups, asked for as `user`.
    pub fn groups_of(&self, name: &str, user: &str, limit: Duration) -> anyhow::Result<Vec<String>> {
        // The name may pass through ssh's shell, and the ResourceManager hands it to `id`.
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c)) && !name.starts_with('-');
        ensure!(
            is_plain && (1..=256).contains(&name.len()),
            "Groups are looked up only for a name of letters, digits and . _ - @. Type the groups instead"
        );
        let journal = &Journal::new(String::new(), &[]);
        let groups = match self {
            Self::Program(words, named) => {
                rmadmin::identify(words, named.as_deref(), Some(name), name, limit, journal).map(|found| found.groups)
            }
            Self::Rpc(addresses) => {
                on_active(addresses, "getGroupsForUser", journal, |address| rpc::groups(address, user, name, limit))
            }
        };
        groups.map_err(|(Fault::NotSent(said) | Fault::Lost(said) | Fault::Remote(said))| {
            anyhow!("The groups of {name} could not be looked up: {said}")
        })
    }

    pub fn refresh(&self, refresh: Refresh, user: &str, limit: Duration, journal: &Journal) -> Result<(), Fault> {
        let (method, flag) = match refresh {
            Refresh::Queues => ("refreshQueues", "-refreshQueues"),
            Refresh::AdminAcls => ("refreshAdminAcls", "-refreshAdminAcls"),
            Refresh::ServiceAcls => ("refreshServiceAcls", "-refreshServiceAcl"),
        };
        match self {
            Self::Program(words, named) => rmadmin::run(words, named.as_deref(), flag, None, limit, journal).map(drop),
            Self::Rpc(addresses) => {
                on_active(addresses, method, journal, |address| rpc::order(address, user, method, limit))?;
                journal.say("accepted");
                Ok(())
            }
        }
    }
}

/// Tries each address until one is neither down nor standing by.
fn on_active<T>(
    addresses: &[String],
    method: &str,
    journal: &Journal,
    call: impl Fn(&str) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut last = Fault::NotSent("no admin address is known".into());
    for address in addresses {
        journal.say(format!("{method} at {address}"));
        last = match call(address) {
            Ok(answer) => return Ok(answer),
            Err(fault) => fault,
        };
        let (Fault::NotSent(said) | Fault::Lost(said) | Fault::Remote(said)) = &last;
        journal.say(said);
        let changes_nothing = method.starts_with("get") && matches!(last, Fault::Lost(_));
        if !(matches!(last, Fault::NotSent(_)) || last.is_standby() || changes_nothing) {
            break;
        }
    }
    Err(last)
}
