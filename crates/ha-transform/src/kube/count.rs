//! Counts of replicas, which a manifest may leave to a variable.

use std::fmt;

use kustomize_krm::Value;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// `${name}` or `${name:=default}`, which Flux substitutes.
pub(crate) struct Variable<'t> {
    pub(crate) name: &'t str,
    pub(crate) default: Option<&'t str>,
}

impl<'t> Variable<'t> {
    pub(crate) fn parse(text: &'t str) -> Option<Self> {
        let inner = text.strip_prefix("${")?.strip_suffix('}')?;
        Some(Self {
            name: inner.split([':', '=', '-']).next()?,
            default: inner
                .split_once(['=', '-'])
                .map(|(_, default)| default.trim_matches('"')),
        })
    }
}

/// A whole number as a manifest states it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    Fixed(u32),
    /// `${name:=2}`, or a value that a kpt setter controls. It may be anything in another cluster.
    Variable {
        text: String,
        default: Option<u32>,
    },
}

impl Count {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some(number) = whole_number(text) {
            return Some(Self::Fixed(number));
        }

        text.contains('$').then(|| Self::Variable {
            text: text.to_owned(),
            default: Variable::parse(text).and_then(|variable| whole_number(variable.default?)),
        })
    }

    /// This number, under the control of a `# kpt-set:` comment.
    pub(crate) fn under_setter(self) -> Self {
        Self::Variable {
            text: self.to_string(),
            default: self.resolved(),
        }
    }

    /// With the value that `lookup` has for its variable, if any, in place of the default.
    pub(crate) fn resolved_by<'v>(self, lookup: impl Fn(&str) -> Option<&'v str>) -> Self {
        let Self::Variable { text, default } = self else {
            return self;
        };
        let name = Variable::parse(&text).map(|variable| variable.name);
        let default = name.and_then(lookup).and_then(whole_number).or(default);
        Self::Variable { text, default }
    }

    /// The number that is certain.
    pub(crate) fn fixed(&self) -> Option<u32> {
        match self {
            Self::Fixed(number) => Some(*number),
            Self::Variable { .. } => None,
        }
    }

    /// The number to judge by.
    pub(crate) fn resolved(&self) -> Option<u32> {
        match self {
            Self::Fixed(number) => Some(*number),
            Self::Variable { default, .. } => *default,
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Fixed(count) => (*count).into(),
            Self::Variable { .. } => Value::plain(&self.to_string()),
        }
    }
}

/// The API's counts are 32-bit and signed.
pub(super) fn whole_number(text: &str) -> Option<u32> {
    u32::try_from(text.parse::<i32>().ok()?).ok()
}

pub(super) fn literal_number(value: &Value) -> Option<u32> {
    match value {
        Value::Literal(literal) => whole_number(&literal.as_i64()?.to_string()),
        _ => None,
    }
}

pub(super) fn mismatch<'de, D: Deserializer<'de>>(expected: &str, found: &Value) -> D::Error {
    let found = serde_json::to_string(found).unwrap_or_default();
    D::Error::custom(format!("expected {expected}, found {found}"))
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let count = match &value {
            Value::String(text) => Self::parse(text),
            other => literal_number(other).map(Self::Fixed),
        };
        count.ok_or_else(|| mismatch::<D>("a whole number or a `${variable}`", &value))
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(number) => number.fmt(f),
            Self::Variable { text, .. } => f.write_str(text),
        }
    }
}

/// The fewest and the most replicas that a workload runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scale {
    pub(crate) floor: Count,
    pub(crate) ceiling: Count,
}

impl Scale {
    pub(crate) fn exactly(count: Count) -> Self {
        Self {
            floor: count.clone(),
            ceiling: count,
        }
    }

    pub(crate) fn unknown() -> Self {
        let text = "?".to_owned();
        Self::exactly(Count::Variable {
            text,
            default: None,
        })
    }

    /// The count at which anything written must still be safe.
    pub(crate) fn worst_case(&self) -> u32 {
        self.floor.fixed().unwrap_or(1).max(1)
    }

    /// `2`, `2 to 5`.
    pub(crate) fn range(&self) -> String {
        if self.floor == self.ceiling {
            self.floor.to_string()
        } else {
            format!("{} to {}", self.floor, self.ceiling)
        }
    }

    pub(crate) fn always_runs_several(&self) -> bool {
        self.floor.resolved().is_some_and(|floor| floor >= 2)
    }

    pub(crate) fn may_run_several(&self) -> bool {
        self.ceiling.resolved().is_some_and(|ceiling| ceiling >= 2)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.ceiling.resolved() == Some(0)
    }
}

/// `1 replica`, `2 to 5 replicas`, and for a variable with its value.
impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Count::Variable {
            text,
            default: Some(count),
        } = &self.floor
            && self.floor == self.ceiling
            && *text != count.to_string()
        {
            return write!(f, "{} by `{text}`", Self::exactly(Count::Fixed(*count)));
        }
        match self.range().as_str() {
            "1" => f.write_str("1 replica"),
            "?" => f.write_str("an unknown number of replicas"),
            range => write!(f, "{range} replicas"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_judged_by_its_default() {
        let resolved = |text| Count::parse(text).map(|count| count.resolved());
        for text in ["${n:=3}", "${n=3}", "${n:-3}", "3"] {
            assert_eq!(resolved(text), Some(Some(3)), "{text}");
        }
        assert_eq!(resolved("${n}"), Some(None));
        assert_eq!(resolved("$(N)"), Some(None));
        assert_eq!(resolved("two"), None);
        assert_eq!(resolved("-1"), None);
    }
}
