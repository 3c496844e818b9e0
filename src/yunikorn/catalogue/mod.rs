//! Every key of the schema, once. The forms and the manual are made from it.

mod form;
mod rule_form;
mod specs;
#[cfg(test)]
mod tests;

pub use form::{add_to_form, field_names, field_of, form};
pub use rule_form::{PlacementRule, edit_rules, placement_rules};
pub use specs::{Key, KeyGroup, SCHEMA};
