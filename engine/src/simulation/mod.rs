//! Seeded applies in one process, with faults at any step, in the manner of SQLite's and FoundationDB's tests.
//!
//! Each seed is one cluster and a row of applies. The engine and its database are real, and the rest is a model. After
//! each apply and its recovery, the files, the scheduler and the history must agree, and nobody's edit may be lost.
//! `SEED=7 cargo test -p queuewright-engine simulation` plays one seed.

mod laws;
mod memory;
mod scheduler;
mod world;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use queuewright_core::model::Consent;
use queuewright_core::plan::OVERWRITE_MIRRORS;
use queuewright_protocol::{Actor, HistoryQuery, Outcome, Refresh, Revision};

use self::laws::{Episode, Versions};
use self::memory::Memory;
pub use self::memory::MemoryMirror;
use self::scheduler::Scheduler;
use self::world::{FAULTS, Fault, File, World};
use crate::apply::Intent;
use crate::clock::Clock;
use crate::db::Database;
use crate::files::{Content, Surroundings};
use crate::judge::Judge;
use crate::mirror::{Mirror, Pair, Place};
use crate::setup::{Settings, Setup};
use crate::spec::{Policy, SiteSpec, Timeouts};
use crate::storage::Storage;
use crate::{Body, Cluster, Draft, FileDraft, Job};

const SEEDS: u64 = 500;
const APPLIES_FOR_EACH_SEED: usize = 20;
/// About as many as an apply takes that is refused and taken back.
const STEPS: u32 = 60;
const OTHER_FILE: &str = "other.xml";

/// Starts a process on the world and the data directory.
fn start(seed: u64, world: &World, dir: &Path) -> Cluster {
    let db = Database::open(dir, "memory".into()).unwrap();
    let hooked = world.clone();
    // A commit that is turned down is rolled back, as after a crash or on a full disk.
    db.connection()
        .commit_hook(Some(move || hooked.step().is_none_or(|state| state.has(Fault::DataDiskFull))))
        .unwrap();
    db.connection().execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF").unwrap();
    let memory = |file| -> Arc<dyn Storage> { Arc::new(Memory(world.clone(), file)) };
    let (control, limit) = (Arc::new(Scheduler(world.clone())), Duration::from_secs(5));
    let surroundings = Arc::new(Surroundings::of(&dir.join("capacity-scheduler.xml"), &SiteSpec::default()));
    let mirror = Mirror { place: Place::Memory(MemoryMirror::of(seed, world)), limit };
    let mirrors = Vec::from_iter(world.state().has_standby.then_some(mirror));
    Cluster::of(Setup {
        storage: memory(File::Queues),
        repository: None,
        other_files: BTreeMap::from([(OTHER_FILE.into(), memory(File::Other))]),
        standbys: Some(Arc::new(Pair { members: 1 + mirrors.len(), mirrors, failover_limit: limit })),
        judge: Judge { surroundings, storage: memory(File::Queues), control: control.clone() },
        control,
        db,
        clock: Arc::new(world.clone()),
        settings: Settings {
            name: "simulated".into(),
            refreshes: vec![Refresh::Queues],
            default_refreshes: vec![Refresh::Queues],
            managed_by: None,
            timeouts: Timeouts { settle: Some(Duration::from_secs(15)), ..Timeouts::default() },
            policy: Policy::default(),
        },
    })
}

struct Simulation<'a> {
    seed: u64,
    dir: &'a Path,
    world: World,
    cluster: Cluster,
    admin: Actor,
}

