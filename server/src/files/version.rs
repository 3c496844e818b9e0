//! A file's version, hashed only when the file has changed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::Content;
use crate::locked;

/// Inode, length and time of last change.
type Stamp = (u64, u64, i64, i64);

#[derive(Default)]
pub struct KnownVersion(Mutex<Option<(Stamp, String)>>);

impl KnownVersion {
    pub fn of(&self, path: &Path) -> Result<String> {
        let file = path.metadata().with_context(|| format!("{} cannot be read", path.display()))?;
        let stamp = (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
        let mut known = locked(&self.0);
        if let Some((_, version)) = known.as_ref().filter(|(seen, _)| *seen == stamp) {
            return Ok(version.clone());
        }
        // Time stamps are coarse, so a fresh one could also be that of the next write.
        let is_settled = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() as i64 > file.ctime() + 2;
        let version = Content::read(path)?.version;
        *known = is_settled.then(|| (stamp, version.clone()));
        Ok(version)
    }
}
