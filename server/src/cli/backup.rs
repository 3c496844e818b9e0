use std::path::PathBuf;

use anyhow::Result;

use super::environment::DataDirFlag;
use super::{Answer, tell};
use crate::store::{back_up_directory, restore_directory};

/// Copy the data directory into one file, even while a server uses it
#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to make. It must not exist
    archive: PathBuf,
    #[command(flatten)]
    data_dir: DataDirFlag,
}

/// Fill an empty data directory from a backup
#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `backup` made
    archive: PathBuf,
    #[command(flatten)]
    data_dir: DataDirFlag,
}

pub fn back_up(BackupArgs { archive, data_dir }: BackupArgs) -> Result<Answer> {
    let dir = data_dir.path()?;
    back_up_directory(&dir, &archive)?;
    tell(format!("{} is backed up in {}.", dir.display(), archive.display()));
    Ok(Answer::Yes)
}

pub fn restore(RestoreArgs { archive, data_dir }: RestoreArgs) -> Result<Answer> {
    let dir = data_dir.path()?;
    restore_directory(&archive, &dir)?;
    tell(format!("{} is restored from {}. The scheduler's file was not touched.", dir.display(), archive.display()));
    Ok(Answer::Yes)
}
