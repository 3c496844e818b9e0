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

/// Where a draft waits once its base is gone, so that no later draft overwrites it.
pub fn orphan_key(key: &str) -> String {
    format!("{key}.orphan")
}

/// This tab's apply, so that a reload shows its outcome again.
pub fn run_id(key: &str) -> Option<String> {
    window().session_storage().ok()??.get_item(key).ok()?.filter(|id| !id.is_empty())
}

pub fn keep_run_id(key: &str, id: &str) {
    _ = window().session_storage().ok().flatten().map(|storage| storage.set_item(key, id));
}
