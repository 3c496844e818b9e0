//! Runs `yarn rmadmin`, or a program that stands for it: no shell, and one process for each flag.

use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use queuewright_core::yarn::remote_message;

use super::admin::Identity;
use super::fault::{Fault, FaultKind};
use crate::journal::Journal;
use crate::kerberos::Kerberos;
use crate::program::{self, Finished, last_line};

const NEVER_CONNECTED: &[&str] = &["ConnectException", "ConnectTimeoutException", "UnknownHost", "NoRouteToHost"];
const CONNECTION_BROKE: &[&str] =
    &["SocketTimeoutException", "EOFException", "Failed on local exception", "Connection reset"];

/// With Kerberos the program prints its principal, but the ResourceManager judges the short name and its groups.
pub fn identify_self(
    words: &[String],
    named_user: Option<&str>,
    kerberos: &Kerberos,
    assumed_user: &str,
    limit: Duration,
    journal: &Journal,
) -> Result<Identity, Fault> {
    let printed = identify(words, named_user, None, assumed_user, limit, journal)?;
    if !printed.user.contains(['/', '@']) {
        return Ok(printed);
    }
    let user = kerberos.short_name_of(&printed.user);
    // The name may pass through ssh's shell.
    let is_plain = user.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) && !user.starts_with('-');
    match is_plain {
        true => identify(words, named_user, Some(&user), &user, limit, journal),
        false => Ok(Identity { user, ..printed }),
    }
}

/// With no name, `-getGroups` prints `USER : GROUP...` for whoever the program runs as.
pub fn identify(
    words: &[String],
    named_user: Option<&str>,
    of_user: Option<&str>,
    assumed_user: &str,
    limit: Duration,
    journal: &Journal,
) -> Result<Identity, Fault> {
    let output = run(words, named_user, "-getGroups", of_user, limit, journal)?;
    let is_answer = |(user, _): &(&str, &str)| !user.contains(char::is_whitespace);
    let (user, groups) =
        output.lines().rev().filter_map(|line| line.split_once(" :")).find(is_answer).unwrap_or((assumed_user, ""));
    Ok(Identity { user: user.into(), groups: groups.split_whitespace().map(String::from).collect() })
}

pub fn run(
    words: &[String],
    user: Option<&str>,
    flag: &str,
    argument: Option<&str>,
    limit: Duration,
    journal: &Journal,
) -> Result<String, Fault> {
    journal.say(format!("$ {} {flag}", shell_words::join(words)));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).arg(flag).args(argument).envs(user.map(|user| ("HADOOP_USER_NAME", user)));
    command.stdin(Stdio::null());
    let result = match program::run(command, limit) {
        Err(error) => Err(Fault::not_sent(format!("{error:#}"))),
        Ok(Finished { status: None, .. }) => Err(Fault::lost(format!("{} did not end within {limit:?}", words[0]))),
        Ok(Finished { status: Some(status), output }) => judge(flag, status, output),
    };
    journal.say(result.as_ref().map_or_else(|fault| &*fault.message, |_| "exit 0"));
    result
}

fn judge(flag: &str, status: ExitStatus, output: String) -> Result<String, Fault> {
    if status.success() {
        // Given more than one flag, rmadmin prints its usage, does nothing, and exits 0.
        return match output.contains("Usage: yarn rmadmin") {
            true => Err(Fault::not_sent("the command printed its usage: --rmadmin must end before any flag".into())),
            false => Ok(output),
        };
    }
    let report = format!("\n{output}").split_once(&format!("\n{}: ", &flag[1..])).map(|(_, rest)| rest.to_owned());
    let Some(report) = report else {
        return Err(Fault::lost(format!("the command ended with {status}: {}", last_line(&output))));
    };
    let message = remote_message(&report);
    let first_line = report.lines().next().unwrap_or_default();
    let mentions = |fragments: &[&str]| fragments.iter().any(|fragment| first_line.contains(fragment));
    Err(match () {
        _ if first_line.contains("Failed to re-init queues") => FaultKind::Refused.with(message),
        _ if mentions(&["Kerberos", "KERBEROS"]) => FaultKind::Kerberos.with(message),
        _ if mentions(NEVER_CONNECTED) => Fault::not_sent(message),
        _ if mentions(CONNECTION_BROKE) => Fault::lost(message),
        _ => Fault::thrown(message),
    })
}
