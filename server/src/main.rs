//! The `queuewright` binary: the command line, the web server, and the ways to reach a scheduler.

mod auth;
mod cli;
mod files;
mod http;
mod kerberos;
mod mirror;
mod pipeline;
mod service;
mod store;
mod terminal;
mod yarn;
mod yunikorn;

use std::sync::{Mutex, MutexGuard, PoisonError};

fn main() -> std::process::ExitCode {
    cli::main()
}

/// A panic in one request must not wedge all later ones.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
