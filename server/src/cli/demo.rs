use anyhow::{Context, Result};

use super::Answer;
use super::serve::{WebFlags, serve};
use super::target_flags::TargetFlags;

const SAMPLE: &str = include_str!("../../samples/capacity-scheduler.xml");

/// Serve the editor for a scratch copy of a sample, with no ResourceManager
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    web: WebFlags,
}

pub fn run(Args { mut web }: Args) -> Result<Answer> {
    let scratch =
        tempfile::Builder::new().prefix("queuewright-demo-").tempdir().context("The demo needs a scratch directory")?;
    let file = scratch.path().join("capacity-scheduler.xml");
    std::fs::write(&file, SAMPLE)?;
    web.name.get_or_insert("demo".into());
    serve(&file, web, TargetFlags::file_only(scratch.path().join("data")))
}
