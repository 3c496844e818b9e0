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

/// An `--rmadmin` that runs `action` when it is given `flag`.
fn rmadmin_that(scratch: &Scratch, flag: &str, action: &str) -> String {
    format!("sh {}", scratch.write("rmadmin", format!("[ $1 != {flag} ] || {{ {action}; }}")))
}

#[test]
fn a_run_that_is_killed_with_nothing_to_settle_has_an_ending() {
    for (flag, outcome) in [("-refreshAdminAcls", "applied"), ("-getGroups", "failed")] {
        let scratch = Scratch::with(split(50));
        let rmadmin = rmadmin_that(&scratch, flag, "touch reached; while [ -e reached ]; do sleep 0.1; done");
        StandIn::beside(&scratch, &[]).state().loaded = split(60);
        let server = Server::start(&scratch, &["--rmadmin", &rmadmin]);
        let request = json!({"base": server.snapshot()["version"], "text": split(60), "note": "",
            "refreshes": ["queues", "admin-acls"], "confirmed": ["refresh-admin-acls"]});
        let run = server.call("apply", json!({"request": request}));
        wait_for(flag, || scratch.path("reached").exists().then_some(()));
        drop(server);
        assert_eq!(Server::start(&scratch, &[]).call("run", json!({"id": run["id"]}))["ending"]["outcome"], outcome);
    }
}

#[test]
fn dismissing_the_apply_of_a_dead_process_ends_its_run() {
    let scratch = Scratch::with(split(50));
    StandIn::beside(&scratch, &[Stall]);
    let server = Server::start(&scratch, IMPATIENT);
    apply_into_the_unknown(&scratch);
    assert_eq!(server.call("dismiss-trouble", json!({})), Value::Null);
    assert_eq!(scratch.recorded("SELECT outcome FROM revisions"), "failed");
}

#[test]
fn a_file_that_is_replaced_during_the_refresh_is_not_called_applied() {
    let scratch = Scratch::with(split(50));
    scratch.write("theirs.xml", split(99));
    let rmadmin = rmadmin_that(&scratch, "-refreshQueues", "cp theirs.xml conf/capacity-scheduler.xml");
    scratch.apply(split(60), &["--rmadmin", &rmadmin]).ends("failed", 2).says("Someone else changed the file");
    assert_eq!(scratch.text(), split(99));
}

#[test]
fn a_comparison_that_fails_is_not_taken_for_no_change() {
    let scratch = Scratch::with(split(50));
    let rmadmin = rmadmin_that(&scratch, "-refreshQueues", "echo '<broken' >conf/core-site.xml");
    scratch.apply(split(60), &["--rmadmin", &rmadmin]).ends("applied", 0).says("the change is not confirmed");
}

#[test]
fn a_refusal_is_not_settled_until_the_queues_can_be_seen() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[RefuseAndHideQueues]);
    scratch.apply(split(60), &["--settle-timeout", "0.001"]).ends("unknown", 2);
    rm.state().hides_queues = false;
    scratch.apply(split(50), &[]).ends("unchanged", 0);
    assert_eq!(scratch.recorded("SELECT outcome FROM revisions WHERE id = 1"), "refused");
}

#[test]
fn browsers_are_not_told_of_a_write_that_may_be_taken_back() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Stall]);
    let server = Server::start(&scratch, &[]);
    let before = server.status()["version"].clone();
    scratch.write("new.xml", split(60));
    let apply = scratch.command(&["apply", "new.xml", "--to", "FILE", "--yes"]).spawn().unwrap();
    rm.await_stall();
    let meanwhile = server.status()["version"].clone();
    rm.wake(&[Refuse]);
    Ran::of(apply.wait_with_output().unwrap()).exits(1);
    assert_eq!((meanwhile, &server.status()["version"]), (Value::Null, &before));
}

#[test]
fn a_hold_is_not_lifted_by_a_refresh_that_is_switched_off() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Stall]);
    apply_into_the_unknown(&scratch);
    rm.wake(&[]);
    let calls = rm.state().calls.len();
    scratch.apply(split(70), &["--data-dir", "other", "--refresh", "admin-acls"]).ends("blocked", 1);
    assert_eq!(rm.state().calls.len(), calls);
}
