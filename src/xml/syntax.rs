//! The well-formedness rules that quick-xml leaves to its caller, and escaping.

use std::fmt::Write;

use crate::edit::{EditError, refuse};

/// Stands for bytes that were not valid in the file's encoding. XML forbids it, so it cannot be saved by mistake.
pub const UNDECODABLE: char = '\u{ffff}';

pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}

pub fn is_legal(c: char) -> bool {
    (c >= ' ' || is_space(c)) && !matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// The first character that no XML file may hold, as an offset and a sentence.
pub fn first_illegal(text: &str) -> Option<(usize, String)> {
    let suspect = |byte: u8| (byte < b' ' && !matches!(byte, b'\t' | b'\r' | b'\n')) || byte == 0xef;
    let suspects = text.bytes().enumerate().filter(|&(_, byte)| suspect(byte));
    let (offset, c) =
        suspects.filter_map(|(at, _)| Some((at, text[at..].chars().next()?))).find(|&(_, c)| !is_legal(c))?;
    let message = match c {
        UNDECODABLE => "This line has bytes that are not valid in the file's encoding (UTF-8, unless it declares \
                        another). Retype the character, or declare the encoding that the file was saved in."
            .into(),
        _ => format!("XML does not allow the control character U+{:04X}.", u32::from(c)),
    };
    Some((offset, message))
}

/// Whether this is an element or attribute name, with at most one prefix.
pub fn is_name(name: &str) -> bool {
    let starts = |c: char| c.is_alphabetic() || c == '_';
    let continues = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '\u{b7}' | '\u{300}'..='\u{36f}');
    name.splitn(2, ':').all(|part| part.starts_with(starts) && part.chars().all(continues))
}

/// How one file spells text.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub line_end: &'static str,
    /// Whether the file's encoding holds every character.
    pub unicode: bool,
}

impl Spelling {
    fn needs_reference(self, c: char) -> bool {
        // XML 1.1 takes the last two for line ends.
        matches!(c, '\r' | '\u{85}' | '\u{2028}') || (!self.unicode && !c.is_ascii())
    }

    pub fn text(self, value: &str) -> Result<String, EditError> {
        self.escape(value, None)
    }

    pub fn attribute(self, value: &str, quote: char) -> Result<String, EditError> {
        self.escape(value, Some(quote))
    }

    /// One or more CDATA sections, with references between them for what CDATA cannot hold.
    pub fn cdata(self, value: &str) -> Result<String, EditError> {
        let mut inside = String::new();
        for c in value.chars() {
            match c {
                '>' if inside.ends_with("]]") => inside.push_str("]]><![CDATA[>"),
                '\n' => inside.push_str(self.line_end),
                _ if self.needs_reference(c) || !is_legal(c) => {
                    let _ = write!(inside, "]]>{}<![CDATA[", self.text(&c.to_string())?);
                }
                _ => inside.push(c),
            }
        }
        Ok(format!("<![CDATA[{inside}]]>"))
    }

    fn escape(self, value: &str, quote: Option<char>) -> Result<String, EditError> {
        let mut escaped = String::with_capacity(value.len());
        for c in value.chars() {
            match c {
                _ if !is_legal(c) => refuse!("An XML file cannot hold the character U+{:04X}.", u32::from(c)),
                '&' => escaped.push_str("&amp;"),
                '<' => escaped.push_str("&lt;"),
                '>' => escaped.push_str("&gt;"),
                '\n' if quote.is_none() => escaped.push_str(self.line_end),
                _ if self.needs_reference(c) || quote.is_some_and(|quote| [quote, '\n', '\t'].contains(&c)) => {
                    let _ = write!(escaped, "&#{};", u32::from(c));
                }
                _ => escaped.push(c),
            }
        }
        Ok(escaped)
    }
}
