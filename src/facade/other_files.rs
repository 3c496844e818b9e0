//! Says what a text is, if it is no configuration of its scheduler at all. A syntax error would mislead there.

use std::sync::Arc;

use crate::error::EditError;
use crate::model::Scheduler;
use crate::xml::Document;
use crate::yarn;
use crate::yunikorn;

/// For a text that could not be read. `None` if it is a configuration with a fault.
pub fn other_kind(text: &str, scheduler: Scheduler) -> Option<String> {
    let start = text.trim_start_matches('\u{feff}').trim_start();
    match scheduler {
        Scheduler::Yarn if start.starts_with('<') => fair_scheduler_kind(text),
        Scheduler::Yarn => yarn::exchanged_kind(text).or_else(|| {
            let mut marks = start.chars().filter(|c| !c.is_whitespace());
            let is_json = matches!([marks.next(), marks.next()], [Some('{'), Some('"')] | [Some('['), Some('{')]);
            let syntax = if is_json { "JSON" } else { yunikorn::looks_like_queues(text).then_some("YAML")? };
            Some(format!(
                "This is {syntax}, and not a capacity-scheduler.xml. If it has YuniKorn's queues, give it a name that \
                 ends in .yaml."
            ))
        }),
        Scheduler::YuniKorn if ["<?xml", "<!--", "<configuration"].iter().any(|xml| start.starts_with(xml)) => {
            let sentence = "This is XML, and not YAML. Queuewright reads a file as YARN's if its name ends in .xml.";
            Some(sentence.into())
        }
        Scheduler::YuniKorn => {
            let own = yunikorn::other_kind(text)?;
            Some(yarn::exchanged_kind(text).unwrap_or(own))
        }
    }
}

/// The XML that a text stands for, if it has YARN's queues in another tool's form. `scheduler` is what its name says.
pub fn imported(text: &str, scheduler: Scheduler) -> Result<Option<yarn::Imported>, EditError> {
    let imported = yarn::Imported::of(text);
    // One manifest may have the queues of both schedulers.
    let is_yunikorns = || yunikorn::looks_like_queues(text) || yunikorn::Config::read(text, Arc::default()).is_ok();
    if scheduler == Scheduler::YuniKorn && !matches!(imported, Ok(None)) && is_yunikorns() {
        Ok(None)
    } else {
        imported
    }
}

fn fair_scheduler_kind(text: &str) -> Option<String> {
    yarn::Config::foreign_kind(&Document::parse(text).ok()?).map(String::from)
}
