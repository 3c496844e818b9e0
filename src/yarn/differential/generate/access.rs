//! Files that are rich in ACLs, templates and placement rules, each with many questions and submissions.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Generator, Queue};
use crate::model::{Hadoop, is_accepted};
use crate::yarn::ClusterNode;
use crate::yarn::differential::case::{Case, Step};
use crate::yarn::differential::compare::context;
use crate::yarn::{Config, PREFIX, check, fixtures};

const APPLICATION_RULES: &str = "yarn.scheduler.queue-placement-rules.app-name";
const QUESTIONS: usize = 240;
const SUBMISSIONS: usize = 14;
/// Some of both are also the names of queues.
const USERS: [&str; 7] = ["ana", "ben", "Ana", "etl", "q1", "c.dee", "hive"];
const GROUPS: [&str; 7] = ["staff", "ops", "dev", "ml", "users", "team-a", "x.y"];
const APPLICATIONS: [&str; 4] = ["job", "batch", "nightly", "a.b"];

/// The paths of one file's queues, by what a rule can do with them.
#[derive(Default)]
struct Paths {
    leaves: Vec<String>,
    parents: Vec<String>,
    creators: Vec<String>,
}

impl Generator {
    pub(super) fn access_case(&mut self) -> Case {
        let tree = self.tree("root".into(), 0);
        let mut paths = Paths::default();
        let is_open = self.chance(35);
        self.write_subtree(&tree, false, is_open, &mut paths);
        let mut case = Case::default();
        for (key, value, percent) in [
            ("yarn.cluster.max-application-priority", "5", 50),
            ("yarn.acl.enable", "false", 8),
            ("yarn.scheduler.queue-placement-rules", self.pick(&["user-group,app-name", "app-name,user-group"]), 40),
        ] {
            case.site.extend(self.chance(percent).then(|| (key.into(), value.into())));
        }
        let has_labels = self.chance(30);
        if has_labels {
            self.write_labels(&paths, &mut case);
        }
        self.write_rules(&paths, &case);
        case.last = Step::of(&self.tidy_text());
        case.last.access = (0..QUESTIONS).map(|_| self.request(&paths, 100)).collect();
        case.last.submit = (0..SUBMISSIONS).map(|_| self.submission(&paths)).collect();
        for submission in case.last.submit.iter_mut().filter(|_| has_labels) {
            submission["label"] = self.pick(&[Value::Null, Value::Null, json!(""), json!("gpu"), json!("ssd")]);
        }
        // A refused submission may still create a queue, which this limit counts at a refresh and no verdict shows.
        let counts_created = self.properties.iter().any(|(key, _)| key.ends_with("fail-on-exceeding-parent-capacity"));
        if self.chance(20) && !counts_created && !has_labels {
            let submit = (0..SUBMISSIONS / 2).map(|_| self.submission(&paths)).collect();
            let is_listed = |queue: &str| {
                let is_name_of = |path: &String| path.rsplit('.').next() == Some(queue);
                queue.starts_with("root")
                    || (self.hadoop.goes_by_names() && paths.leaves.iter().chain(&paths.parents).any(is_name_of))
            };
            // Queues that exist by then have names that the questions, asked of the file alone, cannot know.
            case.last.access.retain(|question| question["queue"].as_str().is_some_and(is_listed));
            case.last.access.retain(|question| {
                paths.creators.iter().all(|creator| !question["queue"].to_string().contains(&format!("{creator}.")))
            });
            case.before.push(Step { submit, ..Step::of(&self.tidy_text()) });
        }
        case.nodes.extend((has_labels || self.chance(50)).then(|| ClusterNode {
            memory: 102_400,
            vcores: 100,
            label: String::new(),
        }));
        case
    }

    fn tidy_text(&self) -> String {
        let properties: Vec<_> = self.properties.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        fixtures::xml(&properties).replace(&[PREFIX, APPLICATION_RULES].concat(), APPLICATION_RULES)
    }

