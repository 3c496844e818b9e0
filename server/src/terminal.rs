//! Text on its way to a terminal or a log. A name from a file must not drive the terminal, reorder a line or start one.

use std::fmt::Write as _;
use std::io::{self, Write};

/// Controls, the separators at which some readers end a line, and the marks that change the direction of text.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

fn push_escaped(shown: &mut String, text: &str, kept: &[char]) {
    for c in text.chars() {
        if is_unsafe(c) && !kept.contains(&c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
}

/// As one line, with every unsafe character escaped.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    push_escaped(&mut shown, text, &[]);
    shown
}

/// The same for text that has lines and tabs of its own, such as a diff.
pub fn printable_lines(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for line in text.split('\n') {
        let mut line = line.trim_end_matches('\r');
        // GitHub Actions runs a line that starts with `::` as a command, even an indented one.
        if line.trim_start().starts_with("::") {
            let (indent, command) = line.split_at(line.len() - line.trim_start().len());
            push_escaped(&mut shown, indent, &['\t']);
            shown.push('\\');
            line = command;
        }
        push_escaped(&mut shown, line, &['\t']);
        shown.push('\n');
    }
    shown.pop();
    shown
}

/// The same for one line of JSON, whose value stays exact.
pub fn printable_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unsafe(c) { _ = write!(shown, "\\u{:04x}", u32::from(c)) } else { shown.push(c) }
    }
    shown
}

/// Writes a message to stderr. Unlike `eprintln!`, it cannot end an apply because the terminal has gone.
pub fn tell(message: impl AsRef<str>) {
    let _ = io::stderr().write_all((printable_lines(message.as_ref()) + "\n").as_bytes());
}
