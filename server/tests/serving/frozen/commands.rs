//! `--format json` of every command but `apply`.

use std::fs;

use serde_json::json;

use super::inputs::*;
use super::snapshot::Snapshot;
use crate::support::*;

#[test]
fn questions_about_a_yarn_file() {
    let mut frozen = Snapshot::new("commands-yarn");
    let scratch = frozen.scratch(yarn(&[]));
    scratch.write("conf/yarn-site.xml", configuration(ACLS_ON.iter().copied()));
    scratch.write("conf/draft.xml", yarn_draft());
    scratch.write("conf/faulty.xml", yarn_faulty());
    scratch.write("conf/dynamic.xml", yarn_dynamic());
    scratch.write("conf/torn.xml", "<configuration>\n<property>");
    scratch.write("conf/latent.xml", yarn(&["queue-mappings=u:eve:etl", "root.adhoc.maximum-applications=0"]));
    let moved =
        ["root.queues=adhoc,old", "root.adhoc.capacity=100", "root.adhoc.queues=etl", "queue-mappings=u:eve:etl"];
    scratch.write("conf/moved.xml", yarn(&moved).replace("root.etl.", "root.adhoc.etl.").replace(">60<", ">100<"));
    let dominant = "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
    scratch.write("conf/dominant.xml", yarn(&[dominant]));
    let ranger =
        ("yarn.authorization-provider", "org.apache.ranger.authorization.yarn.authorizer.RangerYarnAuthorizer");
    scratch.write("ranger.xml", configuration([ACLS_ON[0], ACLS_ON[1], ranger]));
    let fair = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
    scratch.write("fair.xml", configuration([("yarn.resourcemanager.scheduler.class", fair)]));
    scratch.write("expect.toml", "[[must-not]]\ngroups = ['guests']\naction = 'submit'\nunder = 'root'\n");
    let job = |id, at, seconds| {
        let (am, tasks) = (json!({"memory": 1024}), json!({"count": 14, "memory": 1024, "seconds": seconds}));
        json!({"id": id, "at": at, "user": "eve", "groups": ["etl"], "queue": "etl", "am": am, "tasks": tasks})
    };
    scratch.write("jobs.jsonl", format!("{}\n{}", job("ends", 0, Some(10)), job("stays", 60, None)));
    for line in [
        "get FILE",
        "get FILE root.etl.capacity",
        "get FILE root.etl.state",
        "get conf/torn.xml",
        "check FILE --strict",
        "check conf/faulty.xml conf/torn.xml conf/latent.xml",
        "check conf/dynamic.xml --against FILE --hadoop 3.3",
        "check FILE --expect expect.toml",
        "check missing.xml",
        "tree FILE",
        "tree conf/dominant.xml --cluster memory=102400,vcores=100 --cluster label=gpu,memory=8192,vcores=8",
        "tree conf/faulty.xml",
        "plan FILE FILE",
        "plan FILE conf/draft.xml",
        "plan FILE conf/moved.xml",
        "plan FILE conf/faulty.xml",
        "plan FILE conf/torn.xml",
        "plan FILE conf/dynamic.xml",
        "plan FILE conf/draft.xml --site fair.xml",
        "promote FILE conf/draft.xml --onto FILE",
        "promote FILE conf/draft.xml --onto conf/moved.xml",
        "can FILE submit root.etl --user eve --group etl",
        "can FILE submit root.etl --user tom --group guests",
        "can FILE submit root.etl --user tom --group staff",
        "can FILE submit root.etl --user tom --group guests --real-user gate",
        "can FILE administer root.adhoc --user tom --group ops",
        "can FILE submit root.nowhere --user tom --group guests",
        "can FILE submit root.etl --user tom --group guests --site ranger.xml",
        "can conf/dynamic.xml submit root.users.uma --user uma --group staff",
        "can conf/faulty.xml submit root.etl --user eve --group etl",
        "place FILE --user tom --group staff --name job --priority 1",
        "place FILE --user olga --group ops",
        "place FILE --user eve --group etl --label gpu --site ranger.xml",
        "place conf/dynamic.xml --user uma --group staff",
        "place conf/dynamic.xml --user mal --group staff",
        "simulate FILE --jobs jobs.jsonl --cluster memory=16384,vcores=16 --nodes 2",
        "recommend FILE --jobs jobs.jsonl --cluster memory=16384,vcores=16 --nodes 2",
    ] {
        frozen.command(&scratch, line);
    }
    frozen.compare();
}

