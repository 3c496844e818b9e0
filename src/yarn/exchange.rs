//! A configuration as other tools hold it: Ambari's and Amazon EMR's JSON, and the `scheduler-conf` reply.

use serde_json::Value;

use super::config::Config;
use super::key_values::{export_key_values, paste_key_values};
use crate::edit::{Edit, EditError, refuse};
use crate::words::quoted;
use crate::xml::{Document, MAX_FILE_BYTES, too_large};
use crate::yaml;

const TYPE: &str = "capacity-scheduler";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exchange {
    Lines,
    Ambari,
    Emr,
    SchedulerConf,
}

/// Keys with their values. A blank is `""`.
type Pairs = Vec<(String, String)>;

impl Exchange {
    pub const ALL: [Self; 4] = [Self::Lines, Self::Ambari, Self::Emr, Self::SchedulerConf];

    pub fn title(self) -> &'static str {
        ["key=value lines", "Ambari JSON", "Amazon EMR JSON", "scheduler-conf JSON"][self as usize]
    }

    pub fn file_name(self) -> String {
        TYPE.to_owned() + [".txt", ".ambari.json", ".emr.json", ".scheduler-conf.json"][self as usize]
    }

    /// Every property, in the file's order.
    pub fn export(self, config: &Config) -> String {
        let (start, indent, end) = match self {
            Self::Lines => return export_key_values(config),
            Self::Ambari => ("{\n  \"type\": \"capacity-scheduler\",\n  \"properties\": {", "    ", "\n  }\n}\n"),
            Self::Emr => (
                "[\n  {\n    \"Classification\": \"capacity-scheduler\",\n    \"Properties\": {",
                "      ",
                "\n    }\n  }\n]\n",
            ),
            Self::SchedulerConf => ("{\n  \"property\": [", "    ", "\n  ]\n}\n"),
        };
        let entry = |property: crate::xml::Property| {
            let (key, value) = (Value::from(property.key), Value::from(property.value.unwrap_or_default()));
            match self {
                Self::SchedulerConf => format!("\n{indent}{{\"name\": {key}, \"value\": {value}}}"),
                _ => format!("\n{indent}{key}: {value}"),
            }
        };
        [start, &config.document.properties().map(entry).collect::<Vec<_>>().join(","), end].concat()
    }
}

/// Whether this is the start of JSON, which no configuration file is.
pub fn is_json(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '['])
}

/// The edits that give `config` the values in `text`, in whichever form. `removes` says whether keys that it leaves
/// out go. Unsaid, they go only for a form that holds a whole configuration: EMR's and lines hold changes to one.
pub fn import(config: &Config, text: &str, removes: Option<bool>) -> Result<Vec<Edit>, EditError> {
    if text.len() > MAX_FILE_BYTES {
        refuse!("{}", too_large().message);
    }
    let text = text.trim_start_matches('\u{feff}');
    let names_classification = |line: &str| line.trim_start_matches([' ', '-']).starts_with("Classification:");
    let (form, pairs) = if is_json(text) {
        only_one(
            &serde_json::from_str::<Value>(text)
                .map_err(|fault| EditError(format!("The JSON cannot be read: {fault}.")))?,
        )?
    } else if text.trim_start().starts_with('<') {
        let document = Document::parse(text.trim_start()).map_err(|fault| EditError(format!("In the XML, {fault}")))?;
        let pairs = document.properties().map(|one| (one.key.into(), one.value.unwrap_or_default().into()));
        (Exchange::SchedulerConf, pairs.collect())
    } else if text.lines().any(names_classification) {
        let document = yaml::Document::read(text.into()).map_err(|fault| EditError(format!("In the YAML, {fault}")))?;
        only_one(&document.roots.iter().map(|&root| as_json(document.value(root))).collect())?
    } else {
        return paste_key_values(config, text, removes == Some(true));
    };
    if pairs.is_empty() {
        refuse!("It has no properties.");
    }
    let named: std::collections::HashSet<&str> = pairs.iter().map(|(key, _)| key.as_str()).collect();
    let left_out = config.document.properties().filter(|one| one.defined_in.is_none() && !named.contains(one.key));
    let removals = left_out.filter(|_| removes.unwrap_or(form != Exchange::Emr)).map(|one| Edit::unset(one.key));
    Ok(pairs.iter().map(|(key, value)| Edit::set(key, value)).chain(removals).collect())
}

