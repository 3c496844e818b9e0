//! Carries a draft over onto a file that changed under it.

use std::collections::HashSet;

use similar::TextMerge;

use super::changes::{changed_keys, changes};
use super::config::Config;
use crate::change::{Carried, Change};
use crate::edit::{Edit, EditError};

/// `disk` with the changes that turn `base` into `draft`.
pub fn carry_over(base: &Config, draft: &Config, disk: &Config) -> Result<Carried<Config>, EditError> {
    let clashes = |key: &&str| [base, draft].iter().all(|side| side.get(key) != disk.get(key));
    let mut overridden: Vec<String> = changed_keys(base, draft).filter(clashes).map(String::from).collect();
    let is_stranded = |key: &&str| {
        let path = disk.owner(key).map(|(queue, _)| &disk.tree()[queue].path);
        path.is_some_and(|path| base.tree().find(path).is_some() && draft.tree().find(path).is_none())
    };
    overridden
        .extend(changed_keys(base, disk).filter(|key| is_stranded(key) && base.get(key).is_none()).map(String::from));
    let theirs: HashSet<String> = changes(base, disk).into_iter().flat_map(|change| change.keys).collect();
    // The edits that revert the base to the draft are the draft's changes. They name queues by the base's paths, so
    // renames and moves come last.
    let mut steps = changes(draft, base);
    steps.sort_by_key(|step| matches!(step.revert[..], [Edit::RenameQueue { .. } | Edit::MoveQueue { .. }]));
    let mut by_meaning = disk.clone();
    for step in &steps {
        let is_list = |key: &&String| base.items(key) + draft.items(key) > 0;
        overridden.extend(step.keys.iter().filter(is_list).filter(|key| theirs.contains(*key)).cloned());
        let is_done = match &step.revert[..] {
            [Edit::Relist { listed, .. }] => by_meaning.queue(&step.subject).is_ok() == *listed,
            [] => {
                return Err(EditError(format!(
                    "{} has both a new path and new limits, which cannot be carried over.",
                    step.subject
                )));
            }
            _ => false,
        };
        by_meaning = match is_done {
            false => {
                let restored = with_queue_of(step, by_meaning, [base, draft], &mut overridden)?;
                restored.edit(&step.revert, Some(draft))?
            }
            // Both sides added the queue, or both deleted it.
            true => {
                let start = Config::key(&step.subject, "");
                let own = draft.values().filter(|(key, _)| key.starts_with(&start));
                by_meaning.edit(&own.map(|(key, value)| Edit::set(key, value)).collect::<Vec<_>>(), Some(draft))?
            }
        };
    }

    let texts = [base, draft, disk].map(Config::text);
    let merge = TextMerge::from_lines(&*texts[0], &*texts[1], &*texts[2]);
    let by_line =
        (!merge.is_conflicted()).then(|| Config::read(merge.to_string(), disk.context.clone()).ok()).flatten();
    Ok(match by_line.filter(|by_line| changed_keys(by_line, &by_meaning).next().is_none()) {
        Some(config) => Carried { config, overridden, whole: true },
        None => Carried { config: by_meaning, overridden, whole: false },
    })
}

/// `config` with the queue that a step changes, put back as the draft has it if the other side deleted it.
fn with_queue_of(
    step: &Change,
    config: Config,
    [base, draft]: [&Config; 2],
    overridden: &mut Vec<String>,
) -> Result<Config, EditError> {
    let Some((partition, queue)) = base.queue(&step.subject).and(draft.queue(&step.subject)).ok() else {
        return Ok(config);
    };
    let partition = &draft.partitions[partition];
    let missing = partition.tree.lineage(queue).take_while(|&id| config.queue(&partition.path(id)).is_err()).last();
    let Some((top, parent)) = missing.and_then(|top| Some((top, partition.tree[top].parent?))) else {
        return Ok(config);
    };
    overridden.extend(step.keys.iter().filter(|key| base.get(key).is_none()).cloned());
    config.restore_queue(&partition.path(parent), &partition.tree[top].name, draft)
}
