//! The laws of editing, on seeded untidy files: bare, in a ConfigMap and in Helm's values.

use fastrand::Rng;

use super::*;
use crate::text::Patch;

const KEYS: [&str; 7] = [
    "root.a.submitacl",
    "root.b.submitacl",
    "root.b.adminacl",
    "root.submitacl",
    "root.a.resources.max.memory",
    "root.b.properties.x.y",
    "partition.nodesortpolicy.type",
];
const VALUES: [&str; 20] = [
    " ",
    " ops",
    "user group",
    "*",
    "",
    "a&b",
    "a: b",
    "a #b",
    "a\nb",
    "a\r\n",
    "\t'\"",
    "zoë",
    "50.0",
    "\u{a0}",
    "null",
    "yes",
    "[a]",
    "a,b",
    "- a",
    "\u{2028}\u{7}\\/",
];

fn pick<'a>(rng: &mut Rng, items: &[&'a str]) -> &'a str {
    items[rng.usize(..items.len())]
}

fn indented(text: &str, by: usize) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{:by$}{line}\n", "") }).collect()
}

fn queue(rng: &mut Rng, name: &str) -> String {
    let above = pick(rng, &["", "", "# about it\n", "\n"]);
    if rng.u8(..4) == 0 {
        let fields =
            ["", ", submitacl: ' g'", ", resources: {max: {memory: 1}}, submitacl: u,", ",\n  adminacl: \"*\"\n  "];
        return format!("{above}- {{name: {name}{}}}\n", pick(rng, &fields));
    }
    let acls = [
        "submitacl: u",
        "submitacl:   ' g'  # why",
        "submitacl:",
        "submitacl: |-\n  u\n",
        "\"submitacl\": !!str &x u",
        "submitacl: u\n  g",
    ];
    let resources = [
        "resources:\n    max:\n      memory: 1Gi",
        "resources: {max: {vcore: 1, memory: \"2\"}}",
        "resources: {}",
        "resources: ~",
    ];
    let mut fields = vec![format!("name: {name}")];
    for choices in [&acls[..], &resources, &["properties:\n  # kept\n  x.y: z\n  w: 1", "parent: no # kept"]] {
        if rng.u8(..3) > 0 {
            fields.push(pick(rng, choices).into());
        }
    }
    rng.shuffle(&mut fields);
    format!("{above}-{}{}", pick(rng, &[" ", " ", "\n  "]), indented(&fields.join("\n"), 2).trim_start())
}

fn untidy(rng: &mut Rng) -> Config {
    let mut queues = queue(rng, "a") + &queue(rng, "b");
    if rng.u8(..4) > 0 {
        queues = format!(
            "- name: root\n{}  queues:\n{}",
            pick(rng, &["", "  submitacl: '*'\n"]),
            indented(&queues, rng.usize(2..6))
        );
    }
    let head = pick(rng, &["", "# é head\n", "---\n"]);
    let bare = format!("{head}partitions:\n  - name: default\n    queues:\n{}", indented(&queues, rng.usize(4..7)));
    let text = match rng.u8(..4) {
        0 => format!(
            "kind: Namespace\n---\nkind: ConfigMap\ndata:\n  queues.yaml: | # kept\n{}\n  k: v\n",
            indented(&bare, 4)
        ),
        1 => format!("yunikornDefaults:\n  queues.yaml: |-\n{}# kept\n", indented(&bare, 6)),
        _ => bare + pick(rng, &["", "# kept", "\n...\n"]),
    };
    read(&[pick(rng, &["", "\u{feff}"]), &text.replace('\n', pick(rng, &["\n", "\r\n", "\r"]))].concat())
}

fn for_each_case(law: impl Fn(&Config, &str, &str)) {
    let mut rng = Rng::with_seed(2940);
    for _ in 0..400 {
        law(&untidy(&mut rng), pick(&mut rng, &KEYS), pick(&mut rng, &VALUES));
    }
}

fn both_edits(config: &Config, key: &str, value: &str) -> [Config; 2] {
    [Edit::set(key, value), Edit::unset(key)].map(|edit| edited(config, &[edit]))
}

#[test]
fn setting_the_current_value_changes_no_byte() {
    for_each_case(|config, _, _| {
        let edits: Vec<Edit> = config.values().map(|(key, value)| Edit::set(key, value)).collect();
        assert_eq!(edited(config, &edits).text(), config.text());
    });
}

