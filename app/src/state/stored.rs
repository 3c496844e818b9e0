//! The draft as this browser keeps it: the version that it began from, and the lines that differ.

use leptos::prelude::*;
use queuewright_core::workbench::Patch;
use serde::{Deserialize, Serialize};

/// A stored format: add only fields that have a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredDraft {
    pub base: String,
    pub patch: Patch,
    pub note: String,
    /// The apply whose outcome the admin has yet to move on from.
    pub run: Option<String>,
}

pub fn key(file_id: &str) -> String {
    format!("queuewright.draft.v1.{file_id}")
}

impl StoredDraft {
    pub fn load(key: &str) -> Self {
        let json = window().local_storage().ok().flatten().and_then(|storage| storage.get_item(key).ok()?);
        json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    /// False if the browser has no room, or no storage.
    pub fn save(&self, key: &str) -> bool {
        let storage = window().local_storage().ok().flatten();
        storage
            .zip(serde_json::to_string(self).ok())
            .is_some_and(|(storage, json)| storage.set_item(key, &json).is_ok())
    }
}
