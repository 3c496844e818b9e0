//! What the pipeline is asked to do.

use queuewright_app::protocol::Refresh;

use super::{BACK_UP, READ_BACK, REFRESH, START, WRITE, Waivers};
use crate::files::Content;

/// An apply, or with no draft, refreshes alone.
pub struct Job {
    pub draft: Option<Draft>,
    pub refreshes: Vec<Refresh>,
    /// The ids of the confirmations that the admin has agreed to. `None` agrees to any.
    pub confirmed: Option<Vec<String>>,
}

pub struct Draft {
    pub body: Body,
    /// The version that the target must still have.
    pub base: Option<String>,
    /// The bytes of that version, if known, to show how the target has changed.
    pub base_content: Option<Content>,
    pub note: String,
    /// The reason for applying in spite of errors.
    pub force: Option<String>,
    pub waivers: Waivers,
}

pub enum Body {
    /// From a browser: encoded like the file that it replaces, and no file that it names is opened.
    Text(String),
    /// From a user of this machine: written as it is.
    File(Content),
    /// From the Queuewright that this file is a mirror of, which has checked it: written as it is, and not passed on.
    Copy(Content),
}

impl Job {
    pub fn is_copy(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| matches!(draft.body, Body::Copy(_)))
    }

    pub fn expected_steps(&self) -> Vec<&'static str> {
        let mut steps = vec![START];
        if self.draft.is_some() {
            steps.extend([BACK_UP, WRITE]);
        }
        if self.refreshes.contains(&Refresh::Queues) {
            steps.extend([REFRESH, READ_BACK]);
        }
        steps.extend(self.acl_refreshes().map(Refresh::title));
        steps
    }

    /// In the order in which they run.
    pub fn acl_refreshes(&self) -> impl Iterator<Item = Refresh> {
        Refresh::ACLS.into_iter().filter(|refresh| self.refreshes.contains(refresh))
    }
}
