//! Holds the model of allocation to the jobs that the real scheduler has played.

use std::path::Path;

use super::case::{Case, PlayedJob, Step};
use super::{compare, generate, number, oracle, recordings, releases, seed};
use crate::model::{Hadoop, is_accepted};
use crate::yarn::{Bounds, Cause, Config, Job, Outcome, check, play, recommend};

/// What the ResourceManager says of the waits that it explains.
const DIAGNOSTICS: [(&str, Cause); 2] =
    [("Queue's AM resource limit", Cause::QueueAmLimit), ("User's AM resource limit", Cause::UserAmLimit)];

/// How many jobs agree, and of how many.
#[derive(Clone, Copy, Default)]
pub struct Tally(usize, usize);

impl Tally {
    fn note(&mut self, agrees: bool) -> bool {
        *self = Self(self.0 + usize::from(agrees), self.1 + 1);
        agrees
    }

    fn reaches(self, percent: usize) -> bool {
        self.0 * 100 >= self.1 * percent
    }
}

fn config_of(case: &Case, hadoop: Hadoop) -> Config {
    Config::read(case.last.text(), compare::context(case, hadoop).into()).unwrap()
}

/// Prints each job that differs and a summary. Returns the tallies of the jobs that never end and of those that do.
pub fn replay(name: &str, cases: &[Case]) -> [Tally; 2] {
    let [mut standing, mut timed, mut exact] = [Tally::default(); 3];
    for case in cases {
        for (hadoop, verdict) in case.answers().filter(|(_, verdict)| verdict.accepted) {
            let played = play(&config_of(case, hadoop), &case.nodes, &case.jobs).jobs;
            assert_eq!(played.len(), verdict.jobs.len(), "{}", case.id);
            for ((job, ours), real) in case.jobs.iter().zip(&played).zip(&verdict.jobs) {
                let agrees = match job.tasks.seconds {
                    None => standing.note(stands_alike(ours, real)),
                    Some(_) => {
                        exact.note((ours.started, ours.finished) == (real.outcome.started, real.outcome.finished));
                        timed.note(ends_alike(job, ours, &real.outcome))
                    }
                };
                if !agrees {
                    println!("{} on {hadoop}:\n  ours {ours:?}\n  real {real:?}", case.id);
                }
            }
        }
    }
    println!(
        "{name}: {} of {} jobs that never end agree; {} of {} jobs that end are within 5%, and {} to the second",
        standing.0, standing.1, timed.0, timed.1, exact.0
    );
    [standing, timed]
}

fn stands_alike(ours: &Outcome, PlayedJob { outcome: real, diagnostics }: &PlayedJob) -> bool {
    let facts = |job: &Outcome| (job.accepted, job.queue.clone(), job.started.is_some(), job.containers);
    facts(ours) == facts(real)
        && DIAGNOSTICS.iter().all(|&(words, cause)| diagnostics.contains(words) == (ours.cause == Some(cause)))
}

fn ends_alike(job: &Job, ours: &Outcome, real: &Outcome) -> bool {
    match ours.finished.zip(real.finished) {
        Some((ours, real)) => ours.abs_diff(real) * 20 <= real - u64::from(job.at),
        None => (ours.accepted, ours.finished) == (real.accepted, real.finished),
    }
}

/// Plays the recommended file of each case on the real scheduler, and prints by how much the mean time falls there.
fn try_recommendations(cases: &[Case], release: &str, recording: &Path) {
    let (hadoop, bounds) = (Hadoop::nearest(release).unwrap(), Bounds { worse: 10.0, locked: Vec::new() });
    let edited = |case: &Case| {
        let config = recommend(&config_of(case, hadoop), &case.nodes, &case.jobs, &bounds).ok()?.config;
        Some(Case { last: Step::of(&config.text()), verdicts: [].into(), ..case.clone() })
    };
    let (before, after): (Vec<&Case>, Vec<Case>) = cases.iter().filter_map(|case| Some((case, edited(case)?))).unzip();
    oracle::record(&after, release, recording);
    let cut = |(before, after): (&&Case, Case)| {
        let [old, new] = [before, &after].map(|case| &case.verdicts[release]);
        assert!(new.accepted, "{}: {}", after.id, new.error);
        let times = after.jobs.iter().zip(old.jobs.iter().zip(&new.jobs)).filter_map(|(job, (old, new))| {
            let old = old.outcome.finished?;
            Some([old, new.outcome.finished.expect("it ended before")].map(|end| (end - u64::from(job.at)) as f64))
        });
        let [old, new] = times.fold([0.0; 2], |sum, times| [sum[0] + times[0], sum[1] + times[1]]);
        100.0 * (1.0 - new / old)
    };
    let total: f64 = before.iter().zip(Case::read_all(recording)).map(cut).sum();
    let (name, count) = (recording.display(), before.len());
    println!("{name}: recommendations cut the mean time of {count} cases by {:.1}% on average", total / count as f64);
}

pub fn assert_targets([standing, timed]: [Tally; 2]) {
    assert!(standing.1 + timed.1 > 0, "no job was played");
    assert!(standing.reaches(99) && timed.reaches(95));
}

#[test]
fn the_recorded_workloads_agree() {
    let tallies = replay("workloads", &Case::parse_all(include_str!("recorded/workloads.jsonl")));
    assert!(tallies.iter().all(|tally| tally.1 > 0 && tally.reaches(100)));
}

#[test]
#[ignore = "needs Java and Hadoop: see `make differential`"]
fn generated_workloads_agree() {
    let (seed, count, directory) = (seed(), number("WORKLOADS", 150) as usize, recordings());
    let mut tallies = Vec::new();
    for (release, hadoop) in releases().into_iter().filter(|&(_, hadoop)| hadoop >= Hadoop::V3_3) {
        let loads = |case: &Case| is_accepted(&check(&config_of(case, hadoop), None));
        let cases = (0..).map(|index| generate::workload_case(seed, index, hadoop, index % 3 == 0));
        let recording = directory.join(format!("{release}-workloads-{seed}.jsonl"));
        oracle::record(&cases.filter(loads).take(count).collect::<Vec<_>>(), &release, &recording);
        let cases = Case::read_all(&recording);
        tallies.push(replay(&recording.display().to_string(), &cases));
        try_recommendations(&cases, &release, &recording.with_extension("recommended.jsonl"));
    }
    tallies.into_iter().for_each(assert_targets);
}
