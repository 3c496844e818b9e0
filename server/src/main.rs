//! The `queuewright` binary: the command line, the web server, and the ways to reach a scheduler.

mod cli;
mod files;

fn main() -> std::process::ExitCode {
    cli::main()
}
