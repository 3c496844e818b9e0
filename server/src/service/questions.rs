//! What scripts ask about the file.

use queuewright_app::protocol::{Actor, Refusal, Role};

use super::{Service, refusal};
use crate::files::Content;

impl Service {
    /// The file's exact bytes as they are now, or as they were at `version` if that is kept.
    pub fn file(&self, actor: &Actor, version: Option<&str>) -> Result<Option<Content>, Refusal> {
        actor.require(Role::Viewer)?;
        match (self.source.read(), version) {
            (Ok(now), Some(version)) if now.version == version => Ok(Some(now)),
            (_, Some(version)) => self.store.content(version).map_err(refusal),
            (now, None) => now.map(Some).map_err(refusal),
        }
    }
}
