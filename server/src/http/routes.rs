//! Every path that the server answers, so that a test can hold each one to a role.

use axum::Router;
use leptos::server_fn::axum::server_fn_paths;

/// Axum lists a router's paths only in its `Debug` form. Reading that finds a route however it was added.
pub fn paths(router: &Router, prefix: &str) -> Vec<String> {
    let described = format!("{router:?}");
    let routes = described.split("fallback_router").next().unwrap_or_default();
    let quoted = routes.split('"').skip(1).step_by(2).filter(|text| text.starts_with('/')).map(String::from);
    quoted.chain(server_fn_paths().map(|(path, _)| format!("{prefix}{path}"))).collect()
}
