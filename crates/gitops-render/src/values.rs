//! Reading and printing values.

use kustomize_krm::Value;

/// The text of `key`, unless it is empty, which Go programs take for unset.
pub(crate) fn stated<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    value.text(key).filter(|text| !text.is_empty())
}

pub(crate) fn is_true(value: &Value, key: &str) -> bool {
    value.text(key) == Some("true")
}

/// As a YAML document, with its final line break.
pub(crate) fn document(value: &Value) -> String {
    value.to_yaml() + "\n"
}
