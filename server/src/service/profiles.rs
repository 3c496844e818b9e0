//! Named sets of capacities. Applying one only makes a draft, which then goes the way of any other.
//!
//! A job that runs unattended applies what was saved, so saving and deleting take the right to apply alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use queuewright_app::api::ProfileBackend;
use queuewright_app::protocol::{Actor, NewProfile, ProfileList, ProfileSummary, Refusal, Role};
use queuewright_core::workbench::yarn::{Config, check};
use queuewright_core::workbench::{Obstacle, Scheduler, Severity, quoted};

use super::{Service, refusal};
use crate::files::Content;

const MOST_PROFILES: usize = 50;
const LONGEST_NAME: usize = 64;

/// A file with a profile's capacities.
pub struct Switched {
    pub text: String,
    /// For the revision.
    pub note: String,
}

pub fn no_profile(name: &str) -> String {
    format!("There is no profile {}", quoted(name))
}

impl Service {
    /// `stored` is read with the surroundings of `current`, since an earlier version may be a browser's refused text.
    fn read_for_profiles(&self, stored: &Content, current: &Content) -> Result<Config> {
        ensure!(self.source.scheduler() == Scheduler::Yarn, "Profiles are for YARN's capacities");
        let context = Arc::new(self.source.context(&current.text_to_mend()));
        Config::read(stored.text()?, context).context("The file cannot be read")
    }

    fn file_for_profiles(&self) -> Result<Config> {
        let current = self.source.read()?;
        self.read_for_profiles(&current, &current)
    }

    fn find_profile(&self, name: &str) -> Result<()> {
        ensure!(self.store.has_profile(name)?, no_profile(name));
        Ok(())
    }

    /// `current` is the file as it was just read.
    pub fn switch_to(&self, name: &str, current: &Content, overwrites: bool) -> Result<Result<Switched, Obstacle>> {
        self.find_profile(name)?;
        self.switch(name, &self.read_for_profiles(current, current)?, overwrites)
    }

    fn switch(&self, name: &str, config: &Config, overwrites: bool) -> Result<Result<Switched, Obstacle>> {
        let switch = match self.store.profiles()?.0.switch(name, config, overwrites) {
            Ok(switch) => switch,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let note = format!("Profile {name}. {}", switch.remark.unwrap_or_default()).trim_end().into();
        Ok(Ok(Switched { text: config.edit(&switch.edits, None)?.text().to_string(), note }))
    }

    fn profile_list(&self) -> Result<ProfileList> {
        let (file, (profiles, summaries)) = (self.file_for_profiles()?, self.store.profiles()?);
        let as_of_now = |summary: ProfileSummary| match profiles.switch(&summary.name, &file, false) {
            Ok(switch) => ProfileSummary { is_in_file: switch.edits.is_empty(), ..summary },
            Err(Obstacle { reason, can_overwrite }) => {
                ProfileSummary { obstacle: Some(reason), can_overwrite, ..summary }
            }
        };
        let summaries = summaries.into_iter().map(as_of_now).collect();
        Ok(ProfileList { profiles: summaries, scope: profiles.scope(), edited_since: profiles.edited_since(&file) })
    }

    fn all_barred_by(&self, Refusal(reason): Refusal) -> Result<ProfileList> {
        let barred = |summary| ProfileSummary { obstacle: Some(reason.clone()), ..summary };
        Ok(ProfileList {
            profiles: self.store.profiles()?.1.into_iter().map(barred).collect(),
            ..ProfileList::default()
        })
    }

    fn keep_profile(&self, actor: &Actor, NewProfile { name, text, edits_for }: NewProfile) -> Result<ProfileList> {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c));
        ensure!(
            is_plain
                && name.starts_with(char::is_alphanumeric)
                && !name.ends_with(' ')
                && name.chars().count() <= LONGEST_NAME,
            "A profile's name has 1 to {LONGEST_NAME} letters, digits, spaces and - _ . and begins with a letter or a digit"
        );
        let file = self.file_for_profiles()?;
        let draft = text
            .map(|text| Config::read(text, file.context.clone()))
            .transpose()
            .context("The draft cannot be read")?;
        let wanted = draft.as_ref().unwrap_or(&file);
        let paths = |config: &Config| config.tree.ids().map(|id| config.tree[id].path.clone()).collect::<BTreeSet<_>>();
        ensure!(
            paths(wanted) == paths(&file),
            "The draft adds or removes queues, which a profile cannot. Apply it first"
        );
        let first_error =
            |config: &Config| check(config, None).into_iter().find(|found| found.severity == Severity::Error);
        // Found now, and not by the job that applies it at night.
        if let Some(error) = draft.as_ref().and_then(first_error).filter(|_| first_error(&file).is_none()) {
            bail!("The draft has an error. {}", error.message);
        }
        self.store.save_profile(&name, &actor.name, |profiles| {
            profiles.save(&name, wanted, &file, edits_for)?;
            ensure!(profiles.0.len() <= MOST_PROFILES, "There are {MOST_PROFILES} profiles. Delete one first");
            Ok(())
        })?;
        self.audit(actor, "profile", "saved", &name);
        self.profile_list()
    }
}

impl ProfileBackend for Service {
    fn profiles(&self, actor: &Actor) -> Result<ProfileList, Refusal> {
        actor.require(Role::Viewer)?;
        self.profile_list().map_err(refusal)
    }

    fn save_profile(&self, actor: &Actor, new: NewProfile) -> Result<ProfileList, Refusal> {
        self.may_apply_alone(actor)?;
        self.keep_profile(actor, new).map_err(refusal)
    }

    fn delete_profile(&self, actor: &Actor, name: &str) -> Result<ProfileList, Refusal> {
        self.may_apply_alone(actor)?;
        self.find_profile(name).and_then(|()| self.store.delete_profile(name)).map_err(refusal)?;
        self.audit(actor, "profile", "deleted", name);
        // It is gone, so a broken file must not make this look like a failure.
        self.profile_list().or_else(|fault| self.all_barred_by(refusal(fault))).map_err(refusal)
    }

    fn profile_draft(&self, actor: &Actor, name: &str, base: &str, overwrites: bool) -> Result<String, Refusal> {
        self.may_change(actor, Role::Editor)?;
        let draft = || -> Result<String> {
            let stored = self.store.content(base)?.context("That version of the file is no longer kept")?;
            self.find_profile(name)?;
            let config = self.read_for_profiles(&stored, &self.source.read()?)?;
            Ok(self.switch(name, &config, overwrites)??.text)
        };
        draft().map_err(refusal)
    }
}
