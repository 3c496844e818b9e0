//! Java's and Hadoop's ways with strings, where Rust's differ.

use std::borrow::Cow;

/// `String.trim`, which leaves a no-break space alone.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

/// `Float.parseFloat`.
pub fn parse_float(text: &str) -> Option<f32> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = unsigned.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(unsigned);
    let magnitude = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        _ if unsigned == "NaN" => f32::NAN,
        _ if unsigned == "Infinity" => f32::INFINITY,
        Some(hex) => parse_hex_float(hex)?,
        None if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => digits.parse().ok()?,
        None => return None,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn parse_hex_float(text: &str) -> Option<f32> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let value = digits.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit.to_digit(16)?)))?;
    Some((value * (f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64).exp2()) as f32)
}

/// `Configuration.getBoolean`: anything but the two words is the default.
pub fn parse_bool(text: &str) -> Option<bool> {
    trim(text).to_ascii_lowercase().parse().ok()
}

/// Why `${...}` could not be expanded. Hadoop throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManySubstitutions;

/// `Configuration.substituteVars`, with no environment and no system properties.
pub fn expand<'a, 'b>(
    raw: &'a str,
    lookup: impl Fn(&str) -> Option<&'b str>,
) -> Result<Cow<'a, str>, TooManySubstitutions> {
    const MAX_SUBSTITUTIONS: usize = 20;
    let mut value = Cow::Borrowed(raw);
    for _ in 0..MAX_SUBSTITUTIONS {
        let Some(span) = first_variable(&value) else { return Ok(value) };
        let reference = &value[span.clone()];
        let name = &reference[2..reference.len() - 1];
        let default =
            name.strip_prefix("env.").and_then(|variable| variable.split_once('-')).map(|(_, default)| default);
        let Some(replacement) = default.or_else(|| lookup(name)) else { return Ok(value) };
        if replacement.contains(reference) {
            return Ok(Cow::Borrowed(raw));
        }
        value = Cow::Owned([&value[..span.start], replacement, &value[span.end..]].concat());
    }
    Err(TooManySubstitutions)
}

/// The span of the leftmost `${name}`.
pub fn first_variable(text: &str) -> Option<std::ops::Range<usize>> {
    text.match_indices('$').find_map(|(start, _)| {
        let inside = text[start + 1..].strip_prefix('{')?;
        let length = inside.find(['}', '$', ' ']).filter(|&length| length > 0 && inside[length..].starts_with('}'))?;
        Some(start..start + length + "${}".len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_follow_java() {
        for (text, value) in [(" .5\n", 0.5), ("5.", 5.0), ("1e1", 10.0), ("5f", 5.0), ("-5D", -5.0), ("0x1.8p3", 12.0)]
        {
            assert_eq!(parse_float(text), Some(value), "{text:?}");
        }
        for text in ["", " ", "5%", "5,5", "0x10", "nan", "inf", "+-5", "5\u{a0}", ".", "NaNf"] {
            assert_eq!(parse_float(text), None, "{text:?}");
        }
    }

    #[test]
    fn expansion_stops_at_the_first_unknown_variable() {
        let lookup = |name: &str| [("a", "1"), ("b", "${c}"), ("c", "${b}")].iter().find(|p| p.0 == name).map(|p| p.1);
        assert_eq!(expand("${a} ${x} ${a}", lookup).unwrap(), "1 ${x} ${a}");
        assert_eq!(expand("${env.X:-7}${env.Y-8}", lookup).unwrap(), "78");
        assert_eq!(expand("${b}", lookup), Err(TooManySubstitutions));
    }
}
