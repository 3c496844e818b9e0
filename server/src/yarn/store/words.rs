//! The pipeline speaks of a file, which is not what is changed here.

/// Longer phrases come before those that they hold.
const PHRASES: [(&str, &str); 10] = [
    ("The old file is back.", "Nothing of the draft is stored."),
    ("The file already has these bytes", "The store already has these values"),
    ("The new file is written,", "The change was sent,"),
    ("accepted the file", "accepted the change"),
    (" as it is on disk", " as it is"),
    ("old file", "old configuration"),
    ("new file", "new configuration"),
    ("this file", "this configuration"),
    ("The file ", "The store "),
    ("the file", "the store"),
];

pub fn for_a_store(sentence: &str) -> String {
    PHRASES.iter().fold(sentence.into(), |sentence: String, (file, store)| sentence.replace(file, store))
}
