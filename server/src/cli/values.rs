//! Parsers for the values of flags.

use std::time::Duration;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give seconds, from 0.001 to 1000000")
}

pub fn url(text: &str) -> Result<String, &'static str> {
    let is_plain = |uri: axum::http::Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
    let is_valid = text.parse().is_ok_and(is_plain) && !text.contains('@');
    is_valid.then(|| text.trim_end_matches('/').into()).ok_or("give an address such as http://rm1:8088")
}

pub fn repository_url(text: &str) -> Result<String, &'static str> {
    url(text).map_err(
        |_| "give the repository's web address with no user or token, such as https://github.com/example/hadoop",
    )
}

pub fn address(text: &str) -> Result<String, &'static str> {
    let is_valid = |(host, port): (&str, &str)| !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok();
    text.rsplit_once(':').is_some_and(is_valid).then(|| text.into()).ok_or("give an address such as rm1:8033")
}
