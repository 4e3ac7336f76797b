//! Reading and printing values.

use kustomize_krm::Value;

/// The text of `key`, unless it is empty, which Go programs take for unset.
pub(crate) fn stated<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    value.text(key).filter(|text| !text.is_empty())
}

/// In any of YAML's spellings, such as `True` and `yes`.
pub(crate) fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Literal(literal) => literal.as_bool(),
        other => other.as_text()?.parse().ok(),
    }
}

pub(crate) fn is_true(value: &Value, key: &str) -> bool {
    value.get(key).and_then(boolean) == Some(true)
}

/// As a YAML document, with its final line break.
pub(crate) fn document(value: &Value) -> String {
    value.to_yaml() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_boolean_is_read_in_any_spelling() {
        let read = |text| boolean(&Value::plain(text));
        assert_eq!(["true", "True", "yes", "ON"].map(read), [Some(true); 4]);
        assert_eq!(["false", "FALSE", "no", "Off"].map(read), [Some(false); 4]);
        assert_eq!(["1", "tRue", ""].map(read), [None; 3]);
        assert_eq!(boolean(&"yes".into()), None);
    }
}
