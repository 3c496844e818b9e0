//! Runs a program that the admin named, with no shell and within a time limit.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

const MAX_OUTPUT_BYTES: usize = 1 << 20;

pub struct Finished {
    /// `None` if it was killed at the time limit.
    pub status: Option<ExitStatus>,
    /// Stdout and stderr together.
    pub output: String,
}

/// The program and the arguments in the value of `flag`.
pub fn words_of(command: &str, flag: &str) -> Result<Vec<String>> {
    let words = shell_words::split(command).with_context(|| format!("{flag} cannot be split into words"))?;
    ensure!(!words.is_empty(), "{flag} names no program.");
    Ok(words)
}

/// The program has its own process group, so Ctrl-C spares it and the time limit ends it all.
pub fn run(mut command: Command, limit: Duration) -> Result<Finished> {
    let program = command.get_program().display().to_string();
    let started = io::pipe().and_then(|(reader, writer)| {
        Ok((reader, command.stdout(writer.try_clone()?).stderr(writer).process_group(0).spawn()?))
    });
    drop(command);
    let (mut reader, mut child) = started.with_context(|| format!("{program} cannot be run"))?;
    let (sender, chunks) = mpsc::channel();
    thread::spawn(move || {
        let (mut buffer, mut total) = ([0; 8192], 0);
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            total += length;
            if total <= MAX_OUTPUT_BYTES && sender.send(buffer[..length].to_vec()).is_err() {
                return;
            }
        }
    });
    let deadline = Instant::now() + limit;
    let status = loop {
        match child.try_wait() {
            Ok(Some(status)) => break Some(status),
            Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(10)),
            _ => {
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
                let _ = child.wait();
                break None;
            }
        }
    };
    // A process that it left behind, such as ssh's control master, may keep the pipe open, and may go on printing.
    let (quiet, until) = (Duration::from_millis(500), Instant::now() + Duration::from_secs(2));
    let next = || chunks.recv_timeout(quiet).ok().filter(|_| Instant::now() < until);
    let bytes: Vec<u8> = std::iter::from_fn(next).flatten().collect();
    Ok(Finished { status, output: String::from_utf8_lossy(&bytes).into() })
}

/// Where a failing program usually says why.
pub fn last_line(output: &str) -> &str {
    output.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("no output")
}