    fn write_subtree(&mut self, queue: &Queue, is_under_stopped: bool, is_open: bool, paths: &mut Paths) {
        let (path, is_root) = (&queue.path, queue.path == "root");
        self.write_acls(
            path,
            if !is_root {
                45
            } else if is_open {
                30
            } else {
                96
            },
        );
        let is_stopped = !is_root && self.chance(5);
        if is_stopped && !is_under_stopped {
            self.set(path, "state", "STOPPED");
        }
        let is_weighted = self.hadoop > Hadoop::V3_3 && self.chance(50);
        let count = queue.children.len();
        for (index, child) in queue.children.iter().enumerate() {
            let percent = 100 / count + if index == 0 { 100 % count } else { 0 };
            self.set(
                &child.path,
                "capacity",
                if is_weighted { format!("{}w", index + 1) } else { percent.to_string() },
            );
            self.write_subtree(child, is_stopped || is_under_stopped, is_open, paths);
        }
        if count > 0 {
            self.set(path, "queues", queue.children.iter().map(Queue::name).collect::<Vec<_>>().join(","));
            paths.parents.push(path.clone());
        }
        if self.hadoop > Hadoop::V3_3 && self.chance(if is_weighted { 25 } else { 8 }) {
            self.write_flexible_templates(path);
            paths.creators.push(path.clone());
        } else if count == 0 && self.chance(20) {
            self.set(path, "auto-create-child-queue.enabled", true);
            self.maybe(path, "leaf-queue-template.capacity", &["10", "40", "60"], 90);
            self.maybe(path, "auto-create-child-queue.max-queues", &["1", "2"], 20);
            self.maybe(path, "auto-create-child-queue.fail-on-exceeding-parent-capacity", &["true"], 15);
            self.write_leaf(&format!("{path}.leaf-queue-template"));
            self.write_acls(&format!("{path}.leaf-queue-template"), 50);
            paths.creators.push(path.clone());
        } else if count == 0 {
            self.write_leaf(path);
            self.maybe(path, "reservable", &["true"], 2);
            paths.leaves.push(path.clone());
        }
    }

    fn write_labels(&mut self, paths: &Paths, case: &mut Case) {
        let is_on = self.chance(80);
        case.site.insert("yarn.node-labels.enabled".into(), is_on.to_string());
        let node = |label: &str| ClusterNode { memory: 102_400, vcores: 100, label: label.into() };
        case.nodes.extend(["gpu", "ssd"].into_iter().filter(|_| is_on).map(node));
        for leaf in &paths.leaves {
            let labels = self.pick(&["*", " ", "gpu", "gpu, ssd"]);
            self.maybe(leaf, "accessible-node-labels", &[labels], 70);
            self.maybe(leaf, "default-node-label-expression", &["gpu"], if labels == " " { 0 } else { 25 });
        }
    }

    fn write_flexible_templates(&mut self, path: &str) {
        self.set(path, "auto-queue-creation-v2.enabled", true);
        self.maybe(path, "auto-queue-creation-v2.max-queues", &["2", "4"], 15);
        self.maybe(path, "auto-queue-creation-v2.maximum-queue-depth", &["1", "3"], 25);
        for (below, kind) in [
            ("", "template"),
            ("", "leaf-template"),
            ("", "parent-template"),
            (".*", "template"),
            (".dev", "leaf-template"),
        ] {
            let template = format!("{path}{below}.auto-queue-creation-v2.{kind}");
            self.write_acls(&template, 25);
            self.write_leaf(&template);
            self.maybe(&template, "state", &["STOPPED"], 3);
        }
    }

    fn write_leaf(&mut self, path: &str) {
        self.maybe(path, "maximum-applications", &["0", "1", "2", "3"], 8);
        self.maybe(path, "minimum-user-limit-percent", &["50"], 8);
        let entries = [
            "[user=ana,ben group=ops max_priority=3 default_priority=1]",
            "[user=* max_priority=2 default_priority=0] [user=ana max_priority=9 default_priority=4]",
            "[group=ana user=staff max_priority=4 default_priority=5]",
            "[user=etl group=* max_priority=1]",
        ];
        self.maybe(path, "acl_application_max_priority", &entries, 10);
    }