impl Simulation<'_> {
    fn versions(&self) -> Versions {
        let mut state = self.world.state();
        Versions {
            queues: state.file(File::Queues).version,
            mirror: state.has_standby.then(|| state.file(File::Mirror).version),
            other: state.file(File::Other).version,
            running: state.running().map(|running| running.version),
        }
    }

    /// A draft, and the versions that the world has once that is in force.
    fn next_job(&self) -> (Job, Versions) {
        let (before, mut state) = (self.versions(), self.world.state());
        let keeps_queues = state.random.u8(..10) == 0;
        let new = if keeps_queues { state.file(File::Queues) } else { state.new_text() };
        if !keeps_queues && state.random.u8(..3) == 0 {
            state.refused.insert(new.version.clone());
        }
        let of = |new: &Content, base| FileDraft::new(Body::File(new.clone()), Some(base));
        let mut draft = Draft::new(of(&new, state.file(File::Queues)), String::new(), None);
        let other = if keeps_queues || state.random.bool() { state.new_text() } else { state.file(File::Other) };
        draft.others.insert(OTHER_FILE.into(), of(&other, state.file(File::Other)));
        let consent = Consent { ids: vec![OVERWRITE_MIRRORS.into()], is_blanket: true };
        let after = Versions {
            mirror: before.mirror.map(|_| new.version.clone()),
            other: other.version,
            running: Some(new.version.clone()),
            queues: new.version,
        };
        (Job::new(Some(draft), vec![Refresh::Queues], consent), after)
    }

    fn schedule_faults(&self, most: u8, within: u32) {
        let state = &mut *self.world.state();
        let count = state.random.u8(..=most);
        state.coming =
            (0..count).map(|_| (state.random.u32(..within), FAULTS[state.random.usize(..FAULTS.len())])).collect();
    }

    /// Ends the faults, and after a crash starts a new process. Gives whether there was a crash.
    fn mend(&mut self) -> bool {
        let has_crashed = self.world.state().has(Fault::Crash);
        self.world.state().coming.clear();
        self.world.state().present.clear();
        if has_crashed {
            self.cluster = start(self.seed, &self.world, self.dir);
        }
        has_crashed
    }

    /// As a server does, round after round. Faults strike the first round too.
    fn recover(&mut self) {
        self.schedule_faults(1, STEPS / 2);
        for _ in 0..5 {
            self.cluster.runner.recover();
            let has_crashed = self.mend();
            if !has_crashed && self.cluster.setup.db.intent::<Intent>().unwrap().is_none() {
                self.cluster.runner.recover();
                self.cluster.history.notice_outside_edit().unwrap();
                return self.cluster.mirrors.tend().unwrap();
            }
            self.world.sleep(Duration::from_secs(10));
        }
        panic!("it stays unsettled: {:#?}", self.cluster.setup.db.trouble());
    }

    fn revisions_since(&self, id: Option<i64>) -> Vec<Revision> {
        let query = HistoryQuery { limit: Some(6), ..HistoryQuery::default() };
        let revisions = self.cluster.history.page(&self.admin, query).unwrap().revisions;
        revisions.into_iter().filter(|revision| Some(revision.id) > id).collect()
    }

    /// One apply and its recovery.
    fn apply(&mut self) -> Episode {
        let (before, last_revision) = (self.versions(), self.cluster.setup.db.newest_revision().unwrap());
        let (job, wanted) = self.next_job();
        self.schedule_faults(3, STEPS);
        let journal = self.cluster.runner.start(&self.admin, job);
        self.cluster.runner.wait();
        let told =
            journal.ok().filter(|_| !self.world.state().has(Fault::Crash)).and_then(|journal| journal.run().ending);
        self.mend();
        self.recover();

        let (after, db) = (self.versions(), &self.cluster.setup.db);
        let own = self.revisions_since(last_revision).into_iter().find(|revision| revision.author == self.admin.name);
        let revision = own.and_then(|own| self.cluster.history.revision(&self.admin, own.id).unwrap());
        let (trouble, is_in_history) = (db.trouble().unwrap(), db.accounted_for().unwrap().contains(&after.queues));
        let mut state = self.world.state();
        let episode = Episode {
            faults: std::mem::take(&mut state.struck),
            outside_edits: std::mem::take(&mut state.outside_edits),
            is_refused: state.refused.contains(&wanted.queues),
            is_held: state.hold.is_some(),
            before,
            wanted,
            after,
            told,
            revision,
            trouble,
            is_in_history,
        };
        // The scheduler has it now, whatever it would have said.
        state.refused.remove(&episode.after.queues);
        drop(state);
        if let Some(law) = episode.broken_law() {
            panic!("seed {}: {law}\n{episode:#?}", self.seed);
        }
        if episode.trouble.is_some() {
            self.repair();
        }
        episode
    }

    /// What an admin does about a banner.
    fn repair(&self) {
        let mut state = self.world.state();
        state.files[File::Mirror as usize] = state.file(File::Queues);
        state.fail_over();
        drop(state);
        self.cluster.pages.dismiss_trouble(&self.admin).unwrap();
    }
}

fn play(seed: u64) -> Vec<Episode> {
    // In memory, since backups are synced.
    let (world, dir) = (World::new(seed), tempfile::tempdir_in("/dev/shm").unwrap());
    let cluster = start(seed, &world, dir.path());
    cluster.history.notice_outside_edit().unwrap();
    let mut simulation = Simulation { seed, dir: dir.path(), world, cluster, admin: Actor::local("ann".into()) };
    (0..APPLIES_FOR_EACH_SEED).map(|_| simulation.apply()).collect()
}

#[test]
fn after_any_faults_the_files_the_scheduler_and_the_history_agree() {
    if let Ok(seed) = std::env::var("SEED") {
        play(seed.parse().unwrap());
        return;
    }
    let runs: Vec<_> = std::thread::scope(|scope| {
        let half = |first: u64| scope.spawn(move || (first..SEEDS).step_by(2).flat_map(play).collect::<Vec<_>>());
        [half(0), half(1)].into_iter().flat_map(|half| half.join().unwrap()).collect()
    });
    // A change to the model must not leave a kind of fault or ending untried.
    for fault in FAULTS {
        let count = runs.iter().filter(|run| run.faults.contains(&fault)).count();
        assert!(count > runs.len() / 20, "{fault:?} struck {count} runs");
    }
    for outcome in [Outcome::Applied, Outcome::Refused, Outcome::Conflict, Outcome::Unreachable, Outcome::Failed] {
        let count = runs.iter().filter(|run| run.outcome() == Some(outcome)).count();
        assert!(count > runs.len() / 1000, "{count} runs ended as {outcome:?}");
    }
}
