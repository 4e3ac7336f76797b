//! Unquoted scalars, typed as `sigs.k8s.io/yaml` types them (YAML 1.1).

use std::borrow::Cow;

use compact_str::CompactString;

/// A boolean or number in its original spelling, so that a copy of `0644` is `0644` again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal(CompactString);

impl Literal {
    pub(crate) fn new(text: impl Into<CompactString>) -> Self {
        Self(text.into())
    }

    /// The spelling.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The boolean, in any of its spellings: `true`, `yes`, `on`, `Y`.
    pub fn as_bool(&self) -> Option<bool> {
        boolean(&self.0)
    }

    /// The whole number, in any of its spellings: `420`, `0644`, `0x1A4`, `420.0`.
    pub fn as_i64(&self) -> Option<i64> {
        integer(&self.0).or_else(|| float(&self.0)?.to_string().parse().ok())
    }

    /// The number, whole or not.
    pub(crate) fn as_f64(&self) -> Option<f64> {
        match integer(&self.0) {
            Some(whole) => whole.to_string().parse().ok(),
            None => float(&self.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plain {
    Null,
    Literal,
    String,
}

pub(crate) fn classify(text: &str) -> Plain {
    // Nearly all text ends here.
    if text.len() > "false".len() && text.as_bytes()[0].is_ascii_alphabetic() {
        Plain::String
    } else if (1..=9).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit()) {
        Plain::Literal
    } else if matches!(text, "" | "~" | "null" | "Null" | "NULL") {
        Plain::Null
    } else if boolean(text).is_some()
        || (!text.starts_with(|c: char| c.is_ascii_alphabetic())
            && (integer(text).is_some() || float(text).is_some()))
    {
        Plain::Literal
    } else {
        Plain::String
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => {
            Some(true)
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => {
            Some(false)
        }
        _ => None,
    }
}

/// The sign and the rest, without the underscores that may group digits.
fn signed(text: &str) -> Option<(&str, Cow<'_, str>)> {
    let rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = &text[..text.len() - rest.len()];
    if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        None
    } else if rest.contains('_') {
        Some((sign, rest.replace('_', "").into()))
    } else {
        Some((sign, rest.into()))
    }
}

fn integer(text: &str) -> Option<i64> {
    if let (Some(b'1'..=b'9'), Ok(decimal)) = (text.bytes().next(), text.parse()) {
        return Some(decimal);
    }
    let (sign, digits) = signed(text)?;
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, &digits[..]),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    match sign {
        // `from_str_radix` accepts a sign after the prefix.
        _ if digits.starts_with('+') => None,
        "-" => 0i64.checked_sub_unsigned(magnitude),
        _ => i64::try_from(magnitude).ok(),
    }
}

fn float(text: &str) -> Option<f64> {
    let (sign, digits) = signed(text)?;
    let magnitude = match &*digits {
        ".inf" | ".Inf" | ".INF" => f64::INFINITY,
        ".nan" | ".NaN" | ".NAN" => f64::NAN,
        // Go takes a number that overflows for a string.
        digits => digits.parse().ok().filter(|n: &f64| n.is_finite())?,
    };
    Some(if sign == "-" { -magnitude } else { magnitude })
}
