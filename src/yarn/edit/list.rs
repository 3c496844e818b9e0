//! Edits one name in a `queues` value, and leaves its spacing alone.

use std::ops::Range;

use crate::yarn::java;

fn span_of(list: &str, name: &str) -> Option<Range<usize>> {
    let mut start = 0;
    list.split(',').find_map(|item| {
        let name_start = start + item.len() - item.trim_start_matches(|c| c <= ' ').len();
        start += item.len() + 1;
        (!item.is_empty() && java::trim(item) == name).then_some(name_start..name_start + name.len())
    })
}

pub fn with_name(list: &str, name: &str) -> String {
    let body = list.trim_end_matches(|c| c <= ' ' || c == ',');
    if body.is_empty() {
        return name.into();
    }
    let padding = body.rsplit_once(',').map_or("", |(_, last)| &last[..last.len() - java::trim(last).len()]);
    [body, ",", padding, name, &list[body.len()..]].concat()
}

/// `None` when no name is left.
pub fn without_name(list: &str, name: &str) -> Option<String> {
    let mut list = list.to_owned();
    while let Some(span) = span_of(&list, name) {
        let gone = match list[..span.start].rfind(',') {
            Some(comma) => comma..span.end,
            None => span.start..list.len() - list[span.end..].split_once(',')?.1.trim_start_matches(|c| c <= ' ').len(),
        };
        list.replace_range(gone, "");
    }
    list.contains(|c| c > ' ' && c != ',').then_some(list)
}

pub fn with_renamed(list: &str, name: &str, to: &str) -> String {
    let mut list = list.to_owned();
    while let Some(span) = span_of(&list, name) {
        list.replace_range(span, to);
    }
    list
}
