//! One face over both schedulers, so that no screen or command exists twice.

mod config;
mod questions;
mod scheduler;
mod staging;

pub use config::Config;
pub use questions::{
    access_diff, access_matrix, ask, carry_over, changes, check, field_of, form, in_effect, place, rows,
};
pub use scheduler::Scheduler;
pub use staging::{check_in_stages, must_drain, restoring, starting, stop_keys};
