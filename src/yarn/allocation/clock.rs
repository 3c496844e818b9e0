//! Plays jobs. At each moment, the tasks that are due end, the jobs that are due arrive, and then the nodes send
//! heartbeats in turn until a whole round changes nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::cause::Cause;
use super::caveats::caveats;
use super::commit::Beat;
use super::job::Job;
use super::nodes::ClusterNode;
use super::state::{Application, ApplicationId, Ask, HostId, MASTER, Scheduler, TASKS, UNLABELLED};
use crate::model::Resources;
use crate::yarn::amounts::{Division, Limits};
use crate::yarn::capacity::Quantity;
use crate::yarn::placement::Simulation;
use crate::yarn::scheduler::{Model, NodeId};
use crate::yarn::{Config, QueueKind, java};

/// Stands for the user of an application that `max-parallel-apps` holds: it counts against its queue alone.
const NOBODY: &str = "";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Played {
    /// In the order of the jobs that were given.
    pub jobs: Vec<Outcome>,
    /// A sentence for each setting that the model leaves out.
    pub caveats: Vec<String>,
}

/// What became of one job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub id: String,
    pub accepted: bool,
    pub queue: Option<String>,
    /// When its master got a container, in seconds.
    pub started: Option<u64>,
    pub finished: Option<u64>,
    /// The tasks that it holds at the end of the simulation.
    pub containers: u32,
    /// Why it still waits then, for its master or for more tasks.
    pub cause: Option<Cause>,
    /// Why the job, or its request for tasks, was refused.
    pub error: Option<String>,
}

/// Plays the jobs through a ResourceManager that has just started on the file, with these nodes.
pub fn play(config: &Config, nodes: &[ClusterNode], jobs: &[Job]) -> Played {
    let mut cluster = ClusterNode::total(nodes);
    // A label with no nodes is a partition too: its jobs wait forever.
    let defaults = config.tree.ids().filter_map(|id| config.field(id, "default-node-label-expression"));
    for label in defaults.chain(jobs.iter().filter_map(|job| job.label.as_deref().map(Into::into))) {
        cluster.entry(java::trim(&label).into()).or_default();
    }
    let config = config.started_on(cluster);
    let with_created = creating_queues(&config, jobs);
    let listed = with_created.listed();
    let model = Model::load(listed, None);
    let division = Division::in_service(&model, &listed.context.cluster);
    let limits = Limits::new(&model, &division);
    let mut clock = Clock {
        scheduler: Scheduler::new(&model, &division, &limits, nodes),
        placement: Simulation::new(&config),
        largest_node: nodes.iter().fold(Quantity::default(), |largest, node| {
            Quantity::from(node.size()).map(|resource, amount| amount.max(largest.0[resource]))
        }),
        jobs,
        outcomes: jobs.iter().map(|job| Outcome { id: job.id.clone(), ..Outcome::default() }).collect(),
        runs: Vec::new(),
        endings: BinaryHeap::new(),
        now: 0,
    };
    clock.run();
    let mut leaves: Vec<NodeId> = clock.scheduler.applications.iter().map(|application| application.leaf).collect();
    leaves.sort_unstable();
    leaves.dedup();
    let leaves: Vec<_> = leaves.into_iter().map(|leaf| &model.nodes[leaf]).collect();
    let mut caveats = caveats(&model, &leaves);
    caveats.extend(leaves.iter().find(|leaf| config.tree.find(&leaf.path).is_none()).map(|leaf| {
        format!("Jobs create queues, such as {}. In the simulation, these queues exist from the start.", leaf.path)
    }));
    let mut labels = clock.scheduler.applications.iter().map(|job| &clock.scheduler.partitions[job.partition]);
    caveats.extend(labels.find(|partition| partition.size.is_none()).map(|partition| match partition.label {
        "" => "Every node has a label, so the jobs with no label wait forever.".into(),
        label => format!(
            "No node has the label {label}, so its jobs wait forever. Check its spelling, and the cluster's size."
        ),
    }));
    Played { jobs: clock.outcomes, caveats }
}

