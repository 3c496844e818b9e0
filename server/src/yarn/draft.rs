//! The server's own check of a draft. It knows every site variable, and tells a browser no value that it was not given.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use queuewright_core::workbench::yarn::LOST_AT_REFRESH;
use queuewright_core::workbench::{Config, Confirmation, Context, Finding, Severity, access_diff, check};

const FILLED_IN: &str = "Once the site files' variables are filled in";

pub struct Draft {
    pub old_text: String,
    pub new_text: String,
    pub whole: Arc<Context>,
    /// What the browser knows. `None` for a user of this machine, who may know it all.
    pub shown: Option<Arc<Context>>,
}

impl Draft {
    pub fn errors(&self) -> Result<Vec<String>> {
        let errors = self.errors_in(&self.whole)?;
        let shown = self.shown.as_ref().filter(|_| !errors.is_empty());
        let shown: Option<HashSet<String>> = shown
            .map(|shown| self.errors_in(shown).unwrap_or_default().into_iter().map(|error| error.message).collect());
        let in_words = |error: Finding| {
            let quotes_no_value = error.rule == LOST_AT_REFRESH.name;
            let message = match quotes_no_value || shown.as_ref().is_none_or(|shown| shown.contains(&error.message)) {
                true => error.message,
                false => format!("{FILLED_IN}, this is an error. `queuewright check` on the server says why."),
            };
            match error.line {
                Some(line) => format!("Line {line}: {message}"),
                None => message,
            }
        };
        Ok(errors.into_iter().map(in_words).collect())
    }

    pub fn confirmations(&self) -> Vec<Confirmation> {
        let mut needed = self.confirmations_in(&self.whole);
        if let Some(shown) = self.shown.as_ref().filter(|_| !needed.is_empty()) {
            let shown = self.confirmations_in(shown);
            for unseen in needed.iter_mut().filter(|one| shown.iter().all(|seen| seen.sentence != one.sentence)) {
                unseen.sentence = format!(
                    "{FILLED_IN}, the draft changes access in a way that the page cannot show ({}). Write the values \
                     out, or use `queuewright apply`.",
                    unseen.id
                );
            }
        }
        needed
    }

    fn read(&self, context: &Arc<Context>) -> Result<(Option<Config>, Config)> {
        let new = Config::read(&*self.new_text, context.clone());
        // A fault in the tree of queues may quote a variable's value.
        let new = new.map_err(|fault| match &self.shown {
            Some(shown) => Config::read(&*self.new_text, shown.clone())
                .map_or_else(anyhow::Error::from, |_| anyhow::anyhow!("{FILLED_IN}, line {} has a fault.", fault.line)),
            None => fault.into(),
        });
        Ok((Config::read(&*self.old_text, context.clone()).ok(), new?))
    }

    fn errors_in(&self, context: &Arc<Context>) -> Result<Vec<Finding>> {
        let (old, new) = self.read(context)?;
        Ok(check(&new, old.as_ref()).into_iter().filter(|finding| finding.severity == Severity::Error).collect())
    }

    fn confirmations_in(&self, context: &Arc<Context>) -> Vec<Confirmation> {
        let Ok((Some(old), new)) = self.read(context) else { return Vec::new() };
        access_diff(&old, &new).confirmations
    }
}
