//! The JSON in the database, which must open in every later release: add only fields that have a default.
//!
//! These types are its own, so that a field of a live type can be renamed. SQL reads some of the fields too.

use queuewright_core::model::{Observation, Verdict};
use queuewright_protocol::{Ending, Notice, Outcome, Run, Step, StepKind, StepState, Trouble};
use serde::{Deserialize, Serialize};

/// Gives a live type a stored twin with the same fields. A field after `each` is a list or an option of other twins.
macro_rules! record {
    ($record:ident for $live:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* } $(each { $($many:ident: $holder:ty,)* })?) => {
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $record {
            $($(#[$attribute])* $field: $kind,)*
            $($($many: $holder,)*)?
        }
        record!(@convert $live => $record { $($field)* } { $($($many)*)? });
        record!(@convert $record => $live { $($field)* } { $($($many)*)? });
    };
    (@convert $from:ident => $to:ident { $($field:ident)* } { $($many:ident)* }) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                Self { $($field: from.$field,)* $($many: Each::each(from.$many),)* }
            }
        }
    };
}

trait Each<T> {
    fn each(self) -> T;
}

impl<A: Into<B>, B> Each<Vec<B>> for Vec<A> {
    fn each(self) -> Vec<B> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<A: Into<B>, B> Each<Option<B>> for Option<A> {
    fn each(self) -> Option<B> {
        self.map(Into::into)
    }
}

record!(RunRecord for Run {
    id: String,
} each {
    steps: Vec<StepRecord>,
    ending: Option<EndingRecord>,
});

record!(StepRecord for Step {
    kind: StepKind,
    name: String,
    state: StepState,
    output: Vec<String>,
    millis: Option<u64>,
});

record!(EndingRecord for Ending {
    outcome: Outcome,
    headline: String,
    detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")] link: Option<String>,
    #[serde(default)] is_unconfirmed: bool,
    #[serde(default)] needs_attention: bool,
    #[serde(default)] is_taken_over: bool,
} each {
    observations: Vec<ObservationRecord>,
});

record!(ObservationRecord for Observation {
    key: String,
    verdict: Verdict,
    detail: String,
    #[serde(default)] awaits_restart: bool,
    #[serde(skip)] not_shown: bool,
});

record!(TroubleRecord for Trouble {
    headline: String,
    detail: String,
    backup: Option<String>,
    holds_applies: bool,
});

record!(NoticeRecord for Notice {
    headline: String,
    detail: String,
});

/// For `#[serde(with)]` on an ending in another stored type.
pub mod optional_ending {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(ending: &Option<Ending>, serializer: S) -> Result<S::Ok, S::Error> {
        ending.clone().map(EndingRecord::from).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Ending>, D::Error> {
        Ok(Option::<EndingRecord>::deserialize(deserializer)?.map(Ending::from))
    }
}
