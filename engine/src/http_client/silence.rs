//! Why a request got no answer.

use std::io::ErrorKind::{ConnectionRefused, HostUnreachable, NetworkUnreachable};
use std::time::Duration;

use ureq::Timeout;

/// Each holds a sentence without its full stop.
pub enum NoAnswer {
    /// It is certain that the request did not arrive.
    NotSent(String),
    /// The same, because of the server's certificate.
    Untrusted(String),
    Lost(String),
}

impl NoAnswer {
    pub fn of(error: ureq::Error, url: &str, limit: Duration) -> Self {
        let silent = |why: &dyn std::fmt::Display| format!("{url} does not answer: {why}");
        match error {
            ureq::Error::Timeout(Timeout::Connect) => Self::NotSent(silent(&"no connection could be made in time")),
            ureq::Error::Timeout(_) => Self::Lost(format!("{url} gave no answer within {limit:?}")),
            ureq::Error::Io(error) => match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(why)) => {
                    Self::Untrusted(format!("The certificate of {url} is not trusted ({why})"))
                }
                _ if matches!(error.kind(), ConnectionRefused | HostUnreachable | NetworkUnreachable) => {
                    Self::NotSent(silent(&error))
                }
                _ => Self::Lost(silent(&error)),
            },
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => Self::NotSent(silent(&error)),
            other => Self::Lost(silent(&other)),
        }
    }
}