    fn maybe(&mut self, path: &str, field: &str, values: &[&str], percent: u32) {
        if self.chance(percent) {
            let value = self.pick(values);
            self.set(path, field, value);
        }
    }

    fn write_acls(&mut self, path: &str, percent: u32) {
        for field in ["acl_submit_applications", "acl_administer_queue"] {
            let (users, groups) = (self.names(&[&USERS[..], &["~hive"]].concat()), self.names(&GROUPS));
            let gap = self.pick(&[" ", " ", " ", " ", " ", "  ", "\t", "\u{a0}"]);
            let value = match self.rng.u32(..20) {
                0..=3 => " ".into(),
                4 => self.pick(&["*", " *", "* ", "ana *", "", "\n  *\n"]).into(),
                5 => format!("\n    {users} {groups}\n  "),
                6..=8 => users,
                _ => format!("{users}{gap}{groups}"),
            };
            self.maybe(path, field, &[&value], percent);
        }
    }

    fn names(&mut self, pool: &[&str]) -> String {
        let names: Vec<&str> =
            (0..self.rng.usize(..4)).map(|_| if self.chance(3) { "*" } else { self.pick(pool) }).collect();
        names.join(self.pick(&[",", ",", ",", ",", ", ", " ,", "\n", ",,"]))
    }

    /// Adds rules one by one. A bad one is seldom kept, since a file that is refused answers no question.
    fn write_rules(&mut self, paths: &Paths, case: &Case) {
        self.maybe("", "queue-mappings-override.enable", &["true"], 35);
        let is_json = self.hadoop > Hadoop::V3_3 && self.chance(55);
        let mut rules: Vec<(&str, String)> = Vec::new();
        let others = self.properties.clone();
        let write = |generator: &mut Self, rules: &[(&str, String)]| {
            generator.properties.clone_from(&others);
            let list = |kind: &str| {
                rules.iter().filter(|rule| rule.0 == kind).map(|rule| rule.1.as_str()).collect::<Vec<_>>().join(",")
            };
            if is_json {
                generator.set("", "mapping-rule-format", "json");
                generator.set("", "mapping-rule-json", format!("{{\"rules\": [{}]}}", list("json")));
            } else {
                generator.set("", "queue-mappings", list("user"));
                generator.set("", APPLICATION_RULES, list("application"));
            }
        };
        let context = Arc::new(context(case, self.hadoop));
        for _ in 0..self.rng.usize(..9) {
            rules.push(if is_json { ("json", self.json_rule(paths)) } else { self.legacy_rule(paths) });
            // With ACLs off, 3.3 never answers a user for whom this finds no group, and the judge gives up.
            let may_hang = |rule: &str| rule.starts_with("u:%user:") && rule.ends_with(".%secondary_group");
            rules.retain(|rule| {
                !(self.hadoop == Hadoop::V3_3 && case.site.contains_key("yarn.acl.enable") && may_hang(&rule.1))
            });
            write(self, &rules);
            if !is_accepted(&check(&Config::read(self.tidy_text(), context.clone()).unwrap(), None)) && self.chance(92)
            {
                rules.pop();
            }
        }
        write(self, &rules);
    }

    /// A full path, a short name, or a path from below root.
    fn spelling_of(&mut self, paths: &[String]) -> String {
        let path = if paths.is_empty() { "root.none".into() } else { self.pick(paths) };
        match self.rng.u32(..10) {
            0..=5 => self.as_usual(&path).into(),
            6..=8 => path.rsplit('.').next().unwrap().into(),
            _ => path.trim_start_matches("root.").into(),
        }
    }

