//! What the review says of the other ResourceManagers' copies, and the choices that an emergency needs.

use queuewright_core::workbench::{Confirmation, listed};

use crate::protocol::{Copies, CopyState, OVERWRITE_MIRRORS, SKIP_UNREACHABLE_MIRRORS, Step, StepState};

/// Each with its icon.
pub fn checks(copies: &Copies) -> Vec<(&'static str, String)> {
    let unseen =
        copies.unseen.iter().map(|unseen| ("error danger", format!("{} Name it with --mirror", unseen.headline)));
    let mirrors = copies.mirrors.iter().map(|mirror| {
        let mark = match mirror.state {
            CopyState::InStep => "check ok",
            CopyState::Behind | CopyState::Busy => "warn warn",
            CopyState::Differs | CopyState::Unreachable => "error danger",
        };
        (mark, mirror.headline.trim_end_matches('.').into())
    });
    unseen.chain(mirrors).collect()
}

pub fn confirmations(copies: &Copies) -> Vec<Confirmation> {
    let named = |state: CopyState| {
        let mirrors = copies.mirrors.iter().filter(|mirror| mirror.state == state);
        Some(listed(mirrors.map(|mirror| &mirror.location))).filter(|names| !names.is_empty())
    };
    let unseen = copies.unseen.as_ref().map(|_| "the standby's copy of the file".to_owned());
    let left_out = listed(named(CopyState::Unreachable).into_iter().chain(unseen));
    let skip = (!left_out.is_empty()).then(|| Confirmation {
        id: SKIP_UNREACHABLE_MIRRORS,
        sentence: format!(
            "This is an emergency: apply without {left_out}. A failover is unsafe until every copy has this change."
        ),
    });
    let overwrite = named(CopyState::Differs).map(|names| Confirmation {
        id: OVERWRITE_MIRRORS,
        sentence: format!("This apply overwrites the changes in {names}. Its bytes are kept in the data directory."),
    });
    skip.into_iter().chain(overwrite).collect()
}

pub fn planned_step(copies: &Copies) -> Option<Step> {
    let reached = copies.mirrors.iter().filter(|mirror| mirror.state != CopyState::Unreachable);
    let output: Vec<String> = reached.map(|mirror| mirror.location.clone()).collect();
    (!output.is_empty()).then(|| Step {
        name: "Write the mirrors".into(),
        state: StepState::Waiting,
        output,
        millis: None,
    })
}
