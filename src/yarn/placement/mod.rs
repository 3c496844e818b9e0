//! Placement: the rules that choose a submission's queue.

#![expect(dead_code, reason = "the tester and the editor read the rest")]

mod json;
mod queues;
mod reading;
mod rule;
mod target;

pub(crate) use queues::Queues;
pub(crate) use reading::{ENGINES, Engine, FORMAT, JSON_FILE, Listed, RuleSet, Source};
pub(crate) use target::fault_of_target;
