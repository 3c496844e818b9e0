//! Limits on the size and the rate of requests.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use queuewright_app::protocol::Refusal;
use queuewright_core::workbench::too_large;

use super::{Web, network_of};
use crate::locked;

const WINDOW: Duration = Duration::from_secs(60);
const BODY_TIME_LIMIT: Duration = Duration::from_secs(300);

pub struct RequestLimits {
    max_bytes: usize,
    /// 0 is no limit.
    per_minute: u32,
    /// For each client, when its allowance will be whole again.
    clients: Mutex<HashMap<IpAddr, Instant>>,
}

impl RequestLimits {
    pub fn new(max_bytes: usize, per_minute: u32) -> Self {
        Self { max_bytes, per_minute, clients: Mutex::default() }
    }

    /// A minute's requests may come at once, and the allowance then fills evenly. An error says how long to wait.
    fn admit(&self, address: IpAddr, now: Instant) -> Result<(), Duration> {
        let Some(cost) = WINDOW.checked_div(self.per_minute) else { return Ok(()) };
        let mut clients = locked(&self.clients);
        if clients.len() == clients.capacity() {
            clients.retain(|_, whole_at| *whole_at > now);
        }
        let whole_at = clients.entry(network_of(address)).or_insert(now);
        let owed = whole_at.saturating_duration_since(now) + cost;
        if owed > WINDOW {
            return Err(owed - WINDOW);
        }
        *whole_at = now + owed;
        Ok(())
    }
}

pub async fn limit_rate(
    State(web): State<Arc<Web>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let client = web.gate.client(peer.ip(), request.headers());
    let Err(wait) = web.limits.admit(client, Instant::now()) else { return next.run(request).await };
    let why = format!("This address has made more than {} requests in a minute (--rate-limit).", web.limits.per_minute);
    let retry = [(RETRY_AFTER, (wait.as_secs() + 1).to_string())];
    match request.uri().path().starts_with(&format!("{}/fn/", web.prefix)) {
        true => (StatusCode::TOO_MANY_REQUESTS, retry, Json(Refusal(why))).into_response(),
        false => (StatusCode::TOO_MANY_REQUESTS, retry, why).into_response(),
    }
}

/// A body of at most `room`, which is what the largest file needs. A longer declared length is refused unread.
pub async fn read(web: &Web, body: Body, room: usize) -> Result<Bytes, (StatusCode, String)> {
    let limit = room.min(web.limits.max_bytes);
    let too_long = || {
        let by_flag = format!("A request is limited to {} MiB (--max-request-size).", limit >> 20);
        (StatusCode::PAYLOAD_TOO_LARGE, if limit < room { by_flag } else { too_large().message })
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_long());
    }
    match tokio::time::timeout(BODY_TIME_LIMIT, to_bytes(body, limit)).await {
        Ok(bytes) => bytes.map_err(|_| too_long()),
        Err(_) => Err((StatusCode::REQUEST_TIMEOUT, "The request did not arrive within five minutes.".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_has_an_allowance_that_fills_evenly() {
        let (limits, start) = (RequestLimits::new(0, 30), Instant::now());
        let admitted = |address: &str, second: u64| {
            let now = start + Duration::from_secs(second);
            (0..100).filter(|_| limits.admit(address.parse().unwrap(), now).is_ok()).count()
        };
        assert_eq!([admitted("127.0.0.1", 0), admitted("::ffff:127.0.0.1", 0), admitted("127.0.0.2", 0)], [30, 0, 30]);
        assert_eq!([admitted("2001:db8::1", 0), admitted("2001:db8::2", 0)], [30, 0]);
        assert_eq!([admitted("127.0.0.1", 10), admitted("127.0.0.1", 1000)], [5, 30]);
    }
}
