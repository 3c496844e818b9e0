//! Taking a running ResourceManager to a file: the stages, reading it back, its refusals, and the way back.

mod read_back;
mod remote_error;
mod staging;
mod templates;
mod undo;

pub use read_back::{Differences, Running, Shown, ShownPartition, differences, observe, unexpanded};
pub use remote_error::{refusal_in_words, remote_message};
pub use staging::{
    Drained, QueueChange, check_after_draining, check_in_stages, fates, must_drain, restoring, starting, stop_keys,
};
pub use templates::is_template;
pub use undo::undoing;
