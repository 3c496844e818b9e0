//! Markup, quotes, line ends, terminal controls and a leading `=` in names, lists and notes stay text.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

/// U+009B starts a terminal command, and XML allows it.
const NAME: &str = "=1+<b>\"'\nforged\rforged\u{9b}2J";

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
    ] {
        let mut child = scratch.command(args).stdin(Stdio::piped()).spawn().unwrap();
        // Only one of them asks, and another may have ended.
        let _ = child.stdin.take().unwrap().write_all(b"y\n");
        let ran = Ran::of(child.wait_with_output().unwrap());
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("forged"), "{args:?}: {shown}");
        assert!(!shown.contains(['\r', '\u{9b}']), "{args:?}: {shown}");
        assert!(!shown.lines().any(|line| line.starts_with("forged")), "{args:?}: {shown}");
    }
    assert_eq!(scratch.text(), file(60));
}
