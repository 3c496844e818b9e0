//! A file on this machine.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use queuewright_protocol::StorageKind;

use super::{Lock, Storage, WriteFault};
use crate::db::Database;
use crate::files::{Content, Hold, KnownVersion, LockedFile, WriteOptions, why_unwritable};
use crate::journal::Journal;

pub struct FileStorage {
    /// As the admin names it, with its symlinks.
    pub path: PathBuf,
    version: KnownVersion,
}

impl FileStorage {
    pub fn at(path: PathBuf) -> Self {
        Self { path, version: KnownVersion::default() }
    }

    /// For the target `name`, which is no file of ours: a file that takes its lock and its mark, and its history.
    pub fn standing_in(data_dir: &Path, kind: &str, name: String) -> Result<(Self, Database)> {
        let file_name = format!("{kind}-{}.lock", &Content::new(name.as_bytes()).version[..16]);
        let db = Database::open(data_dir, name)?;
        let path = db.dir.join(file_name);
        File::options().create(true).append(true).open(&path).with_context(|| path.display().to_string())?;
        Ok((Self::at(path), db))
    }

    pub fn lock_file(&self, wait: Duration) -> Result<FileLock> {
        Ok(FileLock { file: LockedFile::open(&self.path, wait)?, path: self.path.clone() })
    }
}

impl Storage for FileStorage {
    fn kind(&self) -> StorageKind {
        StorageKind::File
    }

    fn location(&self) -> String {
        self.path.display().to_string()
    }

    fn read(&self) -> Result<Content> {
        Content::read(&self.path)
    }

    fn version(&self) -> Result<String> {
        self.version.of(&self.path)
    }

    fn why_read_only(&self) -> Option<String> {
        why_unwritable(&self.path).map(|why| why.to_string())
    }

    fn hold(&self) -> Option<Hold> {
        Hold::on(&self.path)
    }

    fn lock(self: Arc<Self>, wait: Duration) -> Result<Box<dyn Lock>> {
        Ok(Box::new(self.lock_file(wait)?))
    }
}

pub struct FileLock {
    path: PathBuf,
    file: LockedFile,
}

impl FileLock {
    /// Where the file's path leads now, if a symlink was changed since it was locked.
    fn new_destination(&self) -> Option<PathBuf> {
        Some(self.path.canonicalize().unwrap_or_else(|_| self.path.clone())).filter(|now| *now != self.file.path)
    }
}

impl Lock for FileLock {
    fn read(&self) -> Result<Content> {
        self.file.read()
    }

    fn write_if_unchanged(
        &mut self,
        version: &str,
        content: &Content,
        options: WriteOptions,
        journal: &Journal,
    ) -> Result<(), WriteFault> {
        if self.file.read().map_err(WriteFault::Failed)?.version != version {
            return Err(WriteFault::Changed);
        }
        let (path, written) = (self.path.display(), self.file.write(&content.bytes, options));
        let how = written.with_context(|| format!("{path} cannot be written")).map_err(WriteFault::Failed)?;
        journal.say(format!("{path}\n{}, {how}", content.summary()));
        Ok(())
    }

    fn hold(&self, current: &Content) -> Option<Hold> {
        self.file.hold(current)
    }

    fn set_hold(&self, hold: Option<&Hold>) -> Result<()> {
        match hold {
            Some(hold) => hold.place(&self.file.path)?,
            None => {
                // A copy of the directory has the mark too.
                let is_copied = |path: &PathBuf| {
                    Hold::on(path).zip(Hold::on(&self.file.path)).is_some_and(|(copy, own)| copy.run == own.run)
                };
                self.new_destination().filter(is_copied).iter().for_each(|path| Hold::lift(path));
                Hold::lift(&self.file.path);
            }
        }
        Ok(())
    }

    fn why_displaced(&self, content: &Content) -> Option<String> {
        let lacks_it = |path: &PathBuf| !Content::read(path).is_ok_and(|there| there.version == content.version);
        let now = self.new_destination().filter(lacks_it)?;
        let [named, written] = [&self.path, &self.file.path].map(|path| path.display());
        Some(format!(
            "{named} now leads to {}, which differs or is missing. This apply worked on {written}.",
            now.display()
        ))
    }
}
