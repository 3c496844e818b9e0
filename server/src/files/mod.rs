//! Configuration files on disk: reading them with their surroundings, and changing them with care.

mod content;
mod hold;
mod locked;
mod rule_file;
mod surroundings;
mod version;

pub use content::Content;
pub use hold::Hold;
pub use locked::{Busy, LockedFile, why_unwritable};
pub use surroundings::Surroundings;
pub use version::KnownVersion;
