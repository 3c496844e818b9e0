//! The entities that a DOCTYPE declares. Nothing outside the text is ever opened.

use std::collections::HashMap;
use std::rc::Rc;

use quick_xml::events::BytesRef;

use super::syntax::{is_name, is_space};

#[derive(Default)]
pub struct Dtd {
    /// `None` marks an external entity.
    pub entities: HashMap<String, Option<Rc<str>>>,
    /// Whether it draws on declarations that we did not read: an external subset or a parameter entity.
    pub incomplete: bool,
}

/// Reads what stands between `<!DOCTYPE` and its `>`.
pub fn parse(doctype: &str) -> Result<Dtd, String> {
    let mut dtd = Dtd::default();
    let (head, subset) = until_unquoted(doctype, '[').unwrap_or((doctype, "]"));
    dtd.incomplete = head.contains(['"', '\'']);
    let mut rest = subset.trim_start_matches(is_space);
    while !rest.starts_with(']') {
        let step = if rest.starts_with("<!--") {
            rest.split_once("-->")
        } else if rest.starts_with("<?") {
            rest.split_once("?>")
        } else if rest.starts_with('%') {
            dtd.incomplete = true;
            rest.split_once(';')
        } else {
            until_unquoted(rest, '>').filter(|_| rest.starts_with("<!"))
        };
        let (declaration, after) = step.ok_or("The DOCTYPE holds something that is not a declaration.")?;
        if let Some(entity) = declaration.strip_prefix("<!ENTITY") {
            declare(&mut dtd, entity.trim_matches(is_space)).ok_or("An entity declaration is malformed.")?;
        }
        rest = after.trim_start_matches(is_space);
    }
    Ok(dtd)
}

fn declare(dtd: &mut Dtd, declaration: &str) -> Option<()> {
    let (name, definition) = declaration.split_once(is_space)?;
    let definition = definition.trim_start_matches(is_space);
    let replacement = match definition.chars().next()? {
        _ if name == "%" => return Some(()),
        _ if !is_name(name) || name.contains(':') => return None,
        quote @ ('"' | '\'') => Some(replacement_text(definition[1..].strip_suffix(quote)?)?.into()),
        _ if definition.starts_with("SYSTEM") || definition.starts_with("PUBLIC") => None,
        _ => return None,
    };
    dtd.entities.entry(name.into()).or_insert(replacement);
    Some(())
}

/// Character references are replaced where an entity is declared; entity references, where it is used.
fn replacement_text(literal: &str) -> Option<String> {
    let literal = literal.replace("\r\n", "\n").replace('\r', "\n");
    let mut parts = literal.split("&#");
    let mut text = String::from(parts.next()?);
    for part in parts {
        let (digits, after) = part.split_once(';')?;
        text.push(BytesRef::new(format!("#{digits}")).resolve_char_ref().ok()??);
        text.push_str(after);
    }
    Some(text)
}

fn until_unquoted(text: &str, end: char) -> Option<(&str, &str)> {
    let mut quote = None;
    text.split_once(|c: char| {
        match quote {
            None if c == end => return true,
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        false
    })
}
