//! The HTTP client for schedulers, owners, mirrors, webhooks and OpenID providers.

mod connector;
mod json_api;
mod silence;
mod trust;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustls::crypto::CryptoProvider;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, TcpConnector};

use self::connector::TlsConnector;
pub(crate) use self::json_api::{CallFault, JsonApi, Login, encoded};
pub(crate) use self::silence::NoAnswer;
pub use self::trust::tls_trusting;

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// It takes no proxy from the environment and follows no redirect, so it only talks to the addresses that it is given.
/// With a PEM file, it trusts only the certificates in that.
pub fn client_trusting(authorities: Option<&Path>) -> Result<Agent> {
    let config =
        Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false).max_idle_connections(0);
    let Some(path) = authorities else {
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto()).root_certs(RootCerts::WebPki);
        return Ok(config.tls_config(tls.build()).build().into());
    };
    let connector = ().chain(TcpConnector::default()).chain(TlsConnector(tls_trusting(path)?));
    Ok(Agent::with_parts(config.build(), connector, DefaultResolver::default()))
}