#[test]
fn what_is_set_is_got_and_other_keys_read_as_before() {
    for_each_case(|config, key, value| {
        for (edited, expected) in both_edits(config, key, value).iter().zip([Some(value), None]) {
            let edited = read(&edited.text());
            assert_eq!(edited.get(key), expected, "{:?}", edited.text());
            let others = |config: &Config| -> Vec<(String, String)> {
                let kept = config.values().filter(|(other, _)| *other != key && *other != "root.name");
                kept.map(|(key, value)| (key.into(), value.into())).collect()
            };
            assert_eq!(others(&edited), others(config));
        }
    });
}

#[test]
fn bytes_outside_the_value_stay() {
    for_each_case(|config, key, value| {
        let (old, edited) = (config.text(), edited(config, &[Edit::set(key, value)]).text());
        assert_eq!(edited.replace("a #b", "").matches('#').count(), old.matches('#').count(), "{edited}");
        assert_eq!((edited.contains('\r'), edited.contains('\n')), (old.contains('\r'), old.contains('\n')));
        if config.get(key).is_some() {
            let diff = crate::text::Diff::between(&old, &edited);
            assert!(diff.added <= 1 && diff.removed <= 2, "{old}\n{edited}");
        }
    });
}

#[test]
fn undo_gives_back_every_byte() {
    for_each_case(|config, key, value| {
        for edited in both_edits(config, key, value).map(|edited| edited.text()) {
            assert_eq!(Patch::between(&edited, &config.text()).apply(&edited).unwrap(), *config.text());
        }
    });
}

#[test]
fn restoring_a_key_gives_back_its_value_and_spelling() {
    for_each_case(|config, key, value| {
        let revert = |edited: &Config| edited.edit(&[Edit::Revert { keys: vec![key.into()] }], Some(config)).unwrap();
        let [set, unset] = both_edits(config, key, value).map(|edited| revert(&edited));
        assert_eq!([set.get(key), unset.get(key)], [config.get(key); 2]);
        if config.get(key).is_some() {
            assert_eq!(set.text(), config.text());
        }
    });
}

#[test]
fn queues_move_and_go_with_their_values() {
    for_each_case(|config, _, _| {
        let of = |config: &Config, queue: &str| -> Vec<(String, String)> {
            config.values().filter_map(|(key, value)| Some((key.strip_prefix(queue)?.into(), value.into()))).collect()
        };
        match config.edit(&[moving("root.a", "root.b")], None) {
            Ok(moved) => {
                assert_eq!(of(&moved, "root.b.a."), of(config, "root.a."));
                assert_eq!(moved.text().matches('#').count(), config.text().matches('#').count(), "{}", config.text());
            }
            Err(error) => assert!(error.0.contains("comments would be lost"), "{error} {}", config.text()),
        }
        let deleted = edited(config, &[deleting("root.a")]);
        assert_eq!((of(&deleted, "root.a."), of(&deleted, "root.b.")), (Vec::new(), of(config, "root.b.")));
        let restored = deleted.edit(&changes(config, &deleted)[0].revert, Some(config)).unwrap();
        assert_eq!(changes(config, &restored), []);
    });
}

#[test]
fn no_damage_to_a_file_makes_anything_panic() {
    let mut rng = Rng::with_seed(1214);
    let pieces = [
        "", " ", "\n", "\t", "- ", ": ", "? ", "[", "]", "{", "}", ",", "#", "&x ", "*x", "!", "|", ">", "'", "\"",
        "é", "<<: ", "---\n",
    ];
    for _ in 0..1500 {
        let base = untidy(&mut rng);
        let mut text = base.text().to_string();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            text.replace_range(start..text.floor_char_boundary(start + rng.usize(..4)), pick(&mut rng, &pieces));
        }
        let Ok(config) = Config::read(&*text, Default::default()) else { continue };
        let row = rows(config.clone(), Some(base.clone()), &check(&config, Some(&base)));
        assert!(config.tree().ids().all(|id| row(id).path == *config.tree()[id].path));
        _ = (access_diff(&base, &config), crate::carry::carry_over([&base, &config, &base], Default::default()));
        let key = pick(&mut rng, &KEYS);
        for edit in [Edit::set(key, "*"), Edit::unset(key), moving("root.a", "root.b"), deleting("root.b")] {
            _ = config.edit(&[edit], Some(&base));
        }
    }
}
