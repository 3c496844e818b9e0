//! The settings file, probes, metrics, limits, stopping, backups and completions.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

#[test]
fn flags_win_over_variables_and_those_over_the_settings_file() {
    let scratch = Scratch::with(split(50));
    let settings = "\u{feff}# east\r\nfile = 'capacity-scheduler.xml'\r\ndata_dir = 'data'\r\nname = '-east'\r\n\
                    listen = '127.0.0.1:1'\r\nallow-host = ['a.example', 'b.example']\r\nsettle-timeout = 0.5\r\n\
                    [path]\r\nprefix = '/q'\r\n";
    let config = scratch.write("conf/settings.toml", settings);
    // The harness sets QUEUEWRIGHT_LISTEN.
    let server = Server::run(&scratch, &["serve", "--config", &config]);
    assert!(server.status()["cluster"] == "-east" && server.address != "127.0.0.1:1");
    assert_eq!(server.request("GET /q/api/v1/file", &[("Host", "b.example")], b"").text(), split(50));
    assert!(scratch.path("conf/data/queuewright.db").exists());

    let server = Server::run(&scratch, &["--config", &config, "serve", "--name", "west", "--allow-host", "c.example"]);
    assert_eq!(server.status()["cluster"], "west");
    assert_eq!(server.request("GET /q/", &[("Host", "b.example")], b"").status, 403);
    scratch.run(&["backup", "saved", "--config", &config]).exits(0).says("conf/data");
    let config = scratch.write("name.toml", "name = 'east'");
    scratch.run(&["place", "FILE", "--user", "u", "--queue", "a", "--config", &config]).exits(0);
}

#[test]
fn a_bad_setting_is_told_with_its_line() {
    let scratch = Scratch::with(split(50));
    for (line, cause) in [
        ("lisen = 'x'", "\"lisen\" is not a setting"),
        ("[tsl]", "\"tsl\" is not a setting"),
        ("yes = true", "\"yes\" is not a setting"),
        ("rm-url = ['http://rm', 'rm']", "http://rm1:8088"),
        ("refresh = 'all'", "admin-acls"),
        ("no-auth = 'true'", "true or false"),
        ("name = ['a']", "array"),
        ("rm_user = 'b'", "set twice"),
        ("name = east", "string"),
    ] {
        let config = scratch.write("settings.toml", format!("rm-user = 'a'\n\n{line}\n"));
        scratch.run(&["health", "--listen", "127.0.0.1:0", "--config", &config]).exits(2).says("line 3").says(cause);
    }
    scratch.run(&["serve", "FILE", "--config", "absent.toml"]).exits(2).says("absent.toml cannot be read");
}

#[test]
fn the_status_follows_a_site_file_that_has_long_been_still() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[]);
    let name_admins = |admins: &str| rm.write_site(&scratch, &[("yarn.admin.acl", admins)]);
    name_admins("ann");
    let server = Server::start(&scratch, &[]);
    // Only a file of this age is remembered.
    std::thread::sleep(std::time::Duration::from_secs(4));
    assert_eq!(server.status()["acl_previews"][0]["lists"][0]["value"], "ann");
    name_admins("bob");
    assert_eq!(server.status()["acl_previews"][0]["lists"][0]["value"], "bob");
    scratch.write("conf/core-site.xml", "<configuration>");
    assert!(server.status()["read_only"].as_str().unwrap().contains("core-site.xml"));
}

#[test]
fn the_metrics_show_drift_and_the_last_outcome() {
    let scratch = Scratch::with(split(50));
    let _rm = StandIn::beside(&scratch, &[Behaviour::Refuse]);
    let server = Server::start(&scratch, &["--name", "a\"}\nforged 1"]);
    let shows =
        |sample: &str| server.get("/metrics").text().lines().any(|line| line == format!("queuewright_{sample}"));
    wait_for("the first poll", || shows("drift 0").then_some(()));
    server.apply(&split(60), &["queues"], "refused");
    assert!(shows("last_outcome{outcome=\"refused\"} 1") && shows("scheduler_up 1"));
    server.apply(&split(60), &[], "written");
    assert!(shows("last_outcome{outcome=\"refused\"} 0") && shows("last_outcome{outcome=\"written\"} 1"));
    assert!(shows("drift 1") && shows("runs_total{outcome=\"refused\"} 1"));
    assert!(!server.get("/metrics").text().contains("forged"));
}

#[test]
fn a_stopping_server_is_not_ready_and_answers_its_last_apply() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Behaviour::Stall]);
    let server = Server::start(&scratch, &[]);
    fs::rename(&scratch.file, scratch.path("aside")).unwrap();
    assert_eq!([server.get("/healthz").status, server.get("/readyz").status], [200, 503]);
    fs::rename(scratch.path("aside"), &scratch.file).unwrap();
    scratch.run(&["health", "--ready", "--listen", &server.address]).exits(0);
    std::thread::scope(|scope| {
        let apply = scope.spawn(|| server.request("POST /api/v1/apply", &[("If-Match", "*")], split(60).as_bytes()));
        rm.await_stall();
        server.terminate();
        wait_for("readiness to end", || server.get("/readyz").text().contains("stopping").then_some(()));
        rm.wake(&[]);
        assert_eq!(apply.join().unwrap().json()["outcome"], "applied");
    });
    assert_eq!((server.exit_code(), scratch.text()), (Some(0), split(60)));
}

