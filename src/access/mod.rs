//! Who may do what, for any scheduler whose lists add up along the path from root and whose administrators may submit.

mod classes;
mod diff;
mod differences;
mod expectation;
mod list;
mod matrix;
mod members;
mod places;
mod summary;
mod tree;
mod voided;
mod walk;

pub use diff::{AccessChange, AccessDiff, Confirmation};
pub use expectation::Expectations;
pub use list::{Acl, AclKind, Asker, Grantee, Principal};
pub use matrix::{Cell, Matrix, MatrixColumn, MatrixFilter, MatrixWindow, Route};
pub use summary::{InEffect, Submitters};
pub use tree::Stored;
pub use walk::{AccessStep, Answer, Question, Remark, Tone};

pub(crate) use classes::{Classes, Holders};
pub(crate) use expectation::{Counterexample, Demand, Landing};
pub(crate) use members::{Members, Part};
pub(crate) use places::PathBudget;
pub(crate) use tree::{AccessTree, List, Node};
pub(crate) use voided::{Closing, voided_lists};
