//! What YuniKorn hashes to tell one queue text from another.

use std::borrow::Cow;

pub(super) const MARKER: &str = "checksum: ";
const HIDDEN_BYTES: usize = MARKER.len() + 64;

/// The bytes whose SHA-256, in upper-case hex, `/ws/v1/config` shows. YuniKorn leaves out what it takes for an earlier
/// checksum, even in a comment, and may cut a character in two when it does.
pub fn checksummed(queue_text: &str) -> Cow<'_, [u8]> {
    let mut rest = queue_text.as_bytes();
    let Some(after) = queue_text.split(MARKER).nth(1) else { return rest.into() };
    let hidden = [MARKER, after.trim_end_matches('\n')].concat().into_bytes();
    let hidden = &hidden[..hidden.len().min(HIDDEN_BYTES)];
    let mut kept = Vec::with_capacity(rest.len());
    while let Some((&byte, others)) = rest.split_first() {
        rest = rest.strip_prefix(hidden).unwrap_or_else(|| {
            kept.push(byte);
            others
        });
    }
    kept.into()
}
