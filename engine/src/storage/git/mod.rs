//! A file in a git repository. We read it at the tip of a branch, and change it only by pull request.

mod forge;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use queuewright_protocol::{Check, Outcome, Probe, StorageKind};

use super::recent::Recent;
use super::{FileLock, FileStorage, Lock, Storage, Unread, WriteFault};
use crate::db::Database;
use crate::files::{Content, Hold, WriteOptions, read_secret};
use crate::http_client::{CallFault, JsonApi, Login, client_trusting};
use crate::journal::Journal;
use crate::spec::{ClusterSpec, GitSpec};
pub use forge::Opened;
use forge::{Blob, Commit, Forge};

/// GitHub allows 5,000 calls an hour.
const READING_AGE: Duration = Duration::from_secs(5);

const REPOSITORY: Probe = Probe("repository", "Repository");
const DEPLOYED: Probe = Probe("deployed", "Deployed copy");

pub struct GitStorage {
    forge: Forge,
    url: String,
    branch: String,
    path: String,
    /// The copy that someone else deploys from the repository.
    pub deployed_path: PathBuf,
    stand_in: FileStorage,
    tip: Recent<Blob>,
}

pub struct NewPullRequest<'a> {
    pub branch: &'a str,
    /// The version that the tip must still have.
    pub base: &'a str,
    pub content: &'a Content,
    pub author: &'a str,
    pub title: &'a str,
    /// What follows the title in the commit's message.
    pub note: &'a str,
    pub description: &'a str,
}

impl GitStorage {
    /// With its part of the data directory.
    pub fn open(git: &GitSpec, deployed_path: PathBuf, spec: &ClusterSpec) -> Result<(Self, Database)> {
        let path = git.path.trim_start_matches("./").trim_start_matches('/');
        ensure!(
            path.split('/').all(|part| !["", ".", ".."].contains(&part)),
            "--git-path must lead from the repository's root to a file, such as conf/capacity-scheduler.xml."
        );
        read_secret(&git.token_file)?;
        let (forge, default_branch) = Forge::find(JsonApi {
            agent: client_trusting(git.ca_file.as_deref())?,
            base: git.url.clone(),
            login: Login::Token(git.token_file.clone()),
            content_type: "application/json",
            trust_flag: "--git-ca",
            limit: spec.timeouts.question,
        })?;
        let (url, branch) = (git.url.trim_end_matches(".git").to_owned(), git.branch.clone().unwrap_or(default_branch));
        let (stand_in, db) = FileStorage::standing_in(&spec.data_dir, "git", format!("{url}@{branch}/{path}"))?;
        let storage = Self { forge, url, branch, path: path.into(), deployed_path, stand_in, tip: Recent::default() };
        storage.recheck()?;
        Ok((storage, db))
    }

    fn tip(&self, age: Duration) -> Result<Blob, Unread> {
        let Self { forge, url, branch, path, .. } = self;
        let unread = |missing: String| {
            move |fault: CallFault| {
                if fault.has_status(404) {
                    Unread(Outcome::Blocked, missing)
                } else {
                    Unread(fault.outcome(), format!("The repository cannot be read. {fault}"))
                }
            }
        };
        self.tip.within(age, || {
            let commit =
                forge.head(branch).map_err(unread(format!("{url} has no branch {branch} that the token may read")))?;
            let same = self.tip.last().ok().filter(|last| last.commit == commit);
            same.map_or_else(
                || {
                    forge
                        .blob(path, &commit)
                        .map_err(unread(format!("The branch {branch} of {url} has no file {path}")))
                },
                Ok,
            )
        })
    }

