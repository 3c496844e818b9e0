//! The `queuewright` binary: the command line, the web server, and the ways to reach a scheduler.

mod cli;
mod files;
mod http;
mod pipeline;
mod service;
mod store;
mod yarn;

fn main() -> std::process::ExitCode {
    cli::main()
}
