use std::sync::Arc;

use crate::edit::{Edit, Funding};
use crate::yarn::fixtures::{config, xml};
use crate::yarn::{Config, Context, LiveQueue, LiveTree, PREFIX, State, changes};

const TREE: &[(&str, &str)] = &[
    ("root.queues", "a, b"),
    ("root.a.capacity", "60"),
    ("root.a.queues", "x,y"),
    ("root.a.x.capacity", "50"),
    ("root.a.y.capacity", "50"),
    ("root.a.y.state", "RUNNING"),
    ("root.b.capacity", "40"),
    ("maximum-applications", "${yarn.scheduler.capacity.root.b.capacity}"),
];

fn edited(old: &Config, edit: Edit) -> Config {
    old.edit(&[edit], Some(old)).unwrap()
}

/// The values in the file's order.
fn values(config: &Config) -> String {
    config
        .document
        .values()
        .map(|(key, value)| format!("{key}={value}").replace(PREFIX, ""))
        .collect::<Vec<_>>()
        .join(" | ")
}

fn add(parent: &str, name: &str, capacity: &str, from: Funding) -> Edit {
    Edit::AddQueue { parent: parent.into(), name: name.into(), capacity: capacity.into(), from }
}

fn refusal(edit: Edit) -> String {
    config(TREE).edit(&[edit], None).unwrap_err().to_string()
}

#[test]
fn a_new_queue_takes_its_capacity_from_its_siblings_and_stands_beside_them() {
    let new = edited(&config(TREE), add("root.a", "z", "33.33", Funding::AllSiblings));
    assert!(values(&new).contains("x,y,z | root.a.x.capacity=33.34 | root.a.y.capacity=33.33 | root.a.y.state=RUNNING | root.a.z.capacity=33.33 | root.b"));
    let new = edited(&config(TREE), add("root", "c", "10", Funding::Sibling("root.b".into())));
    assert!(values(&new).starts_with("root.queues=a, b, c | root.a.capacity=60 |"));
    assert!(values(&new).contains("root.b.capacity=30 | root.c.capacity=10 |"));
}

#[test]
fn impossible_edits_say_why() {
    assert_eq!(
        refusal(add("root", "c", "50", Funding::Sibling("root.b".into()))),
        "root.b has only 40%, so 50% cannot come from there."
    );
    assert_eq!(refusal(add("root", "b", "0", Funding::Nobody)), "There is already a queue root.b.");
    assert!(refusal(add("root", "c.d", "0", Funding::Nobody)).contains("cannot hold \".\""));
    assert!(refusal(add("root", "c", "ten", Funding::Nobody)).contains("\"ten\" is not a capacity"));
    assert_eq!(
        refusal(Edit::DeleteQueue { queue: "root".into(), to: Funding::Nobody }),
        "The root queue cannot be deleted."
    );
}

#[test]
fn a_rename_changes_only_the_name_wherever_it_stands() {
    let old = config(TREE);
    let new = edited(&old, Edit::RenameQueue { queue: "root.b".into(), name: "ab".into() });
    assert_eq!(*new.text(), old.text().replace("root.b.", "root.ab.").replace("a, b", "a, ab"));
}

#[test]
fn a_move_hands_on_one_capacity_and_takes_another() {
    let (queue, parent, capacity) = ("root.a.y".into(), "root".into(), Some("10".into()));
    let new = edited(
        &config(TREE),
        Edit::MoveQueue { queue, parent, to: Funding::AllSiblings, capacity, from: Funding::AllSiblings },
    );
    let expected = "root.queues=a, b, y | root.a.capacity=54 | root.a.queues=x | root.a.x.capacity=100 | root.y.capacity=10 | root.y.state=RUNNING | root.b.capacity=36";
    assert!(values(&new).starts_with(expected), "{}", values(&new));
}

#[test]
fn a_deleted_queue_takes_its_own_comments_and_leaves_shared_ones() {
    let before = |key: &str, comment: &str, text: String| {
        let property = format!("<property><name>{PREFIX}{key}<");
        text.replace(&property, &format!("<!-- {comment} -->\n  {property}"))
    };
    let text = xml(&[
        ("root.queues", "a,b,ab"),
        ("root.a.capacity", "20"),
        ("root.b.capacity", "30"),
        ("root.ab.capacity", "50"),
        ("root.a.state", "STOPPED"),
    ]);
    let old =
        Config::read(before("root.a.state", "retired", before("root.a.capacity", "Shares", text)), Arc::default())
            .unwrap();
    let new = edited(&old, Edit::DeleteQueue { queue: "root.a".into(), to: Funding::Sibling("root.b".into()) });
    let expected = xml(&[("root.queues", "b,ab"), ("root.b.capacity", "50"), ("root.ab.capacity", "50")]);
    assert_eq!(*new.text(), before("root.b.capacity", "Shares", expected));
}

