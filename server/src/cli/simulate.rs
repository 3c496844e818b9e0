use std::path::PathBuf;

use anyhow::Result;
use queuewright_core::text::count;
use queuewright_core::yarn::{Job, Outcome, play};

use super::asker_flags::columns;
use super::options::{Format, SiteFlags};
use super::workload_flags::{Workload, WorkloadFlags, duration, of_yarn};
use super::{Answer, print, print_json, tell};
use crate::json;
use crate::terminal::printable;

/// Play jobs through a model of YARN's Capacity Scheduler, and say when each job starts and ends, or why it waits
#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    workload: WorkloadFlags,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    site: SiteFlags,
}

pub fn run(Args { file, workload, format, site }: Args) -> Result<Answer> {
    let Workload { cluster, nodes, jobs } = workload.read()?;
    let config = site.load_running(&file, cluster)?;
    let played = play(of_yarn(&config, &file)?, &nodes, &jobs);
    played.caveats.iter().for_each(|caveat| tell(printable(caveat)));
    match format {
        Format::Json => print_json(&json::Simulation::from(played))?,
        Format::Text => {
            let heading = ["Job", "Queue", "Starts after", "Result"].map(String::from);
            let rows = jobs.iter().zip(&played.jobs).map(|(job, outcome)| row(job, outcome));
            let rows: Vec<_> = [heading].into_iter().chain(rows).map(|cells| (false, cells)).collect();
            print(&format!("{}{}\n", columns(&rows), summary(&jobs, &played.jobs)))?;
        }
    }
    Ok(Answer::Yes)
}

fn row(job: &Job, outcome: &Outcome) -> [String; 4] {
    let after = |moment: u64| duration(moment - u64::from(job.at));
    let held = || format!("Runs {} of {}", outcome.containers, count(job.tasks.count as usize, "task"));
    let result = match (outcome.finished, &outcome.error, outcome.cause) {
        (Some(finished), ..) => format!("Ends after {}", after(finished)),
        (_, Some(error), _) if outcome.accepted => format!("Gets no task. {error}"),
        (_, Some(error), _) => format!("Refused. {error}"),
        (_, _, Some(cause)) if outcome.started.is_none() => format!("Waits because {}", cause.clause()),
        (_, _, Some(cause)) => format!("{}. The rest waits because {}", held(), cause.clause()),
        _ if job.tasks.count == 0 => "Has no tasks, so it never ends".into(),
        _ => held(),
    };
    [job.id.clone(), outcome.queue.clone().unwrap_or("-".into()), outcome.started.map_or("never".into(), after), result]
}

fn summary(jobs: &[Job], outcomes: &[Outcome]) -> String {
    let time = |(job, outcome): (&Job, &Outcome)| Some(outcome.finished? - u64::from(job.at));
    let times: Vec<u64> = jobs.iter().zip(outcomes).filter_map(time).collect();
    if times.is_empty() {
        return "No job ends.".into();
    }
    let mean = duration((times.iter().sum::<u64>() as f64 / times.len() as f64).round() as u64);
    format!("Jobs that end: {} of {}. Their mean time from submission to finish: {mean}.", times.len(), jobs.len())
}
