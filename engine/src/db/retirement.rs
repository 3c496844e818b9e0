//! The one retirement job that a target can have.

use std::fs::{File, TryLockError};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Database;
use crate::files::Content;

impl Database {
    /// The right to drive the job, which ends with the value or with the process. `None` if another process has it.
    pub fn retirement_lock(&self) -> Result<Option<File>> {
        let name = format!("retirement-{}.lock", &Content::new(self.target.as_bytes()).version[..16]);
        let lock = File::options().create(true).append(true).open(self.dir.join(name))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    pub fn retirement<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.json("SELECT job FROM retirements WHERE target = ?1", [&self.target])
    }

    pub fn set_retirement(&self, job: Option<&impl Serialize>) -> Result<()> {
        match job.map(serde_json::to_string).transpose()? {
            Some(json) => self.execute("REPLACE INTO retirements VALUES (?1, ?2)", [&self.target, &json]),
            None => self.execute("DELETE FROM retirements WHERE target = ?1", [&self.target]),
        }
    }
}
