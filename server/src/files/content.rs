//! A file's exact bytes, and the version that names them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use queuewright_core::ReadError;
use queuewright_core::workbench::{MAX_FILE_BYTES, decode};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug)]
pub struct Content {
    pub bytes: Arc<[u8]>,
    /// The SHA-256 of the bytes, in hex.
    pub version: String,
}

impl Content {
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let version = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        Self { bytes, version }
    }

    pub fn read(path: &Path) -> Result<Self> {
        File::open(path).and_then(Self::read_from).with_context(|| format!("{} cannot be read", path.display()))
    }

    pub(super) fn read_from(source: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(Self::new(bytes))
    }

    pub fn text(&self) -> Result<String, ReadError> {
        decode(&self.bytes)
    }

    /// Size and version, for a step's output.
    pub fn summary(&self) -> String {
        format!("{} bytes, sha256 {}", self.bytes.len(), &self.version[..8])
    }
}
