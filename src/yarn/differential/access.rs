//! Puts a case's access questions and submissions to our walk and our placement.

use std::sync::Arc;

use serde_json::Value;

use super::case::{Case, Submitted, Verdict};
use super::compare::context;
use crate::access::Question;
use crate::model::{AclKind, Hadoop};
use crate::yarn::placement::{Queues, Simulation};
use crate::yarn::{Config, ask, check};

/// Every disagreement.
pub fn compare(case: &Case, hadoop: Hadoop, verdict: &Verdict) -> Vec<String> {
    let context = Arc::new(context(case, hadoop));
    let steps = || case.before.iter().chain([&case.last]);
    let configs: Result<Vec<Config>, _> = steps().map(|step| Config::read(step.text(), context.clone())).collect();
    let Some(configs) = configs.ok().filter(|_| verdict.accepted && verdict.access.len() + verdict.submit.len() > 0)
    else {
        return Vec::new();
    };
    let config = &configs[case.before.len()];
    let mut scheduler = Simulation::new(&configs[0]);
    for (step, next) in case.before.iter().zip(&configs[1..]) {
        step.submit.iter().for_each(|submission| drop(scheduler.submit(&parsed(submission))));
        scheduler = scheduler.refreshed(next);
    }

    let questions = case.last.access.iter().zip(&verdict.access);
    let mut disagreements: Vec<String> =
        questions.filter_map(|(question, theirs)| of_question(config, question, theirs)).collect();
    // A submission is judged as after a start, and the check says where a refresh would give other limits.
    let running = configs.iter().rev().nth(1);
    if running.is_none() || check(config, running).iter().all(|finding| finding.rule != "refresh-differs-from-restart")
    {
        let mut submissions = case.last.submit.iter().zip(&verdict.submit);
        // After one disagreement the two schedulers hold different queues.
        disagreements
            .extend(submissions.find_map(|(submission, theirs)| of_submission(&mut scheduler, submission, theirs)));
    }
    disagreements
}

fn parsed<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn of_question(config: &Config, question: &Value, theirs: &Value) -> Option<String> {
    // We also answer for a path, where the scheduler knows only names and says no to all else.
    let is_named = || Queues::at_start(config).find(question["queue"].as_str().unwrap()).is_some();
    let is_understood = !config.context.hadoop.goes_by_names() || is_named();
    AclKind::BOTH.into_iter().find_map(|kind| {
        let ours = ask(config, &Question { asker: parsed(question), kind, queue: parsed(&question["queue"]) });
        // The authorizer is asked alone here, and only a real submission consults the templates.
        let is_allowed = ours.deciding_step().is_some_and(|step| !step.is_template) && is_understood;
        (theirs[kind.verb()] != is_allowed).then(|| format!("to {question} it says {theirs}, and we: {}", ours.reason))
    })
}

fn of_submission(scheduler: &mut Simulation, submission: &Value, theirs: &Submitted) -> Option<String> {
    let ours = scheduler.submit(&parsed(submission));
    let is_same = ours.accepted == Some(theirs.accepted) && ours.queue.unwrap_or_default() == theirs.queue;
    (!is_same).then(|| format!("to {submission} it says {theirs:?}, and we: {}. {}", ours.headline, ours.reason))
}
