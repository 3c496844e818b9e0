//! Profiles, from the command line and the REST API.

use std::fs;

use crate::support::*;

#[test]
fn a_command_switches_capacities_and_undoes_no_other_edit() {
    let scratch = Scratch::with(split(50));
    let profile = |words: &[&str]| scratch.run(&[&["profile", words[0], "FILE"], &words[1..]].concat());
    profile(&["save", "day"]).exits(0);
    profile(&["save", "month end", "--from", &scratch.write("draft.xml", split(80))]).exits(0).says("under root.");
    profile(&["save", "x", "--from", &scratch.write("draft.xml", split(80).replace("20", "21"))]).exits(2).says("101%");
    profile(&["save", "../x"]).exits(2).says("name");
    profile(&["save", "x", "--from", &scratch.write("draft.xml", queues(&[]))]).exits(2).says("removes queues");

    let edited = |share| split(share).replace("<!-- kept -->", "<!-- edited -->").replace('\n', "\r\n");
    fs::write(&scratch.file, edited(50)).unwrap();
    profile(&["apply", "month end", "--yes", "--format", "json"]).ends("written", 0);
    assert_eq!(scratch.text(), edited(80));
    assert_eq!(scratch.recorded("SELECT message FROM revisions ORDER BY id DESC"), "Profile month end.");
    let listed = profile(&["list", "--format", "json"]).json();
    assert_eq!([0, 1].map(|index| listed["profiles"][index]["is_in_file"] == true), [false, true]);

    fs::write(&scratch.file, edited(75)).unwrap();
    profile(&["apply", "day", "--yes", "--format", "json"]).ends("blocked", 1).says("somebody's edit");
    assert_eq!(scratch.text(), edited(75));
    profile(&["apply", "day", "--yes", "--overwrite"]).exits(0);
    assert_eq!(scratch.text(), edited(50));
    profile(&["delete", "day"]).exits(0);
    profile(&["apply", "day", "--yes"]).exits(2).says("no profile");
}

#[test]
fn one_call_applies_a_profile_and_is_audited() {
    let scratch = Scratch::with(split(50));
    let server = Server::start(&scratch, &[]);
    let call = |line: &str, body: &str| server.request(&line.replace(' ', " /api/v1/profiles"), &[], body.as_bytes());
    assert_eq!(call("PUT /day", "").status, 200);
    assert_eq!(call("PUT /night", &split(20)).json()["scope"], "root");
    assert_eq!(call("POST /night/apply", "").json()["outcome"], "written");
    assert_eq!(scratch.text(), split(20));

    fs::write(&scratch.file, split(20).replace("a,b", "a,b,c")).unwrap();
    let refused = call("POST /day/apply?overwrite=true", "");
    assert!(refused.status == 409 && refused.text().contains("root.c was added"), "{}", refused.text());
    assert_eq!(["DELETE /day", "DELETE /day", "POST /day/apply"].map(|line| call(line, "").status), [200, 404, 404]);
    assert_eq!(call("GET ", "").json()["profiles"][0]["name"], "night");
    let audited = server.audit_up_to("deleted").into_iter().filter(|event| event["action"] == "profile");
    assert_eq!(audited.count(), 3);
}
