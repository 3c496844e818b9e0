//! The one service layer. Pages, server functions and the command line all ask here, and say who is asking.

pub mod answers;
mod audit;
mod copies;
mod doctor;
mod health;
mod history;
mod policy;
mod profiles;
mod proposals;
mod questions;
mod receiving;
mod replay;
mod report;
mod retirement;
mod runs;
mod source;
mod watch;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use queuewright_app::api::Backend;
use queuewright_app::protocol::{
    Actor, ApplyRequest, Boot, HistoryPage, HistoryQuery, Refresh, Refusal, RetirementOrder, RevisionDetail, Role, Run,
    Snapshot, Status, Trouble,
};
use queuewright_core::workbench::{Config, Replay, encode, rows};

pub use policy::{MIRROR_TOKEN, Policy};
pub use profiles::Switched;
pub use report::RunReport;
pub use source::{Limits, Sight, Source};

use crate::files::{Content, Hold};
use crate::locked;
use crate::pipeline::{Body, Draft, Job, Journal, Patience, Waivers};
use crate::store::Store;

const FIRST_ROWS: usize = 40;
const MAX_NOTE_BYTES: usize = 10_000;
const UNWRITABLE_STORE: &str = "The data directory cannot be written";

pub struct Settings {
    /// What the pages call the cluster.
    pub name: String,
    pub refreshes: Vec<Refresh>,
    /// The tool that owns the file, which we then never write.
    pub managed_by: Option<String>,
    /// How long an unknown outcome is pursued. `None` is for as long as it takes.
    pub settle_limit: Option<Duration>,
}

pub struct Service {
    this: Weak<Self>,
    pub source: Arc<dyn Source>,
    pub store: Store,
    pub settings: Settings,
    patience: Patience,
    /// The run in progress, or else the last one.
    latest: Mutex<Option<Arc<Journal>>>,
    /// What a browser was given and the data directory could not take.
    unkept: Mutex<Option<Content>>,
    watch: watch::Watch,
    seen_mirrors: copies::SeenMirrors,
    is_watching: AtomicBool,
    policy: OnceLock<Policy>,
    /// Held while a proposal is made or decided, so that none is both applied and withdrawn.
    deciding: Mutex<()>,
    remembered: replay::Remembered,
    retiring: retirement::Retiring,
}

fn refusal(error: anyhow::Error) -> Refusal {
    Refusal(format!("{}.", format!("{error:#}").trim_end_matches('.')))
}

