//! The way to one of a chart's values.

use std::fmt;

use kustomize_krm::{Path, Value};
use serde::{Deserialize, Serialize};

/// Keys into a chart's values, written with dots. The default has none, and is for them all.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(from = "String")]
pub(crate) struct ValuePath(String);

impl From<String> for ValuePath {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl ValuePath {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        keys_of(&self.0, '.').filter(|_| !self.0.is_empty())
    }

    /// The way to it from the top of a HelmRelease.
    pub(crate) fn in_release(&self) -> Vec<&str> {
        ["spec", "values"].into_iter().chain(self.keys()).collect()
    }

    pub(crate) fn field(&self) -> Path {
        Path::new(self.in_release())
    }

    pub(crate) fn join(&self, key: &str) -> Self {
        Self(self.keys().chain([key]).collect::<Vec<_>>().join("."))
    }

    pub(crate) fn parent(&self) -> Self {
        Self(
            self.0
                .rsplit_once('.')
                .map_or("", |(parent, _)| parent)
                .to_owned(),
        )
    }

    pub(crate) fn last(&self) -> &str {
        self.0.rsplit('.').next().unwrap_or_default()
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        let mut own = self.keys();
        other.keys().all(|key| own.next() == Some(key))
    }

    pub(crate) fn get<'v>(&self, values: &'v Value) -> Option<&'v Value> {
        values.at(self.keys())
    }

    /// Whether `values`, laid over others, would decide it: they have it, or no mapping on the way.
    pub(crate) fn is_set_in(&self, values: &Value) -> bool {
        let mut keys = self.keys();
        let end = keys.try_fold(values, |value, key| match value {
            Value::Mapping(fields) => fields.get(key).ok_or(false),
            _ => Err(!std::ptr::eq(value, values)),
        });
        end.map_or_else(
            |is_cut_off| is_cut_off,
            |own| own.as_mapping().is_none_or(|own| !own.is_empty()),
        )
    }
}

impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A path becomes a value as deep as itself, so past the depth of any document the rest is one key.
pub(crate) fn keys_of(path: &str, separator: char) -> impl Iterator<Item = &str> {
    path.splitn(64, separator)
}
