//! Hadoop's XML configuration format: read as Hadoop reads it, and edited by splices.

mod anatomy;
mod document;
mod dtd;
mod encoding;
mod layout;
mod reader;
mod restore;
mod rewrite;
mod syntax;
#[cfg(test)]
mod tests;

pub use document::{Document, Include, Includes, Property, ReadError};
pub(crate) use document::{Origin, Unread};
pub use encoding::{decode, encode};
pub use reader::includes_named;
pub(crate) use rewrite::Op;

pub const MAX_FILE_BYTES: usize = 64 << 20;