/// A ResourceManager that has each queue that one of the jobs would create.
fn creating_queues<'c>(config: &'c Config, jobs: &[Job]) -> Simulation<'c> {
    let mut placement = Simulation::new(config);
    let may_create =
        config.tree.ids().any(|id| matches!(config.kind(id), QueueKind::AutoCreating | QueueKind::LegacyAutoCreating));
    for job in jobs.iter().filter(|_| may_create) {
        if let Some(queue) = placement.submit(&job.submission()).queue {
            placement.recount(&queue, &job.user, None);
        }
    }
    placement
}

struct Clock<'m> {
    scheduler: Scheduler<'m>,
    placement: Simulation<'m>,
    largest_node: Quantity,
    jobs: &'m [Job],
    outcomes: Vec<Outcome>,
    /// By application.
    runs: Vec<Run>,
    /// When each running task ends.
    endings: BinaryHeap<Reverse<(u64, ApplicationId, HostId)>>,
    now: u64,
}

struct Run {
    job: usize,
    master: HostId,
    /// How many of its tasks have ended.
    done: u32,
}

impl<'m> Clock<'m> {
    fn run(&mut self) {
        let mut order: Vec<usize> = (0..self.jobs.len()).collect();
        order.sort_by_key(|&job| self.jobs[job].at);
        let mut due = order.into_iter().map(|job| (u64::from(self.jobs[job].at), job)).collect::<Vec<_>>().into_iter();
        loop {
            let (arrival, ending) = (due.as_slice().first().map(|due| due.0), self.endings.peek().map(|end| end.0.0));
            let Some(now) = arrival.into_iter().chain(ending).min() else { break };
            self.now = now;
            self.end_tasks();
            let arrivals = due.as_slice().partition_point(|&(at, _)| at <= now);
            due.by_ref().take(arrivals).for_each(|(_, job)| self.submit(job));
            self.heartbeats();
        }
        for (id, run) in self.runs.iter().enumerate() {
            let outcome = &mut self.outcomes[run.job];
            outcome.cause = outcome.cause.or_else(|| self.scheduler.cause(id));
        }
    }

    fn submit(&mut self, index: usize) {
        let job = &self.jobs[index];
        match self.application(job) {
            Ok(application) => {
                let path = &self.scheduler.model.nodes[application.leaf].path;
                (self.outcomes[index].accepted, self.outcomes[index].queue) = (true, Some(path.to_string()));
                let id = self.scheduler.add(application);
                if self.scheduler.applications[id].gate == Some(Cause::MaxParallelApps) {
                    self.placement.recount(path, &job.user, Some(NOBODY));
                }
                self.runs.push(Run { job: index, master: 0, done: 0 });
            }
            Err(reason) => self.outcomes[index].error = Some(reason),
        }
    }

