//! `${variables}` in text, as Flux's envsubst replaces them.

use globset::GlobBuilder;

/// Far more than anyone nests defaults.
const DEEPEST: usize = 16;
/// For one build. Nested replacements multiply, so a short text can ask for any amount.
const MOST_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("substituting variables takes more than the limit of {} MiB", MOST_BYTES >> 20)]
pub(super) struct TooLarge;

/// How many more bytes of values may be read or inserted.
pub(super) struct Allowance(usize);

impl Allowance {
    pub(super) fn full() -> Self {
        Self(MOST_BYTES)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), TooLarge> {
        self.0 = self.0.checked_sub(bytes).ok_or(TooLarge)?;
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Lookup<'v> {
    Set(&'v str),
    Unset,
    /// The repository does not show it, so what uses it stays as it is written.
    Unknown,
}

type Variables<'v> = dyn Fn(&str) -> Lookup<'v> + 'v;

pub(super) fn substitute(
    text: &str,
    variables: &Variables<'_>,
    allowance: &mut Allowance,
) -> Result<String, TooLarge> {
    expand(text, variables, allowance, 0)
}

/// Only the variables that have a default are replaced, and past the limit none is.
pub(super) fn with_defaults(text: &str) -> String {
    let has_default = |name: &str| {
        [":=", ":-", "="]
            .iter()
            .any(|op| text.contains(&format!("{{{name}{op}")))
    };
    let look_up = |name: &str| {
        if has_default(name) {
            Lookup::Unset
        } else {
            Lookup::Unknown
        }
    };
    substitute(text, &look_up, &mut Allowance::full()).unwrap_or_else(|TooLarge| text.to_owned())
}

fn expand(
    text: &str,
    variables: &Variables<'_>,
    allowance: &mut Allowance,
    depth: usize,
) -> Result<String, TooLarge> {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('$') {
        result.push_str(before);
        if let Some(escaped) = after.strip_prefix('$') {
            result.push('$');
            rest = escaped;
        } else if let Some((inner, following)) = braced(after).filter(|_| depth < DEEPEST) {
            let value = evaluate(inner, variables, allowance, depth)?;
            result.push_str(&value.unwrap_or_else(|| format!("${{{inner}}}")));
            rest = following;
        } else {
            result.push('$');
            rest = after;
        }
    }
    Ok(result + rest)
}

/// What is between a brace and its match, and what follows.
fn braced(text: &str) -> Option<(&str, &str)> {
    const LONGEST: usize = 4096;
    let (text, mut open) = (text.strip_prefix('{')?, 1);
    for (at, byte) in text.bytes().enumerate().take(LONGEST) {
        match byte {
            b'{' if text[..at].ends_with('$') => open += 1,
            b'}' if open == 1 => return Some((&text[..at], &text[at + 1..])),
            b'}' => open -= 1,
            _ => {}
        }
    }
    None
}

/// `None` if the variable is unknown, or Flux has no such form.
fn evaluate(
    expression: &str,
    variables: &Variables<'_>,
    allowance: &mut Allowance,
    depth: usize,
) -> Result<Option<String>, TooLarge> {
    let value_of = |name: &str| match variables(name) {
        _ if name.is_empty() || !name.chars().all(is_in_name) => None,
        Lookup::Set(value) => Some(value),
        Lookup::Unset => Some(""),
        Lookup::Unknown => None,
    };
    if let Some(name) = expression.strip_prefix('#') {
        return Ok(value_of(name).map(|value| value.len().to_string()));
    }
    let end = expression
        .find(|c| !is_in_name(c))
        .unwrap_or(expression.len());
    let (name, operation) = expression.split_at(end);
    let operators = [
        ":=", ":-", ":?", ":+", "=", "^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%",
        "/", ":", "",
    ];
    let operator = operators.into_iter().find(|own| operation.starts_with(own));
    let (Some(value), Some(operator)) = (value_of(name), operator) else {
        return Ok(None);
    };
    allowance.spend(value.len())?;
    let argument = expand(
        &operation[operator.len()..],
        variables,
        allowance,
        depth + 1,
    )?;
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    Ok(Some(match (operator, argument.as_str()) {
        // Unlike in a shell, `:?` and `:+` give a default too.
        (":=" | ":-" | ":?" | ":+" | "=", default) if value.is_empty() => default.to_owned(),
        (":=" | ":-" | ":?" | ":+" | "=", _) | ("", "") => value.to_owned(),
        ("^^", "") => value.to_uppercase(),
        (",,", "") => value.to_lowercase(),
        ("^", "") => first.to_uppercase() + rest,
        (",", "") => first.to_lowercase() + rest,
        (":", range) => return Ok(slice(value, range).map(str::to_owned)),
        ("#" | "##" | "%" | "%%", pattern) => {
            // The pattern is held against every prefix or suffix.
            let length = value.len() + pattern.len();
            allowance.spend(length.saturating_mul(length) / 2)?;
            trim(value, operator, pattern).to_owned()
        }
        ("/" | "//" | "/#" | "/%", pair) => replace(value, operator, pair, allowance)?,
        _ => return Ok(None),
    }))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn slice<'v>(value: &'v str, range: &str) -> Option<&'v str> {
    let (offset, length) = range
        .split_once(':')
        .map_or((range, None), |(a, b)| (a, Some(b)));
    let Ok(offset) = offset.parse::<usize>() else {
        return Some(value);
    };
    let rest = value.get(offset.min(value.len())..)?;
    match length.map(str::parse::<usize>) {
        None => Some(rest),
        Some(Ok(length)) => rest.get(..length.min(rest.len())),
        Some(Err(_)) => Some(value),
    }
}

fn trim<'v>(value: &'v str, operator: &str, pattern: &str) -> &'v str {
    let Ok(glob) = GlobBuilder::new(pattern).build() else {
        return value;
    };
    let matcher = glob.compile_matcher();
    let cuts = value.char_indices().map(|(at, _)| at).chain([value.len()]);
    let parts = cuts.map(|at| value.split_at(at));
    let is_prefix = operator.starts_with('#');
    let mut rests = parts
        .map(|(head, tail)| {
            if is_prefix {
                (head, tail)
            } else {
                (tail, head)
            }
        })
        .filter(|(cut, _)| !cut.is_empty() && matcher.is_match(cut))
        .map(|(_, rest)| rest);
    let rest = match operator {
        "#" | "%%" => rests.next(),
        _ => rests.next_back(),
    };
    rest.unwrap_or(value)
}

