//! Changes that a running scheduler takes only in stages: stop the queues that go, wait for their applications, apply.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::EditError;
use crate::model::{Context, Edit, Finding, QueueId, State};
use crate::yarn::checks::check;
use crate::yarn::draft::new_paths;
use crate::yarn::{Config, QueueKind};

/// The topmost queues that `draft` removes or turns into parents, and that the live scheduler has not finished with.
pub fn must_drain(base: &Config, draft: &Config) -> Vec<String> {
    let Some(live) = &base.context.live else { return Vec::new() };
    let runs_as_leaf = |id: QueueId| live.queues.get(&*base.tree[id].path).is_some_and(|queue| queue.leaf);
    going(base, draft, runs_as_leaf).filter(|path| base.stoppage(path).is_some()).collect()
}

fn going<'a>(
    base: &'a Config,
    draft: &'a Config,
    is_leaf: impl Fn(QueueId) -> bool + 'a,
) -> impl Iterator<Item = String> {
    let goes = move |&id: &QueueId| match draft.tree.find(&base.tree[id].path) {
        Some(kept) => is_leaf(id) && draft.kind(kept) != QueueKind::Leaf,
        None => base.tree[id].parent.is_some_and(|parent| draft.tree.find(&base.tree[parent].path).is_some()),
    };
    base.tree.ids().skip(1).filter(goes).map(|id| base.tree[id].path.to_string())
}

/// Where no scheduler says which queues run: those that would have to stop, and the findings once they have.
pub fn check_after_draining(draft: &Config, base: &Config) -> (Vec<String>, Vec<Finding>) {
    let queues: Vec<String> = going(base, draft, |id| base.kind(id) == QueueKind::Leaf).collect();
    let stops: Vec<Edit> = queues.iter().map(|queue| Edit::Stop { queue: queue.clone() }).collect();
    // A queue that cannot be stopped keeps its error.
    let findings = check(draft, Some(base.edit(&stops, None).as_ref().unwrap_or(base)));
    (queues, findings)
}

/// What a draft does to a queue that must drain first. A stored format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum QueueChange {
    #[default]
    Retired,
    /// With its new path.
    Renamed(String),
    Moved(String),
    /// It gets a first child, or begins to create queues.
    MadeParent,
}

/// The fate of each of `queues`, as the review tells it.
pub fn fates(base: &Config, draft: &Config, queues: &[String]) -> Vec<QueueChange> {
    let new_paths = new_paths(base, draft);
    let parent = |path: &str| path.rsplit_once('.').map(|(parent, _)| parent.to_owned());
    let fate = |path: &String| match new_paths.get(path.as_str()) {
        _ if draft.tree.find(path).is_some() => QueueChange::MadeParent,
        Some(&new) if parent(new) == parent(path) => QueueChange::Renamed(new.into()),
        Some(&new) => QueueChange::Moved(new.into()),
        None => QueueChange::Retired,
    };
    queues.iter().map(fate).collect()
}

/// A base once `queues` have stopped, in the rest of a draft's `context`.
#[derive(Debug)]
pub struct Drained {
    queues: Vec<String>,
    context: Arc<Context>,
    base: Config,
}

fn drained(base: &Config, queues: Vec<String>, context: &Arc<Context>) -> Option<Config> {
    let mut kept = base.derived.drained.lock().ok()?;
    if let Some(kept) = kept.as_ref().filter(|kept| kept.queues == queues && Arc::ptr_eq(&kept.context, context)) {
        return Some(kept.base.clone());
    }
    let mut live = base.context.live.clone()?;
    for top in &queues {
        for queue in live.subtree(top).map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            live.queues.entry(queue).and_modify(|queue| (queue.state, queue.applications) = (State::Stopped, 0));
        }
    }
    let stopped = Arc::new(Context { live: Some(live), ..Context::clone(context) });
    let base = Config::new(base.document.clone(), stopped).ok()?;
    Some(kept.insert(Drained { queues, context: context.clone(), base }).base.clone())
}

/// The findings of `draft` as a refresh from `base`, made once the queues of [`must_drain`] have stopped.
pub fn check_in_stages(draft: &Config, base: &Config) -> Vec<Finding> {
    let queues = must_drain(base, draft);
    let drained = (!queues.is_empty()).then(|| drained(base, queues, &draft.context)).flatten();
    match drained.and_then(|base| Some((Config::new(draft.document.clone(), base.context.clone()).ok()?, base))) {
        Some((draft, base)) => check(&draft, Some(&base)),
        None => check(draft, Some(base)),
    }
}

/// The `STOPPED` keys that a standby needs for the queues that `draft` removes.
pub fn stop_keys(draft: &Config, base: &Config) -> Vec<Edit> {
    let findings = if draft.context.has_standby { check_in_stages(draft, base) } else { Vec::new() };
    let fixes =
        findings.into_iter().filter(|found| found.rule == "removed-without-stop-key").filter_map(|found| found.fix);
    fixes.flat_map(|fix| fix.edits).collect()
}

/// `config` with the keys that start those of `paths` that it lets run and the live scheduler has stopped, and the
/// dynamic queues beneath them.
///
/// The scheduler keeps a queue stopped until a file says otherwise: leaving out `STOPPED` is not enough.
pub fn starting<'p>(config: &Config, paths: impl IntoIterator<Item = &'p str>) -> Result<Config, EditError> {
    let paths: HashSet<&str> = paths.into_iter().collect();
    let is_meant = |path: &&str| {
        let nearest_listed = config.tree.owner(&Config::key(path, "state")).map_or(0, |(id, _)| id);
        paths.contains(&*config.tree[nearest_listed].path)
    };
    config.edit(&config.starts(config.stopped_queues().iter().map(String::as_str).filter(is_meant)), None)
}

