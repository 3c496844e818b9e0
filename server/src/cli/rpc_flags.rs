//! The flags that say where the ResourceManager's admin port is, and who we are there.

use std::sync::Arc;
use std::time::Duration;

use super::environment::{login_name, variable};
use super::kerberos_flags::KerberosFlags;
use super::tell;
use super::values::address;
use crate::kerberos::Kerberos;

#[derive(clap::Args, Default)]
pub struct RpcFlags {
    /// The ResourceManager's admin RPC address; repeat for HA [default: from yarn-site.xml]
    #[arg(long, value_name = "HOST:PORT", env = "QUEUEWRIGHT_RM_ADMIN", value_delimiter = ',', value_parser = address)]
    pub rm_admin: Vec<String>,
    /// Who we are to the ResourceManager [default: HADOOP_USER_NAME, else the login name]
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_RM_USER")]
    pub rm_user: Option<String>,
    #[command(flatten)]
    pub kerberos: KerberosFlags,
}

impl RpcFlags {
    pub fn user(&self) -> String {
        self.rm_user.clone().or(variable("HADOOP_USER_NAME")).unwrap_or_else(login_name)
    }

    /// Where only the admin port asks for Kerberos, the web port takes our word for being the same user.
    pub fn user_with(&self, kerberos: &Arc<Kerberos>, limit: Duration) -> String {
        match kerberos.is_in_use().then(|| kerberos.ticket(limit)) {
            Some(Ok(ticket)) => {
                let (principal, user) = (&ticket.principal, kerberos.short_name_of(&ticket.principal));
                tell(format!("Kerberos: we are {principal}, from {}.", kerberos.origin()));
                if let Err(why) = kerberos.security.auth_to_local.short_name(principal) {
                    tell(format!(
                        "Warning: in hadoop.security.auth_to_local, {why:#}. We assume that we are the user {user}."
                    ));
                }
            }
            Some(Err(fault)) => tell(format!("{fault}.")),
            None => {}
        }
        self.rm_user.clone().or(kerberos.short_name()).unwrap_or_else(|| self.user())
    }
}