#[test]
fn a_minute_of_fifty_browsers_at_once_passes_the_rate_limit() {
    let scratch = Scratch::with(split(50));
    let server = Server::start(&scratch, &[]);
    // Each loads a page in 10 requests and polls 30 times. Every request costs the same.
    assert!((0..50 * 40).all(|_| server.get("/nothing").status == 404));

    let server = Server::start(&scratch, &["--rate-limit", "1"]);
    let refusal = wait_for("the limit", || Some(server.get("/api/v1/file")).filter(|reply| reply.status == 429));
    assert!(refusal.json()["status"] == 429 && refusal.header("retry-after").parse::<u8>().unwrap() <= 60);
    assert!(server.call("status", json!({})).as_str().unwrap().contains("--rate-limit"));
    assert_eq!(server.get("/healthz").status, 200);
}

#[test]
fn a_backup_taken_during_an_apply_restores_into_an_empty_directory_only() {
    let scratch = Scratch::with(split(50));
    let rm = StandIn::beside(&scratch, &[Behaviour::Accept, Behaviour::Stall]);
    let server = Server::start(&scratch, &[]);
    let first = server.apply(&split(60), &["queues"], "applied");
    scratch.write("state/queuewright/backups/mine", "kept by hand");
    let second = server.begin_apply(&server.snapshot()["version"], &split(70), &["queues"]);
    rm.await_stall();
    scratch.run(&["backup", "saved"]).exits(0);
    rm.wake(&[]);
    server.await_outcome(&second, "applied");
    assert_eq!(fs::metadata(scratch.path("saved")).unwrap().permissions().mode() & 0o777, 0o600);

    let saved = fs::read(scratch.path("saved")).unwrap();
    scratch.run(&["backup", "saved"]).exits(2).says("never replaces");
    scratch.run(&["backup", "state/queuewright/saved"]).exits(2).says("outside");
    scratch.run(&["backup", "other", "--data-dir", "conf"]).exits(2).says("no Queuewright data");
    scratch.run(&["restore", "saved"]).exits(2).says("never replaces");
    scratch.write("cut", &saved[..saved.len() / 2]);
    for unusable in ["cut", "FILE", "state/queuewright/queuewright.db"] {
        scratch.run(&["restore", unusable, "--data-dir", "again"]).exits(2).says("not a usable backup");
    }
    scratch.run(&["restore", "saved", "--data-dir", "again"]).exits(0);
    assert_eq!(fs::read(scratch.path("saved")).unwrap(), saved);
    assert_eq!(fs::read(scratch.path("again/backups/mine")).unwrap(), b"kept by hand");

    drop(server);
    let calls = rm.state().calls.len();
    let server = Server::start(&scratch, &["--data-dir", "again"]);
    assert_eq!(server.call("run", json!({"id": first["id"]})), first);
    server.await_outcome(&second, "failed");
    assert_eq!((rm.state().calls.len(), scratch.text()), (calls, split(70)));
}

#[test]
fn a_restore_keeps_accounts_and_tokens_and_ends_sessions() {
    let scratch = Scratch::with(split(50));
    scratch.add_user("ada", "admin");
    let token = scratch.add_token("ci --role viewer");
    let cookie = Server::start(&scratch, &["--auth", "local"]).signed_in("ada").headers[0].1.clone();
    scratch.run(&["backup", "saved"]).exits(0);
    let config = scratch.write("settings.toml", "data-dir = 'again'\nauth = 'local'");
    scratch.run(&["restore", "saved", "--config", &config]).exits(0);
    scratch.run(&["user", "list", "--config", &config]).exits(0).says("ada");
    let server = Server::start(&scratch, &["--config", &config]);
    assert_eq!(
        [server.signed_in("ada").identity(), server.bearing(&token).identity()],
        ["ada admin", "token:ci viewer"]
    );
    assert_eq!(server.visitor(&[("Cookie", &cookie)]).identity(), "401");
}

#[test]
fn bash_completes_commands_and_flags() {
    let scratch = Scratch::with("");
    let script = scratch.run(&["completions", "bash"]).exits(0).stdout;
    let ask =
        "COMP_WORDS=(queuewright serve --tls-k); COMP_CWORD=2; _queuewright queuewright --tls-k serve; echo $COMPREPLY";
    let bash = std::process::Command::new("bash").arg(scratch.write("script", script + ask)).output().unwrap();
    assert_eq!(Ran::of(bash).stdout, "--tls-key\n");
    scratch.run(&["completions", "zsh"]).exits(0).says("#compdef queuewright");
    scratch.run(&["completions", "fish"]).exits(0).says("complete -c queuewright");
}
