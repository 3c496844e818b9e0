//! Files that are no configuration, and keys without their prefix.

use std::fs;

use crate::support::{Scratch, configuration, queues};

const KEY: &str = "yarn.scheduler.capacity.root.queues";

#[test]
fn a_file_of_another_kind_is_named_and_left_alone() {
    let scratch = Scratch::with("");
    for (name, text, kind) in [
        ("web.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n".into(), "the Service \"web\""),
        ("xml.yaml", queues(&[]), "This is XML"),
        ("rules.json", r#"{"rules": []}"#.into(), "This is JSON"),
        ("queues.txt", "partitions: []\n".into(), "ends in .yaml"),
    ] {
        let file = scratch.write(name, &text);
        for command in [&["check", &file][..], &["get", &file], &["set", &file, "root.submitacl", "ann"]] {
            scratch.run(command).exits(2).says(kind);
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn a_key_from_root_on_gets_the_prefix_unless_the_file_has_it_as_typed() {
    let scratch = Scratch::with(configuration([(KEY, "a")]));
    scratch.run(&["set", "FILE", "root.queues", "b"]).exits(0);
    assert_eq!(scratch.text(), configuration([(KEY, "b")]));
    assert_eq!(scratch.run(&["get", "FILE", "root.queues"]).exits(0).stdout, "b");
    scratch.run(&["unset", "FILE", "root.queues"]).exits(0);
    scratch.run(&["get", "FILE", "root.queues"]).exits(1).says(KEY);

    let scratch = Scratch::with(configuration([(KEY, "a"), ("root.queues", "stray")]));
    assert_eq!(scratch.run(&["get", "FILE", "root.queues"]).exits(0).stdout, "stray");
    scratch.run(&["unset", "FILE", "root.queues"]).exits(0);
    assert_eq!(scratch.text(), configuration([(KEY, "a")]));
}

#[test]
fn every_command_refuses_the_fair_schedulers_file() {
    let text = "<?xml version='1.0'?>\n<allocations>\n<queue name='a'/></allocations>";
    let scratch = Scratch::with(text);
    for command in [
        "check FILE",
        "get FILE",
        "set FILE root.a.capacity 5",
        "unset FILE root.a.capacity",
        "tree FILE",
        "plan FILE FILE",
        "can FILE submit a --user ann --group staff",
        "place FILE --user ann --group staff",
        "profile save FILE day",
    ] {
        scratch.run(&command.split(' ').collect::<Vec<_>>()).exits(2).says("This is a fair-scheduler.xml");
    }
    assert_eq!(scratch.text(), text);
}
