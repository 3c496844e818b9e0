//! Finds the rules in a JSON document, with their spans, and reads their fields as Jackson does.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::rule::{JSON_FIELDS, PlacementRule, RuleFormat};
use crate::yarn::java;

/// An element of an array, or a member of an object.
pub(super) struct Item {
    pub name: String,
    /// From the name, if there is one, to the end of the value.
    pub span: Range<usize>,
    pub value: Range<usize>,
}

fn skip_space(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t', '\n', '\r']).len()
}

/// The span of the first value at or after `at`.
fn value_at(text: &str, at: usize) -> Result<Range<usize>, String> {
    let mut values = Deserializer::from_str(&text[at..]).into_iter::<IgnoredAny>();
    values.next().ok_or("it is blank")?.map_err(|error| error.to_string())?;
    Ok(skip_space(text, at)..at + values.byte_offset())
}

/// What the well-formed array or object at `container` holds.
pub(super) fn items(text: &str, container: &Range<usize>) -> Vec<Item> {
    let is_object = text[container.clone()].starts_with('{');
    let inside = &text[..container.end - 1];
    let mut at = container.start;
    let next = || {
        let first = value_at(inside, inside.get(at..).filter(|rest| !rest.is_empty()).map(|_| at + 1)?).ok()?;
        let (name, value) = match is_object {
            true => {
                let value = value_at(inside, skip_space(inside, first.end) + 1).ok()?;
                (serde_json::from_str(&text[first.clone()]).unwrap_or_default(), value)
            }
            false => (String::new(), first.clone()),
        };
        at = skip_space(inside, value.end);
        Some(Item { name, span: first.start..value.end, value })
    };
    std::iter::from_fn(next).collect()
}

/// The spans of the document and of its `rules` array. Text after the document is not read.
pub(super) fn outline(text: &str) -> Result<(Range<usize>, Option<Range<usize>>), String> {
    let document = value_at(text, 0)?;
    if !text[document.clone()].starts_with('{') {
        return Err("it must be an object, as in {\"rules\": [...]}".into());
    }
    match items(text, &document).into_iter().rfind(|member| member.name == "rules") {
        Some(rules) if !text[rules.value.clone()].starts_with('[') => Err("its rules must be an array".into()),
        rules => Ok((document, rules.map(|rules| rules.value))),
    }
}

/// The rule at `span`, and why the scheduler cannot read it.
pub(super) fn rule_at(text: &str, span: &Range<usize>) -> (PlacementRule, Option<String>) {
    let mut rule = PlacementRule::empty(RuleFormat::Json);
    if !text[span.clone()].starts_with('{') {
        return (rule, Some("it is not a JSON object".into()));
    }
    let mut fault = None;
    for member in items(text, span) {
        let Some(field) = JSON_FIELDS.into_iter().find(|field| *field == member.name) else { continue };
        let spelling = &text[member.value];
        let value = match serde_json::from_str(spelling) {
            Ok(Value::Null) => None,
            Ok(Value::String(string)) if field == "create" => boolean(&string),
            Ok(Value::String(string)) => Some(string),
            Ok(Value::Number(number)) if field == "create" && !number.is_f64() => Some((spelling != "0").to_string()),
            Ok(Value::Array(_) | Value::Object(_)) => {
                fault = Some(format!("its {field} must be one value, not a list or an object"));
                None
            }
            _ => Some(spelling.into()),
        };
        match value {
            Some(value) => rule.values.insert(field, value),
            None => rule.values.remove(field),
        };
    }
    (rule, fault)
}

fn boolean(string: &str) -> Option<String> {
    match java::trim(string) {
        "" | "null" => None,
        word @ ("True" | "TRUE" | "False" | "FALSE") => Some(word.to_ascii_lowercase()),
        other => Some(other.into()),
    }
}

/// A new document, with each rule on a line of its own.
pub(super) fn document(rules: &[String]) -> String {
    let lines: Vec<String> = rules.iter().map(|rule| format!("\n      {rule}")).collect();
    format!("{{\"rules\": [{}\n    ]}}", lines.join(","))
}
