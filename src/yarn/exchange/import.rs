//! Finds a configuration in another tool's text, and gives the edits that take it over.

use serde_json::Value;

use super::config_map::{Held, held_in};
use super::key_values::paste_key_values;
use super::{Exchange, TYPE, final_keys};
use crate::error::{EditError, refuse};
use crate::model::Edit;
use crate::text::{quoted, split_lines, without_line_end};
use crate::xml::{Document, MAX_FILE_BYTES, too_large};
use crate::yaml;
use crate::yarn::{Config, PREFIX};

/// Keys with their values. A blank is `""`.
type Pairs = Vec<(String, String)>;

/// One configuration in a text.
#[derive(PartialEq)]
pub(super) struct Found {
    pub form: Exchange,
    pub pairs: Pairs,
    pub finals: Vec<String>,
}

/// How the environment file of Hadoop's Docker image starts each key of capacity-scheduler.xml.
pub(super) const DOCKER: &str = "CAPACITY-SCHEDULER.XML_";

/// Whether this is another tool's JSON, YAML or lines, and so no configuration file, not even a broken one.
pub fn is_exchanged(text: &str) -> bool {
    let is_manifest =
        || !text.trim_start_matches('\u{feff}').trim_start().starts_with('<') && !matches!(held_in(text), Ok(None));
    is_json(text) || is_manifest() || (!text.contains("<configuration") && (is_emr_yaml(text) || is_lines(text)))
}

pub(super) fn is_lines(text: &str) -> bool {
    let mut keys =
        text.trim_start_matches('\u{feff}').split(['\r', '\n']).filter_map(|line| Some(line.split_once('=')?.0.trim()));
    keys.any(|key| !key.contains([' ', ':']) && [PREFIX, "root.", DOCKER].iter().any(|start| key.starts_with(start)))
}

/// Such a file as `key=value` lines. Those of Hadoop's other files are left empty, so that the line numbers stay.
pub(super) fn docker_lines(text: &str) -> Option<String> {
    let own = || split_lines(text).into_iter().map(|line| without_line_end(line).trim_start().strip_prefix(DOCKER));
    let as_read = |line: &str| match line.split_once('=') {
        Some((key, value)) => format!("{key}={}\n", in_container(value)),
        None => format!("{line}\n"),
    };
    own().any(|line| line.is_some()).then(|| own().map(|line| as_read(line.unwrap_or_default())).collect())
}

/// What the image's start script writes into the XML for a variable's value.
pub(super) fn in_container(value: &str) -> &str {
    value.trim().trim_matches('"')
}

/// With each number as a string, in its own spelling: 10.50 must not become 10.5.
fn read_json(text: &str) -> serde_json::Result<Value> {
    // First as it is, so that a fault has its true column.
    serde_json::from_str::<serde::de::IgnoredAny>(text)?;
    let (mut quoted, mut in_string, mut is_escaped, mut in_number) = (String::new(), false, false, false);
    for c in text.chars().chain([' ']) {
        let is_of_number = !in_string && (c.is_ascii_digit() || c == '-' || (in_number && "+.eE".contains(c)));
        quoted.extend((is_of_number != in_number).then_some('"').into_iter().chain([c]));
        in_number = is_of_number;
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    serde_json::from_str(&quoted)
}

pub(super) fn is_emr_yaml(text: &str) -> bool {
    text.lines().any(|line| line.trim_start_matches(['\u{feff}', ' ', '-']).starts_with("Classification:"))
}

fn is_json(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '['])
}

