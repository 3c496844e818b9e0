//! The secret link of a server with no `--auth`. Every user of the host can reach loopback, but only whoever started
//! the server sees what it prints.

use std::net::IpAddr;

use anyhow::Result;

use super::Gate;
use super::secrets::{fingerprint, new_secret};

/// It lives in memory, so each start has its own.
pub struct SecretLink {
    secret: String,
    /// What a browser keeps in place of the secret.
    cookie: String,
}

/// By their hashes, so that the time taken says nothing of the secret.
fn is_same(given: &str, known: &str) -> bool {
    fingerprint(given) == fingerprint(known)
}

impl SecretLink {
    pub fn new() -> Result<Self> {
        Ok(Self { secret: new_secret()?, cookie: new_secret()? })
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    pub(super) fn has_secret(&self, given: &str) -> bool {
        is_same(given, &self.secret)
    }

    pub(super) fn has_cookie(&self, given: &str) -> bool {
        is_same(given, &self.cookie)
    }
}

impl Gate {
    /// The cookie for a browser that has opened the link with this secret. This may block.
    pub fn open_link(&self, secret: &str, client: IpAddr) -> Option<&str> {
        let (link, address) = (self.ways.link.as_ref()?, client.to_string());
        if !link.has_secret(secret) {
            self.audit_stranger(&address, "A link that is wrong, or from an earlier start.");
            return None;
        }
        self.audit_sign_in(self.ways.sole_user.as_deref(), &address, "ok", "By the link.");
        Some(&link.cookie)
    }
}
