//! Ambari's site configuration: local copies, which are read like any cluster's site files, and the web addresses.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::api::{Ambari, Host, Tags};

const SITE_TYPES: [&str; 4] = ["core-site", "yarn-site", "resource-types", "hadoop-policy"];

impl Ambari {
    pub fn copy_site_files(&self, tags: &Tags, dir: &Path) -> Result<()> {
        for kind in SITE_TYPES {
            let path = dir.join(format!("{kind}.xml"));
            let Some(tag) = tags.get(kind) else {
                let _ = fs::remove_file(path);
                continue;
            };
            let content = self.values(kind, tag)?.content()?;
            let write = || -> Result<()> {
                let mut copy = tempfile::NamedTempFile::new_in(dir)?;
                copy.write_all(&content.bytes)?;
                Ok(copy.persist(&path).map(drop)?)
            };
            if !fs::read(&path).is_ok_and(|there| there == *content.bytes) {
                write().with_context(|| format!("{} cannot be written", path.display()))?;
            }
        }
        Ok(())
    }
}

/// The host names are Ambari's, since yarn-site may hold a wildcard or a template. Only the ports are yarn-site's.
pub fn web_urls(hosts: &[Host], yarn_site: &BTreeMap<String, String>) -> Vec<String> {
    let (scheme, key, usual_port) = match yarn_site.get("yarn.http.policy") {
        Some(policy) if policy.trim().eq_ignore_ascii_case("HTTPS_ONLY") => ("https", "webapp.https.address", 8090),
        _ => ("http", "webapp.address", 8088),
    };
    let key = format!("yarn.resourcemanager.{key}");
    // In this order, the addresses of a pair come before the one that is left from before HA.
    let values = yarn_site.iter().rev().filter(|(name, _)| name.starts_with(&key)).map(|(_, value)| value.trim());
    let addresses: Vec<(&str, u16)> = values
        .filter_map(|value| value.rsplit_once(':'))
        .filter_map(|(host, port)| Some((host, port.parse().ok()?)))
        .collect();
    let url = |Host { host_name, .. }: &Host| {
        let own = addresses.iter().find(|(host, _)| host.eq_ignore_ascii_case(host_name)).or(addresses.first());
        format!("{scheme}://{host_name}:{}", own.map_or(usual_port, |(_, port)| *port))
    };
    hosts.iter().map(url).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn each_host_gets_its_own_port_or_else_the_common_one() {
        let hosts: Vec<Host> = from_value(json!([{"host_name": "a"}, {"host_name": "b"}])).unwrap();
        let urls = |site: serde_json::Value| web_urls(&hosts, &from_value(site).unwrap());
        assert_eq!(urls(json!({})), ["http://a:8088", "http://b:8088"]);
        assert_eq!(urls(json!({"yarn.resourcemanager.webapp.address": "{{rm_host}}:1"})), ["http://a:1", "http://b:1"]);
        let pair = json!({
            "yarn.http.policy": "HTTPS_ONLY",
            "yarn.resourcemanager.webapp.https.address": "a:1",
            "yarn.resourcemanager.webapp.https.address.rm1": "a:2",
            "yarn.resourcemanager.webapp.https.address.rm2": "B:3",
        });
        assert_eq!(urls(pair), ["https://a:2", "https://b:3"]);
    }
}
