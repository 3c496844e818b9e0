//! Has Ambari run REFRESHQUEUES on every ResourceManager host, and follows that to its end.

use std::thread::sleep;
use std::time::{Duration, Instant};

use queuewright_core::yarn::remote_message;
use queuewright_protocol::{Ending, Outcome};

use super::api::{Ambari, Host, Task};
use crate::http_client::CallFault;
use crate::journal::Journal;
use crate::program::last_line;
use crate::storage::Reply;

const POLL: Duration = Duration::from_millis(500);
const FINAL_STATES: [&str; 5] = ["COMPLETED", "FAILED", "TIMEDOUT", "ABORTED", "SKIPPED_FAILED"];

impl Ambari {
    pub fn refresh(&self, limit: Duration, journal: &Journal) -> Reply {
        let started = self.resource_managers().and_then(|hosts| Ok((self.refresh_queues(&hosts)?, hosts)));
        let (request, hosts) = match started.inspect_err(|fault| journal.say(fault.to_string())) {
            Ok(started) => started,
            Err(CallFault::Lost(why)) => return Reply::Lost(why),
            Err(fault) => {
                return Reply::NotTaken(Ending::new(
                    fault.outcome(),
                    "Ambari did not start the refresh.",
                    format!("{fault}."),
                ));
            }
        };
        journal.say(format!("REFRESHQUEUES is Ambari's request {request}"));
        let began = Instant::now();
        // The request reads FAILED while other hosts are still at work, so each task is followed.
        let has_ended = |task: &Task| FINAL_STATES.contains(&&*task.status);
        loop {
            let why = match self.tasks(request) {
                Ok(tasks) if !tasks.is_empty() && tasks.iter().all(has_ended) => {
                    return reply_to(&tasks, &hosts, journal);
                }
                _ if began.elapsed() < limit => {
                    sleep(POLL);
                    continue;
                }
                Ok(_) => format!("Ambari's request {request} did not end within {limit:?}"),
                Err(fault) => fault.to_string(),
            };
            journal.say(&why);
            return Reply::Lost(why);
        }
    }
}

/// The ResourceManager's message, if it is the one that said no.
fn refusal_in(task: &Task) -> Option<String> {
    let (_, report) = task.stderr.as_deref()?.rsplit_once("refreshQueues: ")?;
    report.lines().next()?.contains("Failed to re-init queues").then(|| remote_message(report))
}

fn reply_to(tasks: &[Task], hosts: &[Host], journal: &Journal) -> Reply {
    tasks.iter().for_each(|task| journal.say(format!("{}: {}", task.host_name, task.status)));
    let failed: Vec<&Task> = tasks.iter().filter(|task| task.status != "COMPLETED").collect();
    if let Some(message) = failed.iter().find_map(|task| refusal_in(task)) {
        journal.say(&message);
        return Reply::Refused(message);
    }
    let failures = failed.iter().map(|Task { host_name, status, stderr, .. }| {
        let said = stderr.as_deref().unwrap_or_default();
        // Java's stack trace follows the cause.
        let said = last_line(said.split("\n\tat ").next().unwrap_or_default()).trim_end_matches('.');
        format!("On {host_name}, the task ended as {status}: {said}.")
    });
    let skipped = hosts.iter().filter(|host| tasks.iter().all(|task| task.host_name != host.host_name));
    let skipped = skipped.map(|host| format!("Ambari skipped {}, as it does in maintenance mode.", host.host_name));
    match failures.chain(skipped).collect::<Vec<_>>().join(" ") {
        none if none.is_empty() => Reply::Accepted,
        detail => {
            Reply::Undelivered(Ending::new(Outcome::Refused, "Ambari could not refresh every ResourceManager.", detail))
        }
    }
}
