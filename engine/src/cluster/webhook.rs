//! Tells a chat or a program of proposals, outcomes and trouble.
//!
//! It follows the audit trail on a thread of its own, so no apply waits for it, and commands' applies are told too.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use queuewright_protocol::{AuditEvent, Progress};
use ring::hmac;
use serde::Serialize;
use ureq::Agent;

use super::background::Background;
use super::faults::Task;
use crate::files::read_secret;
use crate::http_client::client_trusting;

const ROUND: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const TIME_LIMIT: Duration = Duration::from_secs(10);
const ACTIONS: &[&str] = &["proposal", "pull-request", "apply", "refresh", "retirement", "staged-change"];

pub struct Webhook {
    /// A secret too, so no error quotes it.
    url: String,
    secret_file: PathBuf,
    client: Agent,
}

/// Its names are a contract.
#[derive(Serialize)]
struct Message<'a> {
    text: String,
    cluster: &'a str,
    time: &'a str,
    user: Option<&'a str>,
    action: &'a str,
    outcome: &'a str,
    detail: &'a str,
    run: Option<&'a str>,
}

impl Webhook {
    pub fn new(url: String, secret_file: PathBuf, authorities: Option<PathBuf>) -> Result<Self> {
        read_secret(&secret_file)?;
        Ok(Self { url, secret_file, client: client_trusting(authorities.as_deref())? })
    }

    /// Sends the events that come `after` that one, in order, and tries each until it is taken.
    pub(super) fn follow(&self, background: &Background, mut after: i64) {
        let (mut told, mut pause) = (Vec::new(), ROUND);
        loop {
            sleep(pause);
            let worked = background.faults.note(Task::Webhook, self.catch_up(background, &mut after, &mut told));
            pause = if worked { ROUND } else { LONGEST_PAUSE.min(pause * 2) };
        }
    }

    fn catch_up(&self, background: &Background, after: &mut i64, told: &mut Vec<String>) -> Result<()> {
        let (db, cluster) = (&background.setup.db, &background.setup.settings.name);
        for mut event in db.events_after(*after, ACTIONS)? {
            if event.run.is_none() || event.outcome != "started" {
                let start = event.run.as_deref().map(|run| db.first_event_of(run)).transpose()?.flatten();
                event.detail =
                    format!("{} {}", event.detail, start.map(|start| start.detail).unwrap_or_default()).trim().into();
                self.send(cluster, &event)?;
            }
            *after = event.id;
        }
        let trouble = db.trouble()?.map(|trouble| (trouble.headline, trouble.detail));
        let halted = background.retirements.view().filter(|job| job.progress == Progress::Halted);
        let standing: Vec<_> = trouble.into_iter().chain(halted.map(|job| (job.headline, job.detail))).collect();
        told.retain(|known| standing.iter().any(|(headline, _)| headline == known));
        for (headline, detail) in standing {
            if !told.contains(&headline) {
                let (action, outcome, detail) = ("trouble".into(), "raised".into(), format!("{headline} {detail}"));
                let time = format!("{:.0}", jiff::Timestamp::now());
                self.send(
                    cluster,
                    &AuditEvent { id: 0, time, user: None, address: None, action, outcome, detail, run: None },
                )?;
                told.push(headline);
            }
        }
        Ok(())
    }

    fn send(
        &self,
        cluster: &str,
        AuditEvent { time, user, action, outcome, detail, run, .. }: &AuditEvent,
    ) -> Result<()> {
        let (user, run) = (user.as_deref(), run.as_deref());
        let by = user.map(|user| format!(" by {}", as_text(user))).unwrap_or_default();
        let what = match (outcome.as_str(), run) {
            ("proposed", _) => "new proposal".into(),
            (_, Some(_)) => format!("outcome of the {action}"),
            _ => format!("{action} {outcome}"),
        };
        let text = format!("{}: {what}{by}. {}", as_text(cluster), as_text(detail));
        let body = serde_json::to_vec(&Message { text, cluster, time, user, action, outcome, detail, run })?;
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, read_secret(&self.secret_file)?.as_bytes()), &body);
        let signature: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        let request = self.client.post(&self.url).config().timeout_global(Some(TIME_LIMIT)).build();
        let request =
            request.content_type("application/json").header("X-Queuewright-Signature", format!("sha256={signature}"));
        let status = request.send(&body).map_err(|error| anyhow!("The webhook does not answer: {error}"))?.status();
        // No later try would be taken either, and this message must not hold up the others.
        if [400, 413, 422].contains(&status.as_u16()) {
            tracing::warn!("The webhook answers with the status {status}, so one message is dropped.");
            return Ok(());
        }
        ensure!(status.is_success(), "The webhook answers with the status {status}");
        Ok(())
    }
}

/// In a code span with Slack's escapes, where no chat takes it for a mention, a link or markup.
fn as_text(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("`{}`", escaped.replace('`', "'").replace(char::is_control, " "))
}