    fn application(&mut self, job: &'m Job) -> Result<Application<'m>, String> {
        let (placement, model) = (self.placement.submit(&job.submission()), self.scheduler.model);
        let path = placement.queue.ok_or(placement.reason)?;
        let admitted = model.config.tree.find(&path).ok_or_else(|| format!("The queue {path} is not simulated."));
        let admitted = admitted.and_then(|leaf| self.check_size(leaf, job.sizes()[MASTER], "master").map(|()| leaf));
        let leaf = admitted.inspect_err(|_| self.placement.recount(&path, &job.user, None))?;
        let default_label = model.nodes[leaf].default_label.as_ref().map(|(label, _)| &**label);
        let label = java::trim(job.label.as_deref().or(default_label).unwrap_or_default());
        let partition = self.scheduler.partitions.iter().position(|partition| partition.label == label);
        let ask = |size: Resources| {
            let size = Quantity::from(size).map(|resource, own| own.max(model.cluster.minimum_allocation.0[resource]));
            Ask { size: self.scheduler.limits.rounded(size, f64::ceil), ..Ask::default() }
        };
        let asks = job.sizes().map(ask);
        let (user, partition) = (self.scheduler.user_in(leaf, &job.user), partition.unwrap_or(UNLABELLED));
        Ok(Application { leaf, user, user_name: &job.user, partition, asks, ..Application::default() })
    }

    fn check_size(&self, leaf: NodeId, size: Resources, what: &str) -> Result<(), String> {
        let (size, node) = (Quantity::from(size), &self.scheduler.model.nodes[leaf]);
        let limits =
            [(node.allocation, "the maximum allocation of the queue"), (self.largest_node, "the largest node")];
        match limits.into_iter().find(|(limit, _)| !size.fits_in(limit)) {
            Some((limit, name)) => Err(format!("The job asks for a {what} of {size}, but {name} is {limit}.")),
            None => Ok(()),
        }
    }

    fn heartbeats(&mut self) {
        // While nothing changes, the queues give the same answer to every node that is as large and as full.
        let mut refused: Vec<(usize, Quantity, Quantity)> = Vec::new();
        let mut has_changed =
            self.scheduler.queues[0].partitions.iter().any(|part| part.wanted > 0 || !part.reserved.is_none());
        while std::mem::take(&mut has_changed) {
            for host in 0..self.scheduler.hosts.len() {
                let node = &self.scheduler.hosts[host];
                let is_wanted = self.scheduler.queues[0].partitions[node.partition].wanted > 0;
                let offer = || (node.partition, node.free, node.size);
                if node.reserved.is_none()
                    && !(is_wanted && self.scheduler.is_on_offer(host) && !refused.contains(&offer()))
                {
                    continue;
                }
                let offer = offer();
                match self.scheduler.heartbeat(host) {
                    Beat::Nothing => {
                        // A leaf remembers its last offer, so one from another partition makes the next one count.
                        refused.retain(|earlier| earlier.0 == offer.0);
                        refused.push(offer);
                    }
                    Beat::Missed(false) => {}
                    Beat::Missed(true) => refused.clear(),
                    beat => {
                        if let Beat::Gave(id, ask) = beat {
                            self.launch(id, ask, host);
                        }
                        refused.clear();
                        has_changed = true;
                    }
                }
            }
        }
    }

    fn launch(&mut self, id: ApplicationId, ask: usize, host: HostId) {
        let (index, leaf) = (self.runs[id].job, self.scheduler.applications[id].leaf);
        let job = &self.jobs[index];
        if ask == TASKS {
            self.outcomes[index].containers += 1;
            self.endings.extend(job.tasks.seconds.map(|seconds| Reverse((self.now + u64::from(seconds), id, host))));
        } else {
            (self.outcomes[index].started, self.runs[id].master) = (Some(self.now), host);
            match self.check_size(leaf, job.sizes()[TASKS], "task") {
                _ if job.tasks.count == 0 => {}
                Ok(()) => self.scheduler.ask(id, TASKS, job.tasks.count),
                Err(reason) => {
                    (self.outcomes[index].error, self.outcomes[index].cause) = (Some(reason), Some(Cause::NoNodeFits));
                }
            }
        }
        self.tell_master(id);
    }

    /// Each answer to a master has its headroom, for which the scheduler works out the user limit and counts users.
    fn tell_master(&mut self, id: ApplicationId) {
        self.scheduler.user_limit(id);
    }

    fn end_tasks(&mut self) {
        while let Some(&Reverse((at, id, host))) = self.endings.peek().filter(|ending| ending.0.0 <= self.now) {
            self.endings.pop();
            self.scheduler.release(host, id, TASKS);
            let run = &mut self.runs[id];
            (run.done, self.outcomes[run.job].containers) = (run.done + 1, self.outcomes[run.job].containers - 1);
            let is_done = run.done == self.jobs[run.job].tasks.count;
            if self.endings.peek().is_none_or(|Reverse(next)| (next.0, next.1) != (at, id)) {
                self.tell_master(id);
            }
            if is_done {
                self.finish(id);
            }
        }
    }

    fn finish(&mut self, id: ApplicationId) {
        self.outcomes[self.runs[id].job].finished = Some(self.now);
        self.scheduler.release(self.runs[id].master, id, MASTER);
        let reserved = self.scheduler.applications[id].asks.iter().flat_map(|ask| ask.reserved.clone());
        for host in reserved.collect::<Vec<_>>() {
            self.scheduler.drop_reservation(host);
        }
        let freed = self.scheduler.remove(id);
        let of = |id: ApplicationId| {
            let application = &self.scheduler.applications[id];
            (&*self.scheduler.model.nodes[application.leaf].path, application.user_name)
        };
        let (path, user) = of(id);
        self.placement.recount(path, user, None);
        for (path, user) in freed.into_iter().map(of) {
            self.placement.recount(path, NOBODY, Some(user));
        }
    }
}
