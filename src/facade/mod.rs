//! One face over both schedulers, so that no screen or command exists twice.

mod config;
mod questions;
mod scheduler;

pub use config::Config;
pub use questions::{
    access_diff, access_matrix, ask, carry_over, changes, check, field_of, form, in_effect, place, rows,
};
pub use scheduler::Scheduler;
