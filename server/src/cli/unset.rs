use std::path::PathBuf;

use anyhow::Result;
use queuewright_core::workbench::Edit;

use super::Answer;
use super::set::edit_file;

/// Remove every definition of one property from the file, with no validation and no refresh
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    /// A full property name
    key: String,
}

pub fn run(Args { file, key }: Args) -> Result<Answer> {
    edit_file(&file, Edit::unset(key))
}
