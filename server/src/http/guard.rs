//! Keeps other web sites out: they can reach a loopback port through the admin's own browser.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Web;

/// The names that this server answers to. Any other may be an attacker's name that resolves to our address.
pub struct Hosts {
    pub listening_on: IpAddr,
    pub names: Vec<String>,
}

impl Hosts {
    fn allow(&self, authority: &str) -> bool {
        let Some(host) = host_of(authority) else { return false };
        let is_ours = |ip: IpAddr| ip.is_loopback() || ip == self.listening_on || self.listening_on.is_unspecified();
        host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(is_ours)
            || self.names.iter().any(|name| host_of(name).as_ref() == Some(&host))
    }
}

fn host_of(authority: &str) -> Option<String> {
    let parsed: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some(parsed.host().to_ascii_lowercase())
}

pub async fn guard(State(web): State<Arc<Web>>, mut request: Request, next: Next) -> Response {
    let mut response = match objection(&web.hosts, request.headers(), request.method().is_safe()) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => {
            request.extensions_mut().insert(web.actor.clone());
            next.run(request).await
        }
    };
    for (name, value) in [
        (CACHE_CONTROL, "no-store"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"),
        (REFERRER_POLICY, "same-origin"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn objection(hosts: &Hosts, headers: &HeaderMap, only_reads: bool) -> Option<&'static str> {
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(HOST.as_str()).unwrap_or_default();
    if !hosts.allow(host) {
        return Some("This server does not answer to that host name. Start it with --allow-host NAME.\n");
    }
    let origin = header(ORIGIN.as_str()).map(|origin| origin.split_once("://").map_or("", |(_, authority)| authority));
    let is_own_page = match header("sec-fetch-site") {
        // Behind a proxy that rewrites Host, only the browser knows that page and request have one origin.
        Some("same-origin") => origin.is_none_or(|origin| hosts.allow(origin)),
        Some("none") | None => origin.is_none_or(|origin| origin.eq_ignore_ascii_case(host)),
        Some(_) => false,
    };
    (!only_reads && !is_own_page).then_some("This request comes from another site's page, and is refused.\n")
}
