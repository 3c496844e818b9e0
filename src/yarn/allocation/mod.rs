//! Who gets a container, and when: a model of the Capacity Scheduler on a virtual clock.
//!
//! It keeps the scheduler's stale caches and its rounding, because they decide who waits. The limits themselves are in
//! `amounts`.

mod activation;
mod cause;
mod caveats;
mod clock;
mod commit;
mod job;
mod moves;
mod nodes;
mod offer;
mod recommend;
mod settings;
mod state;
#[cfg(test)]
mod tests;

pub use cause::Cause;
pub use clock::{Outcome, Played, play};
pub use job::{Job, read_jobs};
pub use nodes::{ClusterNode, equal_nodes};
pub use recommend::{Bounds, Effect, Recommendation, Recommended, recommend};