impl Service {
    pub fn new(source: Arc<dyn Source>, store: Store, settings: Settings) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            source,
            store,
            patience: Patience { limit: settings.settle_limit, ..Patience::default() },
            settings,
            latest: Mutex::default(),
            unkept: Mutex::default(),
            watch: watch::Watch::default(),
            seen_mirrors: Mutex::default(),
            is_watching: AtomicBool::default(),
            policy: OnceLock::new(),
            deciding: Mutex::default(),
            remembered: Default::default(),
            retiring: Default::default(),
        })
    }

    /// What the first paint needs. A file that cannot be read has no rows, and the page says why once it has loaded.
    pub fn boot(&self, actor: &Actor, prefix: &str) -> Result<Boot, Refusal> {
        let config = self.source.read().and_then(|content| self.source.config(&content));
        let mut first_rows = config.map(|config| rows(&config, None, &[])).unwrap_or_default();
        first_rows.truncate(FIRST_ROWS);
        let file_id = Content::new((self.source.location() + &self.draft_owner(actor)).as_bytes()).version[..16].into();
        Ok(Boot { prefix: prefix.into(), file_id, status: self.status(actor)?, first_rows })
    }

    /// The bytes that applying `text` would write.
    pub fn encode(&self, _: &Actor, text: &str) -> Result<Vec<u8>, Refusal> {
        let current = self.source.read().ok();
        encode(text, current.as_ref().map_or(&[], |current| &current.bytes)).map_err(|error| refusal(error.into()))
    }

    fn trouble(&self, hold: Option<Hold>) -> Result<Option<Trouble>> {
        let of_another_process = |hold: Hold| Trouble {
            headline: "The outcome of another process's apply is unknown.".into(),
            detail: hold.explanation(),
            backup: Some(hold.backup.display().to_string()),
            holds_applies: true,
        };
        let held = hold.filter(|hold| hold.unanswered && hold.data_dir != self.store.dir);
        Ok(held.map(of_another_process).or(self.store.trouble()?.map(|trouble| self.trouble_in_own_words(trouble))))
    }

    fn trouble_in_own_words(&self, trouble: Trouble) -> Trouble {
        let [headline, detail] = [&trouble.headline, &trouble.detail].map(|text| self.source.in_own_words(text));
        Trouble { headline, detail, ..trouble }
    }

    fn read_snapshot(&self, version: Option<&str>) -> Result<Snapshot> {
        let on_disk = self.source.read();
        let on_disk_text = on_disk.as_ref().ok().and_then(|content| content.text().ok()).unwrap_or_default();
        let content = match version.filter(|version| !on_disk.as_ref().is_ok_and(|now| now.version == *version)) {
            Some(version) => self.store.content(version)?.context("That version of the file is no longer kept")?,
            None => on_disk?,
        };
        // Whatever fails from here on makes the status read-only: a kept draft must still open.
        if self.store.keep_served(&content).is_err() {
            *locked(&self.unkept) = Some(content.clone());
        }
        let context = self.source.context(&on_disk_text);
        Ok(Snapshot { text: content.text_to_mend(), version: content.version, context })
    }

    /// The target as it is now, read with the queues that the last poll saw.
    fn current_config(&self) -> Result<(Content, Config)> {
        let content = self.source.read()?;
        let text = content.text()?;
        let context = self.live_context(&text, None);
        Ok((content, Config::read(text, context)?))
    }

    fn ensure_ours_to_write(&self) -> Result<()> {
        let Some(tool) = &self.settings.managed_by else { return Ok(()) };
        anyhow::bail!(
            "{tool} owns this file, and would overwrite the change. Export the draft, and make the change there"
        )
    }

    fn keep_unkept(&self) -> Result<()> {
        let mut unkept = locked(&self.unkept);
        if let Some(content) = &*unkept {
            self.store.keep_served(content).context(UNWRITABLE_STORE)?;
        }
        *unkept = None;
        Ok(())
    }

    fn offered(&self, refreshes: Vec<Refresh>) -> Result<Vec<Refresh>> {
        let is_offered = refreshes.iter().all(|refresh| self.settings.refreshes.contains(refresh));
        ensure!(is_offered, "This server was started without that refresh");
        Ok(refreshes)
    }

    fn job_for(&self, request: ApplyRequest) -> Result<Job> {
        let ApplyRequest { base, text, note, refreshes, force, confirmed } = request;
        let longest = note.len().max(force.as_ref().map_or(0, String::len));
        ensure!(longest <= MAX_NOTE_BYTES, "A note or a reason is limited to {MAX_NOTE_BYTES} bytes");
        let base_content = self.store.content(&base)?;
        let (waivers, confirmed) = (Waivers::among(&confirmed), Some(confirmed));
        let draft = Draft { body: Body::Text(text), base: Some(base), base_content, note, force, confirmed, waivers };
        Ok(Job { draft: Some(draft), refreshes: self.offered(refreshes)? })
    }
}

impl Backend for Service {
    fn status(&self, actor: &Actor) -> Result<Status, Refusal> {
        // The run first: whoever sees it ended also sees the file and the queues that it left.
        let run = locked(&self.latest).as_ref().map(|journal| journal.run());
        let (sight, live_stamp) = self.stamped_sight();
        let version = self.source.version();
        let mut status = Status::default();
        self.source.describe(&mut status);
        if let (Err(error), _) | (_, Err(error)) = (&version, &self.keep_unkept()) {
            status.read_only = Some(format!("{error:#}"));
        }
        let version = version.ok();
        let covers = |hold: &Hold| version.as_ref().is_some_and(|version| hold.versions.contains(version));
        let hold = self.source.hold().filter(covers);
        // Another process may yet take its write back, and a browser that had followed it would lose its draft.
        let is_uncommitted = hold.as_ref().is_some_and(|hold| run.as_ref().is_none_or(|run| run.id != hold.run));
        Ok(Status {
            scheduler: self.source.scheduler(),
            cluster: self.settings.name.clone(),
            path: self.source.location(),
            trouble: self.trouble(hold).map_err(refusal)?,
            team: self.team(actor).map_err(refusal)?,
            managed_by: self.settings.managed_by.clone(),
            loaded: self.last_loaded(version.as_deref(), &sight.link).map_err(refusal)?,
            newest_revision: self.store.newest_revision().map_err(refusal)?,
            retirement: self.retirement(),
            version: version.filter(|_| !is_uncommitted),
            link: sight.link.clone(),
            live: sight.live.clone(),
            live_stamp,
            refreshes: self.settings.refreshes.clone(),
            copies: self.seen_copies(),
            notices: self.store.notices().map_err(refusal)?,
            run,
            ..status
        })
    }

