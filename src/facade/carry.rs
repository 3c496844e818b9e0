//! Carries a draft over with the admin's choices.

use super::config::{Config, Own};
use crate::carry::{self, Carried, Choices, carry_over};
use crate::error::{EditError, refuse};
use crate::model::Edit;
use crate::text::listed;
use crate::xml::Property;

/// `disk` with the changes that turn `base` into `draft`. The draft loses the clashes that `yielded` names.
pub fn carry_over_yielding(sides: [&Config; 3], yielded: &[String]) -> Result<Carried<Config>, EditError> {
    carried(sides, Choices::yielding(yielded))
}

/// The same for another cluster's file: `[old, new, onto]`. All else in which `onto` differs from `old` stays.
///
/// `has_layout` is false if `old` or `new` was imported: it then lacks comments that the change never removed.
pub fn promote(sides: [&Config; 3], has_layout: bool, yielded: &[String]) -> Result<Carried<Config>, EditError> {
    let carried = carried(sides, Choices::yielding(yielded).between_clusters(has_layout))?;
    Ok(Carried { config: with_final_marks(sides[0], sides[1], carried.config)?, ..carried })
}

/// A merge of values alone loses them.
fn with_final_marks(old: &Config, new: &Config, result: Config) -> Result<Config, EditError> {
    let mark = |config: &Config, key: &str| Some(config.yarn()?.document.property(key)?.is_final);
    let Some(changed) = new.yarn() else { return Ok(result) };
    let is_lost = |one: &Property| {
        mark(old, one.key).unwrap_or_default() != one.is_final && mark(&result, one.key) == Some(!one.is_final)
    };
    let (made, lifted): (Vec<_>, Vec<_>) = changed.document.properties().filter(is_lost).partition(|one| one.is_final);
    if !lifted.is_empty() {
        refuse!(
            "{} is no longer final after the change. Remove that mark by hand first.",
            listed(lifted.iter().map(|one| one.key))
        );
    }
    let keys: Vec<String> = made.into_iter().map(|one| one.key.into()).collect();
    if keys.is_empty() { Ok(result) } else { result.edit(&[Edit::MakeFinal { keys }], None) }
}

fn carried([base, draft, disk]: [&Config; 3], choices: Choices) -> Result<Carried<Config>, EditError> {
    match (&base.own, &draft.own, &disk.own) {
        (Own::Yarn(base), Own::Yarn(draft), Own::Yarn(disk)) => {
            let Carried { config, overridden, whole } = carry_over([base, draft, disk], choices)?;
            Ok(Carried { config: config.into(), overridden, whole })
        }
        (Own::YuniKorn(base), Own::YuniKorn(draft), Own::YuniKorn(own)) => {
            let Carried { config, overridden, whole } = carry_over([base, draft, own], choices)?;
            Ok(Carried { config: Config::of_yunikorn(config, disk.context.clone()), overridden, whole })
        }
        _ => refuse!("The files are not for the same scheduler."),
    }
}

/// See [`carry::without_edits_since`]. `None` if the two sets of edits are too tangled to tell apart.
pub(super) fn without_edits_since(earlier: &Config, base: &Config, draft: &Config) -> Option<Config> {
    match (&earlier.own, &base.own, &draft.own) {
        (Own::Yarn(earlier), Own::Yarn(base), Own::Yarn(draft)) => {
            Some(carry::without_edits_since(earlier, base, draft).ok()?.into())
        }
        (Own::YuniKorn(earlier), Own::YuniKorn(base), Own::YuniKorn(own)) => {
            Some(Config::of_yunikorn(carry::without_edits_since(earlier, base, own).ok()?, draft.context.clone()))
        }
        _ => None,
    }
}