/// The edits that give `config` the values in `text`, in whichever form. `removes` says whether keys that it leaves
/// out go. Unsaid, they go only for a form that holds a whole configuration: EMR's and lines hold changes to one.
pub fn import(config: &Config, text: &str, removes: Option<bool>) -> Result<Vec<Edit>, EditError> {
    if text.len() > MAX_FILE_BYTES {
        refuse!("{}", too_large().message);
    }
    let text = text.trim_start_matches('\u{feff}');
    let Found { form, pairs, finals } = if text.trim_start().starts_with('<') {
        in_xml(text)?
    } else if let Some(held) = held_in(text)? {
        match held {
            Held::File(file) => in_xml(&file.xml)?,
            Held::Variables(lines) => {
                let pairs = lines.into_iter().map(|line| (line.key, line.value)).collect();
                Found { form: Exchange::Lines, pairs, finals: Vec::new() }
            }
        }
    } else if is_json(text) {
        in_json(text)?
    } else if is_emr_yaml(text) {
        in_emr_yaml(text)?
    } else {
        return paste_key_values(config, docker_lines(text).as_deref().unwrap_or(text), removes == Some(true));
    };
    if pairs.is_empty() {
        refuse!("It has no properties.");
    }
    let named: std::collections::HashSet<&str> = pairs.iter().map(|(key, _)| key.as_str()).collect();
    let left_out = config.document.properties().filter(|one| one.defined_in.is_none() && !named.contains(one.key));
    let removals = left_out
        .filter(|_| removes.unwrap_or(!matches!(form, Exchange::Emr | Exchange::Lines)))
        .map(|one| Edit::unset(one.key));
    let is_to_mark =
        |key: &String| named.contains(key.as_str()) && config.document.property(key).is_none_or(|own| !own.is_final);
    let keys: Vec<String> = finals.into_iter().filter(is_to_mark).collect();
    let marking = (!keys.is_empty()).then_some(Edit::MakeFinal { keys });
    Ok(pairs.iter().map(|(key, value)| Edit::set(key, value)).chain(removals).chain(marking).collect())
}

fn in_xml(text: &str) -> Result<Found, EditError> {
    let document = Document::parse(text.trim_start()).map_err(|fault| EditError(format!("In the XML, {fault}")))?;
    let pairs = document.properties().map(|one| (one.key.into(), one.value.unwrap_or_default().into()));
    let finals = final_keys(&document).map(String::from).collect();
    Ok(Found { form: Exchange::SchedulerConf, pairs: pairs.collect(), finals })
}

pub(super) fn in_json(text: &str) -> Result<Found, EditError> {
    only_one(&read_json(text).map_err(|fault| EditError(format!("The JSON cannot be read: {fault}.")))?)
}

pub(super) fn in_emr_yaml(text: &str) -> Result<Found, EditError> {
    let document = yaml::Document::read(text.into()).map_err(|fault| EditError(format!("In the YAML, {fault}")))?;
    let found = only_one(&document.roots.iter().map(|&root| as_json(document.value(root))).collect())?;
    if let Some(key) = computed_keys(text).find(|key| found.pairs.iter().any(|(own, _)| own == key)) {
        refuse!("CloudFormation works out the value of {key}. Put the value itself in its place.");
    }
    Ok(found)
}

/// The keys whose value is a function such as `!Ref Size`. As YAML, that reads as the text `Size`.
fn computed_keys(yaml: &str) -> impl Iterator<Item = &str> {
    let is_function = |value: &str| value.starts_with('!') && !value.starts_with("!!");
    let entries = yaml.lines().filter_map(|line| line.split_once(": "));
    entries.filter(move |(_, value)| is_function(value.trim_start())).map(|(key, _)| key.trim_matches([' ', '"', '\'']))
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

fn only_one(json: &Value) -> Result<Found, EditError> {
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
fn collect(json: &Value, is_top: bool, found: &mut Vec<Found>) -> Result<(), EditError> {
    let member = |names: &[&str]| names.iter().find_map(|name| json.get(name));
    let properties = member(&["properties", "Properties", "ConfigurationProperties"]);
    let is_ours = |all: &&Value| all.as_object().is_some_and(|all| all.keys().any(|key| key.starts_with(PREFIX)));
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
        (Some(properties), ..) => {
            let pairs = properties.iter().map(pair).collect::<Result<_, _>>()?;
            let marks = json.get(TYPE).unwrap_or(json)["properties_attributes"]["final"].as_object();
            let marked = marks.into_iter().flatten().filter(|(_, mark)| scalar(mark).as_deref() == Some("true"));
            found.push(Found { form, pairs, finals: marked.map(|(key, _)| key.clone()).collect() });
        }
        (_, Some(pairs), _) => found.push(Found { form: Exchange::SchedulerConf, pairs, finals: Vec::new() }),
        (.., Value::Array(items)) => items.iter().try_for_each(|item| collect(item, false, found))?,
        (.., Value::Object(members)) => members.values().try_for_each(|value| collect(value, false, found))?,
        _ => {}
    }
    Ok(())
}
