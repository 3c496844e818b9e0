//! The links that an apply depends on, each tried now.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use queuewright_app::protocol::{Actor, Check, Probe, Role};

use super::Service;

/// A browser has few connections, and must not spend them waiting for a stalled scheduler.
pub const PAGE_LIMIT: Duration = Duration::from_secs(5);
const DATA: Probe = Probe("data-dir", "Data directory");

impl Service {
    /// `limit` is on each question to the scheduler.
    pub fn examine(&self, actor: &Actor, limit: Duration) -> Result<Vec<Check>> {
        actor.require(Role::Viewer)?;
        let mut checks = self.source.doctor(limit);
        let dir = self.store.dir.display();
        let written = tempfile::tempfile_in(&self.store.dir).and_then(|mut file| {
            file.write_all(&[1; 4096])?;
            file.sync_all()
        });
        checks.push(match written {
            Ok(()) => DATA.ok(format!("{dir} can be written")),
            Err(error) => DATA.failed(
                format!("{dir} cannot be written: {error}"),
                "Make room there and give Queuewright's user write permission, or name another with --data-dir",
            ),
        });
        Ok(checks)
    }
}
