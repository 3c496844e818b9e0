//! Markup, quotes, line ends, terminal controls and a leading `=` in names, lists and notes stay text.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

/// U+009B starts a terminal command, U+202E reverses what follows, and XML allows both.
const NAME: &str = "=1+<b>\"'\nforged\rforged\u{9b}2J\u{202e}\u{2066}\u{2028}x";

const UNSAFE: [char; 5] = ['\r', '\u{9b}', '\u{202e}', '\u{2066}', '\u{2028}'];

fn file(share: u32) -> String {
    let name = NAME.replace('<', "&lt;").replace('\r', "&#13;");
    queues(&[
        ("root.queues", &format!("a,{name}")),
        ("root.a.capacity", &(100 - share).to_string()),
        (&format!("root.{name}.capacity"), &share.to_string()),
        ("root.acl_submit_applications", " "),
        ("root.acl_administer_queue", " "),
        (&format!("root.{name}.acl_submit_applications"), &format!("{name}{share}")),
    ])
}

fn in_url(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02x}")).collect()
}

#[test]
fn in_the_api_and_the_metrics() {
    let scratch = Scratch::with(file(50));
    let server = Server::start(&scratch, &["--name", NAME]);
    let ask = |line: &str, body: &str| {
        let reply = server.request(line, &[("If-Match", "*")], body.as_bytes());
        assert!(reply.header("content-type").ends_with("json") && !reply.head.contains("forged"), "{}", reply.head);
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        reply.json()
    };
    let (name, path) = (in_url(NAME), format!("root.{NAME}"));
    assert_eq!(ask("GET /api/v1/status", "")["cluster"], NAME);
    assert_eq!(ask("GET /api/v1/tree", "")["queues"][2]["path"], path);
    let answer = ask(&format!("GET /api/v1/can?action=submit&queue={name}&user={name}50"), "");
    let list = serde_json::json!(format!("{NAME}50")).to_string();
    assert!(answer["queue"] == path && answer["steps"].to_string().contains(&list), "{answer}");
    assert_eq!(ask("POST /api/v1/plan", &file(60))["access"][0]["queues"][0], path);
    assert_eq!(ask(&format!("GET /api/v1/tree?{name}=1"), "")["status"], 400);
    assert_eq!(ask(&format!("POST /api/v1/apply?message={name}"), &file(60))["outcome"], "written");
    assert_eq!(ask("GET /api/v1/history", "")["revisions"][0]["message"], NAME);
    assert_eq!(ask(&format!("POST /api/v1/proposals?message={name}"), &file(70))["note"], NAME);
    assert_eq!(ask(&format!("POST /api/v1/proposals/1/decline?reason={name}"), "")["reason"], NAME);
    assert_eq!(server.get("/api/v1/file").header("content-disposition"), "attachment");
    assert!(!server.get("/metrics").text().contains("forged"));
}

#[test]
fn in_a_terminal() {
    let scratch = Scratch::with(file(50));
    let (new, user) = (scratch.write("new.xml", file(60)), format!("{NAME}50"));
    let wrong = scratch.write("wrong.xml", file(60).replace(">60<", ">x<"));
    for args in [
        &["get", "FILE"][..],
        &["tree", "FILE"],
        &["tree", &wrong],
        &["check", &wrong],
        &["check", &wrong, "--format", "github"],
        &["plan", "FILE", &new],
        &["can", "FILE", "submit", NAME, "--user", &user],
        &["place", "FILE", "--queue", NAME, "--user", &user],
        &["apply", &wrong, "--to", "FILE", "--yes"],
        &["apply", &new, "--to", "FILE", "--message", NAME],
        &["history"],
        &["get", "FILE", "--format", "json"],
        &["tree", "FILE", "--format", "json"],
        &["check", &wrong, "--format", "json"],
        &["can", "FILE", "submit", NAME, "--user", &user, "--format", "json"],
        &["history", "--format", "json"],
        &["check", NAME],
    ] {
        let mut child = scratch.command(args).stdin(Stdio::piped()).spawn().unwrap();
        // Only one of them asks, and another may have ended.
        let _ = child.stdin.take().unwrap().write_all(b"y\n");
        let ran = Ran::of(child.wait_with_output().unwrap());
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("forged"), "{args:?}: {shown}");
        assert!(!shown.contains(UNSAFE), "{args:?}: {shown}");
        assert!(!shown.lines().any(|line| line.starts_with("forged")), "{args:?}: {shown}");
    }
    assert_eq!(scratch.text(), file(60));
}

#[test]
fn a_wrong_argument_is_repeated_safely() {
    let ran = Scratch::with(file(50)).run(&["tree", "FILE", "--format", NAME]).exits(2).says("\\u{202e}");
    assert!(!ran.stderr.contains(UNSAFE), "{}", ran.stderr);
}

#[test]
fn a_value_for_a_pipe_stays_exact() {
    let (scratch, key) = (Scratch::with(file(50)), format!("{PREFIX}root.queues"));
    assert_eq!(scratch.run(&["get", "FILE", &key]).exits(0).stdout, format!("a,{NAME}"));
    assert_eq!(scratch.run(&["get", "FILE", &key, "--format", "json"]).exits(0).json()[&key], format!("a,{NAME}"));
}

#[test]
fn no_line_becomes_a_command_of_github_actions() {
    let scratch = Scratch::with(queues(&[("root.queues", "::error::x"), ("root.::error::x.capacity", "100")]));
    scratch.write("expect.toml", "\"a\\n::error::x\" = 1\n");
    let error = scratch.run(&["check", "FILE", "--format", "github", "--expect", "expect.toml"]).exits(2);
    assert_eq!(error.stderr.lines().count(), 1, "{}", error.stderr);
    for ran in [error.says("line 1"), scratch.run(&["tree", "FILE"]).exits(0)] {
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("::error::x") && !shown.lines().any(|line| line.trim().starts_with("::")), "{shown}");
    }
}
