//! The data directory: revisions in SQLite, and recent old files where an admin can reach them.

mod accounts;
mod archive;
mod audit;
mod history;
mod profiles;
mod proposals;
mod recovery;
mod retirement;
mod tally;

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use queuewright_app::protocol::{Run, Trouble};
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use accounts::{Account, AccountChange, Session, Token};
pub use archive::{back_up_directory, restore_directory};
pub use audit::Event;
pub use history::OutsideEdit;
pub use tally::Tally;

use crate::files::Content;

/// Entry N takes the schema from version N to N + 1. Only ever append.
const MIGRATIONS: &[&str] = &[
    include_str!("schema/1-revisions.sql"),
    include_str!("schema/2-history.sql"),
    include_str!("schema/3-team.sql"),
    include_str!("schema/4-recovery.sql"),
    include_str!("schema/5-profiles.sql"),
];

const SERVED_KEPT: u32 = 200;
const BACKUPS_KEPT: u32 = 100;

/// One target's part of a data directory, which several processes may share.
pub struct Store {
    pub dir: PathBuf,
    target: String,
    connection: Mutex<Connection>,
}

impl Store {
    pub fn open(dir: &Path, target: String) -> Result<Self> {
        let open = || -> Result<Self> {
            DirBuilder::new().recursive(true).mode(0o700).create(dir.join("backups"))?;
            let mut connection = Connection::open(dir.join("queuewright.db"))?;
            connection.busy_timeout(Duration::from_secs(30))?;
            migrate(&mut connection)?;
            Ok(Self { dir: dir.canonicalize()?, target, connection: Mutex::new(connection) })
        };
        open()
            .with_context(|| format!("The data directory {} cannot be used (--data-dir names another)", dir.display()))
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        crate::locked(&self.connection)
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        Ok(self.connection().execute(sql, params).map(drop)?)
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: fn(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        let connection = self.connection();
        let mut statement = connection.prepare(sql)?;
        Ok(statement.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    fn json<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        let json: Option<Option<String>> = self.connection().query_row(sql, params, |row| row.get(0)).optional()?;
        Ok(json.flatten().map(|json| serde_json::from_str(&json)).transpose()?)
    }

    /// Keeps a version that a browser may base a draft on, and forgets those served longest ago.
    pub fn keep_served(&self, content: &Content) -> Result<()> {
        let mut connection = self.connection();
        let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        insert_content(&change, content)?;
        change.execute("REPLACE INTO served (target, version) VALUES (?1, ?2)", [&self.target, &content.version])?;
        let forgotten = change.execute(
            "DELETE FROM served WHERE rowid IN
                (SELECT rowid FROM served WHERE target = ?1 ORDER BY rowid DESC LIMIT -1 OFFSET ?2)",
            params![self.target, SERVED_KEPT],
        )?;
        if forgotten > 0 {
            change.execute_batch(
                "DELETE FROM contents WHERE version NOT IN (SELECT version FROM served
                    UNION SELECT first_seen FROM marks UNION SELECT loaded FROM marks
                    UNION SELECT ifnull(old_version, '') FROM revisions
                    UNION SELECT ifnull(new_version, '') FROM revisions)",
            )?;
        }
        Ok(change.commit()?)
    }

    /// A version of this target that was served or applied.
    pub fn content(&self, version: &str) -> Result<Option<Content>> {
        let sql = "SELECT bytes FROM contents WHERE version = ?2
            AND (EXISTS (SELECT 1 FROM served WHERE target = ?1 AND version = ?2)
                OR EXISTS (SELECT 1 FROM marks WHERE target = ?1 AND ?2 IN (first_seen, loaded))
                OR EXISTS (SELECT 1 FROM revisions WHERE target = ?1 AND ?2 IN (old_version, new_version)))";
        let bytes = self.connection().query_row(sql, [&self.target, version], |row| row.get::<_, Vec<u8>>(0));
        Ok(bytes.optional()?.map(Content::new))
    }

    pub fn begin(&self, run: &str, author: &str, message: &str, forced_because: Option<&str>) -> Result<()> {
        self.execute(
            "INSERT INTO revisions (target, run, author, message, forced_because) VALUES (?1, ?2, ?3, ?4, ?5)",
            params![self.target, run, author, message, forced_because],
        )
    }

    /// Keeps both sides of a revision durably. Gives the path of a plain copy of the old one.
    pub fn back_up(&self, run: &str, old: &Content, new: &Content) -> Result<PathBuf> {
        let mut connection = self.connection();
        let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        insert_content(&change, old)?;
        insert_content(&change, new)?;
        let sql = "UPDATE revisions SET old_version = ?2, new_version = ?3 WHERE run = ?1";
        change.execute(sql, [run, &old.version, &new.version])?;
        change.commit()?;

        let path = self.backup_path(run, &self.target);
        let mut copy = File::create_new(&path)?;
        copy.write_all(&old.bytes)?;
        copy.sync_all()?;
        File::open(self.dir.join("backups"))?.sync_all()?;
        // Only names that a revision accounts for: an admin may keep other files here.
        let mut stale = connection.prepare(
            "SELECT run, target FROM revisions WHERE old_version IS NOT NULL AND intent IS NULL
                AND ifnull(outcome, '') NOT IN ('outside', 'conflict', 'blocked')
                ORDER BY id DESC LIMIT ?1 OFFSET ?1",
        )?;
        let names = stale.query_map([BACKUPS_KEPT], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?;
        for (run, target) in names.flatten() {
            let _ = fs::remove_file(self.backup_path(&run, &target));
        }
        Ok(path)
    }

    fn backup_path(&self, run: &str, target: &str) -> PathBuf {
        let name = Path::new(target).file_name().unwrap_or_default().display();
        self.dir.join("backups").join(format!("{run}-{name}"))
    }

    /// Records what must be settled if the process dies now; `None` once nothing is.
    pub fn set_intent(&self, run: &str, intent: Option<&impl Serialize>) -> Result<()> {
        let json = intent.map(serde_json::to_string).transpose()?;
        self.execute("UPDATE revisions SET intent = ?2 WHERE run = ?1", params![run, json])
    }

    pub fn intent<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.json("SELECT intent FROM revisions WHERE target = ?1 AND intent IS NOT NULL", [&self.target])
    }

    pub fn save_report(&self, run: &Run) -> Result<()> {
        self.execute(
            "UPDATE revisions SET report = ?2, outcome = ?2 ->> '$.ending.outcome' WHERE run = ?1",
            [&run.id, &serde_json::to_string(run)?],
        )
    }

    pub fn report(&self, run: &str) -> Result<Option<Run>> {
        self.json("SELECT report FROM revisions WHERE target = ?1 AND run = ?2", [&self.target, run])
    }

    pub fn set_trouble(&self, trouble: Option<&Trouble>) -> Result<()> {
        match trouble.map(serde_json::to_string).transpose()? {
            Some(json) => self.execute("REPLACE INTO troubles VALUES (?1, ?2)", [&self.target, &json]),
            None => self.execute("DELETE FROM troubles WHERE target = ?1", [&self.target]),
        }
    }

    pub fn trouble(&self) -> Result<Option<Trouble>> {
        self.json("SELECT trouble FROM troubles WHERE target = ?1", [&self.target])
    }
}

fn insert_content(connection: &Connection, content: &Content) -> rusqlite::Result<usize> {
    connection.execute("INSERT OR IGNORE INTO contents VALUES (?1, ?2)", params![content.version, &*content.bytes])
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = change.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version as usize <= MIGRATIONS.len(), "a newer Queuewright made it (schema version {version})");
    for (reached, migration) in (1_u32..).zip(MIGRATIONS).skip(version as usize) {
        change.execute_batch(migration)?;
        change.pragma_update(None, "user_version", reached)?;
    }
    Ok(change.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_spares_revisions_and_other_targets_see_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path(), "one".into()).unwrap();
        store.execute("PRAGMA synchronous = OFF", []).unwrap();
        let contents: Vec<Content> = (0..SERVED_KEPT + 2).map(|n| Content::new(n.to_be_bytes())).collect();
        store.begin("run", "me", "", None).unwrap();
        store.back_up("run", &contents[0], &contents[0]).unwrap();
        contents.iter().for_each(|content| store.keep_served(content).unwrap());
        let is_kept = |store: &Store, index: usize| store.content(&contents[index].version).unwrap().is_some();
        assert_eq!([0, 1, 2].map(|index| is_kept(&store, index)), [true, false, true]);
        assert!(!is_kept(&Store::open(dir.path(), "other".into()).unwrap(), 2));
    }

    #[test]
    fn only_our_own_backups_are_pruned() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path(), "one".into()).unwrap();
        store.execute("PRAGMA synchronous = OFF", []).unwrap();
        let kept_by_hand = dir.path().join("backups/0-one.mine");
        fs::write(&kept_by_hand, "").unwrap();
        let back_up = |run: u32| {
            store.begin(&run.to_string(), "me", "", None).unwrap();
            store.back_up(&run.to_string(), &Content::new([0]), &Content::new([1])).unwrap()
        };
        let paths: Vec<PathBuf> = (0..=BACKUPS_KEPT).map(back_up).collect();
        assert_eq!([&kept_by_hand, &paths[0], &paths[1]].map(|path| path.exists()), [true, false, true]);
    }

    #[test]
    fn a_newer_schema_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        Store::open(dir.path(), "one".into()).unwrap().execute("PRAGMA user_version = 99", []).unwrap();
        let error = Store::open(dir.path(), "one".into()).err().unwrap();
        assert!(format!("{error:#}").contains("newer Queuewright"));
    }
}
