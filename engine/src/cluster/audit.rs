//! Who did what, and from where: stored, and logged as JSON lines.

use std::sync::Arc;

use anyhow::Result;
use queuewright_protocol::{Actor, AuditEvent, Proposal, Role, Run, Search};
use serde::Serialize;

use crate::apply::Job;
use crate::db::Event;
use crate::setup::Setup;

const MAX_DETAIL_CHARS: usize = 1000;

/// What everyone may see. Sign-ins, refusals, accounts and addresses are for admins.
const CHANGES: &[&str] =
    &["apply", "refresh", "proposal", "pull-request", "profile", "retirement", "staged-change", "mirror", "trouble"];

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    log: &'static str,
    #[serde(flatten)]
    event: Event<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_stored: Option<String>,
}

#[derive(Clone)]
pub struct Audit {
    setup: Arc<Setup>,
}

impl Audit {
    pub(super) fn of(setup: &Arc<Setup>) -> Self {
        Self { setup: setup.clone() }
    }

    pub fn record(&self, actor: &Actor, action: &str, outcome: &str, detail: &str) {
        self.record_event(Event::by(actor, action, outcome, detail));
    }

    /// An event that cannot be stored is still logged, and the line says so.
    pub fn record_event(&self, event: Event) {
        let detail: String = event.detail.chars().take(MAX_DETAIL_CHARS).collect();
        let event = Event { detail: &detail, ..event };
        let not_stored = self.setup.db.add_event(event).err().map(|error| format!("{error:#}"));
        let line = Line { time: format!("{:.0}", jiff::Timestamp::now()), log: "audit", event, not_stored };
        if let (true, Ok(json)) = (self.setup.settings.policy.logs_audit, serde_json::to_string(&line)) {
            tracing::info!(target: crate::AUDIT_LOG, "{json}");
        }
    }

    pub(super) fn record_start(&self, actor: &Actor, run: &str, job: &Job, approved: Option<&Proposal>) {
        let (action, detail) = match &job.draft {
            Some(draft) => {
                let from = approved.map(|proposal| format!("Proposal {} from {}: ", proposal.id, proposal.proposer));
                let forced = draft.force.as_ref().map(|reason| format!("In spite of errors ({reason:.300}). "));
                ("apply", forced.unwrap_or_default() + &from.unwrap_or_default() + &draft.note)
            }
            None => ("refresh", job.refreshes.iter().map(|refresh| refresh.name()).collect::<Vec<_>>().join(",")),
        };
        self.record_event(Event { run: Some(run), ..Event::by(actor, action, "started", &detail) });
    }

    /// In the name of whoever started the run, even in an earlier process.
    pub(super) fn record_ending(&self, run: &Run) {
        let (Ok(Some(start)), Some(ending)) = (self.setup.db.first_event_of(&run.id), &run.ending) else { return };
        self.record_event(Event {
            user: start.user.as_deref(),
            address: start.address.as_deref(),
            action: &start.action,
            outcome: ending.outcome.name(),
            detail: &ending.headline,
            run: Some(&run.id),
        });
    }

    /// A page of events, newest first, that are older than the event `before`.
    pub fn events(&self, actor: &Actor, before: Option<i64>, search: &Search) -> Result<Vec<AuditEvent>> {
        if actor.role == Role::Admin {
            return self.setup.db.events(before, None, search);
        }
        let events = self.setup.db.events(before, Some(CHANGES), search)?;
        Ok(events.into_iter().map(|event| AuditEvent { address: None, ..event }).collect())
    }
}
