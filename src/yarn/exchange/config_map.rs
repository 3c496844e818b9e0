//! Finds capacity-scheduler.xml in a Kubernetes manifest, as YAML or as JSON.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::import::{DOCKER, in_container};
use super::key_values::Line;
use crate::error::{EditError, refuse};
use crate::yaml::{Document, NodeId};

const KEY: &str = "capacity-scheduler.xml";

pub(super) enum Held {
    File(HeldFile),
    /// One key for each property, as variables for Hadoop's container image.
    Variables(Vec<Line>),
}

pub(super) struct HeldFile {
    pub xml: String,
    /// The manifest's line that has its start.
    line: usize,
    /// Only a `|` block has a line for each of its lines.
    is_literal: bool,
}

/// `None` if the text is no manifest, or has no such ConfigMap.
pub(super) fn held_in(text: &str) -> Result<Option<Held>, EditError> {
    if !text.contains("ConfigMap") || !(text.contains(KEY) || text.contains(DOCKER)) {
        return Ok(None);
    }
    let read = Document::read(text.into()).and_then(|document| document.later_error.clone().map_or(Ok(document), Err));
    let manifest = match read {
        Ok(manifest) => manifest,
        Err(fault) if text.contains("kind: ConfigMap") && !text.contains("{{") => refuse!("In the YAML, {fault}"),
        // A template, or a text that only speaks of a ConfigMap.
        Err(_) => return Ok(None),
    };
    let with_items = |&root: &NodeId| {
        let items = manifest.field(root, "items").map(|list| manifest.items(list)).unwrap_or_default();
        items.into_iter().map(|item| item.value).chain([root])
    };
    let is_map =
        |&node: &NodeId| manifest.field(node, "kind").and_then(|kind| manifest.string(kind)) == Some("ConfigMap");
    let maps = manifest.roots.iter().flat_map(with_items).filter(is_map);
    let mut found: Vec<Held> = maps.filter_map(|map| in_data(&manifest, manifest.field(map, "data")?)).collect();
    if found.len() > 1 {
        refuse!("It has {} ConfigMaps with YARN's queues. Keep the one that you mean.", found.len());
    }
    Ok(found.pop())
}

fn in_data(manifest: &Document, data: NodeId) -> Option<Held> {
    if let Some(node) = manifest.field(data, KEY) {
        return Some(Held::File(HeldFile {
            xml: manifest.string(node).unwrap_or_default().into(),
            line: manifest.line_within(node, 1),
            is_literal: manifest.is_literal(manifest.target(node)),
        }));
    }
    let variables = manifest.entries(data).into_iter().filter_map(|entry| {
        let (key, value) = (manifest.name(&entry).strip_prefix(DOCKER)?, manifest.string(entry.value));
        Some(Line {
            number: manifest.line_at(entry.lead),
            key: key.into(),
            value: in_container(value.unwrap_or_default()).into(),
        })
    });
    Some(variables.collect::<Vec<_>>()).filter(|variables| !variables.is_empty()).map(Held::Variables)
}

impl HeldFile {
    /// The same XML, with each part on the line that it has in the manifest.
    pub fn on_its_lines(&self) -> String {
        let xml = self.xml.trim_end();
        let xml = if self.is_literal { xml.into() } else { on_one_line(xml) };
        // Nothing may come before a declaration.
        let has_declaration = xml.trim_start_matches('\u{feff}').starts_with("<?xml");
        let bom = xml.len() - xml.trim_start_matches('\u{feff}').len();
        let start = xml.find("?>").filter(|_| has_declaration).map_or(bom, |end| end + 2);
        [&xml[..start], &"\n".repeat(self.line - 1), &xml[start..]].concat()
    }
}

/// A line end in a value becomes a reference, so that the value stays as it is.
fn on_one_line(xml: &str) -> String {
    let xml = xml.replace("\r\n", "\n").replace('\r', "\n");
    let (bom, xml) = xml.split_at(xml.len() - xml.trim_start_matches('\u{feff}').len());
    let (mut reader, mut line, mut depth, mut done) = (Reader::from_str(xml), bom.to_owned(), 0, 0);
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        let line_end = match event {
            Event::Text(_) if depth > 2 => "&#10;",
            Event::CData(_) => "]]>&#10;<![CDATA[",
            _ => " ",
        };
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        let end = reader.buffer_position() as usize;
        line += &xml[done..end].replace('\n', line_end);
        done = end;
    }
    line + &xml[done..].replace('\n', " ")
}
