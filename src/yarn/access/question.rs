//! "Can this user submit to, or administer, this queue?"

use super::enforcement::{ADMINS, Enforcement};
use crate::access::{AclKind, Answer, Question, Remark, Tone};
use crate::yarn::placement::{Simulation, Submission};
use crate::yarn::{Config, QueueKind, State};

/// The queue ACLs' answer and its path, with remarks on whatever else could change the outcome.
pub fn ask(config: &Config, question: &Question) -> Answer {
    let Question { asker, kind, queue: name } = question;
    let scheduler = Simulation::new(config);
    let queues = scheduler.queues();
    let existing = queues.find(name);
    if existing.is_none() && !name.starts_with("root.") {
        return Answer::no_queue(crate::words::capitalized(&queues.why_not_found(name)) + ".");
    }
    let path = existing.map_or(name.as_str(), |queue| &queues[queue].path);
    let creation = existing.is_none().then(|| scheduler.creation(path));
    let mut nodes = scheduler.existing_nodes(path);
    if let Some(Ok(creation)) = &creation {
        nodes.extend(scheduler.new_nodes(creation));
    }
    let mut answer = Enforcement::of(config).applied_to(Answer::walk(&nodes, path, asker, *kind));

    match creation {
        Some(Ok(_)) => {
            answer.remarks.push(Tone::Info.remark(format!("{path} is not in the file: a submission creates it.")))
        }
        Some(Err(_)) => {
            answer.headline += if answer.allowed == Some(true) { ", but there is no such queue" } else { "" };
            answer
                .remarks
                .push(Tone::Caution.remark(format!("There is no queue {path}. These are its ancestors' lists.")));
        }
        None => {}
    }
    if answer.deciding_step().is_some_and(|step| step.is_template) {
        answer.remarks.push(Tone::Caution.remark(
            "A template's list admits the submission that creates the queue, and then nobody until the next refresh.",
        ));
    }
    if let Some(unread) = config.document.unread.first() {
        answer
            .remarks
            .push(Tone::Caution.remark(format!("Hadoop also loads {}, which may change these lists.", unread.what)));
    }
    let is_cluster_admin =
        config.cluster_admins().admits(asker).is_some() && Enforcement::of(config) != Enforcement::Assumed;
    let user = &asker.user;
    match (kind, answer.allowed) {
        (AclKind::Administer, Some(false)) if is_cluster_admin => answer.remarks.push(
            Tone::Caution
                .remark(format!("{ADMINS} admits {user}, who may therefore kill any application all the same.")),
        ),
        (AclKind::Submit, Some(false)) if is_cluster_admin => {
            answer
                .remarks
                .push(Tone::Info.remark(format!("{ADMINS} admits {user}, but that gives no right to submit.")));
        }
        (AclKind::Submit, Some(true) | None) => match existing.map(|queue| &queues[queue]) {
            Some(queue) if !matches!(queue.kind, QueueKind::Leaf | QueueKind::Reservable) => {
                let state = queue.listed.map(|id| config.state(id)).filter(|state| *state != State::Running);
                let stopped = if state.is_some() { "stopped " } else { "" };
                answer
                    .remarks
                    .push(Tone::Info.remark(format!("{path} is a {stopped}parent. Applications go to leaves.")));
            }
            _ => answer.remarks.extend(of_a_submission(&scheduler, question, path)),
        },
        _ => {}
    }
    answer
}

/// What becomes of a real submission that names the queue.
fn of_a_submission(scheduler: &Simulation, question: &Question, path: &str) -> Option<Remark> {
    let user = &question.asker.user;
    let submission = Submission { asker: question.asker.clone(), queue: Some(path.into()), ..Submission::default() };
    let placement = scheduler.clone().submit(&submission);
    Some(match (placement.accepted?, placement.queue) {
        (true, Some(queue)) if queue == path => {
            Tone::Fine.remark(format!("The queue takes applications, and no placement rule sends {user} elsewhere."))
        }
        (true, Some(queue)) => Tone::Caution.remark(format!("A placement rule sends {user} to {queue} instead.")),
        _ => Tone::Caution.remark(format!("A submission to it is refused all the same. {}", placement.reason)),
    })
}
