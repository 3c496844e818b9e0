//! The jobs and the nodes of `simulate` and `recommend`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use queuewright_core::facade::Config;
use queuewright_core::model::ClusterSize;
use queuewright_core::yarn::{self, ClusterNode, Job, equal_nodes, read_jobs};
use queuewright_engine::files::Content;

use super::options::ClusterFlags;

#[derive(clap::Args)]
pub struct WorkloadFlags {
    /// The jobs to play, as one JSON object on each line
    #[arg(long, value_name = "JOBS")]
    jobs: PathBuf,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// How many equal nodes the cluster has
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=20_000))]
    nodes: u16,
}

pub struct Workload {
    pub cluster: ClusterSize,
    pub nodes: Vec<ClusterNode>,
    pub jobs: Vec<Job>,
}

impl WorkloadFlags {
    pub fn read(&self) -> Result<Workload> {
        let cluster = self.cluster.cluster()?;
        ensure!(!cluster.is_empty(), "Give the size of the whole cluster, such as --cluster memory=262144,vcores=64.");
        let nodes = equal_nodes(&cluster, self.nodes.into()).map_err(Error::msg)?;
        let name = || self.jobs.display().to_string();
        let text = Content::read_text(&self.jobs)?.with_context(name)?;
        let jobs = read_jobs(text.trim_start_matches('\u{feff}')).map_err(Error::msg).with_context(name)?;
        Ok(Workload { cluster, nodes, jobs })
    }
}

pub fn of_yarn<'c>(config: &'c Config, file: &Path) -> Result<&'c yarn::Config> {
    config.yarn().with_context(|| format!("{} is YuniKorn's. Only YARN's scheduler is simulated.", file.display()))
}

/// Such as `45 s`, `2 min 5 s` or `3 h 20 min`.
pub fn duration(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, 0, seconds) => format!("{seconds} s"),
        (0, minutes, seconds) => format!("{minutes} min {seconds} s"),
        (hours, minutes, _) => format!("{hours} h {minutes} min"),
    }
}
