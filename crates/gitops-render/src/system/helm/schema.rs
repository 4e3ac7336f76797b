//! A chart's JSON Schema without the references that Helm would fetch.

use std::collections::HashSet;

use serde_json::Value;

const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// Helm has these drafts built in, and fetches any other.
const DRAFTS: [&str; 6] = [
    "json-schema.org/schema",
    "json-schema.org/draft-04/schema",
    "json-schema.org/draft-06/schema",
    "json-schema.org/draft-07/schema",
    "json-schema.org/draft/2019-09/schema",
    "json-schema.org/draft/2020-12/schema",
];

pub(super) fn is_schema(path: &str) -> bool {
    crate::path::name(path) == "values.schema.json"
}

/// What another document would have checked is allowed. Text that is not JSON is left for Helm to refuse.
pub(super) fn offline(text: &[u8]) -> Vec<u8> {
    let json = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    match serde_json::from_slice::<Value>(json) {
        Ok(mut schema) => {
            let own_id = schema["$id"].as_str().map(str::to_owned);
            cut(&mut schema, &HashSet::from_iter(own_id));
            schema.to_string().into_bytes()
        }
        Err(error) if error.to_string().contains("recursion limit") => b"{}".to_vec(),
        Err(_) => text.to_vec(),
    }
}

fn cut(schema: &mut Value, own_ids: &HashSet<String>) {
    let stays = |key: &str, target: &str| {
        let document = target.split('#').next().unwrap_or_default();
        match key {
            "$schema" => (document.split_once("://")).is_some_and(|(_, own)| DRAFTS.contains(&own)),
            _ => !REFERENCES.contains(&key) || document.is_empty() || own_ids.contains(document),
        }
    };
    match schema {
        Value::Object(fields) => fields.retain(|key, value| {
            cut(value, own_ids);
            value.as_str().is_none_or(|target| stays(key, target))
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| cut(item, own_ids)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_references_within_the_schema_stay() {
        let schema = json!({
            "$schema": "https://example.com/dialect",
            "properties": {
                "near": {"$ref": "#/$defs/near"},
                "far": {"$ref": "https://example.com/far.json#/a", "type": "object"},
                "beside": {"allOf": [{"$ref": "beside.json"}]},
                "$ref": {"type": "string"},
            },
        });
        let expected = json!({
            "properties": {
                "near": {"$ref": "#/$defs/near"},
                "far": {"type": "object"},
                "beside": {"allOf": [{}]},
                "$ref": {"type": "string"},
            },
        });
        assert_eq!(
            offline(schema.to_string().as_bytes()),
            expected.to_string().as_bytes()
        );
    }
}
