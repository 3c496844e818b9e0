//! YuniKorn's queues, in a file or in the live ConfigMap, and the scheduler that reads them.

mod config_map;
mod doctor;
mod kubernetes;
mod manifest;
mod maps;
mod read_back;
mod rest;
mod source;
mod target;

use std::path::{Path, PathBuf};

pub use config_map::LiveMap;
pub use kubernetes::Kubernetes;
pub use rest::Rest;

use crate::files::{KnownVersion, Surroundings};
use crate::service::Limits;

pub struct YuniKorn {
    pub home: Home,
    pub surroundings: Surroundings,
    /// `None` if the scheduler's address is not known, so that nothing is confirmed.
    pub rest: Option<Rest>,
    pub limits: Limits,
}

/// The namespace, if what stands in a file's place is `configmap:NAMESPACE`.
pub fn namespace_in(target: &Path) -> Option<&str> {
    let named = target.to_str()?.strip_prefix("configmap:")?;
    Some(named.strip_suffix(maps::CONFIGS).and_then(|rest| rest.strip_suffix('/')).unwrap_or(named))
}

/// Where the queues are stored.
pub enum Home {
    File(PathBuf, KnownVersion),
    ConfigMap(Box<LiveMap>),
}

impl Home {
    /// The file that is locked and marked during an apply.
    fn anchor(&self) -> &Path {
        match self {
            Self::File(path, _) => path,
            Self::ConfigMap(map) => &map.stand_in,
        }
    }

    fn map(&self) -> Option<&LiveMap> {
        if let Self::ConfigMap(map) = self { Some(map) } else { None }
    }
}
