//! `key=value` lines, as Ambari shows a configuration. A line is split at its first `=`, and a value is never trimmed.

use std::collections::HashSet;

use crate::error::{EditError, refuse};
use crate::model::Edit;
use crate::text::{quoted, split_lines, without_line_end};
use crate::yarn::catalogue::describe;
use crate::yarn::{Config, PREFIX, java};

/// A property, and the number of the line that has it.
pub(super) struct Line {
    pub number: usize,
    pub key: String,
    pub value: String,
}

/// A key with white space in it is taken for a slip, unless it `is_known`.
pub(super) fn read_lines(text: &str, is_known: impl Fn(&str) -> bool) -> Result<Vec<Line>, EditError> {
    let mut lines = Vec::new();
    for (index, line) in split_lines(text.trim_start_matches('\u{feff}')).into_iter().map(without_line_end).enumerate()
    {
        if java::trim(line).is_empty() || java::trim(line).starts_with('#') {
            continue;
        }
        let (key, value) = match line.split_once('=').map(|(key, value)| (java::trim(key), value)) {
            Some((key, value)) if !key.is_empty() && !key.contains(char::is_whitespace) => (key, value),
            Some((key, value)) if is_known(key) => (key, value),
            _ => refuse!("Line {} is not key=value: {}", index + 1, quoted(line)),
        };
        if key.contains(".acl_")
            && line.split_once('=').is_some_and(|(key, value)| key.ends_with(' ') && value.starts_with(' '))
        {
            refuse!(
                "Line {} has a space on both sides of =. In an ACL, a first space means that groups follow. Write \
                 key=alice for a user, or key= ops for a group.",
                index + 1
            );
        }
        let key = if is_short(key) { format!("{PREFIX}{key}") } else { key.into() };
        lines.push(Line { number: index + 1, key, value: value.into() });
    }
    Ok(lines)
}

/// The edits that give `config` the pasted values. With `replace`, keys that the lines leave out are removed.
pub fn paste_key_values(config: &Config, pasted: &str, replace: bool) -> Result<Vec<Edit>, EditError> {
    let lines = read_lines(pasted, |key| config.document.property(key).is_some())?;
    let named: HashSet<&str> = lines.iter().map(|line| line.key.as_str()).collect();
    let mut edits: Vec<Edit> = lines.iter().map(|line| Edit::set(&line.key, &line.value)).collect();
    if edits.is_empty() {
        refuse!("There is no key=value line to paste.");
    }
    // What the export cannot carry is not taken for left out.
    let left_out = config.document.properties().filter(|property| {
        replace
            && property.defined_in.is_none()
            && !named.contains(property.key)
            && line_for(property.key, property.value).is_some()
    });
    edits.extend(left_out.map(|property| Edit::unset(property.key)));
    Ok(edits)
}

/// Every property in the file's order. One that does not fit on a line becomes a comment that says so.
pub fn export_key_values(config: &Config) -> String {
    let line = |property: crate::xml::Property| {
        let comment = || format!("# {} cannot be written as one key=value line", quoted(property.key));
        line_for(property.key, property.value).unwrap_or_else(comment) + "\n"
    };
    config.document.properties().map(line).collect()
}

/// Whether this is one of the scheduler's keys without its prefix.
fn is_short(key: &str) -> bool {
    key.starts_with("root.") || describe(&[PREFIX, key].concat()).is_some()
}

pub(super) fn line_for(key: &str, value: Option<&str>) -> Option<String> {
    let line = format!("{key}={}", value.unwrap_or_default());
    let key_survives = java::trim(key) == key && !key.contains('=') && !key.starts_with('#') && !is_short(key);
    (key_survives && !key.is_empty() && !line.contains(['\r', '\n'])).then_some(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yarn::fixtures::config;

    #[test]
    fn values_keep_their_spaces_and_equals_signs() {
        let pasted = "\u{feff}# from Ambari\r\nroot.acl_submit_applications= \r\n\r\n a.b = [memory=1] \r\n";
        let edits = paste_key_values(&config(&[]), pasted, false).unwrap();
        assert_eq!(
            edits,
            [Edit::set(Config::key("root", "acl_submit_applications"), " "), Edit::set("a.b", " [memory=1] ")]
        );
    }

    #[test]
    fn a_line_with_no_key_is_named() {
        let error = paste_key_values(&config(&[]), "a=1\ncapacity 50\n", false).unwrap_err();
        assert_eq!(error.to_string(), "Line 2 is not key=value: \"capacity 50\"");
    }

    #[test]
    fn a_spaced_equals_sign_does_not_turn_a_user_into_a_group() {
        let error = paste_key_values(&config(&[]), "root.acl_administer_queue = alice", false).unwrap_err();
        assert!(error.to_string().starts_with("Line 1 has a space on both sides of =."));
    }

    #[test]
    fn pasting_the_export_changes_no_byte() {
        let old = config(&[
            ("root.queues", "a"),
            ("root.a.state", ""),
            ("root.a.acl_administer_queue", " g "),
            ("json", "{\n}"),
        ]);
        let edits = paste_key_values(&old, &export_key_values(&old), true).unwrap();
        assert_eq!(old.edit(&edits, None).unwrap().text(), old.text());
    }
}
