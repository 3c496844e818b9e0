use std::path::PathBuf;

use anyhow::{Error, Result};
use queuewright_core::facade::Config;
use queuewright_core::yarn::{Bounds, Effect, Recommendation, recommend};
use queuewright_engine::files::Content;

use super::input::Input;
use super::options::{Format, SiteFlags, running};
use super::workload_flags::{Workload, WorkloadFlags, duration, of_yarn};
use super::{Answer, print_file, print_json, tell};
use crate::json;
use crate::terminal::printable;

/// Print a file with a few edits that make the jobs finish sooner. The reasons go to stderr
#[derive(clap::Args)]
pub struct Args {
    /// The file to improve. It is not written
    file: PathBuf,
    #[command(flatten)]
    workload: WorkloadFlags,
    /// By how many percent the mean time of a queue's jobs may grow
    #[arg(long, value_name = "PERCENT", default_value_t = 10)]
    allow_worse: u32,
    /// The full path of a queue that keeps its settings, with all queues below it; repeat or use commas for more
    #[arg(long = "lock", value_name = "QUEUE", value_delimiter = ',')]
    locked: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    site: SiteFlags,
}

pub fn run(Args { file, workload, allow_worse, locked, format, site }: Args) -> Result<Answer> {
    let Workload { cluster, nodes, jobs } = workload.read()?;
    let content = Content::read(&file)?;
    let input = Input::of(&file, content.text().map(Into::into), &site)?;
    let text = input.alone()?.text();
    let config = running(&file, Config::read(text.clone(), input.context(&text, cluster)?)?)?;
    let bounds = Bounds { worse: allow_worse.into(), locked };
    let found = recommend(of_yarn(&config, &file)?, &nodes, &jobs, &bounds).map_err(Error::msg)?;
    let steps = found.recommendations.iter().zip(1..).flat_map(|(step, number)| in_lines(step, number));
    found.caveats.iter().cloned().chain(steps).for_each(|line| tell(printable(&line)));
    match found.recommendations.first().zip(found.recommendations.last()) {
        Some((first, last)) => {
            let whole = Effect { before: first.mean.before, after: last.mean.after };
            tell(format!("With all of these edits, the mean time from submission to finish {}.", change(whole)));
        }
        None => tell("No edit was found that makes these jobs finish sooner. The file stays as it is."),
    }
    match format {
        Format::Text => print_file(&input.bytes_of(&found.config.text(), &content)?)?,
        Format::Json => print_json(&json::Recommendations::from(found))?,
    }
    Ok(Answer::Yes)
}

fn in_lines(Recommendation { values, reason, mean, queues }: &Recommendation, number: usize) -> Vec<String> {
    let values = values.iter().map(|(key, value)| format!("   {key} = {value}"));
    let changed = queues.iter().filter(|(_, effect)| effect.before != effect.after);
    let effects = changed.map(|(path, &effect)| format!("   In {path}, the mean time {}.", change(effect)));
    let overall = format!("   Over all jobs, the mean time {}.", change(*mean));
    [format!("{number}. {reason}")].into_iter().chain(values).chain(effects).chain([overall]).collect()
}

fn change(Effect { before, after }: Effect) -> String {
    let [from, to] = [before, after].map(|seconds| duration(seconds.round() as u64));
    format!("{} from {from} to {to}", if after < before { "falls" } else { "rises" })
}