#[test]
fn stopping_and_starting_reach_the_queues_that_need_their_own_key() {
    let stopped = edited(&config(TREE), Edit::Stop { queue: "root.a".into() });
    let states = |config: &Config| {
        ["a", "a.x", "a.y"]
            .map(|queue| config.document.get(&format!("{PREFIX}root.{queue}.state")).unwrap_or("-").to_owned())
    };
    assert_eq!(states(&stopped), ["STOPPED", "-", "STOPPED"]);
    assert_eq!(
        states(&edited(&stopped, Edit::Start { queue: "root.a".into(), all: false })),
        ["RUNNING", "RUNNING", "STOPPED"]
    );
    assert_eq!(states(&edited(&stopped, Edit::Start { queue: "root.a".into(), all: true })), ["RUNNING"; 3]);
    assert!(stopped.edit(&[Edit::Start { queue: "root.a.x".into(), all: false }], None).is_err());
}

#[test]
fn the_live_state_outranks_the_file_on_what_must_stop() {
    let text = xml(&[("root.queues", "a"), ("root.a.state", "STOPPED")]);
    assert_eq!(Config::read(&*text, Arc::default()).unwrap().stoppage("root.a"), None);
    let queues = [("root.a".into(), LiveQueue { state: State::Draining, ..Default::default() })].into();
    let context = Context { live: Some(LiveTree { queues, ..Default::default() }), ..Default::default() };
    assert_eq!(Config::read(text, Arc::new(context)).unwrap().stoppage("root.a").unwrap().state, State::Draining);
}

#[test]
fn a_property_that_is_set_again_comes_back_with_its_description() {
    let text = xml(TREE).replace("<value>40</value>", "<value>40</value><description>agreed</description>");
    let (old, key) = (Config::read(&*text, Arc::default()).unwrap(), Config::key("root.b", "capacity"));
    let again = edited(&old, Edit::unset(&key)).edit(&[Edit::set(&key, "4")], Some(&old)).unwrap();
    assert_eq!(*again.text(), text.replace(">40<", ">4<"));
}

#[test]
fn changes_are_told_in_words_and_reverting_them_all_gives_back_every_byte() {
    let old = config(&TREE[..7]);
    let moved = Edit::MoveQueue {
        queue: "root.a.y".into(),
        parent: "root.b".into(),
        to: Funding::Nobody,
        capacity: None,
        from: Funding::Nobody,
    };
    for (edit, told) in [
        (add("root", "c", "10", Funding::Sibling("root.b".into())), "root.c is added; root.b has a new capacity"),
        (
            Edit::DeleteQueue { queue: "root.a".into(), to: Funding::AllSiblings },
            "root.a is deleted; root.b has a new capacity",
        ),
        (Edit::RenameQueue { queue: "root.a".into(), name: "c".into() }, "root.c is renamed"),
        (moved, "root.b.y is moved"),
        (Edit::set(Config::key("root", "acl_submit_applications"), " ops"), "root has a new submit list: group ops"),
    ] {
        let mut new = edited(&old, edit);
        let sentences: Vec<String> =
            changes(&old, &new).iter().map(|change| format!("{} {}", change.subject, change.summary)).collect();
        assert_eq!(sentences.join("; "), told);
        for _ in &sentences {
            new = new.edit(&changes(&old, &new)[0].revert, Some(&old)).unwrap();
        }
        assert_eq!(new.text(), old.text(), "{told}");
    }
}

#[test]
fn a_tree_past_the_limit_of_levels_is_refused() {
    let keys: Vec<String> = (0..100).map(|depth| format!("root{}.queues", ".q".repeat(depth))).collect();
    let file = |levels: usize| {
        Config::read(xml(&keys[..levels - 1].iter().map(|key| (&**key, "q")).collect::<Vec<_>>()), Arc::default())
    };
    assert!(file(100).is_ok());
    assert_eq!(file(101).unwrap_err().to_string(), "line 101: Queues are nested deeper than the limit of 100 levels.");
}

#[test]
fn reverting_one_of_many_new_queues_leaves_the_others() {
    let names: Vec<String> = (0..1000).map(|index| format!("queue{index}")).collect();
    let (old, new) = (config(&[("root.queues", "queue0")]), config(&[("root.queues", &names.join(","))]));
    let reverted = new.edit(&changes(&old, &new)[0].revert, Some(&old)).unwrap();
    assert_eq!(reverted.text(), new.text().replace(",queue1,", ",").into());
}
