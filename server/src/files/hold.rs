//! The mark that an unsettled apply leaves on a file, which every process sees whatever its data directory.
//!
//! It is a hidden file beside the file or, in a directory that we cannot write, an extended attribute of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{XattrFlags, getxattr, removexattr, setxattr};
use serde::{Deserialize, Serialize};

use super::locked::temporary_beside;

const ATTRIBUTE: &str = "user.queuewright.hold";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    #[serde(default)]
    pub run: String,
    pub author: String,
    pub data_dir: PathBuf,
    pub backup: PathBuf,
    /// What that apply wrote. Once the file is anything else, someone has dealt with it by hand.
    pub versions: Vec<String>,
    /// Whether an answer was lost. Otherwise the apply is still running, or was killed.
    pub unanswered: bool,
}

impl Hold {
    pub fn on(file: &Path) -> Option<Self> {
        let json = fs::read(beside(file).ok()?).ok().or_else(|| {
            let mut buffer = vec![0; 4096];
            let length = getxattr(file, ATTRIBUTE, &mut buffer[..]).ok()?;
            buffer.truncate(length);
            Some(buffer)
        })?;
        serde_json::from_slice(&json).ok()
    }

    pub fn place(&self, file: &Path) -> io::Result<()> {
        let json = serde_json::to_vec(self)?;
        let path = beside(file)?;
        let write_beside = || {
            let dir = path.parent().unwrap_or(&path);
            let mut mark = temporary_beside(&file.canonicalize()?)?;
            mark.as_file().set_permissions(file.metadata()?.permissions())?;
            mark.write_all(&json)?;
            mark.as_file().sync_all()?;
            mark.persist(&path)?;
            File::open(dir)?.sync_all()
        };
        write_beside().or_else(|_: io::Error| Ok(setxattr(file, ATTRIBUTE, &json, XattrFlags::empty())?))
    }

    pub fn lift(file: &Path) {
        // It is in at most one of the two places.
        let _ = beside(file).and_then(fs::remove_file);
        let _ = removexattr(file, ATTRIBUTE);
    }

    pub fn explanation(&self) -> String {
        format!(
            "The outcome of an apply by {} is not known yet, so other changes wait. It is found out once the \
             scheduler answers, by `serve` or `apply` with --data-dir {}. The file from before it is {}.",
            self.author,
            self.data_dir.display(),
            self.backup.display()
        )
    }
}

fn beside(file: &Path) -> io::Result<PathBuf> {
    let file = file.canonicalize()?;
    Ok(file.with_file_name(format!(".{}.queuewright-hold", file.file_name().unwrap_or_default().display())))
}
