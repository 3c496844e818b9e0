//! The ResourceManager's web interface, which we only ever read.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use queuewright_core::workbench::{PastApplication, Running, file_is_ignored};
use serde_json::Value;
use ureq::Agent;
use ureq::tls::TlsConfig;

use super::{applications, scheduler_reply};
use crate::pipeline::Journal;

/// A queue takes about 10 kB.
const MAX_REPLY_BYTES: u64 = 1 << 30;

pub struct Rest {
    pub urls: Vec<String>,
    user: String,
    agent: Agent,
}

/// The ResourceManager that is in charge.
#[derive(Clone)]
pub struct Active {
    url: String,
    started_on: Value,
    pub version: String,
    /// Why, by its own settings, it does not read the file.
    pub file_is_ignored: Option<String>,
}

/// Why none is.
pub enum Silence {
    Standby,
    Unreachable(String),
}

/// It takes no proxy from the environment and follows no redirect, so it only talks to the addresses that it is given.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
pub fn http_client() -> Agent {
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
    config.max_idle_connections(0).tls_config(tls.build()).build().into()
}

impl Rest {
    pub fn new(urls: Vec<String>, user: String) -> Self {
        Self { urls, user, agent: http_client() }
    }

    /// Finds the active ResourceManager. Its settings are asked for only if it is not the `known` one.
    pub fn active(&self, known: Option<&Active>, limit: Duration, journal: &Journal) -> Result<Active, Silence> {
        let (mut faults, mut has_standby) = (Vec::new(), false);
        for url in &self.urls {
            journal.say(format!("GET {url}/ws/v1/cluster/info"));
            let info = self.json(url, "/ws/v1/cluster/info", None, limit).and_then(|mut reply| {
                let info = reply.get_mut("clusterInfo").map(Value::take);
                info.with_context(|| format!("{url} is not a ResourceManager"))
            });
            let info = match info {
                Ok(info) => info,
                Err(error) => {
                    journal.say(format!("{error:#}"));
                    faults.push(format!("{error:#}."));
                    continue;
                }
            };
            let [version, state] =
                ["resourceManagerVersion", "haState"].map(|name| info[name].as_str().unwrap_or("unknown"));
            journal.say(format!("version {version}, haState {state}"));
            match (state, known.filter(|known| known.url == *url && known.started_on == info["startedOn"])) {
                ("ACTIVE", Some(known)) => return Ok(known.clone()),
                ("ACTIVE", None) => {
                    let (started_on, file_is_ignored) = (info["startedOn"].clone(), self.file_is_ignored(url, limit));
                    return Ok(Active { url: url.clone(), started_on, version: version.into(), file_is_ignored });
                }
                ("STANDBY", _) => has_standby = true,
                _ => faults.push(format!("{url} is not ready: its state is {state}.")),
            }
        }
        Err(if has_standby { Silence::Standby } else { Silence::Unreachable(faults.join(" ")) })
    }

    pub fn running(&self, active: &Active, limit: Duration, journal: &Journal) -> Result<Running> {
        journal.say(format!("GET {}/ws/v1/cluster/scheduler", active.url));
        let reply = self.get(&active.url, "/ws/v1/cluster/scheduler", None, limit)?;
        scheduler_reply::parse(&reply).with_context(|| format!("The queues that {} shows cannot be read", active.url))
    }

    pub fn applications(&self, active: &Active, limit: Duration) -> Result<Vec<PastApplication>> {
        let unwanted = ("deSelects", "resourceRequests");
        applications::parse(&self.get(&active.url, "/ws/v1/cluster/apps", Some(unwanted), limit)?)
    }

    /// The account that the ResourceManager's process runs as, which is an admin whatever the list says.
    pub fn own_user(&self, active: &Active, limit: Duration) -> Option<String> {
        let query = ("get", "java.lang:type=Runtime::SystemProperties");
        let reply = self.json(&active.url, "/jmx", Some(query), limit).ok()?;
        let properties = reply["beans"][0]["SystemProperties"].as_array()?;
        Some(properties.iter().find(|property| property["key"] == "user.name")?["value"].as_str()?.into())
    }

    fn file_is_ignored(&self, url: &str, limit: Duration) -> Option<String> {
        file_is_ignored(|key| {
            let reply = self.json(url, "/conf", Some(("name", key)), limit).ok()?;
            reply["property"]["value"].as_str().map(String::from)
        })
    }

    fn json(&self, url: &str, path: &str, query: Option<(&str, &str)>, limit: Duration) -> Result<Value> {
        serde_json::from_str(&self.get(url, path, query, limit)?).with_context(|| format!("{url}{path} is not JSON"))
    }

    fn get(&self, url: &str, path: &str, query: Option<(&str, &str)>, limit: Duration) -> Result<String> {
        let request = self.agent.get(format!("{url}{path}")).query_pairs(query).query("user.name", &self.user);
        let request = request.header("Accept", "application/json").config().timeout_global(Some(limit)).build();
        let silent = |error| match error {
            ureq::Error::Timeout(_) => anyhow::anyhow!("{url} gave no answer within {limit:?}"),
            ureq::Error::Io(error) => anyhow::anyhow!("{url} does not answer: {error}"),
            other => anyhow::anyhow!("{url} does not answer: {other}"),
        };
        let mut reply = request.call().map_err(silent)?;
        match reply.status().as_u16() {
            200 => reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_string().map_err(silent),
            401 => bail!("{url} asks for Kerberos or another sign-in, which Queuewright does not speak"),
            _ => bail!("{url}{path} answers {}", reply.status()),
        }
    }
}
