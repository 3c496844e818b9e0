//! This file as the mirror of another Queuewright's.

use queuewright_app::api::Backend;
use queuewright_app::protocol::{Actor, Refusal, Run};

use super::{Service, check_note, refusal};
use crate::files::Content;
use crate::pipeline::{Body, Draft, Intent, Job, Waivers};

impl Service {
    /// The file, or `None` while an apply has it. Refuses if a write would be refused, so the sender knows in time.
    pub fn offer_copy(&self, actor: &Actor) -> Result<Option<Content>, Refusal> {
        self.may_mirror(actor)?;
        if let Some(why) = self.status(actor)?.read_only {
            return Err(Refusal(why));
        }
        self.ensure_ours_to_write().map_err(refusal)?;
        let content = self.source.read().map_err(refusal)?;
        let is_busy = self.is_running() || self.store.intent::<Intent>().map_err(refusal)?.is_some();
        Ok((!is_busy).then_some(content))
    }

    /// Starts writing `content` over `base`. The sender has checked it and does the refresh.
    pub fn receive_copy(&self, actor: &Actor, base: Content, content: Content, note: String) -> Result<Run, Refusal> {
        self.may_mirror(actor)?;
        check_note(&note).map_err(refusal)?;
        let draft = Draft {
            body: Body::Copy(content),
            base: Some(base.version.clone()),
            base_content: Some(base),
            note,
            force: None,
            waivers: Waivers::default(),
        };
        self.start(actor, Job { draft: Some(draft), refreshes: Vec::new(), confirmed: None })
            .map(|journal| journal.run())
            .map_err(refusal)
    }
}
