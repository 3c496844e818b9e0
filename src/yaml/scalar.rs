//! What type go-yaml gives a scalar. It follows neither YAML 1.1 nor 1.2.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Single,
    Double,
    Literal,
    Folded,
}

#[derive(Clone, Debug)]
pub(crate) struct Scalar {
    pub text: String,
    pub style: Style,
    pub typed: Typed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Typed {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text,
}

impl Typed {
    pub fn of_plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" => Self::Bool(true),
            "false" | "False" | "FALSE" => Self::Bool(false),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
                let digits = text.replace('_', "");
                let float = digits.parse().ok().filter(|float: &f64| float.is_finite());
                integer(&digits).map(Self::Integer).or(float.map(Self::Float)).unwrap_or(Self::Text)
            }
            _ => Self::Text,
        }
    }

    /// The type under a tag such as `!!int`, given without its `!!`. `None` if the text is not of that type.
    pub(super) fn of_tagged(text: &str, tag: &str) -> Option<Self> {
        match (tag, Self::of_plain(text)) {
            ("float", Self::Integer(integer)) => Some(Self::Float(integer as f64)),
            ("null", typed @ Self::Null)
            | ("bool", typed @ Self::Bool(_))
            | ("int", typed @ Self::Integer(_))
            | ("float", typed @ Self::Float(_)) => Some(typed),
            ("null" | "bool" | "int" | "float", _) => None,
            _ => Some(Self::Text),
        }
    }

    /// Where a boolean is expected, YAML 1.1's words count too, even in quotes.
    pub fn flag(self, text: &str) -> Option<bool> {
        match (self, text) {
            (Self::Bool(flag), _) => Some(flag),
            (Self::Text, "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON") => Some(true),
            (Self::Text, "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF") => Some(false),
            _ => None,
        }
    }

    /// As a `uint64`: a fraction is cut off, and a negative float wraps around.
    pub fn count(self) -> Option<u64> {
        match self {
            Self::Integer(integer) => integer.try_into().ok(),
            Self::Float(float) if float < 0.0 => Some(float as i64 as u64),
            Self::Float(float) if float <= u64::MAX as f64 => Some(float as u64),
            _ => None,
        }
    }

    pub fn number(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }
}

/// Go's integer literals that fit 64 bits, where a leading zero means octal.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    if text.starts_with('-') { Some(-size).filter(|&value| value >= i64::MIN.into()) } else { Some(size) }
}
