//! What is on the ResourceManager hosts, beside what Ambari has saved.
//!
//! Ambari does not say which versions a host has. But each start, restart and refresh writes the versions of that moment.

use queuewright_core::plan::{Override, OwnerState, Undeployed};

use super::api::{Ambari, Host, QUEUES, Tags, Task};
use super::values::Values;
use crate::files::Content;
use crate::http_client::CallFault;

const SERVICES: [&str; 3] = ["YARN", "HDFS", "MAPREDUCE2"];
/// The other configuration types that a refresh of the queues writes to the host.
const ALSO_WRITTEN: [&str; 10] = [
    "yarn-site",
    "core-site",
    "resource-types",
    "hdfs-site",
    "mapred-site",
    "yarn-env",
    "mapred-env",
    "container-executor",
    "ssl-client",
    "ssl-server",
];

#[derive(Clone)]
pub struct Deployment {
    pub hosts: Vec<Host>,
    /// The queues of the last start, restart or refresh, if that is known.
    pub queues: Option<Content>,
    pub state: OwnerState,
}

fn deploys(task: &Task) -> bool {
    let name = task.custom_command_name.as_deref().unwrap_or(&task.command);
    task.role == "RESOURCEMANAGER"
        && task.status == "COMPLETED"
        && ["START", "RESTART", "REFRESHQUEUES"].contains(&name)
}

impl Ambari {
    pub fn deployment(&self, current: &Tags) -> Result<Deployment, CallFault> {
        let hosts = self.resource_managers()?;
        let digest =
            Content::new(format!("{:?}", ALSO_WRITTEN.map(|kind| current.get(kind))).into_bytes()).version[..16].into();
        let mut state = OwnerState { overrides: self.overrides(&hosts)?, digest, ..OwnerState::default() };
        let deployed = match hosts.iter().any(|host| host.stale_configs) {
            true => self.deployed_tags(&hosts, current)?,
            false => Some(current.clone()),
        };
        let Some(deployed) = deployed else {
            return Ok(Deployment { hosts, queues: None, state: OwnerState { is_deployment_unknown: true, ..state } });
        };
        let values = |tags: &Tags, kind: &str| tags.get(kind).map(|tag| self.values(kind, tag)).transpose();
        for kind in ALSO_WRITTEN.into_iter().filter(|kind| deployed.get(*kind) != current.get(*kind)) {
            let [then, now] = [values(&deployed, kind)?, values(current, kind)?].map(Option::unwrap_or_default);
            let keys = now.keys_that_differ(&then);
            state.undeployed.extend((!keys.is_empty()).then(|| Undeployed { file: kind.into(), keys }));
        }
        let queues = values(&deployed, QUEUES)?.and_then(|values| Values::content(&values).ok());
        Ok(Deployment { hosts, queues, state })
    }

    /// Those of the host that is furthest behind. `None` if a host's last deployment is too long ago.
    fn deployed_tags(&self, hosts: &[Host], current: &Tags) -> Result<Option<Tags>, CallFault> {
        let tasks = self.recent_tasks()?;
        let last_on = |host: &Host| {
            tasks
                .iter()
                .filter(|task| task.host_name == host.host_name && deploys(task))
                .map(|task| task.start_time)
                .max()
        };
        let Some(time) = hosts.iter().map(last_on).min().flatten() else { return Ok(None) };
        let (mut tags, mut versions) = (current.clone(), self.service_versions(&SERVICES)?);
        versions.retain(|version| version.group_id.is_none_or(|group| group < 0));
        versions.sort_by_key(|version| version.service_config_version);
        for service in SERVICES {
            let (earlier, later): (Vec<_>, Vec<_>) =
                versions.iter().filter(|one| one.service_name == service).partition(|one| one.createtime <= time);
            if let Some(then) = earlier.last().filter(|_| !later.is_empty()) {
                tags.extend(self.tags_of(then)?);
            }
        }
        Ok(Some(tags))
    }

    fn overrides(&self, resource_managers: &[Host]) -> Result<Vec<Override>, CallFault> {
        let mut found = Vec::new();
        for group in self.groups()? {
            let mut hosts: Vec<String> = group.hosts.into_iter().map(|host| host.host_name).collect();
            hosts.retain(|name| resource_managers.iter().any(|host| host.host_name == *name));
            let bears = |kind: &str| !hosts.is_empty() && (kind == QUEUES || ALSO_WRITTEN[..3].contains(&kind));
            for own in group.desired_configs.into_iter().filter(|own| bears(&own.r#type)) {
                let keys: Vec<String> = self.values(&own.r#type, &own.tag)?.properties.keys().cloned().collect();
                let one = Override { group: group.group_name.clone(), hosts: hosts.clone(), file: own.r#type, keys };
                found.extend((!one.keys.is_empty()).then_some(one));
            }
        }
        Ok(found)
    }
}
