//! Go's regular expressions, which a filter's only name may be. They are rewritten for our own engine, whose syntax
//! differs at the edges.

use regex_lite::Regex;

const MOST_REPEATS: u32 = 1000;

pub(crate) fn is_pattern(name: &str) -> bool {
    name.contains(['^', '$', '*', '+', '?', '(', ')', '[', '{', '}', '|'])
}

/// `None` if Go refuses it.
pub(crate) fn compile(pattern: &str) -> Option<Regex> {
    let (mut rest, mut rewritten, mut after_repeat) = (pattern, String::new(), false);
    while let Some(c) = take(&mut rest) {
        let repeat = match c {
            '*' | '+' | '?' => Some(c.to_string()),
            '{' => counted_repeat(&mut rest)?,
            _ => None,
        };
        if repeat.is_some() && after_repeat {
            return None;
        }
        after_repeat = repeat.is_some();
        match (repeat, c) {
            (Some(repeat), _) => rewritten.extend([&*repeat, if eat(&mut rest, "?") { "?" } else { "" }]),
            (_, '\\') if eat(&mut rest, "Q") => {
                let (quoted, after) = rest.split_once("\\E").unwrap_or((rest, ""));
                rewritten.extend(quoted.chars().map(literal));
                rest = after;
            }
            (_, '\\') => rewritten += &escape(&mut rest, false)?,
            (_, '[') => rewritten += &class(&mut rest)?,
            (_, '(') => rewritten += &group(&mut rest)?,
            (_, '.' | '^' | '$' | '|' | ')') => rewritten.push(c),
            _ => rewritten += &literal(c),
        }
    }
    Regex::new(&rewritten).ok()
}

fn take(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn eat(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|after| *rest = after).is_some()
}

fn take_while<'p>(rest: &mut &'p str, fits: impl Fn(char) -> bool) -> &'p str {
    let (taken, after) = rest.split_at(rest.find(|c| !fits(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn literal(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
}

/// After a `{`. The inner `None` is a brace that only stands for itself.
fn counted_repeat(rest: &mut &str) -> Option<Option<String>> {
    let mut after = *rest;
    let bounds = take_while(&mut after, |c| c.is_ascii_digit() || c == ',');
    let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
    let is_number = |digits: &str| !digits.contains(',') && (digits.len() < 2 || !digits.starts_with('0'));
    if least.is_empty() || !is_number(least) || !is_number(most) || !eat(&mut after, "}") {
        return Some(None);
    }
    *rest = after;
    let fits = |digits: &str| digits.is_empty() || digits.parse().is_ok_and(|count: u32| count <= MOST_REPEATS);
    (fits(least) && fits(most)).then(|| Some(format!("{{{bounds}}}")))
}

/// After a `(`. Names are dropped, since nothing is captured.
fn group(rest: &mut &str) -> Option<String> {
    if eat(rest, "?P<") || eat(rest, "?<") {
        let name = take_while(rest, |c| c.is_ascii_alphanumeric() || c == '_');
        return (!name.is_empty() && eat(rest, ">")).then(|| "(".into());
    }
    if !eat(rest, "?") {
        return Some("(".into());
    }
    let flags = take_while(rest, |c| "imsU-".contains(c));
    match take(rest)? {
        ')' if flags.is_empty() => Some(String::new()),
        end @ (':' | ')') => Some(format!("(?{flags}{end}")),
        _ => None,
    }
}

/// After a `[`.
fn class(rest: &mut &str) -> Option<String> {
    let mut class = String::from(if eat(rest, "^") { "[^" } else { "[" });
    let start = class.len();
    let member = |rest: &mut &str| if eat(rest, "\\") { escape(rest, true) } else { take(rest).map(literal) };
    while class.len() == start || !eat(rest, "]") {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            // Our engine would read an unknown name as a set of letters.
            const NAMES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
            NAMES.split(' ').find(|known| *known == name.strip_prefix('^').unwrap_or(name))?;
            class += &format!("[:{name}:]");
            *rest = after;
            continue;
        }
        let first = member(rest)?;
        class += &first;
        if first.starts_with("\\x") && !rest.starts_with("-]") && eat(rest, "-") {
            class += &format!("-{}", member(rest)?);
        }
    }
    Some(class + "]")
}

/// After a `\`.
fn escape(rest: &mut &str, in_class: bool) -> Option<String> {
    let c = take(rest)?;
    match c {
        'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'a' | 'f' | 't' | 'n' | 'r' | 'v' => Some(format!("\\{c}")),
        'A' | 'z' | 'b' | 'B' if !in_class => Some(format!("\\{c}")),
        'x' => {
            let digits = if eat(rest, "{") { braced(rest)? } else { [take(rest)?, take(rest)?].iter().collect() };
            char::from_u32(u32::from_str_radix(&digits, 16).ok()?).map(literal)
        }
        '0'..='7' => {
            let more = rest.bytes().take(2).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
            let code = u32::from_str_radix(&format!("{c}{}", &rest[..more]), 8).ok()?;
            *rest = &rest[more..];
            char::from_u32(code).filter(|_| c == '0' || more > 0).map(literal)
        }
        'p' | 'P' => {
            let name = if eat(rest, "{") { braced(rest)? } else { take(rest)?.into() };
            let negation = if (c == 'P') != name.starts_with('^') { "^" } else { "" };
            // Each class by its ASCII members: a user's name has no others.
            let set = match name.trim_start_matches('^') {
                "L" | "Latin" => "alpha",
                "Lu" => "upper",
                "Ll" => "lower",
                "N" | "Nd" => "digit",
                "P" => "punct",
                "Any" => "ascii",
                other if other.starts_with(|c: char| c.is_ascii_uppercase()) => "cntrl",
                _ => return None,
            };
            Some(if in_class { format!("[:{negation}{set}:]") } else { format!("[[:{negation}{set}:]]") })
        }
        _ => (c.is_ascii() && !c.is_ascii_alphanumeric()).then(|| literal(c)),
    }
}

fn braced(rest: &mut &str) -> Option<String> {
    let inside = take_while(rest, |c| c != '}');
    eat(rest, "}").then(|| inside.into())
}
