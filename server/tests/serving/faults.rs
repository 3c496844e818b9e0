//! Answers that are lost or late, and processes that end in the middle.

use std::fs;

use serde_json::{Value, json};

use crate::support::Behaviour::*;
use crate::support::*;

const IMPATIENT: &[&str] = &["--refresh-timeout", "0.5", "--rm-timeout", "2"];

fn apply_into_the_unknown(scratch: &Scratch) {
    scratch.apply(split(60), &[IMPATIENT, &["--settle-timeout", "0.001"]].concat()).ends("unknown", 2);
    assert_eq!(scratch.text(), split(60), "nothing is restored while the outcome is unknown");
}

fn begin_stalled_apply(server: &Server, rm: &StandIn) -> Value {
    let run = server.begin_apply(&server.snapshot()["version"], &split(60), &["queues"]);
    rm.await_stall();
    run
}

#[test]
fn a_dropped_reply_is_found_out() {
    for script in [&[AcceptAndHangUp][..], &[AcceptAndHangUp; 50]] {
        let scratch = Scratch::with(split(50));
        StandIn::beside(&scratch, script);
        let run = scratch.apply(split(60), &[]).ends("applied", 0).json();
        assert_eq!((step(&run, "Refresh"), scratch.text()), ("unknown".into(), split(60)));
    }
}

#[test]
fn a_reply_that_is_dropped_while_going_back_is_found_out_too() {
    let scratch = Scratch::with(split(50));
    StandIn::beside(&scratch, &[Refuse, AcceptAndHangUp]);
    scratch.apply(split(60), &[]).ends("refused", 1).says("No such policy");
    assert_eq!(scratch.text(), split(50));
}

#[test]
fn an_unknown_outcome_holds_every_later_process_until_it_is_found_out() {
    for directory_mode in [0o777, 0o555] {
        let scratch = Scratch::with(split(50)).unprivileged();
        let rm = StandIn::beside(&scratch, &[Stall]);
        chmod(&scratch.file, 0o666);
        chmod(&scratch.conf, directory_mode);
        apply_into_the_unknown(&scratch);

        for flags in [&["--data-dir", "other"][..], &["--data-dir", "other", "--refresh", "none"], &[]] {
            scratch
                .apply(split(70), &[flags, &["--rm-timeout", "0.2"]].concat())
                .ends("blocked", 1)
                .says("still unknown");
        }
        scratch.run(&["set", "FILE", "key", "value"]).exits(2).says("not known yet");
        assert_eq!(scratch.text(), split(60));

        rm.wake(&[]);
        scratch.apply(split(70), &[]).ends("applied", 0);
        assert_eq!(scratch.recorded("SELECT outcome FROM revisions WHERE id = 1"), "applied");
        assert_eq!(scratch.names().len(), 2);
    }
}

#[test]
fn a_late_refusal_is_undone_only_once_it_is_known() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Stall]);
    let server = Server::start(&scratch, IMPATIENT);
    let run = begin_stalled_apply(&server, &rm);
    server.await_outcome(&run, "unknown");
    assert_eq!((&server.status()["trouble"]["holds_applies"], scratch.text()), (&json!(true), split(60)));
    assert!(server.begin_apply(&json!(""), &split(70), &[]).as_str().unwrap().contains("still unknown"));
    scratch.apply(split(70), &["--data-dir", "other"]).ends("blocked", 1).says("not known yet");

    rm.wake(&[Refuse, Refuse]);
    server.await_outcome(&run, "refused");
    assert_eq!((&server.status()["trouble"], scratch.text()), (&Value::Null, split(50)));
}

#[test]
fn a_killed_server_settles_its_apply_at_the_next_start() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Stall]);
    let run = begin_stalled_apply(&Server::start(&scratch, &[]), &rm);
    rm.wake(&[Refuse, Refuse]);
    Server::start(&scratch, &[]).await_outcome(&run, "refused");
    assert_eq!(scratch.text(), split(50));
}

#[test]
fn sigterm_lets_a_running_apply_finish() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Stall]);
    let server = Server::start(&scratch, &[]);
    begin_stalled_apply(&server, &rm);
    server.terminate();
    wait_for("the signal to arrive", || {
        server.begin_apply(&json!(""), "", &[]).as_str().unwrap().contains("stopping").then_some(())
    });
    rm.wake(&[Refuse]);
    assert_eq!((server.exit_code(), scratch.text()), (Some(0), split(50)));
    assert_eq!(scratch.recorded("SELECT outcome FROM revisions"), "refused");
}

#[test]
fn an_edit_made_during_a_refusal_is_not_overwritten() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Stall]);
    let server = Server::start(&scratch, &[]);
    let run = begin_stalled_apply(&server, &rm);
    fs::write(&scratch.file, split(99)).unwrap();
    rm.wake(&[Refuse]);
    server.await_outcome(&run, "failed");
    assert_eq!(scratch.text(), split(99));
    assert!(server.status()["trouble"]["backup"].is_string());
}

#[test]
fn an_admin_can_take_over_an_unknown_outcome() {
    let scratch = Scratch::with(split(50));
    StandIn::beside(&scratch, &[Stall]);
    apply_into_the_unknown(&scratch);
    for flags in [&["--data-dir", "other"][..], IMPATIENT] {
        let server = Server::start(&scratch, flags);
        assert_eq!(server.status()["trouble"]["holds_applies"], true);
        assert_eq!(server.call("dismiss-trouble", json!({})), Value::Null);
        assert_eq!(server.status()["trouble"], Value::Null);
    }
    scratch.apply(split(70), &["--refresh", "none"]).ends("written", 0);
}

#[test]
fn an_rmadmin_that_hangs_is_ended() {
    let scratch = Scratch::with(split(50));
    let script = scratch.write("rmadmin", "[ $1 != -refreshQueues ] || [ -e hung ] || { touch hung; sleep 600; }");
    let flags = ["--rmadmin", &format!("sh {script}"), "--refresh-timeout", "2"];
    scratch.apply(split(60), &flags).ends("applied", 0).says("did not end within 2s");
}
