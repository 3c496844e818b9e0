//! An apply does only what was reviewed.
