//! The built binary, as an admin runs it: editing, applying and serving.

mod access;
mod applying;
mod editing;
mod faults;
mod real;
mod support;
mod web;
