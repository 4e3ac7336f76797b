//! A test of one field of a custom resource.

use kustomize_krm::Value;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Lookup;
use crate::policy::pattern::Pattern;

/// With no `in`, `contains` or `equals`, it holds if the field is set and is not `false`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Condition {
    pub(crate) field: Lookup,
    /// What a missing field stands for.
    #[serde(default)]
    #[schemars(with = "serde_json::Value")]
    default: Value,
    /// Regular expressions. The field, or each of its items or keys, matches one.
    #[serde(rename = "in")]
    #[schemars(with = "Option<Vec<Scalar>>")]
    among: Option<Vec<Pattern>>,
    /// A regular expression. The field, or one of its items or keys, matches it.
    #[schemars(with = "Option<Scalar>")]
    contains: Option<Pattern>,
    /// Another field, which has the same value.
    pub(crate) equals: Option<Lookup>,
    /// Turns the test round.
    #[serde(default)]
    not: bool,
}

/// What YAML makes of a word without quotes.
#[derive(JsonSchema)]
#[schemars(extend("type" = ["string", "number", "boolean"]))]
struct Scalar;

impl Condition {
    /// `own` is its field, and `other` the one that it `equals`.
    pub(crate) fn holds(&self, own: Option<&Value>, other: Option<&Value>) -> bool {
        let value = own.unwrap_or(&self.default);
        let words = || {
            let items = value
                .items()
                .iter()
                .chain([value])
                .filter_map(Value::as_text);
            items.chain(value.entries().map(|(key, _)| key))
        };
        let tests = [
            (self.among.as_ref())
                .map(|all| words().all(|word| all.iter().any(|own| own.matches(word)))),
            (self.contains.as_ref()).map(|own| words().any(|word| own.matches(word))),
            (self.equals.as_ref()).map(|_| other.and_then(Value::as_text) == value.as_text()),
        ];
        let outcome = tests.into_iter().flatten().reduce(|a, b| a && b);
        let is_on = || value.read() != Ok(false);
        (*value != Value::Null && outcome.unwrap_or_else(is_on)) != self.not
    }
}