/// The file that takes the scheduler from `current` back to what `old` meant. It is `old` where that is enough.
pub fn restoring(old: &Config, current: &Config) -> Result<Config, EditError> {
    let old = current.context.live.as_ref().map_or_else(|| old.clone(), |live| old.with_live_states(live));
    let started = old.edit(&old.starts(current.stopped_queues().iter().map(String::as_str)), None)?;
    started.edit(&stop_keys(&started, current), None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{LiveQueue, LiveTree, Severity};
    use crate::yarn::PREFIX;
    use crate::yarn::fixtures::xml;

    const BASE: &[(&str, &str)] = &[
        ("root.queues", "a,ab"),
        ("root.a.capacity", "50"),
        ("root.a.queues", "x"),
        ("root.a.x.capacity", "100"),
        ("root.ab.capacity", "50"),
    ];

    fn read(properties: &[(&str, &str)], state_of_a: State) -> Config {
        let queue =
            |(path, state, leaf): (&str, _, _)| (path.into(), LiveQueue { state, leaf, ..LiveQueue::default() });
        let queues = [
            ("root", State::Running, false),
            ("root.a", state_of_a, false),
            ("root.a.x", state_of_a, true),
            ("root.ab", State::Running, true),
        ];
        let live = Some(LiveTree { queues: queues.map(queue).into(), ..LiveTree::default() });
        Config::read(xml(properties), Arc::new(Context { live, ..Context::default() })).unwrap()
    }

    fn errors(findings: Vec<Finding>) -> Vec<&'static str> {
        findings.into_iter().filter(|found| found.severity == Severity::Error).map(|found| found.rule).collect()
    }

    #[test]
    fn only_the_top_of_what_goes_must_drain_and_until_it_has_stopped() {
        let without_a = [("root.queues", "ab"), ("root.ab.capacity", "100")];
        for (state, expected) in [(State::Running, 1), (State::Draining, 1), (State::Stopped, 0)] {
            let (base, draft) = (read(BASE, state), read(&without_a, state));
            assert_eq!(must_drain(&base, &draft), ["root.a"][..expected]);
            assert_eq!(errors(check(&draft, Some(&base))), ["removed-while-running"][..expected]);
            assert_eq!(errors(check_in_stages(&draft, &base)), [""; 0]);
        }
    }

    #[test]
    fn a_kept_base_follows_the_drafts_queues_and_live_tree() {
        let base = read(BASE, State::Running);
        let draft = |pairs| Config::read(xml(pairs), base.context.clone()).unwrap();
        let without_a = [("root.queues", "ab"), ("root.ab.capacity", "100")];
        let without_ab = [("root.queues", "a"), ("root.a.capacity", "100"), BASE[2], BASE[3]];
        for draft in [draft(&without_a), draft(&without_ab), draft(&without_ab)] {
            assert_eq!(errors(check(&draft, Some(&base))), ["removed-while-running"]);
            assert_eq!(errors(check_in_stages(&draft, &base)), [""; 0]);
        }
        assert!(base.derived.loaded.get().is_some());
        assert_eq!(errors(check(&read(&without_a, State::Stopped), Some(&base))), [""; 0]);
    }

    #[test]
    fn a_leaf_drains_before_it_becomes_a_parent_even_if_the_draft_stops_it() {
        let more = [("root.ab.queues", "y"), ("root.ab.y.capacity", "100"), ("root.ab.state", "STOPPED")];
        let draft = read(&[BASE, &more].concat(), State::Running);
        assert_eq!(must_drain(&read(BASE, State::Running), &draft), ["root.ab"]);
    }

    #[test]
    fn a_restore_on_an_ha_pair_keeps_stop_keys_for_the_queues_that_it_removes() {
        let on_pair = |config: Config| {
            Config::read(config.text(), Arc::new(Context { has_standby: true, ..Context::clone(&config.context) }))
                .unwrap()
        };
        let old = on_pair(read(&[("root.queues", "ab"), ("root.ab.capacity", "100")], State::Running));
        let current = on_pair(read(BASE, State::Running));
        let restored = restoring(&old, &current).unwrap();
        assert_eq!(restored.document.get(&format!("{PREFIX}root.a.x.state")), Some("STOPPED"));
        assert_eq!(must_drain(&current, &restored), ["root.a"]);
        assert_eq!(errors(check_in_stages(&restored, &current)), [""; 0]);
    }

    #[test]
    fn a_restore_starts_what_was_stopped_since_and_is_otherwise_the_old_bytes() {
        let stopped = [BASE, &[("root.a.state", "STOPPED")]].concat();
        let restored = restoring(&read(BASE, State::Stopped), &read(&stopped, State::Stopped)).unwrap();
        let state = |queue: &str| restored.document.get(&format!("{PREFIX}root.{queue}.state"));
        assert_eq!(["a", "a.x", "ab"].map(state), [Some("RUNNING"), Some("RUNNING"), None]);

        let (old, current) = (read(&stopped, State::Running), read(BASE, State::Running));
        assert_eq!(restoring(&old, &current).unwrap().text(), old.text());
    }
}
