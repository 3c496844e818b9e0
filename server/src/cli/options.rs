//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use queuewright_core::ReadError;
use queuewright_core::workbench::{Cluster, Config, Hadoop};

use crate::files::{Content, Surroundings};

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// What a file is read with.
#[derive(clap::Args, Default)]
pub struct SiteFlags {
    /// The yarn-site.xml, or its directory [default: beside the file]
    #[arg(long, value_name = "PATH", env = "QUEUEWRIGHT_SITE")]
    site: Option<PathBuf>,
    /// Whose rules apply: 3.3, 3.4 or 3.5 [default: the ResourceManager's version if known, else 3.4]
    #[arg(long, value_name = "VERSION", env = "QUEUEWRIGHT_HADOOP", value_parser = hadoop)]
    hadoop: Option<Hadoop>,
}

fn hadoop(version: &str) -> Result<Hadoop, &'static str> {
    let is_named = |line: &Hadoop| format!("{version}.").starts_with(&format!("{line}."));
    Hadoop::nearest(version).filter(is_named).ok_or("the known versions are 3.3, 3.4 and 3.5")
}

impl SiteFlags {
    pub fn surroundings(&self, file: &Path) -> Surroundings {
        Surroundings::of(file, self.site.as_deref(), self.hadoop)
    }

    /// Reads `file` with its includes and site files. The inner error is a fault in the file's own text.
    #[allow(dead_code)]
    pub fn try_load(&self, file: &Path, cluster: Cluster) -> Result<Result<Config, ReadError>> {
        let text = match Content::read(file)?.text() {
            Ok(text) => text,
            Err(fault) => return Ok(Err(fault)),
        };
        let mut context = self.surroundings(file).context(&[&text])?;
        context.cluster = cluster;
        Ok(Config::read(text, Arc::new(context)))
    }

    /// The same, for commands that have no answer for a faulty file.
    #[allow(dead_code)]
    pub fn load(&self, file: &Path, cluster: Cluster) -> Result<Config> {
        self.try_load(file, cluster)?.with_context(|| file.display().to_string())
    }
}
