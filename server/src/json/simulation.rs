//! What `simulate` and `recommend` find.

use std::collections::BTreeMap;

use queuewright_core::yarn;

use super::declare::public;

public! {
    struct Simulation from(it: yarn::Played) {
        jobs: Vec<SimulatedJob>,
        /// A sentence for each setting that the simulation leaves out.
        caveats: Vec<String>,
    }

    struct SimulatedJob from(it: yarn::Outcome) {
        id: String,
        accepted: bool,
        queue: Option<String>,
        /// When its master got a container, in seconds.
        started: Option<u64>,
        finished: Option<u64>,
        /// The tasks that it holds at the end of the simulation.
        containers: u32,
        /// Why it still waits then.
        cause: Option<Cause>,
        error: Option<String>,
    }

    enum Cause from yarn::Cause {
        MaxParallelApps, QueueAmLimit, UserAmLimit, UserLimit, QueueMaximum, NoLabelCapacity, NoNodeFits, ClusterFull,
        BehindAnother,
    }

    struct Recommendations from(it: yarn::Recommended) {
        recommendations: Vec<Recommendation>,
        /// The file with all of them.
        text: String = it.config.text().to_string(),
        caveats: Vec<String>,
    }

    struct Recommendation from(it: yarn::Recommendation) {
        /// By full key.
        values: BTreeMap<String, String>,
        reason: String,
        mean: MeanTime,
        queues: BTreeMap<String, MeanTime> =
            it.queues.into_iter().map(|(path, own)| (path, own.into())).collect::<BTreeMap<String, MeanTime>>(),
    }

    /// Seconds from submission to finish.
    struct MeanTime from(it: yarn::Effect) {
        before: f64,
        after: f64,
    }
}
