//! The links that an apply depends on, each tried now.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use queuewright_app::protocol::{Actor, Check, Copies, CopyState, Probe, Role};

use super::Service;
use super::answers::why_no_start;

/// A browser has few connections, and must not spend them waiting for a stalled scheduler.
pub const PAGE_LIMIT: Duration = Duration::from_secs(5);
const DATA: Probe = Probe("data-dir", "Data directory");
const LOADS: Probe = Probe("file-loads", "Configuration");
const HOLD: Probe = Probe("hold", "No apply is unsettled");
const COPIES: Probe = Probe("ha-copies", "HA copies");

impl Service {
    /// `limit` is on each question to the scheduler.
    pub fn examine(&self, actor: &Actor, limit: Duration) -> Result<Vec<Check>> {
        actor.require(Role::Viewer)?;
        let mut checks = self.source.doctor(limit);
        if let Ok(content) = self.source.read() {
            let fault = self
                .source
                .config(&content)
                .map_or_else(|fault| Some(format!("{fault:#}")), |config| why_no_start(&config));
            checks.extend(fault.map(|why| {
                LOADS.failed(
                    format!("The scheduler would not start on it: {why}"),
                    "Mend it before any refresh or restart. `queuewright check` lists every fault",
                )
            }));
        }
        if self.source.pair().is_some_and(|pair| pair.members > 1 || !pair.mirrors.is_empty()) {
            // A file that cannot be read is reported above.
            checks.extend(self.copies(actor, limit).map(of_copies).unwrap_or_default());
        }
        if let Ok(Some(trouble)) = self.status_for(actor).map(|status| status.trouble.filter(|one| one.holds_applies)) {
            checks.push(HOLD.failed(trouble.headline, trouble.detail));
        }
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
        if let Some(tool) = &self.settings.managed_by
            && let Some(file) = checks.iter_mut().find(|check| check.name == Probe::FILE.0)
        {
            *file = Probe::FILE.skipped(format!("{tool} owns the file, which is never written from here"));
        }
        Ok(checks)
    }
}

fn of_copies(Copies { unseen, mirrors }: Copies) -> Vec<Check> {
    let mirrors = mirrors.into_iter().map(|report| match report.state {
        CopyState::InStep => COPIES.ok(report.headline),
        CopyState::Busy => COPIES.warning(report.headline, report.detail),
        CopyState::Behind | CopyState::Differs | CopyState::Unreachable => {
            COPIES.failed(report.headline, report.detail)
        }
    });
    mirrors.chain(unseen.map(|unseen| COPIES.failed(unseen.headline, unseen.detail))).collect()
}
