//! Searches for the few edits that cut the jobs' mean time from submission to finish the most.

use std::collections::BTreeMap;

use super::clock::{Outcome, Played, play};
use super::job::Job;
use super::moves::{Move, Moves};
use super::nodes::ClusterNode;
use crate::model::{Edit, QueueId, Severity, is_within};
use crate::yarn::scheduler::Model;
use crate::yarn::{Config, check};

const MAX_KEYS: usize = 8;
/// Each step tries edits for so many leaves: those whose jobs lose the most time.
const LEAVES: usize = 6;
/// An edit must save this much of the mean time for each key that it changes.
const LEAST_GAIN: f64 = 0.005;

#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    /// By how many percent a queue's mean time may grow.
    pub worse: f64,
    /// The paths of queues that keep their keys, with all queues below them.
    pub locked: Vec<String>,
}

pub struct Recommended {
    /// With all of the recommendations.
    pub config: Config,
    /// In order. Each effect assumes that the earlier edits are made.
    pub recommendations: Vec<Recommendation>,
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recommendation {
    /// By full key.
    pub values: BTreeMap<String, String>,
    pub reason: String,
    pub mean: Effect,
    /// By the path of each queue that has a job which ends.
    pub queues: BTreeMap<String, Effect>,
}

/// Mean seconds from submission to finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub before: f64,
    pub after: f64,
}

/// Mean times, of the jobs that end on the file as it was given.
#[derive(Clone)]
struct Times {
    mean: f64,
    queues: BTreeMap<String, QueueTimes>,
}

#[derive(Clone, Copy, Default)]
struct QueueTimes {
    jobs: f64,
    total: f64,
    /// Beyond what the jobs would take on an empty cluster with no limits.
    lost: f64,
}

struct Search<'a> {
    given: &'a Config,
    nodes: &'a [ClusterNode],
    jobs: &'a [Job],
    bounds: &'a Bounds,
    /// On the file as it was given.
    first: Vec<Outcome>,
}

pub fn recommend(config: &Config, nodes: &[ClusterNode], jobs: &[Job], bounds: &Bounds) -> Result<Recommended, String> {
    if let Some(unknown) = bounds.locked.iter().find(|path| config.tree.find(path).is_none()) {
        return Err(format!("There is no queue {unknown} to lock. Give the full path, such as root.default."));
    }
    let given = config.started_on(ClusterNode::total(nodes));
    let Played { jobs: first, mut caveats } = play(&given, nodes, jobs);
    let unended = first.iter().filter(|job| job.finished.is_none()).count();
    caveats.extend((unended > 0).then(|| {
        format!("Jobs that never end: {unended}. The mean times leave them out. `queuewright simulate` says why.")
    }));
    let search = Search { given: &given, nodes, jobs, bounds, first };
    let first = search.times(&search.first).ok_or(
        "No job ends, so there is nothing to improve. A job ends only if its tasks have \"seconds\" and get containers. \
         `queuewright simulate` says why each job waits.",
    )?;
    let (mut config, mut times, mut recommendations) = (given.clone(), first.clone(), Vec::new());
    while let Some((step, edited, after)) = search.best_move(&config, &first, &times, &recommendations) {
        let of_queue = |(path, own): (&String, &QueueTimes)| {
            (path.clone(), Effect { before: own.total / own.jobs, after: after.queues[path].total / own.jobs })
        };
        recommendations.push(Recommendation {
            values: step.values.into_iter().collect(),
            reason: step.reason,
            mean: Effect { before: times.mean, after: after.mean },
            queues: times.queues.iter().map(of_queue).collect(),
        });
        (config, times) = (edited, after);
    }
    Ok(Recommended { config, recommendations, caveats })
}