/// The properties in a reply of the ResourceManager's `scheduler-conf`. `None` if it is something else.
pub fn stored_properties(reply: &Value) -> Option<Vec<(String, String)>> {
    let pair = |one: &Value| Some((one.get("name")?.as_str()?.into(), scalar(&one["value"])?));
    match reply.get("property")? {
        Value::Array(all) => all.iter().map(pair).collect(),
        only => Some(vec![pair(only)?]),
    }
}

fn as_json(value: yaml::Value) -> Value {
    match value {
        yaml::Value::Null => Value::Null,
        yaml::Value::Scalar(text, _) => text.into(),
        yaml::Value::List(items) => items.into_iter().map(as_json).collect(),
        yaml::Value::Map(entries) => entries.into_iter().map(|(key, value)| (key, as_json(value))).collect(),
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

fn only_one(json: &Value) -> Result<(Exchange, Pairs), EditError> {
    let mut found = Vec::new();
    collect(json, true, &mut found)?;
    found.dedup();
    match (found.pop(), found.len()) {
        (Some(only), 0) => Ok(only),
        (Some(_), others) => {
            refuse!("It holds {} different {TYPE} configurations. Keep the one that you mean.", others + 1)
        }
        (None, _) => refuse!("It holds no {TYPE} properties in the form of Ambari, Amazon EMR or scheduler-conf."),
    }
}

/// Each tool wraps its configurations in several ways, so they are looked for at any depth.
fn collect(json: &Value, is_top: bool, found: &mut Vec<(Exchange, Pairs)>) -> Result<(), EditError> {
    let member = |names: &[&str]| names.iter().find_map(|name| json.get(name));
    let properties = member(&["properties", "Properties", "ConfigurationProperties"]);
    let is_ours =
        |all: &&Value| all.as_object().is_some_and(|all| all.keys().any(|key| key.starts_with(super::PREFIX)));
    let (form, properties) = match (member(&["Classification", "classification"]), member(&["type"]), member(&[TYPE])) {
        (Some(name), ..) if name == TYPE => (Exchange::Emr, properties),
        (None, Some(name), _) if name == TYPE => (Exchange::Ambari, properties),
        (None, None, Some(blueprint)) => {
            (Exchange::Ambari, blueprint.get("properties").or(Some(blueprint)).filter(is_ours))
        }
        (None, None, None) if is_top => (Exchange::Ambari, properties.filter(is_ours)),
        _ => (Exchange::Ambari, None),
    };
    let pair = |(key, value): (&String, &Value)| match scalar(value) {
        Some(value) => Ok((key.clone(), value)),
        None => refuse!("The value of {} is a list or an object, and must be text.", quoted(key)),
    };
    match (properties.and_then(Value::as_object), stored_properties(json), json) {
        (Some(properties), ..) => found.push((form, properties.iter().map(pair).collect::<Result<_, _>>()?)),
        (_, Some(pairs), _) => found.push((Exchange::SchedulerConf, pairs)),
        (.., Value::Array(items)) => items.iter().try_for_each(|item| collect(item, false, found))?,
        (.., Value::Object(members)) => members.values().try_for_each(|value| collect(value, false, found))?,
        _ => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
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
            (
                r#"{"Cluster":{"Configurations":[{"Classification":"capacity-scheduler","Properties":{"P.k":" "}}]}}"#,
                true,
            ),
            ("  - Classification: capacity-scheduler\n    ConfigurationProperties:\n      P.k: ' '\n", true),
            ("P.k= \n", true),
        ] {
            let new = imported(&old, text, None).unwrap();
            assert_eq!(new.document.values().next().unwrap().1, " ", "{text}");
            assert_eq!(new.document.values().count(), 1 + usize::from(keeps_others), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_imported_is_named() {
        let of = |value: &str| format!(r#"{{"type":"capacity-scheduler","properties":{{"P.k":{value}}}}}"#);
        for (text, cause) in [
            (format!("[{},{}]", of("1"), of("2")), "2 different"),
            (of("[1]"), "must be text"),
            (of("1,"), "line 1"),
            ("[".repeat(100_000), "cannot be read"),
            (r#"{"type":"yarn-site","properties":{"a":"b"}}"#.into(), "holds no"),
            (r#"{"property":[]}"#.into(), "no properties"),
        ] {
            let refusal = imported(&config(&[]), &text, None).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
