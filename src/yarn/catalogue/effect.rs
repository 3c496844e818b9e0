//! The value that a property has in effect, and where it comes from.

use super::keys::Parts;
use super::spec::{Inheritance, Scope};
use crate::model::{Hadoop, Input, QueueId, Source, Template};
use crate::yarn::{Config, PREFIX, java};

pub type Effect = (Option<String>, Source);

/// Whether a flag of the catalogue is true, by its own key or its default.
pub fn is_on(config: &Config, key: &str) -> bool {
    let default = || Parts::of(key).and_then(|parts| parts.spec.default(config.context.hadoop)) == Some("true");
    config.get(key).and_then(|value| java::parse_bool(&value)).unwrap_or_else(default)
}

pub fn in_effect(config: &Config, key: &str, parts: &Parts) -> Effect {
    let lookup = Lookup { config, parts };
    let queue = config.tree.find(parts.queue).filter(|_| parts.template.is_none());
    let found = match (queue, parts.spec.field) {
        (Some(0), "capacity") if parts.name.is_empty() || config.context.hadoop > Hadoop::V3_1 => {
            Some((Some("100".into()), Source::Default))
        }
        (Some(0), "accessible-node-labels") => None,
        (Some(queue), "maximum-applications") if config.overrules_applications(queue) => lookup.inherited(queue),
        (Some(queue), "default-application-lifetime") => lookup.default_lifetime(queue),
        (Some(queue), _) => {
            lookup.in_resource_list(queue).or_else(|| lookup.at(key, Source::Here)).or_else(|| lookup.inherited(queue))
        }
        (None, _) => lookup.at(key, Source::Here).or_else(|| lookup.templated()).or_else(|| lookup.global()),
    };
    found.unwrap_or_else(|| (parts.spec.default(config.context.hadoop).map(String::from), Source::Default))
}

fn effect_of(config: &Config, key: &str) -> Option<Effect> {
    Some(in_effect(config, key, &Parts::in_file(config, key)?))
}

struct Lookup<'a> {
    config: &'a Config,
    parts: &'a Parts<'a>,
}

