//! The difference between two states of a resource, as kustomize patches.
//!
//! Mappings go in a merge patch, which leaves alone whatever a base later adds beside them. A merge
//! patch would replace or reorder a list, so changes within one are JSON operations, except to the
//! containers of a built-in workload, which kustomize merges by name.

use kustomize_krm::Value;
use serde_json::json;

struct Differ {
    merges_containers: bool,
    operations: Vec<Value>,
}

/// In the order in which they apply. `None` is a resource that is removed.
pub(super) fn patches(old: &Value, new: Option<&Value>) -> Vec<Value> {
    let mut differ = Differ {
        merges_containers: old.text("apiVersion") == Some("apps/v1"),
        operations: Vec::new(),
    };
    let body = match new {
        Some(new) => differ.merge_patch(old, new, ""),
        None => Some(Value::mapping([("$patch", "delete".into())])),
    };
    let merge = body.map(|body| {
        let own = |key| (key, old.get(key).cloned().unwrap_or_default());
        let mut patch = Value::mapping(["apiVersion", "kind"].map(own));
        patch.set(
            ["metadata", "name"],
            old.at(["metadata", "name"]).cloned().unwrap_or_default(),
        );
        patch.merge(body);
        patch
    });
    let operations = Some(differ.operations).filter(|all| !all.is_empty());
    operations
        .map(Value::Sequence)
        .into_iter()
        .chain(merge)
        .collect()
}

impl Differ {
    /// `pointer` leads to both values.
    fn merge_patch(&mut self, old: &Value, new: &Value, pointer: &str) -> Option<Value> {
        let patch = match (old, new) {
            _ if old == new => return None,
            (Value::Mapping(olds), Value::Mapping(news)) => {
                let removed = olds.iter().filter(|(key, _)| news.get(key).is_none());
                let removed = removed.map(|(key, _)| (key, Value::Null));
                let changed = news.iter().filter_map(|(key, new)| {
                    let pointer =
                        format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                    Some((
                        key,
                        match olds.get(key) {
                            Some(old) => self.merge_patch(old, new, &pointer)?,
                            None => new.clone(),
                        },
                    ))
                });
                Value::mapping(changed.chain(removed))
            }
            (Value::Sequence(olds), Value::Sequence(news))
                if self.merges_containers && pointer == "/spec/template/spec/containers" =>
            {
                self.containers(olds, news, pointer)
            }
            (Value::Sequence(olds), Value::Sequence(news)) if !olds.is_empty() => {
                self.add_operations(olds, news, pointer);
                return None;
            }
            _ => return Some(new.clone()),
        };
        Some(patch).filter(|own| !own.is_blank())
    }

    /// Those that a patch names come first, so it names all up to the last that changes.
    fn containers(&mut self, olds: &[Value], news: &[Value], pointer: &str) -> Value {
        let pairs = olds.iter().zip(news).enumerate();
        let mut items: Vec<_> = pairs
            .map(|(index, (old, new))| {
                let mut item =
                    Value::mapping([("name", old.get("name").cloned().unwrap_or_default())]);
                let patch = self.merge_patch(old, new, &format!("{pointer}/{index}"));
                item.merge(patch.unwrap_or(Value::mapping([])));
                item
            })
            .collect();
        while items.pop_if(|last| last.entries().count() == 1).is_some() {}
        items.into()
    }

    fn add_operations(&mut self, olds: &[Value], news: &[Value], pointer: &str) {
        let shared = olds.len().min(news.len());
        let within = json_patch::diff(&json!(olds), &json!(news[..shared]));
        let within = serde_json::from_value::<Vec<Value>>(json!(within)).unwrap_or_default();
        self.operations
            .extend(within.into_iter().map(|mut operation| {
                let path = format!("{pointer}{}", operation.text("path").unwrap_or_default());
                operation.set(["path"], path.into());
                operation
            }));
        self.operations.extend(news[shared..].iter().map(|item| {
            let path = format!("{pointer}/-");
            Value::mapping([
                ("op", "add".into()),
                ("path", path.into()),
                ("value", item.clone()),
            ])
        }));
    }
}