    fn snapshot(&self, _: &Actor, version: Option<&str>) -> Result<Snapshot, Refusal> {
        self.read_snapshot(version).map_err(refusal)
    }

    fn apply(&self, actor: &Actor, request: ApplyRequest) -> Result<Run, Refusal> {
        self.may_apply_alone(actor)?;
        self.job_for(request).and_then(|job| self.start(actor, job)).map(|journal| journal.run()).map_err(refusal)
    }

    fn refresh(&self, actor: &Actor, refreshes: Vec<Refresh>) -> Result<Run, Refusal> {
        self.may_change(actor, Role::Admin)?;
        let start = || {
            ensure!(!refreshes.is_empty(), "Choose something to refresh");
            self.start(actor, Job { draft: None, refreshes: self.offered(refreshes)? })
        };
        start().map(|journal| journal.run()).map_err(refusal)
    }

    fn run(&self, _: &Actor, id: &str) -> Result<Run, Refusal> {
        self.run_by_id(id).map_err(refusal)
    }

    fn history(&self, actor: &Actor, query: HistoryQuery) -> Result<HistoryPage, Refusal> {
        actor.require(Role::Viewer)?;
        self.history_page(query).map_err(refusal)
    }

    fn revision(&self, actor: &Actor, id: i64) -> Result<Option<RevisionDetail>, Refusal> {
        actor.require(Role::Viewer)?;
        self.revision_detail(id).map_err(refusal)
    }

    fn replay(&self, actor: &Actor, text: &str) -> Result<Option<Replay>, Refusal> {
        actor.require(Role::Viewer)?;
        self.replay_through(text).map_err(refusal)
    }

    fn retire(&self, actor: &Actor, request: ApplyRequest) -> Result<(), Refusal> {
        self.may_apply_alone(actor)?;
        self.begin_retirement(actor, request, None).map_err(refusal)
    }

    fn steer_retirement(&self, actor: &Actor, order: RetirementOrder) -> Result<(), Refusal> {
        self.may_change(actor, Role::Admin)?;
        self.order_retirement(actor, order).map_err(refusal)
    }

    fn retirement_draft(&self, actor: &Actor) -> Result<String, Refusal> {
        actor.require(Role::Editor)?;
        self.retirement_text().map_err(refusal)
    }

    fn groups(&self, _: &Actor, user: &str) -> Result<Option<Vec<String>>, Refusal> {
        self.source.groups(user).map_err(refusal)
    }

    fn doctor(&self, actor: &Actor) -> Result<Vec<queuewright_app::protocol::Check>, Refusal> {
        self.examine(actor, self.source.limits().question.min(doctor::PAGE_LIMIT)).map_err(refusal)
    }

    fn dismiss_trouble(&self, actor: &Actor) -> Result<(), Refusal> {
        self.may_change(actor, Role::Admin)?;
        self.dismiss().map_err(refusal).inspect(|()| self.audit(actor, "trouble", "dismissed", ""))
    }

    fn dismiss_notice(&self, actor: &Actor, run: &str) -> Result<(), Refusal> {
        self.may_change(actor, Role::Admin)?;
        self.store.drop_notice(run).map_err(refusal)
    }

    fn overwrite_mirror(&self, actor: &Actor, location: &str, version: &str) -> Result<(), Refusal> {
        self.may_change(actor, Role::Admin)?;
        self.overwrite(actor, location, version)
            .map_err(refusal)
            .inspect(|()| self.audit(actor, "mirror", "written", location))
    }
}