    /// [`WriteFault::Lost`] means that the pull request may exist.
    pub fn open_pull_request(&self, new: NewPullRequest, journal: &Journal) -> Result<Opened, WriteFault> {
        let NewPullRequest { branch, base, content, author, title, note, description } = new;
        let tip = self.tip(Duration::ZERO).map_err(|unread| WriteFault::Failed(unread.into()))?;
        if tip.content.version != base {
            return Err(WriteFault::Changed);
        }
        let give_up = |fault: CallFault| {
            journal.say(fault.to_string());
            if self.forge.delete_branch(branch).is_ok() {
                journal.say(format!("the branch {branch} is deleted again"));
            }
            match fault {
                CallFault::Refused { message, .. } => WriteFault::Refused(message),
                other => WriteFault::Failed(other.into()),
            }
        };
        let message = format!("{title}\n\n{note}");
        let commit = Commit { branch, path: &self.path, content, author, message: message.trim_end() };
        self.forge.commit(&tip, commit).map_err(give_up)?;
        journal.say(format!(
            "branch {branch}, from {} at {:.8}\n{}, by {author}",
            self.branch,
            tip.commit,
            content.summary()
        ));
        match self.forge.open_request([branch, &self.branch], title, description) {
            Err(CallFault::Lost(why)) => self.pull_request_from(branch).ok().flatten().ok_or(WriteFault::Lost(why)),
            opened => opened.map_err(give_up),
        }
    }

    pub fn pull_request(&self, number: i64) -> Result<Opened, CallFault> {
        self.forge.request(number)
    }

    pub fn pull_request_from(&self, branch: &str) -> Result<Option<Opened>, CallFault> {
        self.forge.request_from([branch, &self.branch])
    }
}

impl Storage for GitStorage {
    fn kind(&self) -> StorageKind {
        StorageKind::Git
    }

    fn location(&self) -> String {
        format!("git:{}@{}/{}", self.forge.repository, self.branch, self.path)
    }

    fn detail(&self) -> Option<String> {
        Some(format!("Each change becomes a pull request for the branch {} of {}.", self.branch, self.url))
    }

    fn read(&self) -> Result<Content> {
        Ok(self.tip(READING_AGE)?.content)
    }

    fn version(&self) -> Result<String> {
        Ok(self.tip.last()?.content.version)
    }

    fn why_read_only(&self) -> Option<String> {
        None
    }

    fn hold(&self) -> Option<Hold> {
        None
    }

    fn poll(&self) {
        // A failure shows as the storage being read-only.
        let _ = self.tip(READING_AGE);
    }

    fn recheck(&self) -> Result<()> {
        Ok(self.tip(Duration::ZERO).map(drop)?)
    }

    fn examine(&self) -> Option<Vec<Check>> {
        let tip = match self.tip(Duration::ZERO) {
            Ok(tip) => tip,
            Err(Unread(_, why)) => {
                return Some(vec![REPOSITORY.unreachable(why, "Check --git-url, --git-path and the token")]);
            }
        };
        let copy = self.deployed_path.display();
        let deployed = match Content::read(&self.deployed_path) {
            Ok(content) if content.version == tip.content.version => {
                DEPLOYED.ok(format!("{copy} equals the repository's file"))
            }
            Ok(_) => DEPLOYED.warning(
                format!("{copy} differs from the repository's file"),
                "Deploy the branch, or commit that copy's edits",
            ),
            Err(error) => DEPLOYED.failed(format!("{error:#}"), "Give Queuewright's user read permission"),
        };
        Some(vec![
            REPOSITORY.ok(format!("{:?} has {} at the commit {:.8}", self.forge.kind, self.path, tip.commit)),
            deployed,
        ])
    }

    fn lock(self: Arc<Self>, wait: Duration) -> Result<Box<dyn Lock>> {
        Ok(Box::new(GitLock { _stand_in: self.stand_in.lock_file(wait)?, storage: self }))
    }
}

/// Nothing is written, so no apply stays unsettled.
struct GitLock {
    storage: Arc<GitStorage>,
    _stand_in: FileLock,
}

impl Lock for GitLock {
    fn read(&self) -> Result<Content> {
        Ok(self.storage.tip(Duration::ZERO)?.content)
    }

    fn write_if_unchanged(&mut self, _: &str, _: &Content, _: WriteOptions, _: &Journal) -> Result<(), WriteFault> {
        Err(WriteFault::Refused("Only a pull request changes the repository.".into()))
    }

    fn hold(&self, _: &Content) -> Option<Hold> {
        None
    }

    fn set_hold(&self, _: Option<&Hold>) -> Result<()> {
        Ok(())
    }
}
