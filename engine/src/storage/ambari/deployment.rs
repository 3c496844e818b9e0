//! What is on the ResourceManager hosts, beside what Ambari has saved.
//!
//! Ambari does not say which versions a host has. But each start, restart and refresh writes the versions of that moment.

use queuewright_core::plan::{Override, OwnerState, Undeployed};

use super::api::{Ambari, Host, QUEUES, ServiceVersion, Tags, Task};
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

/// Those of the other files that a refresh writes.
pub fn other_tags(tags: &Tags) -> [Option<&String>; ALSO_WRITTEN.len()] {
    ALSO_WRITTEN.map(|kind| tags.get(kind))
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
        let (overrides, group_tags) = self.overrides(&hosts)?;
        let digest = Content::new(format!("{:?}", (other_tags(current), group_tags)).into_bytes()).version[..16].into();
        let mut state = OwnerState { overrides, digest, ..OwnerState::default() };
        let Some(time) = self.last_deployed_at(&hosts) else {
            state.is_deployment_unknown = hosts.iter().any(|host| host.stale_configs);
            return Ok(Deployment { hosts, queues: None, state });
        };
        let (versions, of_groups): (Vec<_>, Vec<_>) =
            self.service_versions(&SERVICES)?.into_iter().partition(|one| one.group_id.is_none_or(|group| group < 0));
        let mut deployed = current.clone();
        for service in SERVICES {
            let (earlier, later): (Vec<_>, Vec<_>) =
                versions.iter().filter(|one| one.service_name == service).partition(|one| one.createtime <= time);
            if let Some(then) =
                earlier.iter().max_by_key(|one| one.service_config_version).filter(|_| !later.is_empty())
            {
                deployed.extend(self.tags_of(then)?);
            }
        }
        let values = |tags: &Tags, kind: &str| tags.get(kind).map(|tag| self.values(kind, tag)).transpose();
        for kind in ALSO_WRITTEN.into_iter().filter(|kind| deployed.get(*kind) != current.get(*kind)) {
            let [then, now] = [values(&deployed, kind)?, values(current, kind)?].map(Option::unwrap_or_default);
            let keys = now.keys_that_differ(&then);
            state.undeployed.extend((!keys.is_empty()).then(|| Undeployed { file: kind.into(), keys }));
        }
        for Override { group, file, keys, .. } in &state.overrides {
            let is_later = |one: &ServiceVersion| one.createtime > time && one.group_name.as_ref() == Some(group);
            let edit = Undeployed { file: format!("{file} in the config group {group}"), keys: keys.clone() };
            state.undeployed.extend(of_groups.iter().any(is_later).then_some(edit));
        }
        let queues = values(&deployed, QUEUES)?.and_then(|values| Values::content(&values).ok());
        Ok(Deployment { hosts, queues, state })
    }

    /// Of the host that is furthest behind. `None` if that is too long ago, or Ambari does not list its operations in time.
    fn last_deployed_at(&self, hosts: &[Host]) -> Option<i64> {
        let mut tasks = self.recent_tasks().ok()?;
        tasks.retain(deploys);
        let on = |host: &Host| {
            tasks.iter().filter(|task| task.host_name == host.host_name).map(|task| task.start_time).max()
        };
        hosts.iter().map(on).min()?
    }

    /// With their tags.
    fn overrides(&self, resource_managers: &[Host]) -> Result<(Vec<Override>, Vec<String>), CallFault> {
        let (mut found, mut tags) = (Vec::new(), Vec::new());
        for group in self.groups()? {
            let mut hosts: Vec<String> = group.hosts.into_iter().map(|host| host.host_name).collect();
            hosts.retain(|name| resource_managers.iter().any(|host| host.host_name == *name));
            let bears = |kind: &str| !hosts.is_empty() && (kind == QUEUES || ALSO_WRITTEN.contains(&kind));
            for own in group.desired_configs.into_iter().filter(|own| bears(&own.r#type)) {
                let keys: Vec<String> = self.values(&own.r#type, &own.tag)?.properties.keys().cloned().collect();
                let one = Override { group: group.group_name.clone(), hosts: hosts.clone(), file: own.r#type, keys };
                found.extend((!one.keys.is_empty()).then_some(one));
                tags.push(own.tag);
            }
        }
        Ok((found, tags))
    }
}
