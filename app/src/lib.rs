//! The pages of Queuewright, rendered on the server and hydrated in the browser.
//!
//! Internal: nothing here is a supported interface.

pub mod api;
pub mod protocol;

/// Every page's path, after the prefix.
pub const PAGES: &[&str] = &["/", "/source", "/settings", "/review"];

/// The whole HTML document. `assets` is the URL of the directory that holds this build's assets.
#[cfg(feature = "ssr")]
pub fn shell(boot: protocol::Boot, assets: String) -> leptos::prelude::AnyView {
    use leptos::prelude::*;
    view! { <p data-assets=assets>{boot.status.cluster}</p> }.into_any()
}
