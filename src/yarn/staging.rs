//! Changes that a running scheduler takes only in stages: stop the queues that go, wait for their applications, apply.

use std::sync::Arc;

use super::checks::check;
use super::config::Config;
use super::context::Context;
use super::kind::QueueKind;
use super::live::State;

use crate::edit::{Edit, EditError};
use crate::finding::Finding;
use crate::tree::QueueId;

/// The topmost queues that `draft` removes or turns into parents, and that the live scheduler has not finished with.
pub fn must_drain(base: &Config, draft: &Config) -> Vec<String> {
    let Some(live) = &base.context.live else { return Vec::new() };
    let goes = |id: QueueId| match draft.tree.find(&base.tree[id].path) {
        Some(kept) => {
            live.queues.get(&*base.tree[id].path).is_some_and(|queue| queue.leaf) && draft.kind(kept) != QueueKind::Leaf
        }
        None => base.tree[id].parent.is_some_and(|parent| draft.tree.find(&base.tree[parent].path).is_some()),
    };
    let paths = base.tree.ids().skip(1).filter(|&id| goes(id)).map(|id| base.tree[id].path.to_string());
    paths.filter(|path| base.stoppage(path).is_some()).collect()
}

/// The findings of `draft` as a refresh from `base`, made once the queues of [`must_drain`] have stopped.
pub fn check_in_stages(draft: &Config, base: &Config) -> Vec<Finding> {
    let queues = must_drain(base, draft);
    let drained = || {
        let mut live = base.context.live.clone()?;
        for top in &queues {
            for queue in live.subtree(top).map(|(path, _)| path.clone()).collect::<Vec<_>>() {
                live.queues.entry(queue).and_modify(|queue| (queue.state, queue.applications) = (State::Stopped, 0));
            }
        }
        let context = Arc::new(Context { live: Some(live), ..Context::clone(&draft.context) });
        let read = |config: &Config| Config::new(config.document.clone(), context.clone()).ok();
        read(draft).zip(read(base))
    };
    match (!queues.is_empty()).then(drained).flatten() {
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

/// `config` with a `RUNNING` for each of `paths` that it lets run and the live scheduler has stopped.
///
/// The scheduler keeps a queue stopped until a file says otherwise: leaving out `STOPPED` is not enough.
pub fn starting<'p>(config: &Config, paths: impl IntoIterator<Item = &'p str>) -> Result<Config, EditError> {
    let is_stopped = |path: &&str| {
        config.context.live.as_ref().and_then(|live| live.queues.get(*path)).is_some_and(|q| q.state != State::Running)
    };
    config.with_running(paths.into_iter().filter(is_stopped))
}

/// The file that takes the scheduler from `current` back to what `old` meant. It is `old` where that is enough.
pub fn restoring(old: &Config, current: &Config) -> Result<Config, EditError> {
    let stays_stopped = |&id: &QueueId| {
        let state = || match &current.context.live {
            Some(live) => Some(live.queues.get(&*old.tree[id].path)?.state),
            None => Some(current.state(current.tree.find(&old.tree[id].path)?)),
        };
        state().is_some_and(|state| state != State::Running)
    };
    let started = old.with_running(old.tree.ids().filter(stays_stopped).map(|id| &*old.tree[id].path))?;
    started.edit(&stop_keys(&started, current), None)
}

impl Config {
    /// A dynamic queue is not in the tree, and goes by the nearest queue that is.
    fn with_running<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<Self, EditError> {
        let lacks_the_word = |path: &&str| {
            let mut lineage = std::iter::successors(Some(*path), |path| Some(path.rsplit_once('.')?.0));
            let runs = lineage.find_map(|path| self.tree.find(path)).is_some_and(|id| self.state(id) == State::Running);
            runs && self.get(&Self::key(path, "state")).is_none()
        };
        let edits = paths.filter(lacks_the_word).map(|path| Edit::set(Self::key(path, "state"), "RUNNING"));
        self.edit(&edits.collect::<Vec<_>>(), None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Severity;
    use crate::yarn::fixtures::xml;
    use crate::yarn::{LiveQueue, LiveTree, PREFIX};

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
