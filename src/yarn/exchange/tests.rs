use super::*;
use crate::error::EditError;
use crate::yarn::fixtures::config;

fn imported(old: &Config, text: &str, removes: Option<bool>) -> Result<Config, EditError> {
    old.edit(&import(old, &text.replace("P.", crate::yarn::PREFIX), removes)?, None)
}

#[test]
fn blanks_and_spaces_survive_every_form() {
    let values = [("root.queues", "a"), ("a", ""), ("b", " "), ("c", " group"), ("d", "u\t\"é\\ \n&amp;&lt;")];
    let (old, other) = (config(&values), config(&[("a", "1"), ("gone", "1")]));
    let all = |config: &Config| {
        let pairs = config.document.properties().map(|one| (one.key.to_owned(), one.value.map(String::from)));
        pairs.collect::<std::collections::BTreeMap<_, _>>()
    };
    for form in &Exchange::ALL[1..] {
        let exported = format!("\u{feff}{}", form.export(&old).replace('\n', "\r\n"));
        assert_eq!(imported(&old, &exported, Some(true)).unwrap().text(), old.text());
        assert_eq!(all(&imported(&other, &exported, Some(true)).unwrap()), all(&old), "{form:?}");
    }
}

#[test]
fn each_wrapping_is_found_and_only_whole_configurations_remove_keys() {
    let old = config(&[("k", "old"), ("other", "1")]);
    for (text, keeps_others) in [
        (
            r#"{"items":[{"type":"hdfs-site","properties":{"x":"1"}},{"type":"capacity-scheduler","properties":{"P.k":" "}}]}"#,
            false,
        ),
        (r#"{"configurations":[{"capacity-scheduler":{"properties":{"P.k":" "}}}]}"#, false),
        (r#"{"properties":{"P.k":" "},"properties_attributes":{}}"#, false),
        (r#"{"configuration":{"property":{"name":"P.k","value":" "}}}"#, false),
        ("<configuration><property><name>P.k</name><value> </value></property></configuration>", false),
        (r#"{"Cluster":{"Configurations":[{"Classification":"capacity-scheduler","Properties":{"P.k":" "}}]}}"#, true),
        ("  - Classification: capacity-scheduler\n    ConfigurationProperties:\n      P.k: ' '\n", true),
        ("P.k= \n", true),
    ] {
        let new = imported(&old, text, None).unwrap();
        assert_eq!(new.document.values().next().unwrap().1, " ", "{text}");
        assert_eq!(new.document.values().count(), 1 + usize::from(keeps_others), "{text}");
    }
}

#[test]
fn final_is_carried_by_the_forms_that_can_say_it_and_missed_aloud_by_the_others() {
    let read = |property: &str| {
        let text = format!("<configuration xmlns:h='h'>{property}</configuration>");
        Config::read(text.replace("P.", crate::yarn::PREFIX), Default::default()).unwrap()
    };
    for (plain, marked) in [
        (
            "<property>\r\n\t<name>P.k</name>\r\n\t<value>1</value>\r\n</property>",
            "<property>\r\n\t<name>P.k</name>\r\n\t<value>1</value>\r\n\t<final>true</final>\r\n</property>",
        ),
        (
            "<h:property><h:name>P.k</h:name><h:value>1</h:value></h:property>",
            "<h:property><h:name>P.k</h:name><h:value>1</h:value><h:final>true</h:final></h:property>",
        ),
        (
            "<property><final>false</final><name>P.k</name><value>1</value></property>",
            "<property><final>true</final><name>P.k</name><value>1</value></property>",
        ),
        ("<property name='P.k' value='1' />", "<property name='P.k' value='1' final=\"true\" />"),
        ("<property name='P.k' final='false' value='1'/>", "<property name='P.k' final='true' value='1'/>"),
    ] {
        let (plain, marked) = (read(plain), read(marked));
        let blueprint = r#"[{"capacity-scheduler":
            {"properties": {"P.k": "1"}, "properties_attributes": {"final": {"P.k": "true", "P.gone": "true"}}}}]"#;
        for text in [Exchange::Ambari.export(&marked), marked.text().to_string(), blueprint.into()] {
            assert_eq!(imported(&plain, &text, None).unwrap().text(), marked.text());
            assert_eq!(imported(&marked, &text, None).unwrap().text(), marked.text());
        }
        assert_eq!(Exchange::ALL.map(|form| form.omission(&marked).is_some()), [true, false, true, true]);
        assert_eq!(Exchange::Emr.omission(&plain), None);
    }
}

#[test]
fn what_cannot_be_imported_is_named() {
    let of = |value: &str| format!(r#"{{"type":"capacity-scheduler","properties":{{"P.k":{value}}}}}"#);
    for (text, cause) in [
        (format!("[{},{}]", of("1"), of("2")), "2 different"),
        (of("[1]"), "must be text"),
        (of("1,"), "line 1"),
        ("- Classification: capacity-scheduler\n  Properties:\n    P.k: !Ref Size\n".into(), "CloudFormation"),
        ("[".repeat(100_000), "cannot be read"),
        (r#"{"type":"yarn-site","properties":{"a":"b"}}"#.into(), "holds no"),
        (r#"{"property":[]}"#.into(), "no properties"),
    ] {
        let refusal = imported(&config(&[]), &text, None).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_json_number_keeps_its_spelling() {
    for value in ["10.50", "1e2", "-0", "1.0E+3", "123456789012345678901234567890", "true", r#""a\\\" 1.50\\""#] {
        let text = format!(r#"{{"type":"capacity-scheduler","properties":{{"P.k":{value},"P.l":2.0}}}}"#);
        let new = imported(&config(&[]), &text, None).unwrap();
        let expected = serde_json::from_str(value).unwrap_or(value.to_owned());
        assert_eq!(new.document.values().map(|(_, value)| value).collect::<Vec<_>>(), [&expected, "2.0"]);
    }
}

#[test]
fn of_a_docker_environment_file_only_the_schedulers_keys_are_taken() {
    let text = "HADOOP_HOME=/opt\r\nCORE-SITE.XML_a=b\rCAPACITY-SCHEDULER.XML_P.k= \" g\" \r\n";
    let new = imported(&config(&[]), text, None).unwrap();
    assert_eq!(new.document.values().collect::<Vec<_>>(), [("yarn.scheduler.capacity.k", " g")]);
    assert!(is_exchanged(text));
}
