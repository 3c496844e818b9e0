//! Against a real ResourceManager, which needs Java and Maven. `TEST_HADOOP` chooses another version.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::*;

const HADOOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/hadoop");
const SAMPLE: &str = include_str!("../../samples/capacity-scheduler.xml");
const FORCE: &[&str] = &["--force", "The ResourceManager is meant to refuse this."];

struct ResourceManager {
    process: Child,
    _one_at_a_time: MutexGuard<'static, ()>,
}

fn version() -> String {
    env::var("TEST_HADOOP").unwrap_or("3.4.2".into())
}

impl ResourceManager {
    fn beside(scratch: &Scratch, site: &[&str]) -> Self {
        static JVM: Mutex<()> = Mutex::new(());
        let turn = JVM.lock().unwrap_or_else(PoisonError::into_inner);
        // Below the range that the system hands out, so that they stay free until it starts.
        let are_free = |first: &u16| (*first..first + 5).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
        let port = (12_000 + (std::process::id() % 1000) as u16 * 5..).step_by(5).find(are_free).unwrap();
        let hadoop = |verb: &str| {
            let mut command = Command::new(HADOOP);
            command.args([&version(), verb]);
            command
        };
        assert!(hadoop("fetch").status().unwrap().success());
        let site = [&["yarn.admin.acl=boss"], site].concat();
        assert!(hadoop("init").arg(&scratch.conf).arg(port.to_string()).args(site).status().unwrap().success());
        let log = fs::File::create(scratch.path("rm.log")).unwrap();
        let process = hadoop("rm").arg(&scratch.conf).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let mut rm = Self { process, _one_at_a_time: turn };
        wait_for("the ResourceManager to start", || {
            let log = fs::read_to_string(scratch.path("rm.log")).unwrap();
            assert!(rm.process.try_wait().unwrap().is_none(), "{log}");
            let is_listening = |port| TcpStream::connect(("127.0.0.1", port)).is_ok();
            (log.contains("Transitioned to active state") && is_listening(port) && is_listening(port + 1)).then_some(())
        });
        rm
    }
}