impl Lookup<'_> {
    /// The value of `key`, unless the scheduler takes it for not set.
    fn at(&self, key: &str, source: Source) -> Option<Effect> {
        let (config, spec) = (self.config, self.parts.spec);
        let site = config.context.site.get(key);
        if spec.scope == Scope::SiteOnly {
            return site.map(|site| (Some(site.value.clone()), Source::Site));
        }
        let value = config.get(key)?;
        let value = match (spec.input, spec.inheritance) {
            (Input::Flag, _) => java::parse_bool(&value)?.to_string(),
            (_, Inheritance::ParentIfNegative(_)) if java::trim(&value).starts_with('-') => return None,
            _ => value.into_owned(),
        };
        let is_from_site = site.is_some_and(|site| site.is_final || config.document.get(key).is_none());
        Some((Some(value), if is_from_site { Source::Site } else { source }))
    }

    fn at_ancestor(&self, ancestor: QueueId) -> Option<Effect> {
        let path = &self.config.tree[ancestor].path;
        self.at(&Config::key(path, self.parts.field), Source::Ancestor(path.to_string()))
    }

    /// `maximum-allocation` overrides the keys for memory and vcores.
    fn in_resource_list(&self, queue: QueueId) -> Option<Effect> {
        self.parts.field.strip_prefix("maximum-allocation-").filter(|_| self.config.context.hadoop >= Hadoop::V3_3)?;
        let key = Config::key(&self.config.tree[queue].path, "maximum-allocation");
        Some((Some(self.config.get(&key)?.into_owned()), Source::Key(key)))
    }

    fn global(&self) -> Option<Effect> {
        let Inheritance::Global(field) = self.parts.spec.inheritance else { return None };
        let key = [PREFIX, field].concat();
        Parts::of(&key).filter(|global| global.is_in(self.config.context.hadoop))?;
        self.at(&key, Source::Global(key.clone()))
    }

    fn inherited(&self, queue: QueueId) -> Option<Effect> {
        let (config, spec) = (self.config, self.parts.spec);
        let mut ancestors = config.tree.lineage(queue).skip(1);
        let borrowed = |key: &str, source: Source| {
            effect_of(config, key).map(|(value, from)| (value, if from == Source::Here { source } else { from }))
        };
        match spec.inheritance {
            Inheritance::None => None,
            Inheritance::Global(_) => self.global(),
            Inheritance::Computed => {
                let limits = config.amounts()[queue].applications;
                Some((limits.map(|limits| limits.total.to_string()), Source::Computed))
            }
            Inheritance::Union => Some((Some(if queue == 0 { "*" } else { " " }.into()), Source::Default)),
            Inheritance::Queue => {
                let key = Config::key(self.parts.queue, spec.field);
                borrowed(&key, Source::Key(key.clone()))
            }
            Inheritance::Parent if spec.field == "accessible-node-labels" => {
                ancestors.filter(|&ancestor| ancestor != 0).find_map(|ancestor| self.at_ancestor(ancestor))
            }
            Inheritance::Parent if spec.field == "default-node-label-expression" => {
                let heirs = config.tree.lineage(queue).take_while(|&heir| has_parents_labels(config, heir));
                heirs.filter_map(|heir| config.tree[heir].parent).find_map(|parent| self.at_ancestor(parent))
            }
            Inheritance::ParentIfNegative(Some(cluster)) => {
                let nearest = |id: QueueId| self.in_resource_list(id).or_else(|| self.at_ancestor(id));
                let inherited = ancestors.find_map(nearest).filter(|_| config.context.hadoop >= Hadoop::V3_3);
                inherited.or_else(|| borrowed(cluster, Source::Global(cluster.into())))
            }
            Inheritance::Parent | Inheritance::ParentIfNegative(None) => {
                ancestors.find_map(|ancestor| self.at_ancestor(ancestor))
            }
        }
    }

    fn default_lifetime(&self, queue: QueueId) -> Option<Effect> {
        let seconds = |effect: &Effect| effect.0.as_deref().and_then(java::parse_long);
        let key = |queue: QueueId, field| Config::key(&self.config.tree[queue].path, field);
        let maximum = seconds(&effect_of(self.config, &key(queue, "maximum-application-lifetime"))?)?;
        let from_parent = || {
            let parent = self.config.tree[queue].parent?;
            let (_, source) = self.config.tree.lineage(parent).find_map(|ancestor| self.at_ancestor(ancestor))?;
            let effect = (self.default_lifetime(parent)?.0, source);
            seconds(&effect).is_some_and(|inherited| inherited <= maximum).then_some(effect)
        };
        let chosen = self.at(&key(queue, self.parts.field), Source::Here).or_else(from_parent);
        let positive = chosen.filter(|effect| seconds(effect).is_none_or(|seconds| seconds > 0));
        positive.or_else(|| (maximum > 0).then(|| (Some(maximum.to_string()), Source::Computed)))
    }

    /// For a flexible template: a wider template, or what a created queue gets without one.
    fn templated(&self) -> Option<Effect> {
        let (kind, field) = (self.parts.template.filter(|&kind| kind != Template::Legacy)?, self.parts.field);
        let keys = self.config.template_prefixes(self.parts.queue, kind).into_iter().map(|prefix| prefix + field);
        let created = match field {
            "capacity" => Some("1w"),
            "user-limit-factor" => Some("-1"),
            "maximum-am-resource-percent" => Some("1"),
            _ => None,
        };
        let wider = keys.into_iter().find_map(|key| self.at(&key, Source::Key(key.clone())));
        wider.or_else(|| Some((Some(created?.into()), Source::Default)))
    }
}

/// The labels that a queue may use. `None` is all of them.
pub fn accessible_labels(config: &Config, queue: QueueId) -> Option<Vec<String>> {
    let mut below_root = config.tree.lineage(queue).filter(|&id| id != 0);
    let list = below_root.find_map(|id| config.field(id, "accessible-node-labels"))?;
    let labels = list.split(',').map(java::trim).filter(|label| !label.is_empty());
    labels.map(|label| (label != "*").then(|| label.to_owned())).collect()
}

fn has_parents_labels(config: &Config, queue: QueueId) -> bool {
    let Some(parent) = config.tree[queue].parent else { return false };
    match (accessible_labels(config, queue), accessible_labels(config, parent)) {
        (Some(own), Some(parents)) => parents.iter().all(|label| own.contains(label)),
        (own, parents) => own == parents,
    }
}
