//! What scripts ask about the file. They learn no more of its surroundings than a browser does.

use std::sync::Arc;

use anyhow::{Result, bail};
use queuewright_app::protocol::{Actor, Refusal, Role};
use queuewright_core::workbench::yarn::generated_file;
use queuewright_core::workbench::{
    Answer, Asker, Config, Context, Placement, Question, Remark, Scheduler, Submission, ask, check, place, unreadable,
};
use serde_json::value::RawValue;

use super::answers::{Comparison, Plan, adopt_groups, ensure_partition, tree_json, why_no_start};
use super::{Service, refusal};
use crate::files::Content;

impl Service {
    /// The file's exact bytes as they are now, or as they were at `version` if that is kept.
    pub fn file(&self, actor: &Actor, version: Option<&str>) -> Result<Option<Content>, Refusal> {
        actor.require(Role::Viewer)?;
        match (self.source.read(), version) {
            (Ok(now), Some(version)) if now.version == version => Ok(Some(now)),
            (_, Some(version)) => self.store.content(version).map_err(refusal),
            (now, None) => now.map(Some).map_err(refusal),
        }
    }

    pub fn tree(&self, actor: &Actor, partition: Option<String>) -> Result<Box<RawValue>, Refusal> {
        actor.require(Role::Viewer)?;
        self.running_config(partition).and_then(|config| tree_json(&config)).map_err(refusal)
    }

    pub fn can(&self, actor: &Actor, partition: Option<String>, mut question: Question) -> Result<Answer, Refusal> {
        actor.require(Role::Viewer)?;
        let config = self.running_config(partition).map_err(refusal)?;
        let remark = self.look_up_groups(&mut question.asker);
        let mut answer = ask(&config, &question);
        answer.remarks.extend(remark);
        Ok(answer)
    }

    pub fn place(
        &self,
        actor: &Actor,
        partition: Option<String>,
        mut submission: Submission,
    ) -> Result<Placement, Refusal> {
        actor.require(Role::Viewer)?;
        let config = self.running_config(partition).map_err(refusal)?;
        let remark = self.look_up_groups(&mut submission.asker);
        let mut placement = place(&config, &submission);
        placement.remarks.extend(remark);
        Ok(placement)
    }

    /// `base` is stored content. No file that only `text` names is opened.
    pub fn plan(&self, actor: &Actor, partition: Option<String>, base: &Content, text: &str) -> Result<Plan, Refusal> {
        actor.require(Role::Viewer)?;
        let base_text = base.text_to_mend();
        let context = self.live_context(&base_text, partition);
        let of_owner = generated_file(&base_text, &self.source.location());
        let of_owner = of_owner.filter(|_| self.source.store().is_none() && base_text != text);
        let (old, new) = (Config::read(base_text, context.clone()).ok(), Config::read(text, context));
        let findings = new.as_ref().map_or_else(|fault| vec![unreadable(fault)], |new| check(new, old.as_ref()));
        let mut plan = Comparison::of(old.as_ref(), new.as_ref().ok()).into_plan(findings);
        plan.confirmations.extend(self.unrefreshed_in(text).into_iter().chain(of_owner));
        Ok(plan)
    }

    pub(super) fn live_context(&self, stored_text: &str, partition: Option<String>) -> Arc<Context> {
        let live = self.sight().live.clone();
        let cluster = live.as_ref().map(|live| live.cluster.clone()).unwrap_or_default();
        let context = self.source.context(stored_text);
        Arc::new(Context { live, cluster, partition: partition.or(context.partition), ..context })
    }

    fn running_config(&self, partition: Option<String>) -> Result<Config> {
        let content = self.source.read()?;
        // A page makes do with what can be read of the surroundings, and says so. A script must get no guess.
        let text = self.source.config(&content)?.text();
        let config = Config::read(text.clone(), self.live_context(&text, partition))?;
        ensure_partition(&config)?;
        match why_no_start(&config) {
            Some(why) => bail!("The scheduler would not start on this file: {why}"),
            None => Ok(config),
        }
    }

    fn look_up_groups(&self, asker: &mut Asker) -> Option<Remark> {
        let can_ask = self.source.scheduler() == Scheduler::Yarn;
        let found = (asker.groups.is_empty() && can_ask).then(|| self.source.groups(&asker.user).transpose())?;
        Some(adopt_groups(asker, found, "the parameter group"))
    }
}
