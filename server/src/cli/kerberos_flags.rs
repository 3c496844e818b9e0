//! How we sign in to a kerberized cluster.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use queuewright_core::workbench::Site;

use crate::kerberos::{Kerberos, Login, Security, with_own_host};

#[derive(clap::Args, Default)]
pub struct KerberosFlags {
    /// Get Kerberos tickets from this keytab, as often as needed
    #[arg(long, value_name = "FILE", env = "QUEUEWRIGHT_RM_KEYTAB")]
    rm_keytab: Option<PathBuf>,
    /// Our Kerberos principal; _HOST is this machine's full name [default: the first of the keytab, or that of the ticket cache]
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_RM_PRINCIPAL", value_parser = NonEmptyStringValueParser::new())]
    rm_principal: Option<String>,
    /// The Kerberos ticket cache, without a keytab [default: KRB5CCNAME, else the system's]
    #[arg(long, value_name = "CACHE", env = "QUEUEWRIGHT_RM_TICKET_CACHE", value_parser = NonEmptyStringValueParser::new())]
    rm_ticket_cache: Option<String>,
}

impl KerberosFlags {
    pub fn kerberos(&self, site: &Site) -> Result<Arc<Kerberos>> {
        let (keytab, cache) = (self.rm_keytab.clone(), self.rm_ticket_cache.clone());
        ensure!(keytab.is_none() || cache.is_none(), "Give --rm-keytab or --rm-ticket-cache, not both.");
        let principal = self.rm_principal.as_deref().map(with_own_host).transpose()?;
        Ok(Kerberos::new(Login { keytab, principal, cache }, Security::of(site)))
    }
}