fn replace(
    value: &str,
    operator: &str,
    pair: &str,
    allowance: &mut Allowance,
) -> Result<String, TooLarge> {
    let pair = pair.replace("\\/", "\0");
    let (old, new) = pair.split_once('/').unwrap_or((&pair, ""));
    let [old, new] = [old, new].map(|part| part.replace('\0', "/"));
    if operator == "//" {
        allowance.spend(value.matches(&old).count().saturating_mul(new.len()))?;
    }
    let replaced = match operator {
        "/" => Some(value.replacen(&old, &new, 1)),
        "//" => Some(value.replace(&old, &new)),
        "/#" => value.strip_prefix(&old).map(|rest| format!("{new}{rest}")),
        _ => value.strip_suffix(&old).map(|rest| format!("{rest}{new}")),
    };
    Ok(replaced.unwrap_or_else(|| value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The length of the result, if every variable is `size` times `x`.
    fn length(text: &str, size: usize) -> Result<usize, TooLarge> {
        let value = "x".repeat(size);
        substitute(text, &|_| Lookup::Set(&value), &mut Allowance::full()).map(|own| own.len())
    }

    #[test]
    fn nested_replacements_end_at_the_limit() {
        let nested = |depth| "${a//x/".repeat(depth) + "${a}" + &"}".repeat(depth);
        assert_eq!(length(&nested(3), 10), Ok(10_000));
        assert_eq!(length(&nested(10), 10), Err(TooLarge));
    }

    #[test]
    fn each_use_of_a_value_counts() {
        assert_eq!(length(&"${a}".repeat(64), 1 << 20), Ok(64 << 20));
        assert_eq!(length(&"${a}".repeat(65), 1 << 20), Err(TooLarge));
        assert_eq!(length(&"${a:0:1}".repeat(65), 1 << 20), Err(TooLarge));
    }

    #[test]
    fn trimming_counts_for_each_cut() {
        assert_eq!(length("${a#x}", 4096), Ok(4095));
        assert_eq!(length("${a#*y}", 1 << 20), Err(TooLarge));
    }
}
