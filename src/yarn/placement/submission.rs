//! Follows a submission through the rules, the ACLs, the creation of its queue, and that queue's state and limits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::creation::Creation;
use super::evaluation::{Chosen, Decision, Evaluation};
use super::evaluation_3_3;
use super::queues::Queues;
use super::reading::{Engine, RuleSet};
use super::target::parent_and_leaf;
use crate::access::{AclKind, Answer, Asker, Node, Tone};
use crate::placement::{Placement, RuleOutcome, TraceStep};
use crate::words::{capitalized, count};
use crate::xml::Include;
use crate::yarn::access::{Enforcement, PRIORITY_ACL, PriorityAcl, dynamic_node, listed_node};
use crate::yarn::catalogue::Template;
use crate::yarn::{Config, Hadoop, PREFIX, QueueKind, State, java};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    #[serde(flatten)]
    pub asker: Asker,
    /// The queue that it asks for. None is the same as `default`.
    pub queue: Option<String>,
    /// The application's name, or for YuniKorn its id.
    pub name: Option<String>,
    pub priority: Option<i32>,
    /// YuniKorn's application tags, such as `namespace`.
    #[serde(default)]
    pub tags: BTreeMap<String, String>,
    /// For YuniKorn: whose pod, of the same namespace and application id, is already running.
    #[serde(default)]
    pub earlier: Option<Asker>,
}

/// A ResourceManager's queues and pending applications, as submissions change them.
#[derive(Clone, Debug)]
pub struct Simulation<'c> {
    config: &'c Config,
    rules: Arc<RuleSet>,
    queues: Queues,
    /// The authorizer learns lists at a refresh, so it knows none of the queues from this index on.
    refreshed: usize,
    /// The users of the applications, by queue path.
    pending: HashMap<Arc<str>, Vec<String>>,
}

/// Where a submission lands on a ResourceManager that has no applications.
pub fn place(config: &Config, submission: &Submission) -> Placement {
    Simulation::new(config).submit(submission)
}

impl Submission {
    pub(super) fn requested(&self) -> &str {
        self.queue.as_deref().unwrap_or("default")
    }

    pub(super) fn application(&self) -> &str {
        self.name.as_deref().unwrap_or("N/A")
    }
}

impl<'c> Simulation<'c> {
    /// Just after a refresh to the file, with the live ResourceManager's dynamic queues if there is one.
    pub fn new(config: &'c Config) -> Self {
        let (rules, queues) = (Arc::new(RuleSet::of(config)), Queues::after_refresh(config));
        Self { config, rules, refreshed: queues.len(), queues, pending: HashMap::new() }
    }