impl Search<'_> {
    /// `None` if no job ends, or if one that ended at first does not now, or if one that never ends is worse off.
    fn times(&self, outcomes: &[Outcome]) -> Option<Times> {
        let mut queues = BTreeMap::<String, QueueTimes>::new();
        for ((job, first), now) in self.jobs.iter().zip(&self.first).zip(outcomes) {
            if first.finished.is_none() {
                self.is_spared(job, first, now).then_some(())?;
                continue;
            }
            let (own, time) =
                (queues.entry(first.queue.clone()?).or_default(), (now.finished? - u64::from(job.at)) as f64);
            *own = QueueTimes {
                jobs: own.jobs + 1.0,
                total: own.total + time,
                lost: own.lost + time - f64::from(job.tasks.seconds?),
            };
        }
        let sum = |part: fn(&QueueTimes) -> f64| queues.values().map(part).sum::<f64>();
        (!queues.is_empty()).then(|| sum(|own| own.total) / sum(|own| own.jobs)).map(|mean| Times { mean, queues })
    }

    /// Whether a job that never ends, such as a service, starts about as soon and holds as many tasks as at first.
    fn is_spared(&self, job: &Job, first: &Outcome, now: &Outcome) -> bool {
        let wait = |outcome: &Outcome| outcome.started.map_or(f64::INFINITY, |at| (at - u64::from(job.at)) as f64);
        now.accepted >= first.accepted
            && wait(now) <= self.longest(wait(first))
            && (now.finished.is_some() || now.containers >= first.containers)
    }

    fn longest(&self, time: f64) -> f64 {
        time * (1.0 + self.bounds.worse / 100.0)
    }

    /// Whether the edits leave alone what they must, also through variables and through a parent's capacity.
    fn is_contained(&self, step: &Move, edited: &Config) -> bool {
        let has_variable = |key: &str| self.given.raw(key).is_some_and(|raw| raw.contains("${"));
        let keeps_value = |key: &str| !has_variable(key) || self.given.get(key) == edited.get(key);
        let keeps_guarantee = |id: QueueId| {
            let [old, new] = [self.given, edited].map(|config| config.amounts()[id].share("").guaranteed_share);
            let is_locked = self.bounds.locked.iter().any(|locked| is_within(&edited.tree[id].path, locked));
            // With a margin for rounding to whole megabytes.
            new.unwrap_or(0.0) >= old.unwrap_or(0.0) * if is_locked { 0.999 } else { 0.499 }
        };
        !step.values.iter().any(|(key, _)| has_variable(key))
            && self.given.all_keys().all(keeps_value)
            && edited.tree.ids().all(keeps_guarantee)
    }

    fn best_move(
        &self,
        config: &Config,
        first: &Times,
        now: &Times,
        made: &[Recommendation],
    ) -> Option<(Move, Config, Times)> {
        let keys_left = MAX_KEYS - made.iter().map(|made| made.values.len()).sum::<usize>();
        let is_new = |(key, _): &(String, String)| made.iter().all(|made| !made.values.contains_key(key));
        let moves = self.moves(config, now).into_iter();
        let moves = moves.filter(|step| step.values.len() <= keys_left && step.values.iter().all(is_new));
        let mut tried: Vec<_> = moves
            .filter_map(|step| {
                let edits: Vec<Edit> = step.values.iter().map(|(key, value)| Edit::set(key, value)).collect();
                let edited = config.edit(&edits, None).ok().filter(|edited| self.is_contained(&step, edited))?;
                let times = self.times(&play(&edited, self.nodes, self.jobs).jobs)?;
                let is_fair =
                    first.queues.iter().all(|(path, first)| times.queues[path].total <= self.longest(first.total));
                let gain = (now.mean - times.mean) / now.mean / step.values.len() as f64;
                (is_fair && gain >= LEAST_GAIN).then_some((gain, step, edited, times))
            })
            .collect();
        // Stable, so of two edits that gain as much, the smaller one stays first.
        tried.sort_by(|first, second| second.0.total_cmp(&first.0));
        let errors = |config: &Config, running| {
            let findings = check(config, running).into_iter();
            findings
                .filter(|finding| finding.severity == Severity::Error)
                .map(|error| error.message)
                .collect::<Vec<_>>()
        };
        let known = errors(self.given, None);
        let loads = |edited: &Config| errors(edited, Some(self.given)).iter().all(|error| known.contains(error));
        let best = tried.into_iter().find(|(_, _, edited, _)| loads(edited));
        best.map(|(_, step, edited, times)| (step, edited, times))
    }

    fn moves(&self, config: &Config, now: &Times) -> Vec<Move> {
        let model = Model::load(config, None);
        let moves = Moves { model: &model, locked: &self.bounds.locked };
        let mut losers: Vec<_> = now.queues.iter().filter(|(_, own)| own.lost > 0.0).collect();
        losers.sort_by(|first, second| second.1.lost.total_cmp(&first.1.lost));
        let listed = |path: &str| {
            std::iter::successors(Some(path), |path| Some(path.rsplit_once('.')?.0))
                .find_map(|path| config.tree.find(path))
        };
        let of_leaves = losers.into_iter().filter_map(|(path, _)| Some(moves.for_leaf(listed(path)?)));
        let mut all = Vec::new();
        for step in of_leaves.filter(|moves| !moves.is_empty()).take(LEAVES).flatten() {
            if !all.contains(&step) {
                all.push(step);
            }
        }
        all
    }
}
