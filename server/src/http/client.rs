//! The HTTP client for ResourceManagers, YuniKorn and mirrors.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::crypto;
use crate::files::{Content, without_bom};

/// It takes no proxy from the environment and follows no redirect, so it only talks to the addresses that it is given.
/// With a PEM file, it trusts only the certificates in that.
pub fn client_trusting(authorities: Option<&Path>) -> Result<Agent> {
    let Some(path) = authorities else { return Ok(client_with(RootCerts::WebPki)) };
    let pem = Content::read(path)?.bytes;
    let mut certificates = Vec::new();
    for item in parse_pem(without_bom(&pem)) {
        if let PemItem::Certificate(one) = item.with_context(|| format!("{} is not valid PEM", path.display()))? {
            certificates.push(one);
        }
    }
    ensure!(
        !certificates.is_empty(),
        "{} holds no certificate in PEM form. Export one from a Java trust store with `keytool -exportcert -rfc`.",
        path.display()
    );
    Ok(client_with(RootCerts::new_with_certs(&certificates)))
}

fn client_with(roots: RootCerts) -> Agent {
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto());
    let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
    config.max_idle_connections(0).tls_config(tls.root_certs(roots).build()).build().into()
}