    /// The same ResourceManager after a refresh to another file.
    #[cfg(test)]
    pub fn refreshed(self, config: &Config) -> Simulation<'_> {
        let mut next = Simulation { pending: self.pending, ..Simulation::new(config) };
        for (queue, _) in self.queues.dynamic() {
            next.queues.keep(&self.queues[queue].path, self.queues[queue].kind == QueueKind::Leaf);
        }
        Simulation { refreshed: next.queues.len(), ..next }
    }

    /// An accepted application stays pending, and counts against later ones.
    pub fn submit(&mut self, submission: &Submission) -> Placement {
        let mut placement = Placement::default();
        let landing = self
            .run_rules(submission, &mut placement)
            .and_then(|chosen| self.admit(submission, chosen, &mut placement));
        let is_in_doubt = placement.remarks.iter().any(|remark| remark.tone == Tone::Caution);
        match landing {
            Ok(queue) => {
                let path = self.queues[queue].path.clone();
                self.pending.entry(path.clone()).or_default().push(submission.asker.user.clone());
                placement.headline =
                    format!("Lands in {path}{}", if placement.created { ", which it creates" } else { "" });
                (placement.accepted, placement.queue) = (Some(true), Some(path.to_string()));
            }
            Err(clause) => {
                (placement.accepted, placement.created, placement.headline) = (Some(false), false, "Refused".into());
                placement.reason = format!("{} {}.", placement.reason, capitalized(&clause)).trim_start().into();
            }
        }
        if is_in_doubt {
            (placement.accepted, placement.headline) = (None, "Cannot be known from the file".into());
        }
        placement
    }

    /// Writes the trace, and how the queue was chosen as the reason. Errors here and below are clauses.
    fn run_rules(&self, submission: &Submission, placement: &mut Placement) -> Result<Option<Chosen>, String> {
        let (config, rules, requested) = (self.config, &*self.rules, submission.requested());
        placement.trace =
            rules.rules.iter().enumerate().map(|(index, listed)| TraceStep::not_tried(index, listed)).collect();
        let overrides = rules.overrides;
        let is_3_3 = config.context.hadoop == Hadoop::V3_3;
        let applies = is_3_3 || overrides || requested == "default";
        if let Some(path) = config
            .rule_file()
            .filter(|path| applies && !matches!(config.context.includes.get(path), Some(Include::Text(_))))
        {
            placement.remarks.push(Tone::Caution.remark(format!("The rules are in {path}, which has not been read.")));
        }
        for engine in &rules.engines {
            if let Engine::Class(class) = engine {
                placement
                    .remarks
                    .push(Tone::Caution.remark(format!("The placement engine {class} may choose another queue.")));
            }
            let mut evaluation = Evaluation::new(&self.queues, submission);
            for (index, listed) in
                rules.rules.iter().enumerate().filter(|(_, listed)| applies && rules.reads(engine, listed.source))
            {
                let decision = match &listed.meaning {
                    Ok(mapping) if is_3_3 => evaluation_3_3::decide(mapping, &self.queues, submission, overrides),
                    Ok(mapping) => evaluation.decide(mapping),
                    Err(fault) => Decision::Reject(format!("it cannot be read: {fault}")),
                };
                placement.trace[index] = decision.traced(index, listed);
                match decision {
                    Decision::NoMatch(_) | Decision::Next(_) => {}
                    Decision::GiveUp(_) => break,
                    Decision::Reject(clause) => return Err(format!("rule {} decides: {clause}", index + 1)),
                    Decision::Place(chosen, clause) => {
                        placement.reason = format!("Rule {} decides: {clause}.", index + 1);
                        return Ok(Some(chosen));
                    }
                }
            }
        }
        let were_tried = placement.trace.iter().any(|step| step.outcome != RuleOutcome::NotTried);
        placement.reason = match (rules.rules.is_empty(), were_tried || applies) {
            (true, _) => {
                format!("There are no placement rules, so it goes to the queue that it asks for, {requested}.")
            }
            (false, true) => format!("No rule places it, so it goes to the queue that it asks for, {requested}."),
            (false, false) => {
                format!("It asks for {requested}, and the rules do not override a queue other than default.")
            }
        };
        Ok(None)
    }

    fn admit(
        &mut self,
        submission: &Submission,
        chosen: Option<Chosen>,
        placement: &mut Placement,
    ) -> Result<usize, String> {
        let (config, asker, requested) = (self.config, &submission.asker, submission.requested());
        let is_3_3 = config.context.hadoop == Hadoop::V3_3;
        // The submission keeps its own spelling if that is the chosen leaf's name, and 3.3 keeps only that name.
        let stated = match &chosen {
            Some(chosen) if requested.to_lowercase() == chosen.leaf.to_lowercase() => requested.into(),
            Some(chosen) if is_3_3 => chosen.leaf.clone(),
            Some(chosen) => chosen.path(),
            None => requested.into(),
        };
        let name = chosen.as_ref().filter(|_| !is_3_3).map_or(stated.clone(), Chosen::path);
        let target = self.target(&name, chosen.as_ref())?;

        let (path, nodes) = match &target {
            Ok(queue) => (self.queues[*queue].path.clone(), self.existing_nodes(&self.queues[*queue].path)),
            Err(creation) => {
                let names = creation.names.iter().map(|(name, _)| name.as_str());
                let path = [&*self.queues[creation.under].path].into_iter().chain(names).collect::<Vec<_>>().join(".");
                (path.as_str().into(), [self.existing_nodes(&path), self.new_nodes(creation)].concat())
            }
        };
        let enforcement = Enforcement::of(config);
        let answer =
            placement.access.insert(enforcement.applied_to(Answer::walk(&nodes, &path, asker, AclKind::Submit)));
        match answer.allowed {
            Some(false) if target.as_ref().is_ok_and(|&queue| queue >= self.refreshed) => {
                return Err(format!(
                    "no list above {path} admits {}, and a template's counts again only after a refresh",
                    asker.user
                ));
            }
            Some(false) => return Err(answer.reason.trim_end_matches('.').into()),
            Some(true) if enforcement == Enforcement::On => {}
            Some(true) => placement.remarks.push(Tone::Info.remark(enforcement.sentence())),
            None => placement.remarks.push(Tone::Caution.remark(enforcement.sentence())),
        }
        if enforcement != Enforcement::Off {
            if target.is_err() && chosen.is_none() && !name.starts_with("root.") {
                return Err(format!("a request creates a queue only by its full path, {path}"));
            }
            self.check_priority(&stated, submission)?;
        }

        placement.created = target.is_err();
        let queue = target.or_else(|creation| self.queues.create(config, &creation))?;
        self.check_route(queue, chosen.as_ref())?;
        self.check_state_and_limits(queue, &asker.user).map(|()| queue)
    }

    /// The queue of that name, or what must be created.
    fn target(&self, name: &str, chosen: Option<&Chosen>) -> Result<Result<usize, Creation>, String> {
        let (queues, is_3_3) = (&self.queues, self.config.context.hadoop == Hadoop::V3_3);
        match (queues.find(name), chosen) {
            (Some(queue), _) if queues[queue].kind == QueueKind::Reservable => {
                let inner = format!("{name}-default");
                queues
                    .find(&inner)
                    .map(Ok)
                    .ok_or(format!("the queue {name} is reservable, and {}", queues.why_not_found(&inner)))
            }
            (Some(queue), _) => Ok(Ok(queue)),
            (None, Some(chosen)) => queues
                .creation(self.config, chosen.parent.as_deref(), &chosen.leaf)
                .map(Err)
                .map_err(|fault| match queues.is_ambiguous(name) {
                    true => format!("Hadoop 3.3 goes by the leaf's name alone, and {}", queues.why_not_found(name)),
                    false => fault,
                }),
            (None, None) if is_3_3 => Err(queues.why_not_found(name)),
            (None, None) => self.creation(name).map(Err),
        }
    }

    fn check_priority(&self, stated: &str, submission: &Submission) -> Result<(), String> {
        let Some(queue) = self.queues.find(stated).filter(|&queue| queue < self.refreshed) else { return Ok(()) };
        let path = &self.queues[queue].path;
        let listed = self.queues[queue].dynamic.then(|| self.queues.as_listed(self.config));
        let acl = PriorityAcl::at(listed.as_ref().unwrap_or(self.config), &Config::key(path, PRIORITY_ACL));
        match self.queues[queue].kind {
            QueueKind::Leaf => acl.admit(self.config, &submission.asker, submission.priority),
            _ => Ok(()),
        }
        .map_err(|fault| format!("the priority ACL of {path} {fault}"))
    }

    /// Whether the queue can be reached in the way that the submission came.
    fn check_route(&self, queue: usize, chosen: Option<&Chosen>) -> Result<(), String> {
        let held = &self.queues[queue];
        if held.kind != QueueKind::Leaf {
            return Err(format!("the queue {} is a parent, and only leaves take applications", held.path));
        }
        if !held.dynamic || self.queues.template_of(queue) != Template::Legacy {
            return Ok(());
        }
        match chosen.map(|chosen| chosen.parent.as_deref().and_then(|parent| self.queues.find(parent))) {
            None => Err(format!("only a placement rule can send an application to {}", held.path)),
            Some(parent) if parent != held.parent => Err(format!("that name is already taken by {}", held.path)),
            Some(_) => Ok(()),
        }
    }

    fn check_state_and_limits(&self, queue: usize, user: &str) -> Result<(), String> {
        let held = &self.queues[queue];
        let grown = self.queues.dynamic().next().map(|_| self.queues.as_listed(self.config));
        let config = grown.as_ref().unwrap_or(self.config);
        let (id, path) = (
            self.queues.lineage(queue).find_map(|queue| config.tree.find(&self.queues[queue].path)).unwrap_or(0),
            &held.path,
        );
        if let Some(stopped) = config.tree.lineage(id).filter(|&id| config.own_state(id) == Some(State::Stopped)).last()
        {
            return Err(format!("the queue {} is stopped", config.tree[stopped].path));
        }
        let parallel_limits =
            [format!("{PREFIX}user.{user}.max-parallel-apps"), format!("{PREFIX}user.max-parallel-apps")];
        let is_unreadable = match parallel_limits.map(|key| config.get(&key)) {
            [Some(own), _] => java::parse_plain_int(&own).is_none(),
            [None, general] => general.is_some_and(|value| java::parse_int(&value).is_none()),
        };
        if is_unreadable {
            return Err(format!("the ResourceManager fails on {user}'s max-parallel-apps, which is not a number"));
        }
        let of_cluster = config.get(&format!("{PREFIX}maximum-applications")).and_then(|value| java::parse_int(&value));
        let in_queue = self.pending.get(path).map_or(&[][..], Vec::as_slice);
        let is_unlimited =
            held.dynamic && self.queues.template_of(queue) == Template::Legacy && config.context.hadoop > Hadoop::V3_3;
        let limits = config.amounts()[id].applications.filter(|_| !is_unlimited);
        let rooms = [
            ("the cluster".into(), "", of_cluster, self.pending.values().map(Vec::len).sum()),
            (format!("the queue {path}"), "", limits.map(|limits| limits.total), in_queue.len()),
            (
                format!("the queue {path}"),
                " from one user",
                limits.map(|limits| limits.per_user),
                in_queue.iter().filter(|other| *other == user).count(),
            ),
        ];
        for (holder, whose, limit, taken) in rooms {
            if let Some(limit) = limit.map(|limit| usize::try_from(limit).unwrap_or(0)).filter(|&limit| taken >= limit)
            {
                return Err(format!("{holder} takes at most {}{whose}", count(limit, "application")));
            }
        }
        Ok(())
    }

    pub(crate) fn queues(&self) -> &Queues {
        &self.queues
    }

    pub(crate) fn creation(&self, path: &str) -> Result<Creation, String> {
        let (parent, leaf) = parent_and_leaf(path);
        self.queues.creation(self.config, parent, leaf)
    }

    /// The queues on the way from root to `path` whose lists the authorizer knows.
    pub(crate) fn existing_nodes(&self, path: &str) -> Vec<Node> {
        let prefixes = path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([path]);
        let known = prefixes.filter_map(|prefix| self.queues.at_path(prefix)).filter(|&queue| queue < self.refreshed);
        let node = |queue: usize| match self.queues[queue].listed {
            Some(id) => Some(listed_node(self.config, id)),
            None => {
                let (parent, name) = self.queues[queue].path.rsplit_once('.').filter(|_| self.queues[queue].dynamic)?;
                Some(dynamic_node(self.config, parent, name, self.queues.template_of(queue)))
            }
        };
        known.filter_map(node).collect()
    }

    /// The lists that judge the submission that creates these queues. In 3.3 there are none.
    pub(crate) fn new_nodes(&self, creation: &Creation) -> Vec<Node> {
        let mut parent = self.queues[creation.under].path.clone();
        let node = |(name, template): &(String, Template)| {
            let node = dynamic_node(self.config, &parent, name, *template);
            parent = node.path.clone();
            node
        };
        creation.names.iter().filter(|_| self.config.context.hadoop > Hadoop::V3_3).map(node).collect()
    }
}
