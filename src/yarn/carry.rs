//! Carries a draft over onto a file that changed under it.

use similar::TextMerge;

use super::changes::changed_keys;
use super::config::Config;
use crate::change::Carried;
use crate::edit::{Edit, EditError};

/// `disk` with the changes that turn `base` into `draft`.
pub fn carry_over(base: &Config, draft: &Config, disk: &Config) -> Result<Carried<Config>, EditError> {
    let loses_its_queue = |key: &str, changer: &Config, other: &Config| {
        let owner = changer.tree.owner(key).map(|(id, _)| &*changer.tree[id].path);
        owner.is_some_and(|path| base.tree.find(path).is_some() && other.tree.find(path).is_none())
    };
    let stranded =
        changed_keys(base, disk).filter(|key| base.document.get(key).is_none() && loses_its_queue(key, disk, draft));
    let stranded: Vec<&str> = stranded.collect();
    let edit = |key: &str| draft.document.get(key).map_or(Edit::unset(key), |value| Edit::set(key, value));
    let by_key =
        disk.edit(&changed_keys(base, draft).chain(stranded.iter().copied()).map(edit).collect::<Vec<_>>(), None)?;
    let clashes = |key: &&str| [base, draft].iter().all(|side| side.document.get(key) != disk.document.get(key));
    let overridden = changed_keys(base, draft)
        .filter(|key| clashes(key) || (draft.document.get(key).is_some() && loses_its_queue(key, draft, disk)));
    let overridden = overridden.chain(stranded).map(String::from).collect();

    let merge = TextMerge::from_lines(base.document.text(), draft.document.text(), disk.document.text());
    let by_line =
        (!merge.is_conflicted()).then(|| Config::read(merge.to_string(), disk.context.clone()).ok()).flatten();
    Ok(match by_line.filter(|by_line| changed_keys(by_line, &by_key).next().is_none()) {
        Some(config) => Carried { config, overridden, whole: true },
        None => {
            // Nothing is left behind of a draft that its values alone make.
            let by_values = base.edit(&changed_keys(base, draft).map(edit).collect::<Vec<_>>(), None);
            Carried { config: by_key, overridden, whole: by_values.is_ok_and(|config| config.text() == draft.text()) }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yarn::fixtures::config;

    #[test]
    fn both_sides_changes_are_kept_and_clashes_are_named() {
        let base = config(&[("a", "1"), ("b", "1"), ("c", "1")]);
        let draft = config(&[("a", "2"), ("b", "2"), ("c", "1")]);
        let carried = carry_over(&base, &draft, &config(&[("a", "1"), ("b", "3"), ("c", "3")])).unwrap();
        assert_eq!(carried.config.text(), config(&[("a", "2"), ("b", "2"), ("c", "3")]).text());
        assert_eq!(carried.overridden, ["yarn.scheduler.capacity.b"]);
    }

    #[test]
    fn a_key_added_to_a_queue_that_the_other_side_removed_is_a_clash() {
        let base = config(&[("root.queues", "a,b")]);
        let (removed, added) = (config(&[("root.queues", "b")]), config(&[("root.queues", "a,b"), ("root.a.k", "1")]));
        for (draft, disk) in [(&removed, &added), (&added, &removed)] {
            let carried = carry_over(&base, draft, disk).unwrap();
            assert_eq!(carried.overridden, ["yarn.scheduler.capacity.root.a.k"]);
            assert_eq!(carried.config.document.get(&carried.overridden[0]), draft.document.get(&carried.overridden[0]));
        }
    }

    #[test]
    fn edits_of_neighbouring_lines_lose_nothing() {
        let [base, draft, disk] = [["1", "1"], ["2", "1"], ["1", "3"]].map(|[a, b]| config(&[("a", a), ("b", b)]));
        assert!(carry_over(&base, &draft, &disk).unwrap().whole);
    }

    #[test]
    fn a_comment_in_the_draft_comes_along() {
        let base = config(&[("a", "1"), ("b", "1"), ("c", "1")]);
        let commented = |config: &Config| config.text().replacen('\n', "\n<!-- why -->\n", 1);
        let draft = Config::read(commented(&base), Default::default()).unwrap();
        let disk = config(&[("a", "1"), ("b", "1"), ("c", "3")]);
        assert_eq!(*carry_over(&base, &draft, &disk).unwrap().config.text(), commented(&disk));
    }
}