#[test]
fn questions_about_a_yunikorn_file() {
    let mut frozen = Snapshot::new("commands-yunikorn");
    let scratch = frozen.scratch("");
    scratch.write("queues.yaml", YUNIKORN);
    scratch.write("draft.yaml", yunikorn_draft());
    scratch.write("faulty.yaml", yunikorn_faulty());
    scratch.write("torn.yaml", "partitions: [\n");
    for line in [
        "get queues.yaml",
        "check queues.yaml faulty.yaml torn.yaml",
        "tree queues.yaml",
        "tree queues.yaml --partition gpu --cluster memory=8192,vcores=8",
        "tree queues.yaml --partition none",
        "plan queues.yaml draft.yaml",
        "plan queues.yaml faulty.yaml",
        "can queues.yaml submit root.etl --user eve --group etl",
        "can queues.yaml administer root.etl --user eve",
        "place queues.yaml --user tom --group staff --tag namespace=web",
        "place queues.yaml --user tom --queue root.etl",
        "place queues.yaml --user tom --tag namespace=web --after-user eve",
        "doctor queues.yaml",
        "apply faulty.yaml --to queues.yaml --yes",
        "apply draft.yaml --to queues.yaml --yes --message Open",
        "history queues.yaml",
        "profile list queues.yaml",
    ] {
        frozen.command(&scratch, line);
    }
    frozen.compare();
}

#[test]
fn what_the_data_directory_holds() {
    let mut frozen = Snapshot::new("commands-data");
    let scratch = frozen.scratch(split(70));
    let run = |line: &str| scratch.run(&line.split(' ').collect::<Vec<_>>()).exits(0);
    frozen.command(&scratch, "history # none yet");
    frozen.command(&scratch, "profile list FILE # none yet");
    scratch.write("night.xml", split(20));
    run("profile save FILE day");
    run("profile save FILE night --from night.xml");
    for line in
        ["profile list FILE", "profile show FILE night", "profile show FILE noon", "profile apply FILE night --yes"]
    {
        frozen.command(&scratch, line);
    }
    fs::write(&scratch.file, split(25)).unwrap();
    frozen.command(&scratch, "profile list FILE # after an edit");
    frozen.command(&scratch, "profile apply FILE day --yes # would undo it");
    frozen.command(&scratch, "profile apply FILE noon --yes");
    scratch.apply(split(25).replace("75", "76"), &["--force", "A drill", "--message", "Too much"]).exits(0);
    frozen.command(&scratch, "history FILE");
    frozen.command(&scratch, "history --limit 1");

    scratch.add_user("ann", "admin");
    scratch.add_user("vic", "viewer");
    run("token add ci --role editor --owner ann");
    run("token add rm2 --role admin --mirror --days 30");
    frozen.command(&scratch, "user list");
    frozen.command(&scratch, "token list");
    frozen.compare();
}

#[test]
fn the_doctor() {
    let mut frozen = Snapshot::new("commands-doctor");
    let scratch = frozen.scratch(split(50));
    frozen.command(&scratch, "doctor FILE # no scheduler");
    let rm = StandIn::beside(&scratch, &[]);
    rm.state().groups = vec!["staff".into()];
    frozen.command(&scratch, "doctor FILE");
    frozen.command(&scratch, "can FILE submit root.a --user tom # groups from the ResourceManager");
    scratch.write("other.xml", split(99));
    rm.state().objection = Some("User boss doesn't have permission to call 'getGroupsForUser'");
    frozen.command(&scratch, "doctor FILE --mirror other.xml # no admin");
    rm.state().is_standby = true;
    frozen.command(&scratch, "doctor FILE # standby");
    frozen.compare();
}
