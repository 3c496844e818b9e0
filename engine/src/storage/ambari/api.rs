//! The calls that we make to Ambari's REST API, for one cluster.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::Method;

use super::values::Values;
use crate::http_client::{CallFault, JsonApi, encoded};
use crate::locked;

pub const QUEUES: &str = "capacity-scheduler";
const CONFIGURATIONS_KEPT: usize = 64;
/// How far back we look for the ResourceManagers' last deployment.
const REQUESTS_SEARCHED: usize = 100;

/// By configuration type.
pub type Tags = BTreeMap<String, String>;

pub struct Ambari {
    /// Its base is the cluster's resource.
    pub api: JsonApi,
    /// By type and tag. A saved configuration never changes.
    known: Mutex<HashMap<(String, String), Arc<Values>>>,
}

#[derive(Clone, Deserialize)]
pub struct Host {
    pub host_name: String,
    #[serde(default)]
    pub maintenance_state: Option<String>,
    /// Whether anything was saved since its last start.
    #[serde(default)]
    pub stale_configs: bool,
}

#[derive(Deserialize)]
pub struct Group {
    pub group_name: String,
    #[serde(default)]
    pub hosts: Vec<Host>,
    #[serde(default)]
    pub desired_configs: Vec<Tagged>,
}

#[derive(Deserialize)]
pub struct Tagged {
    pub r#type: String,
    pub tag: String,
}

#[derive(Deserialize)]
pub struct ServiceVersion {
    pub service_name: String,
    pub service_config_version: u64,
    /// In milliseconds, by Ambari's clock.
    pub createtime: i64,
    /// -1 for the default group.
    pub group_id: Option<i64>,
    pub group_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Task {
    pub host_name: String,
    pub role: String,
    pub command: String,
    pub custom_command_name: Option<String>,
    pub status: String,
    pub start_time: i64,
    pub stderr: Option<String>,
}

fn list(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, CallFault> {
    T::deserialize(value).map_err(|error| CallFault::Lost(format!("Ambari's answer cannot be read: {error}")))
}

fn tasks_of(request: &Value) -> impl Iterator<Item = Result<Task, CallFault>> {
    list(&request["tasks"]).map(|task| typed(&task["Tasks"]))
}

impl Ambari {
    pub fn at(api: JsonApi) -> Self {
        Self { api, known: Mutex::default() }
    }

    /// What lies at `pointer` in each item.
    fn items<T: DeserializeOwned>(&self, path: &str, pointer: &str) -> Result<Vec<T>, CallFault> {
        let reply: Value = self.api.get(path)?;
        list(&reply["items"]).map(|item| typed(item.pointer(pointer).unwrap_or(&Value::Null))).collect()
    }

    pub fn current_tags(&self) -> Result<Tags, CallFault> {
        let reply: Value = self.api.get("?fields=Clusters/desired_configs")?;
        let desired: BTreeMap<String, Value> = typed(&reply["Clusters"]["desired_configs"])?;
        desired.into_iter().map(|(kind, one)| Ok((kind, typed(&one["tag"])?))).collect()
    }

    pub fn values(&self, kind: &str, tag: &str) -> Result<Arc<Values>, CallFault> {
        let name = (kind.to_owned(), tag.to_owned());
        if let Some(values) = locked(&self.known).get(&name) {
            return Ok(values.clone());
        }
        let found = self.items(&format!("/configurations?type={}&tag={}", encoded(kind), encoded(tag)), "")?.pop();
        let values =
            Arc::new(found.ok_or_else(|| CallFault::Lost(format!("Ambari has no {kind} with the tag {tag}")))?);
        let mut known = locked(&self.known);
        if known.len() >= CONFIGURATIONS_KEPT {
            known.clear();
        }
        known.insert(name, Arc::clone(&values));
        Ok(values)
    }

    pub fn resource_managers(&self) -> Result<Vec<Host>, CallFault> {
        let fields = "HostRoles/host_name,HostRoles/maintenance_state,HostRoles/stale_configs";
        self.items(&format!("/host_components?HostRoles/component_name=RESOURCEMANAGER&fields={fields}"), "/HostRoles")
    }

    pub fn groups(&self) -> Result<Vec<Group>, CallFault> {
        self.items("/config_groups?fields=*", "/ConfigGroup")
    }

    pub fn service_versions(&self, services: &[&str]) -> Result<Vec<ServiceVersion>, CallFault> {
        let (services, fields) =
            (services.join(","), "service_name,service_config_version,createtime,group_id,group_name");
        self.items(&format!("/configurations/service_config_versions?service_name.in({services})&fields={fields}"), "")
    }

    pub fn tags_of(&self, version: &ServiceVersion) -> Result<Tags, CallFault> {
        let (service, number) = (encoded(&version.service_name), version.service_config_version);
        let query = format!("service_name={service}&service_config_version={number}&fields=*");
        let all: Vec<Vec<Tagged>> =
            self.items(&format!("/configurations/service_config_versions?{query}"), "/configurations")?;
        Ok(all.into_iter().flatten().map(|one| (one.r#type, one.tag)).collect())
    }

    pub fn recent_tasks(&self) -> Result<Vec<Task>, CallFault> {
        let fields = ["host_name", "role", "command", "custom_command_name", "status", "start_time"];
        let fields = fields.map(|field| format!("tasks/Tasks/{field}")).join(",");
        let reply: Value = self.api.get(&format!(
            "/requests?tasks/Tasks/role=RESOURCEMANAGER&to=end&page_size={REQUESTS_SEARCHED}&fields={fields}"
        ))?;
        list(&reply["items"]).flat_map(tasks_of).collect()
    }

    /// Makes `tag` the current version of the queues. With `values` the tag must be new, and without them it must exist.
    ///
    /// Gives YARN's new version number.
    pub fn save(&self, tag: &str, values: Option<&Values>, note: &str) -> Result<Option<u64>, CallFault> {
        let mut entry = values.map_or(json!({}), |values| json!(values));
        (entry["type"], entry["tag"], entry["service_config_version_note"]) = (QUEUES.into(), tag.into(), note.into());
        let reply: Value = self.api.call(Method::PUT, "", Some(json!({"Clusters": {"desired_config": [entry]}})))?;
        Ok(reply["resources"][0]["service_config_version"].as_u64())
    }

    /// Stores `values` under `tag`, and leaves the current version as it is.
    pub fn take_tag(&self, tag: &str, values: &Values) -> Result<(), CallFault> {
        let mut entry = json!(values);
        (entry["type"], entry["tag"]) = (QUEUES.into(), tag.into());
        self.api.call::<Value>(Method::POST, "/configurations", Some(entry)).map(drop)
    }

    /// Gives the request's id.
    pub fn refresh_queues(&self, hosts: &[Host]) -> Result<u64, CallFault> {
        let hosts = Vec::from_iter(hosts.iter().map(|host| &*host.host_name)).join(",");
        let request = json!({
            "RequestInfo": {
                "command": "REFRESHQUEUES",
                "context": "Refresh the queues for Queuewright",
                "parameters/forceRefreshConfigTags": QUEUES,
            },
            "Requests/resource_filters": [{"service_name": "YARN", "component_name": "RESOURCEMANAGER", "hosts": hosts}],
        });
        typed(&self.api.call::<Value>(Method::POST, "/requests", Some(request))?["Requests"]["id"])
    }

    pub fn tasks(&self, request: u64) -> Result<Vec<Task>, CallFault> {
        tasks_of(&self.api.get(&format!("/requests/{request}?fields=Requests/request_status,tasks/Tasks/*"))?).collect()
    }
}
