//! Runs one rule as Hadoop 3.3 does: only fixed shapes have variables, and the first match decides.

use super::evaluation::{Chosen, Decision};
use super::queues::Queues;
use super::rule::{Mapping, Subject};
use super::target::parent_and_leaf;
use crate::model::Submission;
use crate::yarn::QueueKind;

/// Both sides are decisions: the error is one that is reached early.
type Decided<T> = Result<T, Decision>;

pub(super) fn decide(mapping: &Mapping, queues: &Queues, submission: &Submission, overrides: bool) -> Decision {
    match choose(mapping, queues, submission).map(|chosen| Decision::unless_named(chosen, submission, overrides)) {
        Ok(Decision::Place(chosen, _)) if chosen.leaf.is_empty() => {
            Decision::Reject("no secondary group has a queue, and Hadoop 3.3 then fails or never answers".into())
        }
        Ok(decision) | Err(decision) => decision,
    }
}

fn choose(mapping: &Mapping, queues: &Queues, submission: &Submission) -> Decided<Chosen> {
    let user = submission.asker.user.as_str();
    let groups = || match &submission.asker.groups[..] {
        [] => Err(Decision::Reject("it needs the user's groups, and Hadoop 3.3 rejects a user who has none".into())),
        groups => Ok(groups),
    };
    let group = |variable: &str| -> Decided<Option<&str>> {
        let (primary, others) = groups()?.split_at(1);
        let secondary = || others.iter().find(|group| **group != primary[0] && queues.find(group).is_some());
        Ok(if variable == "%primary_group" { primary.first() } else { secondary() }.map(String::as_str))
    };
    let (parent, leaf) = parent_and_leaf(mapping.target().unwrap_or_default());
    let no_secondary = || Decision::GiveUp("it matches, but no secondary group has a queue".into());
    let leaf = match (mapping.subject, mapping.matches.as_deref(), parent, leaf) {
        (Subject::Application, Some("%application"), _, "%application") => submission.application(),
        (Subject::Application, Some(name), ..) if name == "%application" || name == submission.application() => leaf,
        (Subject::User, None, Some(variable @ ("%primary_group" | "%secondary_group")), "%user") => {
            return under_group(queues, group(variable)?.ok_or_else(no_secondary)?, user);
        }
        (Subject::User, None, _, "%user") => user,
        (Subject::User, name, _, "%primary_group" | "%secondary_group") if name.is_none_or(|name| name == user) => {
            // A rule for every user goes on with no name at all, and fails later.
            group(leaf)?.or((name.is_none() && parent.is_some()).then_some("")).ok_or_else(no_secondary)?
        }
        (Subject::User, name, ..) if name.is_none_or(|name| name == user) => leaf,
        (Subject::Group, Some(name), ..) if groups()?.iter().any(|group| group == name) => {
            if leaf == "%user" {
                user
            } else {
                leaf
            }
        }
        (subject, name, ..) => return Err(Decision::no_match(subject, name.unwrap_or_default())),
    };
    if parent.is_none() && queues.is_ambiguous(leaf) {
        return Err(Decision::Reject(format!("it matches, but {}", queues.why_not_found(leaf))));
    }
    if mapping.subject == Subject::Application {
        return Ok(Chosen { parent: parent.map(String::from), leaf: leaf.into() });
    }
    let parent = match parent.filter(|parent| !parent.is_empty()) {
        Some(parent) => {
            let parent = found(queues, parent)?;
            if queues[parent].kind != QueueKind::LegacyAutoCreating {
                found(queues, &format!("{}.{leaf}", queues[parent].path))?;
            }
            parent
        }
        None => {
            queues[found(queues, leaf)?].parent.ok_or(Decision::Reject("it chooses root, which is a parent".into()))?
        }
    };
    Ok(Chosen { parent: Some(queues[parent].path.to_string()), leaf: leaf.into() })
}

fn found(queues: &Queues, name: &str) -> Decided<usize> {
    queues.find(name).ok_or_else(|| Decision::GiveUp(format!("it matches, but {}", queues.why_not_found(name))))
}

fn under_group(queues: &Queues, group: &str, user: &str) -> Decided<Chosen> {
    let parent = &queues[found(queues, group)?];
    let path = format!("{}.{user}", parent.path);
    match (queues.kind_of(&path), parent.kind) {
        (Some(QueueKind::Leaf), QueueKind::Parent) | (_, QueueKind::LegacyAutoCreating) => {
            Ok(Chosen { parent: Some(parent.path.to_string()), leaf: user.into() })
        }
        _ => Err(Decision::Reject(format!(
            "it matches, but {path} is not a leaf, and {} does not create queues",
            parent.path
        ))),
    }
}