    fn parent(&mut self, paths: &Paths) -> String {
        let parents = if !paths.creators.is_empty() && self.chance(75) { &paths.creators } else { &paths.parents };
        self.spelling_of(parents)
    }

    fn target(&mut self, paths: &Paths) -> String {
        let ends = [
            "%user",
            "%user",
            "%user",
            "%primary_group",
            "%secondary_group",
            "%primary_group.%user",
            "%secondary_group.%user",
            "%application",
            "%specified",
            "%default",
            "fixed",
            "dev.%user",
            "t_%user",
        ];
        match self.rng.u32(..10) {
            0..=2 => self.spelling_of(&paths.leaves),
            3..=4 => self.pick(&ends).into(),
            _ => format!("{}.{}", self.parent(paths), self.pick(&ends)),
        }
    }

    fn legacy_rule(&mut self, paths: &Paths) -> (&'static str, String) {
        let (kind, whom) = match self.rng.u32(..10) {
            0..=2 => ("user", format!("u:{}", self.pick(&USERS))),
            3..=4 => ("user", "u:%user".into()),
            5..=7 => ("user", format!("g:{}", self.pick(&GROUPS))),
            _ => ("application", self.pick(&["batch", "nightly", "%application"]).into()),
        };
        (kind, format!("{whom}:{}", self.target(paths)))
    }

    fn json_rule(&mut self, paths: &Paths) -> String {
        let (kind, matches) = match self.rng.u32(..10) {
            0..=1 => ("user", self.pick(&USERS)),
            2..=5 => ("user", self.pick(&["*", "*", "*", "%user"])),
            6..=7 => ("group", self.pick(&["staff", "ops", "dev", "x.y", "%primary_group"])),
            _ => ("application", self.pick(&["batch", "nightly", "%application", "*"])),
        };
        let policy = self.pick(&[
            "custom",
            "custom",
            "custom",
            "user",
            "user",
            "primaryGroup",
            "secondaryGroup",
            "primaryGroupUser",
            "secondaryGroupUser",
            "applicationName",
            "specified",
            "defaultQueue",
            "setDefaultQueue",
            "reject",
        ]);
        let mut rule = json!({"type": kind, "matches": matches, "policy": policy});
        for (field, value, percent) in [
            ("customPlacement", json!(self.target(paths)), if policy == "custom" { 100 } else { 0 }),
            ("value", json!(self.target(paths)), if policy == "setDefaultQueue" { 100 } else { 0 }),
            ("parentQueue", json!(self.parent(paths)), 70),
            ("create", self.pick(&[json!(false), json!(true), json!("False"), json!(0), Value::Null]), 30),
            ("fallbackResult", json!(self.pick(&["skip", "placeDefault", "reject"])), 30),
        ] {
            if self.chance(percent) {
                rule[field] = value;
            }
        }
        rule.to_string()
    }

    /// `with_queue` is the chance that it names one.
    fn request(&mut self, paths: &Paths, with_queue: u32) -> Value {
        let mut groups = GROUPS;
        self.rng.shuffle(&mut groups);
        let mut request = json!({"user": self.pick(&USERS), "groups": groups[..self.pick(&[0, 1, 1, 2, 2, 3, 4])]});
        let queue = match self.rng.u32(..10) {
            0..=5 => self.spelling_of(&paths.leaves),
            6 => self.spelling_of(&paths.parents),
            _ => {
                format!("{}.{}", self.parent(paths), self.pick(&["new", "new", "ana", "dev.new", "group.new", "a.b.c"]))
            }
        };
        for (field, value, percent) in [("queue", json!(queue), with_queue), ("real_user", json!("hive"), 12)] {
            if self.chance(percent) {
                request[field] = value;
            }
        }
        request
    }

    fn submission(&mut self, paths: &Paths) -> Value {
        let mut submission = self.request(paths, 55);
        submission["name"] = json!(self.pick(&APPLICATIONS));
        if self.chance(25) {
            submission["priority"] = json!(self.rng.i32(-1..8));
        }
        submission
    }
}
