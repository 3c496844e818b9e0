//! Puts a case to our own checks, and says where the real ResourceManager answered otherwise.

use std::sync::Arc;

use super::case::{Case, QueueFacts, Submitted, Verdict};
use crate::model::{Context, Finding, Hadoop, LiveQueue, LiveTree, Severity, SiteValue, State, is_accepted};
use crate::xml::{Document, Include, includes_named};
use crate::yarn::amounts::Division;
use crate::yarn::scheduler::{Model, Origin};
use crate::yarn::{Amounts, ClusterNode, Config, check};

/// Returns a disagreement with a formatted sentence.
macro_rules! agree {
    ($condition:expr, $($sentence:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($sentence)*));
        }
    };
}

/// The site keys and the nodes. With no nodes the cluster is known to be empty.
pub fn context(case: &Case, hadoop: Hadoop) -> Context {
    let site = case.site.iter().map(|(key, value)| (key.clone(), SiteValue { value: value.clone(), is_final: false }));
    Context { hadoop, site: site.collect(), cluster: ClusterNode::total(&case.nodes), ..Context::default() }
}

pub fn compare(case: &Case, hadoop: Hadoop, verdict: &Verdict) -> Result<(), String> {
    let mut context = context(case, hadoop);
    let mut submitted = verdict.submit_before.iter();
    let mut running: Option<(Config, Vec<Finding>)> = None;
    for (index, step) in case.before.iter().chain([&case.last]).enumerate() {
        let (text, is_last) = (step.text(), index == case.before.len());
        let rule_file = Config::read(&*text, Arc::new(context.clone())).ok().and_then(|config| config.rule_file());
        let named = includes_named(&text).into_iter().chain(rule_file);
        context.includes = Arc::new(named.map(|href| (href, Include::Missing)).collect());
        let is_refused = !verdict.accepted && verdict.refused_before.unwrap_or(case.before.len()) == index;
        let config = match Config::read(text, Arc::new(context.clone())) {
            Ok(config) => config,
            Err(_) if is_refused => return Ok(()),
            Err(error) => return Err(format!("we cannot read it: {error}")),
        };
        let old = running.as_ref().map(|(config, _)| config);
        let findings = check(&config, old);
        if is_last {
            compare_properties(&config.document, verdict)?;
        }
        let is_unchanged = |old: &Config| old.text() == config.text() && verdict.submit_before.is_empty();
        let unchanged = running.as_ref().filter(|(old, _)| is_unchanged(old)).map(|(_, findings)| findings);
        if is_refused {
            agree!(!is_accepted(&findings), "we accept step {index}, and it says: {}", verdict.error);
            agree!(unchanged.is_none_or(|findings| has_error(findings)), "we did not foresee: {}", verdict.error);
            return Ok(());
        }
        let refusal = findings.iter().find(|finding| !is_accepted(std::slice::from_ref(finding)));
        agree!(refusal.is_none(), "it accepts step {index}, and we say: {}", refusal.unwrap().message);
        let false_alarm = unchanged.into_iter().flatten().find(|finding| foresees_refusal(finding));
        agree!(false_alarm.is_none(), "it accepts a refresh, and we said: {}", false_alarm.unwrap().message);

        let results: Vec<&Submitted> =
            submitted.by_ref().take(step.submit.len()).chain(verdict.submit.iter().filter(|_| is_last)).collect();
        let is_stuck = results.iter().any(|result| result.error == "stuck in state NEW");
        if let Some(cause) =
            verdict.crashed.as_deref().filter(|_| is_last || !step.submit.is_empty()).or(is_stuck.then_some("a hang"))
        {
            agree!(has_error(&findings), "we did not foresee: {cause}");
            return Ok(());
        }
        let model = old.map_or_else(|| Model::load(&config, None), |old| Model::refresh(&config, old));
        let live = live_tree(&model, &results);
        if is_last {
            return compare_queues(&config, old, live, verdict);
        }
        // A first refresh with nothing submitted is judged from the two files alone, as `--against` does.
        context.live = (index > 0 || !results.is_empty()).then_some(live);
        running = Some((config, findings));
    }
    Ok(())
}

fn has_error(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error)
}

/// Whether it says that every refresh will fail, even with no queue created in the meantime.
fn foresees_refusal(finding: &Finding) -> bool {
    finding.message.ends_with("refuses every refresh.") && finding.rule != "created-leaves-exceed-parent"
}

fn compare_properties(document: &Document, verdict: &Verdict) -> Result<(), String> {
    let ours = document.values().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
    agree!(verdict.properties.as_ref().is_none_or(|theirs| *theirs == ours), "we read {ours:?}");
    Ok(())
}

