//! Small pieces that several pages use. They return `AnyView`, which keeps compile times and the download small.

mod acl;
mod chips;
mod controls;
mod dialog;
mod exact;
mod findings;
mod form;
mod menu;
mod moment;
mod number_table;
mod property;
mod property_list;
mod roles;

pub use acl::{acl_chips, acl_controls};
pub use chips::chips;
pub use controls::{
    button, card, icon, icon_button, labelled, notice, paged, segmented, select, suggesting_field, text_field,
};
pub use dialog::dialog;
pub use exact::{exact_input, spaced, value_chip};
pub use findings::{finding_list, findings_at, findings_but, severity_icon};
pub use form::{catalogue_form, has_field};
pub use menu::menu;
pub use moment::moment;
pub use number_table::number_table;
pub use property::{Stored, change_marks, field_id, focus_named_field, line_link, short_input, value_input};
pub use property_list::property_list;
pub use roles::{editable, for_editors};

use leptos::prelude::*;

use queuewright_core::workbench::Scheduler;

use crate::state::{Draft, Place};

/// A page that needs the draft's properties, or what stands in for it until the file is there and parses.
pub fn when_readable(page: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let (draft, place): (Draft, Place) = (expect_context(), expect_context());
    let syntax = expect_context::<Scheduler>().syntax();
    let fault = Memo::new(move |_| draft.current.read().as_ref().map(|current| current.error().cloned()));
    (move || match fault.get() {
        None => view! { <p class="section muted">"Loading the file…"</p> }.into_any(),
        Some(None) => untrack(&page),
        Some(Some(error)) => {
            let link = view! { <a href=place.line_url(error.line)>{format!("Mend line {} in Source", error.line)}</a> };
            let body = view! { <p><b>{format!("The {syntax} cannot be read. ")}</b>{error.message}" "{link}</p> };
            view! { <div class="section">{notice("danger", body.into_any())}</div> }.into_any()
        }
    })
    .into_any()
}
