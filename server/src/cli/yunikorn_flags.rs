//! The flags that say where YuniKorn's queues are, and the source made from them.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::tell;
use super::values::{seconds, url};
use crate::files::{Content, Surroundings};
use crate::service::answers::ensure_partition;
use crate::service::{Limits, Source};
use crate::store::Store;
use crate::yunikorn::{Home, Kubernetes, LiveMap, Rest, YuniKorn, namespace_in};

#[derive(clap::Args, Default)]
pub struct YuniKornFlags {
    /// The address of YuniKorn's REST service, such as http://yunikorn-service:9080
    #[arg(long, value_name = "URL", env = "QUEUEWRIGHT_YUNIKORN_URL", value_parser = url)]
    yunikorn_url: Option<String>,
    /// For configmap:NAMESPACE [default: $KUBECONFIG, ~/.kube/config, else the pod's service account]
    #[arg(long, value_name = "FILE", env = "QUEUEWRIGHT_KUBECONFIG")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_KUBE_CONTEXT")]
    kube_context: Option<String>,
    /// How long YuniKorn may take to load a change before the old queues are put back
    #[arg(long, value_name = "SECONDS", env = "QUEUEWRIGHT_CONFIRM_TIMEOUT", default_value = "30", value_parser = seconds)]
    confirm_timeout: Duration,
}

impl YuniKornFlags {
    /// Also says on stderr where changes will go. Without `confirms`, an apply only writes.
    pub fn source(
        self,
        target: &Path,
        surroundings: Surroundings,
        data_dir: &Path,
        limits: Limits,
        confirms: bool,
    ) -> Result<(YuniKorn, Store)> {
        surroundings.expectations()?;
        let (home, store) = match namespace_in(target) {
            Some(namespace) => {
                ensure!(
                    self.yunikorn_url.is_some() || !confirms,
                    "The scheduler's address is not known. Give --yunikorn-url URL, or --refresh none to write the \
                     ConfigMap with no confirmation."
                );
                self.config_map(namespace, data_dir, limits.question)?
            }
            None => {
                Content::read(target)?;
                let store = Store::open_for_file(data_dir, target)?;
                (Home::File(std::path::absolute(target)?, Default::default()), store)
            }
        };
        tell(match (&self.yunikorn_url, &home) {
            (Some(url), _) if confirms => format!("Scheduler: {url}."),
            (None, Home::File(..)) => "No scheduler is configured: an apply only writes the file.".into(),
            _ => "Confirming is switched off: an apply only writes.".into(),
        });
        let limits = Limits { refresh: self.confirm_timeout, ..limits };
        let source = YuniKorn { home, surroundings, rest: self.yunikorn_url.map(Rest::new).transpose()?, limits };
        if let Ok(config) = source.config(&source.read()?) {
            ensure_partition(&config)?;
        }
        Ok((source, store))
    }

    fn config_map(&self, namespace: &str, data_dir: &Path, limit: Duration) -> Result<(Home, Store)> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        ensure!(
            !namespace.is_empty() && namespace.chars().all(is_plain),
            "Write configmap:NAMESPACE, with the scheduler's namespace. YuniKorn fixes the ConfigMap's name."
        );
        let kubernetes = Kubernetes::new(self.kubeconfig.as_deref(), self.kube_context.clone(), namespace.into())
            .context("Kubernetes cannot be used")?;
        // Two clusters have the same namespaces, and must not share a history or an unsettled apply.
        let name = format!("{}/{namespace}/yunikorn-configs.yaml", kubernetes.server);
        let stand_in = data_dir.join(format!("configmap-{}.lock", &Content::new(name.as_bytes()).version[..16]));
        let store = Store::open(data_dir, name)?;
        File::options().create(true).append(true).open(&stand_in).with_context(|| stand_in.display().to_string())?;
        let map = LiveMap::new(kubernetes, stand_in, limit);
        tell(format!("Kubernetes: {}, namespace {namespace}. {}", map.kubernetes.server, map.read()?.maps.origin()));
        map.ask_why_unwritable()?;
        Ok((Home::ConfigMap(Box::new(map)), store))
    }
}
