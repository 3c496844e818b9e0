//! What the pages share: the draft, the server's status, and where the admin is.

mod draft;
mod place;
mod reading;
mod session;
mod stored;

pub use draft::Draft;
pub use place::{Page, Place};
pub use reading::Reading;
pub use session::Session;

use leptos::prelude::*;

use crate::protocol::Boot;

pub fn provide(boot: Boot) {
    let draft = Draft::new(boot.first_rows.clone());
    provide_context(draft);
    provide_context(Place::new(boot.prefix.clone()));
    provide_context(Session::start(boot, draft));
}
