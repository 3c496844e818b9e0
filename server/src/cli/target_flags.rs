//! The flags that say where a change goes, and the service made from them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use queuewright_app::protocol::Refresh;
use queuewright_core::workbench::{Scheduler, Secrets, Site};

use super::environment::data_dir_or_default;
use super::mirror_flags::MirrorFlags;
use super::options::SiteFlags;
use super::rpc_flags::RpcFlags;
use super::tell;
use super::values::{seconds, url};
use super::yunikorn_flags::YuniKornFlags;
use crate::files::Content;
use crate::http::client_trusting;
use crate::kerberos::Kerberos;
use crate::service::{Limits, Service, Settings, Source};
use crate::store::Store;
use crate::yarn::{AclFiles, Admin, AdminPorts, KnownStore, Rest, Web, YarnFile};
use crate::yunikorn::namespace_in;

/// How long a server's start waits for the ResourceManager or the KDC, and how long a command's does.
const SERVER_GLANCE: Duration = Duration::from_secs(2);
const COMMAND_GLANCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetFlags {
    #[command(flatten)]
    site: SiteFlags,
    /// Where revisions and old files are kept [default: $XDG_STATE_HOME/queuewright]
    #[arg(long, value_name = "DIR", env = "QUEUEWRIGHT_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// The ResourceManager's web address; repeat for HA [default: from yarn-site.xml]
    #[arg(long, value_name = "URL", env = "QUEUEWRIGHT_RM_URL", value_delimiter = ',', value_parser = url)]
    rm_url: Vec<String>,
    /// A PEM file of the authorities that sign the ResourceManager's certificate [default: the public ones]
    #[arg(long, value_name = "FILE", env = "QUEUEWRIGHT_RM_CA")]
    rm_ca: Option<PathBuf>,
    #[command(flatten)]
    rpc: RpcFlags,
    #[command(flatten)]
    mirrors: MirrorFlags,
    #[command(flatten)]
    yunikorn: YuniKornFlags,
    /// What is refreshed after a write [default: queues]
    #[arg(long, value_name = "LIST", env = "QUEUEWRIGHT_REFRESH", value_delimiter = ',')]
    refresh: Vec<RefreshFlag>,
    /// Refresh by this program, such as "yarn rmadmin", instead of by RPC. It is run without a shell
    #[arg(long, value_name = "COMMAND", env = "QUEUEWRIGHT_RMADMIN")]
    rmadmin: Option<String>,
    /// The tool that owns the file, such as Ambari: a draft is then exported, and never applied
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_MANAGED_BY", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    managed_by: Option<String>,
    /// The time limit of each question to the ResourceManager
    #[arg(long, value_name = "SECONDS", env = "QUEUEWRIGHT_RM_TIMEOUT", default_value = "30", value_parser = seconds)]
    rm_timeout: Duration,
    /// The time limit of each refresh
    #[arg(long, value_name = "SECONDS", env = "QUEUEWRIGHT_REFRESH_TIMEOUT", default_value = "300", value_parser = seconds)]
    refresh_timeout: Duration,
    /// How long to wait for another process's apply
    #[arg(long, value_name = "SECONDS", env = "QUEUEWRIGHT_LOCK_TIMEOUT", default_value = "60", value_parser = seconds)]
    lock_timeout: Duration,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RefreshFlag {
    Queues,
    AdminAcls,
    ServiceAcls,
    None,
}

impl TargetFlags {
    /// Only writes, whatever the environment says.
    pub fn file_only(data_dir: PathBuf) -> Self {
        let limit = Duration::from_secs(30);
        Self {
            site: SiteFlags::default(),
            data_dir: Some(data_dir),
            rm_url: Vec::new(),
            rm_ca: None,
            rpc: RpcFlags::default(),
            mirrors: MirrorFlags::default(),
            yunikorn: YuniKornFlags::default(),
            refresh: vec![RefreshFlag::None],
            rmadmin: None,
            managed_by: None,
            rm_timeout: limit,
            refresh_timeout: limit,
            lock_timeout: limit,
        }
    }

    /// Also says on stderr where changes will go.
    pub fn service(
        self,
        file: &Path,
        secrets: Secrets,
        name: Option<String>,
        settle_limit: Option<Duration>,
    ) -> Result<Arc<Service>> {
        if self.site.surroundings(file).scheduler == Scheduler::YuniKorn {
            return self.yunikorn_service(file, name, settle_limit);
        }
        Content::read(file)?;
        let path = std::path::absolute(file)?;
        let mut surroundings = self.site.surroundings(&path);
        surroundings.secrets = secrets;
        let site = surroundings.site()?;
        surroundings.expectations()?;
        let mut refreshes = self.refreshes()?;
        let kerberos = self.rpc.kerberos.kerberos(&site)?;
        let (urls, admin) = self.addresses(&site, !refreshes.is_empty(), &kerberos)?;
        let glance = self.rm_timeout.min(if secrets == Secrets::Given { COMMAND_GLANCE } else { SERVER_GLANCE });
        let user = self.rpc.user_with(&kerberos, glance);
        let web = Web::new(client_trusting(self.rm_ca.as_deref())?, user.clone(), kerberos.clone());
        let members = site.resource_managers().max(self.rm_url.len()).max(self.rpc.rm_admin.len());
        let pair = Arc::new(self.mirrors.pair(members, self.rm_timeout)?);

        let store = Store::open_for_file(&data_dir_or_default(self.data_dir.clone())?, &path)?;
        let name = name.or_else(|| site.get("yarn.resourcemanager.cluster-id").map(String::from));
        let name = name.unwrap_or_else(|| path.file_name().unwrap_or_default().display().to_string());
        let limits = self.limits();
        let rest = (!urls.is_empty()).then_some(Rest { urls, web });
        let yarn = YarnFile {
            store: KnownStore::new(&site, &path, &store.dir),
            acl_files: AclFiles::beside(&surroundings.yarn_site()),
            kerberos,
            path,
            surroundings,
            rest,
            admin,
            user,
            limits,
            pair,
            active: Default::default(),
            version: Default::default(),
        };
        if !refreshes.is_empty() || yarn.store_kind().is_some() {
            yarn.ask_for_store(glance);
        }
        if yarn.admin.is_none() {
            // A store is changed through the web address alone.
            let has_store = yarn.store_kind().is_some();
            let why = site.admin_addresses().err().filter(|_| site.has_yarn_site);
            ensure!(
                has_store || refreshes.is_empty() || yarn.rest.is_none(),
                "The ResourceManager's admin address is not known{}. Give --rm-admin HOST:PORT or --rmadmin COMMAND, \
                 or --refresh none to only write the file.",
                why.map(|why| format!(": in yarn-site.xml, {why}")).unwrap_or_default()
            );
            refreshes.retain(|refresh| has_store && *refresh == Refresh::Queues);
        }
        announce(&yarn, refreshes.is_empty());
        if let Some(unseen) = yarn.pair().and_then(|pair| pair.unseen_copies()) {
            tell(format!("Warning: {} {}", unseen.headline, unseen.detail));
        }
        // With no flag the ACL refreshes are offered, and run only when someone asks for them.
        let is_default = |refresh: &Refresh| !self.refresh.is_empty() || *refresh == Refresh::Queues;
        let default_refreshes = refreshes.iter().copied().filter(is_default).collect();
        let settings = Settings { name, refreshes, default_refreshes, managed_by: self.managed_by, settle_limit };
        Ok(Service::new(Arc::new(yarn), store, settings))
    }

    fn yunikorn_service(
        self,
        target: &Path,
        name: Option<String>,
        settle_limit: Option<Duration>,
    ) -> Result<Arc<Service>> {
        ensure!(self.mirrors.is_empty(), "YuniKorn has one copy of its queues, so --mirror does not apply.");
        let confirms = self.refreshes()?.contains(&Refresh::Queues);
        let limits = self.limits();
        let (surroundings, data_dir) = (self.site.surroundings(target), data_dir_or_default(self.data_dir)?);
        let (source, store) = self.yunikorn.source(target, surroundings, &data_dir, limits, confirms)?;
        let refreshes: Vec<Refresh> =
            (confirms && source.rest.is_some()).then_some(Refresh::Queues).into_iter().collect();
        let own_name =
            namespace_in(target).map(String::from).or(target.file_name().map(|name| name.display().to_string()));
        let name = name.or(own_name).unwrap_or_default();
        let default_refreshes = refreshes.clone();
        let settings = Settings { name, refreshes, default_refreshes, managed_by: self.managed_by, settle_limit };
        Ok(Service::new(Arc::new(source), store, settings))
    }

    fn limits(&self) -> Limits {
        Limits { question: self.rm_timeout, refresh: self.refresh_timeout, lock: self.lock_timeout }
    }

    fn refreshes(&self) -> Result<Vec<Refresh>> {
        let has = |flag| self.refresh.contains(&flag);
        ensure!(!has(RefreshFlag::None) || self.refresh.len() == 1, "--refresh none cannot go with other refreshes.");
        let all = [
            (RefreshFlag::Queues, Refresh::Queues),
            (RefreshFlag::AdminAcls, Refresh::AdminAcls),
            (RefreshFlag::ServiceAcls, Refresh::ServiceAcls),
        ];
        Ok(all
            .into_iter()
            .filter(|(flag, _)| self.refresh.is_empty() || has(*flag))
            .map(|(_, refresh)| refresh)
            .collect())
    }

    /// An address that is needed and not known is an error, and never means that there is no ResourceManager.
    fn addresses(
        &self,
        site: &Site,
        must_refresh: bool,
        kerberos: &Arc<Kerberos>,
    ) -> Result<(Vec<String>, Option<Admin>)> {
        let choose = |given: &[String], from_site: Result<Vec<String>, String>, flag: &str| match from_site {
            _ if !given.is_empty() || !site.has_yarn_site => Ok(given.to_vec()),
            Ok(addresses) => Ok(addresses),
            Err(_) if !must_refresh => Ok(Vec::new()),
            Err(why) => Err(anyhow!(
                "The ResourceManager's address is not known: in yarn-site.xml, {why}. Give {flag}, or --refresh none to \
                 only write the file."
            )),
        };
        let urls = choose(&self.rm_url, site.web_urls(), "--rm-url URL")?;
        if let Some(command) = &self.rmadmin {
            let words = shell_words::split(command).context("--rmadmin cannot be split into words")?;
            ensure!(!words.is_empty(), "--rmadmin names no program.");
            return Ok((urls, Some(Admin::Program(words, self.rpc.rm_user.clone(), kerberos.clone()))));
        }
        // With a web address, the caller decides once it knows of any store.
        let addresses = choose(&self.rpc.rm_admin, site.admin_addresses(), "--rm-admin HOST:PORT").unwrap_or_default();
        Ok((urls, (!addresses.is_empty()).then(|| Admin::Rpc(AdminPorts::new(addresses, kerberos.clone())))))
    }
}

fn announce(yarn: &YarnFile, only_writes: bool) {
    let (urls, user) = (yarn.rest.as_ref().map_or(&[][..], |rest| &rest.urls), &yarn.user);
    let web = if urls.is_empty() { "no web address, so nothing can be read back".into() } else { urls.join(", ") };
    tell(match &yarn.admin {
        _ if yarn.store_kind().is_some() => {
            format!("ResourceManager: {web}, as {user}. Its mutable store is edited, and the file is left alone.")
        }
        None if urls.is_empty() => "No ResourceManager is configured: an apply only writes the file.".into(),
        Some(Admin::Rpc(AdminPorts { addresses, .. })) if !only_writes => {
            format!("ResourceManager: {web}; admin RPC at {}, as {user}.", addresses.join(", "))
        }
        Some(Admin::Program(words, ..)) if !only_writes => {
            format!("ResourceManager: {web}; refreshed by `{}`.", shell_words::join(words))
        }
        _ => format!("ResourceManager: {web}. Refreshing is switched off: an apply only writes the file."),
    });
}
