//! Finds the queue text in a file: the whole of it, or one value of a ConfigMap or of Helm's values.

use crate::read_error::ReadError;
use crate::yaml::{Document, Kind, NodeId, Path, Step};

pub const UNIQUE_IDS: &str = "admissionController.filtering.generateUniqueAppId";
pub const POLICY_GROUP: &str = "service.policyGroup";

const HELM_MAP: &str = "yunikornDefaults";
const OLD_HELM_KEY: &str = "configuration";
/// The later one wins.
pub const MAP_NAMES: [&str; 2] = ["yunikorn-defaults", "yunikorn-configs"];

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
    /// A binary key that wins over the plain queue text, and where it is written.
    binary: Option<(String, usize)>,
}

impl Wrapper {
    /// `None` for a bare file. Of several places, it takes the one whose queues the scheduler would use.
    pub fn find(document: &Document) -> Result<Option<Self>, ReadError> {
        if document.roots.first().is_some_and(|&root| document.entry(root, "partitions").is_some()) {
            return Ok(None);
        }
        let places = |group: Option<&str>| {
            let mut found = Vec::new();
            for (index, &root) in document.roots.iter().enumerate() {
                search(document, root, group, &mut vec![Step::Index(index)], &mut found);
            }
            found
        };
        // The scheduler merges its two maps key by key.
        let mut found = places(None);
        let winner = |key: &str| {
            MAP_NAMES.iter().rev().find_map(|name| {
                let map = found.iter().find(|wrapper| wrapper.name.as_ref().is_some_and(|own| own.0 == *name))?;
                Some((map.settings.clone(), document.field(document.find(&map.settings)?, key)?))
            })
        };
        let group = winner(POLICY_GROUP).and_then(|(_, value)| document.string(value));
        let settings = winner(UNIQUE_IDS).map(|(map, _)| map);
        if group.is_some() {
            found = places(group);
        }
        let rank = |wrapper: &Self| {
            let name = MAP_NAMES.iter().position(|known| wrapper.name.as_ref().is_some_and(|name| name.0 == *known));
            let has_queues = wrapper.binary.is_some() || document.find(&wrapper.queues).is_some();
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
            Some(Self { binary: Some((name, at)), .. }) if !name.to_ascii_lowercase().ends_with(".gz") => {
                Err(ReadError::at(
                    &document.text,
                    at,
                    format!(
                        "YuniKorn reads the binary key {name} as empty queues, and runs its built-in ones, which are open to all. Remove it."
                    ),
                ))
            }
            Some(Self { binary: Some((_, at)), key, .. }) => Err(ReadError::at(
                &document.text,
                at,
                format!(
                    "The queues are gzipped in {key}.gz, and a manifest cannot be edited through that. Open the live \
                     ConfigMap instead, or unpack the value with base64 -d | gunzip."
                ),
            )),
            best => Ok(best.map(|best| Self { settings: settings.unwrap_or(best.settings), ..best })),
        }
    }

    /// `path` leads to the mapping of settings. A `group` overrides the one that it names.
    fn at(document: &Document, holder: Holder, path: Path, group: Option<&str>) -> Self {
        let group = group.or_else(|| document.string(document.field(document.find(&path)?, POLICY_GROUP)?));
        let key = format!("{}.yaml", group.unwrap_or("queues"));
        Self { holder, queues: joined(&path, &key), settings: path, key, name: None, binary: None }
    }
}

pub(super) fn looks_like_queues(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("partitions:"))
}

fn joined(path: &[Step], key: &str) -> Path {
    [path, &[key.into()]].concat()
}

fn search(document: &Document, node: NodeId, group: Option<&str>, path: &mut Path, found: &mut Vec<Wrapper>) {
    /// Nobody keeps more in one file, and each costs a walk from the top.
    const MOST_PLACES: usize = 1000;
    if matches!(document.nodes[node].kind, Kind::Alias(_) | Kind::Scalar(_)) || found.len() >= MOST_PLACES {
        return;
    }
    let text = |node: NodeId, key: &str| document.string(document.field(node, key)?);
    let has_old_key = text(node, OLD_HELM_KEY).is_some_and(looks_like_queues);
    if text(node, "kind") == Some("ConfigMap") {
        let mut wrapper = Wrapper::at(document, Holder::ConfigMap, joined(path, "data"), group);
        let name = document.field(node, "metadata").and_then(|metadata| document.entry(metadata, "name"));
        wrapper.name = name.and_then(|name| Some((document.string(name.value)?.into(), name.lead)));
        let binary = document.field(node, "binaryData").map(|map| document.entries(map)).unwrap_or_default();
        let is_of_queues = |name: &str| name.rsplit_once('.').is_some_and(|(key, _)| key == wrapper.key);
        let entry = binary.iter().find(|entry| is_of_queues(document.name(entry)));
        wrapper.binary = entry.map(|entry| (document.name(entry).into(), entry.lead));
        found.push(wrapper);
    } else if has_old_key || document.entry(node, HELM_MAP).is_some() {
        let mut wrapper = Wrapper::at(document, Holder::Helm, joined(path, HELM_MAP), group);
        if has_old_key
            && document.find(&wrapper.queues).and_then(|node| document.string(node)).is_none_or(str::is_empty)
        {
            wrapper.queues = joined(path, OLD_HELM_KEY);
        }
        found.push(wrapper);
    } else if document.entry(node, "queues.yaml").is_some() {
        found.push(Wrapper::at(document, Holder::ConfigMap, path.clone(), group));
    } else {
        let entries = document.entries(node).into_iter().map(|entry| (document.name(&entry).into(), entry.value));
        let items = document.items(node).into_iter().enumerate().map(|(index, item)| (Step::Index(index), item.value));
        for (step, child) in entries.chain(items) {
            path.push(step);
            search(document, child, group, path, found);
            path.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::UNIQUE_IDS;
    use crate::edit::Edit;
    use crate::yunikorn::Config;

    const QUEUES: &str = "'partitions: [{name: default, queues: [{name: root, submitacl: ann}]}]'";

    fn map(name: &str, data: &str) -> String {
        format!("---\nkind: ConfigMap\nmetadata:\n  name: yunikorn-{name}\ndata:\n{data}")
    }

    #[test]
    fn each_key_is_taken_from_the_map_that_wins_for_it() {
        let configs =
            |value: &str| map("configs", &format!("  service.policyGroup: prod\n  {UNIQUE_IDS}: \"{value}\"\n"));
        let defaults =
            map("defaults", &format!("  queues.yaml: {}\n  prod.yaml: {QUEUES}\n", QUEUES.replace("ann", "bob")));
        let config = Config::read(defaults.clone() + &configs("false"), Default::default()).unwrap();
        assert_eq!((config.get("root.submitacl"), config.setting(UNIQUE_IDS)), (Some("ann"), Some("false")));
        let mended = config.edit(&[Edit::set(format!("settings.{UNIQUE_IDS}"), "true")], None).unwrap();
        assert_eq!(*mended.text(), defaults + &configs("true"));
    }

    #[test]
    fn a_binary_key_that_blanks_the_queues_is_a_located_error() {
        let text = map("configs", &format!("  queues.yaml: {QUEUES}\nbinaryData:\n  queues.yaml.bak: eA==\n"));
        let error = Config::read(text, Default::default()).unwrap_err();
        assert_eq!((error.line, error.message.contains("queues.yaml.bak")), (8, true));
    }
}
