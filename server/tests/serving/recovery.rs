//! What the next start makes of a process that was killed, or could not put the old file back.

use std::fs;

use serde_json::{Value, json};

use crate::support::Behaviour::*;
use crate::support::*;

/// Starts the next process, and changes nothing.
fn next_start(scratch: &Scratch, flags: &[&str]) -> Ran {
    let command = ["apply", "FILE", "--to", "FILE", "--yes", "--refresh", "none", "--format", "json"];
    scratch.run(&[&command, flags].concat())
}

#[test]
fn a_torn_write_is_taken_back_even_while_the_resource_manager_is_silent_and_an_edit_is_not() {
    let (old, new) = (split(50) + "<!-- a longer file -->", split(60));
    let torn = format!("{new}{}", &old[new.len()..]);
    for (found, left) in [(torn, old.clone()), (split(99), split(99))] {
        let scratch = Scratch::with(&old);
        let rm = StandIn::beside(&scratch, &[Stall]);
        scratch.kill_at_stall(&rm, &new, &[]);
        fs::write(&scratch.file, &found).unwrap();
        next_start(&scratch, &["--rm-timeout", "0.2"]).says("was left unfinished");
        assert_eq!(scratch.text(), left);

        rm.wake(&[AcceptWithoutReading]);
        next_start(&scratch, &[]).ends("unchanged", 0);
        assert_eq!(scratch.recorded("SELECT outcome FROM revisions WHERE message = 'killed'"), "failed");
        assert_eq!((scratch.text(), scratch.names().len(), &rm.state().loaded), (left, 2, &old));
    }
}

#[test]
fn the_admin_is_told_until_they_dismiss_it() {
    for (flag, outcome, words) in [
        ("-getGroups", "failed", "It had not changed the file"),
        ("-refreshQueues", "applied", "runs the new file"),
        ("-refreshAdminAcls", "applied", "not known to have run"),
    ] {
        let scratch = Scratch::with(split(50));
        let script = format!("[ $1 != {flag} ] || [ -e killed ] || {{ touch killed; kill -KILL $PPID; }}");
        let flags = ["--rmadmin", &format!("sh {}", scratch.write("rmadmin", script))];
        scratch.apply(split(60), &[&flags[..], &["--message", "killed"]].concat()).exits(-1);
        next_start(&scratch, &flags).says("is now settled").says(words);
        assert_eq!(scratch.recorded("SELECT outcome FROM revisions WHERE message = 'killed'"), outcome);

        let server = Server::start(&scratch, &flags);
        let notices = server.status()["notices"].clone();
        assert!(notices[0][1]["detail"].as_str().unwrap().contains(words) && notices[1].is_null(), "{notices}");
        assert_eq!(server.call("dismiss-notice", json!({"run": notices[0][0]})), Value::Null);
        assert_eq!(server.status()["notices"], json!([]));
    }
}

#[test]
fn a_run_that_still_goes_on_is_not_taken_for_a_dead_one() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[]);
    rm.state().is_stalled = true;
    let new = scratch.write("new.xml", split(60));
    let apply = scratch.command(&["apply", &new, "--to", "FILE", "--yes"]).spawn().unwrap();
    wait_for("its first call", || rm.state().calls.first().copied());
    let server = Server::start(&scratch, &[]);
    rm.wake(&[]);
    Ran::of(apply.wait_with_output().unwrap()).exits(0);
    assert_eq!(server.status()["notices"], json!([]));
}

#[test]
fn a_restore_that_fails_is_made_up_for() {
    let scratch = Scratch::with(split(50)).unprivileged();
    let rm = StandIn::beside(&scratch, &[Stall]);
    chmod(&scratch.file, 0o666);
    let server = Server::start(&scratch, &[]);
    let run = server.begin_apply(&server.snapshot()["version"], &split(60), &["queues"]);
    rm.await_stall();
    chmod(&scratch.file, 0o444);
    rm.wake(&[Refuse]);
    server.await_outcome(&run, "failed");
    assert_eq!((&server.status()["trouble"]["holds_applies"], scratch.text()), (&json!(true), split(60)));

    chmod(&scratch.file, 0o666);
    wait_for("the notice", || server.status()["notices"].get(0).cloned());
    assert_eq!((&server.status()["trouble"], scratch.text()), (&Value::Null, split(50)));
    assert_eq!(scratch.recorded("SELECT outcome FROM revisions"), "refused");
}
