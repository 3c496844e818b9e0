//! Finds the queue text in a file: the whole of it, or one value of a ConfigMap or of Helm's values.

use crate::xml::ReadError;
use crate::yaml::{Document, Kind, NodeId, Path, Step};

pub const UNIQUE_IDS: &str = "admissionController.filtering.generateUniqueAppId";
pub(super) const POLICY_GROUP: &str = "service.policyGroup";

const HELM_MAP: &str = "yunikornDefaults";
const OLD_HELM_KEY: &str = "configuration";
/// The later one wins.
pub(super) const MAP_NAMES: [&str; 2] = ["yunikorn-defaults", "yunikorn-configs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Bare,
    ConfigMap,
    Helm,
}

/// Where a wrapping file has the queue text and the settings, or would have them.
#[derive(Clone, Debug)]
pub(super) struct Wrapper {
    pub holder: Holder,
    pub settings: Path,
    pub queues: Path,
    /// The key that the scheduler reads the queues from.
    pub key: String,
    /// The ConfigMap's name, and where that is written.
    pub name: Option<(String, usize)>,
    /// Where a gzipped queue text is, which wins over a plain one.
    gzipped: Option<usize>,
}

impl Wrapper {
    /// `None` for a bare file. Of several places, it takes the one whose queues the scheduler would use.
    pub fn find(document: &Document) -> Result<Option<Self>, ReadError> {
        if document.roots.first().is_some_and(|&root| document.entry(root, "partitions").is_some()) {
            return Ok(None);
        }
        let mut found = Vec::new();
        for (index, &root) in document.roots.iter().enumerate() {
            search(document, root, &mut vec![Step::Index(index)], &mut found);
        }
        let rank = |wrapper: &Self| {
            let name = MAP_NAMES.iter().position(|known| wrapper.name.as_ref().is_some_and(|name| name.0 == *known));
            let has_queues = wrapper.gzipped.is_some() || document.find(&wrapper.queues).is_some();
            let settings = document.find(&wrapper.settings).map(|map| document.entries(map)).unwrap_or_default();
            let has_stray = settings.iter().any(|entry| document.string(entry.value).is_some_and(looks_like_queues));
            (has_queues && name.is_some(), has_queues, name, has_stray)
        };
        let best = found.into_iter().rev().max_by_key(rank);
        let is_ours = |wrapper: &Self| wrapper.holder == Holder::Helm || rank(wrapper) != (false, false, None, false);
        // A later document may be the one that was meant.
        if let Some(error) = &document.later_error {
            return Err(error.clone());
        }
        match best.filter(is_ours) {
            Some(Self { gzipped: Some(at), key, .. }) => Err(ReadError::at(
                &document.text,
                at,
                format!(
                    "The queues are gzipped in {key}.gz, and a manifest cannot be edited through that. Open the live \
                     ConfigMap instead, or unpack the value with base64 -d | gunzip."
                ),
            )),
            best => Ok(best),
        }
    }

    /// `path` leads to the mapping of settings.
    fn at(document: &Document, holder: Holder, path: Path) -> Self {
        let group = document.find(&path).and_then(|map| document.string(document.field(map, POLICY_GROUP)?));
        let key = format!("{}.yaml", group.unwrap_or("queues"));
        Self { holder, queues: joined(&path, &key), settings: path, key, name: None, gzipped: None }
    }
}

pub(super) fn looks_like_queues(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("partitions:"))
}

fn joined(path: &[Step], key: &str) -> Path {
    [path, &[key.into()]].concat()
}

fn search(document: &Document, node: NodeId, path: &mut Path, found: &mut Vec<Wrapper>) {
    /// Nobody keeps more in one file, and each costs a walk from the top.
    const MOST_PLACES: usize = 1000;
    if matches!(document.nodes[node].kind, Kind::Alias(_) | Kind::Scalar(_)) || found.len() >= MOST_PLACES {
        return;
    }
    let text = |node: NodeId, key: &str| document.string(document.field(node, key)?);
    let has_old_key = text(node, OLD_HELM_KEY).is_some_and(looks_like_queues);
    if text(node, "kind") == Some("ConfigMap") {
        let mut wrapper = Wrapper::at(document, Holder::ConfigMap, joined(path, "data"));
        let name = document.field(node, "metadata").and_then(|metadata| document.entry(metadata, "name"));
        wrapper.name = name.and_then(|name| Some((document.string(name.value)?.into(), name.lead)));
        let binary = document.field(node, "binaryData").map(|map| document.entries(map)).unwrap_or_default();
        let is_gzipped =
            |name: &str| name.strip_prefix(&wrapper.key).is_some_and(|end| end.eq_ignore_ascii_case(".gz"));
        wrapper.gzipped = binary.iter().find(|entry| is_gzipped(document.name(entry))).map(|entry| entry.lead);
        found.push(wrapper);
    } else if has_old_key || document.entry(node, HELM_MAP).is_some() {
        let mut wrapper = Wrapper::at(document, Holder::Helm, joined(path, HELM_MAP));
        if has_old_key
            && document.find(&wrapper.queues).and_then(|node| document.string(node)).is_none_or(str::is_empty)
        {
            wrapper.queues = joined(path, OLD_HELM_KEY);
        }
        found.push(wrapper);
    } else if document.entry(node, "queues.yaml").is_some() {
        found.push(Wrapper::at(document, Holder::ConfigMap, path.clone()));
    } else {
        let entries = document.entries(node).into_iter().map(|entry| (document.name(&entry).into(), entry.value));
        let items = document.items(node).into_iter().enumerate().map(|(index, item)| (Step::Index(index), item.value));
        for (step, child) in entries.chain(items) {
            path.push(step);
            search(document, child, path, found);
            path.pop();
        }
    }
}
