//! Numbers, lists and values as they appear in sentences.

/// `count(2, "queue")` is "2 queues".
pub fn count(amount: usize, noun: &str) -> String {
    match (amount, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "child") => format!("{amount} children"),
        (_, "property") => format!("{amount} properties"),
        _ => format!("{amount} {noun}s"),
    }
}

/// "a, b and c". A long list ends with how many more there are.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 6;
    let mut rest = items.into_iter().fuse();
    let mut items: Vec<String> = rest.by_ref().take(SHOWN + 1).map(|item| item.as_ref().to_owned()).collect();
    if let unseen @ 1.. = rest.count() {
        items[SHOWN] = format!("{} more", unseen + 1);
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// At most `decimals` places, with no trailing zeros.
pub fn number(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

/// In quotes, with tabs, line ends and invisible characters escaped, and cut if very long.
pub fn quoted(value: &str) -> String {
    match value.char_indices().nth(120) {
        Some((cut, _)) => format!("{:?}…", &value[..cut]),
        None => format!("{value:?}"),
    }
}

/// With its first letter in upper case.
pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
