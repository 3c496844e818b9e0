//! What this machine says where no flag does: who runs the command, and where its data goes.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub fn login_name() -> String {
    let id = rustix::process::geteuid().as_raw().to_string();
    let accounts = std::fs::read_to_string("/etc/passwd").unwrap_or_default();
    let account = accounts.lines().find(|account| account.split(':').nth(2) == Some(&id));
    account.and_then(|account| account.split(':').next()).map(String::from).or(variable("USER")).unwrap_or(id)
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn data_dir_or_default(given: Option<PathBuf>) -> Result<PathBuf> {
    let state = variable("XDG_STATE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/state")));
    given.or(state.map(|state| state.join("queuewright"))).context("There is no home directory: give --data-dir.")
}

#[derive(clap::Args)]
pub struct DataDirFlag {
    /// The data directory [default: $XDG_STATE_HOME/queuewright]
    #[arg(long, value_name = "DIR", env = "QUEUEWRIGHT_DATA_DIR")]
    data_dir: Option<PathBuf>,
}

impl DataDirFlag {
    pub fn path(&self) -> Result<PathBuf> {
        data_dir_or_default(self.data_dir.clone())
    }
}