/// What the ResourceManager would show, once the file is in force and these submissions have been made.
fn live_tree(model: &Model, results: &[&Submitted]) -> LiveTree {
    let mut live = LiveTree::default();
    let before = model.config.context.live.iter().flat_map(|live| &live.queues);
    for (node, state) in model.nodes.iter().zip(model.states()).filter(|(node, _)| node.is_real()) {
        let (leaf, dynamic, maximum_allocation) =
            (node.is_plain_leaf(), node.origin == Origin::Dynamic, Some(node.allocation.into()));
        live.queues.insert(
            node.path.to_string(),
            LiveQueue { state, leaf, dynamic, maximum_allocation, ..LiveQueue::default() },
        );
    }
    let mut applications: Vec<&str> =
        results.iter().filter(|result| result.accepted).map(|result| &*result.queue).collect();
    for (path, queue) in before.filter(|(_, queue)| queue.leaf) {
        let has_parent =
            path.rsplit_once('.').and_then(|(parent, _)| live.queues.get(parent)).is_some_and(|parent| !parent.leaf);
        if live.queues.get(path).map_or(queue.dynamic && has_parent, |now| now.leaf) {
            applications.extend(std::iter::repeat_n(&**path, queue.applications));
        }
    }
    let idle = results.iter().filter_map(|result| result.created.as_deref());
    for (leaf, count) in applications.into_iter().map(|leaf| (leaf, 1)).chain(idle.map(|leaf| (leaf, 0))) {
        for path in leaf.match_indices('.').map(|(dot, _)| &leaf[..dot]).chain([leaf]) {
            let created = LiveQueue { leaf: path == leaf, dynamic: true, ..LiveQueue::default() };
            let queue = live.queues.entry(path.into()).or_insert(created);
            queue.applications += count;
            let was = model.running.as_ref().and_then(|running| running.queues.get(path)).map(|old| old.state);
            if count > 0 && queue.state == State::Stopped && was != Some(State::Stopped) {
                queue.state = State::Draining;
            }
        }
    }
    live
}

fn compare_queues(config: &Config, running: Option<&Config>, live: LiveTree, verdict: &Verdict) -> Result<(), String> {
    if verdict.queues.is_empty() {
        return Ok(());
    }
    let states = live.queues.clone();
    // The amounts take in the queues that the last submissions created.
    let live = if verdict.submit.is_empty() { config.context.live.clone() } else { Some(live) };
    let config = &config.in_context(Context { live, ..Context::clone(&config.context) });
    let amounts = match running {
        Some(running) => {
            let model = Model::refresh(config, running);
            Division::after_refresh(&model, &config.context.cluster).amounts(&model)
        }
        None => config.amounts().to_vec(),
    };
    for id in config.tree.ids() {
        let path = &*config.tree[id].path;
        let Some(facts) = verdict.queues.get(path) else {
            // A refresh does not attach listed children to a live parent with legacy auto-creation.
            agree!(running.is_some() && has_error(&check(config, running)), "it has no {path}");
            continue;
        };
        let ours = &states[path];
        let is_same_state = (ours.state == State::Running) == (facts.state == State::Running);
        agree!(is_same_state && ours.leaf == facts.leaf, "{path} is {facts:?}, and we have {ours:?}");
        compare_amounts(&amounts[id], facts).map_err(|what| format!("{path}: {what}"))?;
    }
    Ok(())
}

fn compare_amounts(ours: &Amounts, facts: &QueueFacts) -> Result<(), String> {
    for (label, theirs) in &facts.partitions {
        let share = ours.share(label);
        let ours = [
            ("guaranteed", share.guaranteed),
            ("maximum", share.maximum),
            ("application_masters", share.application_master_limit),
        ];
        for (name, ours, theirs) in ours.into_iter().filter_map(|(name, ours)| Some((name, ours, theirs.get(name)?))) {
            let is_close =
                ours.is_some_and(|ours| ours.memory.abs_diff(theirs[0]) <= 1 && ours.vcores.abs_diff(theirs[1]) <= 1);
            agree!(is_close, "{name} in {label:?} is {theirs:?}, and we have {ours:?}");
        }
    }
    let share = ours.share("");
    let shown = share.held_shares();
    for (name, ours, theirs) in
        [("share", shown[0], &facts.absolute_capacity), ("maximum share", shown[1], &facts.absolute_maximum)]
    {
        let is_close =
            |theirs: f64| ours.is_some_and(|ours| (f64::from(ours) - theirs).abs() <= 1e-5 * theirs.abs().max(1.0));
        agree!(theirs.as_f64().is_none_or(is_close), "the {name} is {theirs}, and we have {ours:?}");
    }
    let (total, per_user) = ours.applications.map(|limits| (limits.total, limits.per_user)).unzip();
    for (name, ours, theirs) in [
        ("applications", total, facts.maximum_applications),
        ("applications a user", per_user, facts.user_applications),
    ] {
        agree!(theirs.is_none() || ours == theirs, "it takes {theirs:?} {name}, and we have {ours:?}");
    }
    Ok(())
}