impl Drop for ResourceManager {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The file on disk with these values; an empty one removes its key.
fn edited(scratch: &Scratch, values: &[(&str, &str)]) -> String {
    let draft = scratch.write("draft.xml", scratch.text());
    for (key, value) in values {
        let key = format!("{PREFIX}{key}");
        scratch
            .run(&if value.is_empty() { vec!["unset", &draft, &key] } else { vec!["set", &draft, &key, value] })
            .exits(0);
    }
    fs::read_to_string(draft).unwrap()
}

/// The running queues, which must match the file.
#[track_caller]
fn live_in_sync(scratch: &Scratch) -> Value {
    let server = Server::start(scratch, &[]);
    let status = wait_for("the first poll", || Some(server.status()).filter(|status| status["link"] != "Connecting"));
    assert_eq!((&status["link"]["Active"]["differences"], &status["trouble"]), (&json!([]), &Value::Null), "{status}");
    status["live"].clone()
}

#[track_caller]
fn assert_confirmed(scratch: &Scratch, values: &[(&str, &str)]) {
    let run = scratch.apply(edited(scratch, values), &[]).ends("applied", 0).json();
    let observations = run["observations"].as_array().unwrap();
    assert!(
        observations.len() == values.len() && observations.iter().all(|seen| seen["verdict"] == "confirmed"),
        "{run:#}"
    );
}

#[test]
fn changes_to_the_sample_are_read_back() {
    let scratch = Scratch::with(SAMPLE);
    let _rm = ResourceManager::beside(&scratch, &[]);
    assert_eq!(live_in_sync(&scratch)["queues"].as_object().unwrap().len(), 14);
    assert_eq!(Server::start(&scratch, &[]).call("groups", json!({"user": "root"}))[0], "root");
    scratch.apply(SAMPLE, &["--rm-user", "stranger"]).ends("blocked", 1).says("not an admin");
    assert_confirmed(
        &scratch,
        &[
            ("root.acl_administer_queue", " "),
            ("root.default.acl_administer_queue", "user group"),
            ("root.default.acl_submit_applications", " group"),
            ("root.default.maximum-capacity", ""),
            ("root.default.maximum-applications", "77"),
            ("root.default.minimum-user-limit-percent", "33"),
            ("root.default.user-limit-factor", "1.1"),
            ("root.default.ordering-policy", "fair"),
            ("root.default.priority", "3"),
            ("root.default.maximum-application-lifetime", "600"),
            ("root.default.default-application-lifetime", "60"),
            ("root.default.maximum-allocation-mb", "8192"),
            ("root.analytics.state", "STOPPED"),
            ("root.ml.queues", "training,added"),
            ("root.ml.training.capacity", "66.67"),
            ("root.ml.added.capacity", "33.33"),
            ("root.ml.sandbox.capacity", ""),
        ],
    );
    live_in_sync(&scratch);

    let rmadmin = format!("env 'HOME={}' {HADOOP} {} rmadmin conf", env::var("HOME").unwrap(), version());
    let rmadmin =
        env::var("XDG_CACHE_HOME").map_or(rmadmin.clone(), |cache| format!("env 'XDG_CACHE_HOME={cache}' {rmadmin}"));
    let run = scratch.apply(edited(&scratch, &[("root.default.priority", "4")]), &["--rmadmin", &rmadmin]);
    let run = run.ends("applied", 0).says("boss is an admin").json();
    assert_eq!([step(&run, "Refresh admin ACLs"), step(&run, "Refresh service ACLs")], ["done", "skipped"]);

    // The same directory's copy is not the one that the ResourceManager reads.
    let copy = scratch.write("conf/copy.xml", scratch.text());
    let new = scratch.write("new.xml", edited(&scratch, &[("root.acl_submit_applications", "*")]));
    scratch.run(&["apply", &new, "--to", &copy, "--yes", "--format", "json"]).ends("contradicted", 1);

    // Its own user stays an admin whatever the list says.
    let site = fs::read_to_string(scratch.conf.join("yarn-site.xml")).unwrap();
    scratch.write("conf/yarn-site.xml", site.replace(">boss<", ">another<"));
    let own_user = Command::new("id").arg("-un").output().unwrap().stdout;
    for (user, state) in [("boss", "skipped"), (str::from_utf8(&own_user).unwrap().trim(), "done")] {
        let run = scratch.apply(scratch.text(), &["--rm-user", user]).ends("unchanged", 0).json();
        assert_eq!(step(&run, "Refresh admin ACLs"), state);
    }
}

#[test]
fn refusals_leave_the_file_and_the_queues_as_they_were() {
    let scratch = Scratch::with(SAMPLE);
    let _rm = ResourceManager::beside(&scratch, &[]);
    let before = live_in_sync(&scratch);
    // Mappings are read after the new tree is in place.
    let late = ("queue-mappings", "u:someone:missing");
    let child = [("root.ml.sandbox.queues", "x"), ("root.ml.sandbox.x.capacity", "100")];
    let childless = ["root.ml.training.state", "root.ml.sandbox.state"].map(|key| (key, "STOPPED"));
    for (values, reason) in [
        (vec![("root.etl.batch.ordering-policy", "com.example.Absent")], "com.example.Absent"),
        (
            vec![late, ("root.queues", "etl,analytics,ml,default,n"), ("root.n.queues", "m"), ("root.n.capacity", "0")],
            "missing",
        ),
        (vec![late, ("root.etl.state", "STOPPED")], "missing"),
        (vec![late, ("root.ml.sandbox.state", "RUNNING")], "missing"),
        ([&[late][..], &child].concat(), "missing"),
        ([&[late, ("root.ml.queues", "")][..], &childless].concat(), "missing"),
    ] {
        scratch.apply(edited(&scratch, &values), FORCE).ends("refused", 1).says(reason);
        assert_eq!((scratch.text().as_str(), &live_in_sync(&scratch)), (SAMPLE, &before), "{values:?}");
    }
}

#[test]
fn weights_and_amounts_are_read_back() {
    let amounts = [("root.a.capacity", "[memory=4096,vcores=4]"), ("root.b.capacity", "[memory=2048,vcores=2]")];
    let scratch = Scratch::with(queues(&[&[("root.queues", "a,b")][..], &amounts].concat()));
    let rm = ResourceManager::beside(&scratch, &[]);
    assert_confirmed(
        &scratch,
        &[("root.a.capacity", "[memory=1024,vcores=1]"), ("root.a.maximum-capacity", "[memory=8192,vcores=8]")],
    );
    live_in_sync(&scratch);
    drop(rm);
    if version().starts_with("3.3") {
        return;
    }
    let scratch =
        Scratch::with(queues(&[("root.queues", "a,b"), ("root.a.capacity", "1w"), ("root.b.capacity", "1w")]));
    let _rm = ResourceManager::beside(&scratch, &[]);
    let limits = [("root.b.maximum-am-resource-percent", "0.3"), ("root.b.max-parallel-apps", "9")];
    assert_confirmed(
        &scratch,
        &[&[("root.a.capacity", "2.5w"), ("root.a.maximum-capacity", "90")][..], &limits].concat(),
    );
    scratch.apply(edited(&scratch, &[("legacy-queue-mode.enabled", "false")]), &[]).ends("applied", 0);
    assert_confirmed(&scratch, &[("root.a.capacity", "30"), ("root.b.capacity", "3w")]);
    live_in_sync(&scratch);
}

#[test]
fn a_mutable_store_is_noticed_without_its_site_file() {
    let scratch = Scratch::with(split(50));
    let _rm = ResourceManager::beside(&scratch, &["yarn.scheduler.configuration.store.class=memory"]);
    let site = fs::read_to_string(scratch.conf.join("yarn-site.xml")).unwrap();
    scratch.write("conf/yarn-site.xml", site.replace(">memory<", ">file<"));
    scratch.apply(split(60), &[]).ends("applied", 0).says("mutable store is edited");
    assert_eq!(scratch.text(), split(50));
}
