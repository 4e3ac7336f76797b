//! Reading, setting and removing a field deep in a value.

use kustomize_krm::{Path, Value};

use super::{Before, OUR_PATCH};

#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    Key(&'a str),
    /// The last item of a list that has this text under these keys.
    Item(&'static [&'static str], &'a str),
    /// The last post-renderer that a run wrote.
    OurRenderer,
    /// The source of an Application that has this name.
    Source(&'a str),
}

pub(super) fn name_of_source(source: &Value) -> Option<&str> {
    let stated = |key| source.text(key).filter(|own| !own.is_empty());
    stated("chart").or(stated("path"))
}

impl Step<'_> {
    /// Where it leads among the items of a list.
    fn index(self, parent: &Value) -> Option<usize> {
        let is_ours = |patch: &Value| {
            patch
                .text("patch")
                .is_some_and(|text| text.starts_with(OUR_PATCH))
        };
        parent.items().iter().rposition(|item| match self {
            Self::Key(_) => false,
            Self::Item(keys, text) => {
                item.at(keys.iter().copied()).and_then(Value::as_text) == Some(text)
            }
            Self::Source(name) => name_of_source(item) == Some(name),
            Self::OurRenderer => item
                .get("kustomize")
                .is_some_and(|own| own.list("patches").iter().any(is_ours)),
        })
    }

    fn take(self, parent: &Value) -> Option<&Value> {
        match self {
            Self::Key(key) => parent.get(key),
            _ => parent.items().get(self.index(parent)?),
        }
    }

    fn take_mut(self, parent: &mut Value) -> Option<&mut Value> {
        if let Self::Key(key) = self {
            return parent.get_mut(key);
        }
        match (self.index(parent), parent) {
            (Some(index), Value::Sequence(items)) => items.get_mut(index),
            _ => None,
        }
    }
}

pub(super) fn get<'v>(root: &'v Value, steps: &[Step<'_>]) -> Option<&'v Value> {
    steps.iter().try_fold(root, |value, step| step.take(value))
}

/// The path to the field, or to as much of the way there as exists.
pub(super) fn path(mut value: &Value, steps: &[Step<'_>]) -> Path {
    let mut path = Path::default();
    for step in steps {
        path = match (step, step.index(value)) {
            (Step::Key(key), _) => path.key(key),
            (_, Some(index)) => path.index(index),
            (_, None) => break,
        };
        value = step.take(value).unwrap_or(&Value::Null);
    }
    path
}

/// The position of each step among its siblings, as far as the way exists.
pub(super) fn position(mut value: &Value, steps: &[Step<'_>]) -> Vec<usize> {
    let positions = steps.iter().map_while(|step| {
        let position = match step {
            Step::Key(key) => value.as_mapping()?.position(key),
            _ => step.index(value),
        };
        value = step.take(value)?;
        position
    });
    positions.collect()
}

/// What to remember of a field that is about to be written.
pub(super) fn before(root: &Value, steps: &[Step<'_>]) -> Before {
    let (mut value, mut rest) = (root, steps);
    while let Some((step, further)) = rest.split_first() {
        match step.take(value) {
            Some(child) => (value, rest) = (child, further),
            None if value.is_blank() => {
                let (value, levels) = (value.clone(), rest.len());
                return Before::Blank { value, levels };
            }
            None => return Before::Nothing,
        }
    }
    Before::Value(value.clone())
}

/// Sets the field, making the mappings and lists on the way. It makes no item on the way.
pub(super) fn set(parent: &mut Value, steps: &[Step<'_>], new: Value) {
    let Some((step, rest)) = steps.split_first() else {
        *parent = new;
        return;
    };
    if let Some(child) = step.take_mut(parent) {
        return set(child, rest, new);
    }
    if matches!(step, Step::Item(..) | Step::Source(_)) && !rest.is_empty() {
        return;
    }
    let mut child = Value::Null;
    set(&mut child, rest, new);
    insert(parent, *step, child);
}

/// Adds an item to the end of a list, even if one there has the same key.
pub(super) fn append(root: &mut Value, steps: &[Step<'_>], new: Value) {
    let Some((Step::Item(..) | Step::OurRenderer, list)) = steps.split_last() else {
        return set(root, steps, new);
    };
    let mut items = get(root, list)
        .map(|list| list.items().to_vec())
        .unwrap_or_default();
    items.push(new);
    set(root, list, items.into());
}

fn insert(parent: &mut Value, step: Step<'_>, child: Value) {
    match (step, parent) {
        (Step::Key(key), Value::Mapping(mapping)) => {
            // Where a person would put it.
            let successor = |name| mapping.position(name);
            let position = match key {
                "replicas" | "type" => Some(0),
                "strategy" => successor("template"),
                "minReplicas" => successor("maxReplicas"),
                "maxSurge" => successor("maxUnavailable"),
                _ => None,
            };
            mapping.insert_at(position.unwrap_or(mapping.len()), key, child);
        }
        (Step::Key(key), parent) => *parent = Value::mapping([(key, child)]),
        (_, Value::Sequence(items)) => items.push(child),
        (_, parent) => *parent = vec![child].into(),
    }
}

/// Removes the field, and the mappings and lists that held nothing else.
pub(super) fn remove(parent: &mut Value, steps: &[Step<'_>]) {
    let Some((step, rest)) = steps.split_first() else {
        return;
    };
    let Some(child) = step
        .take_mut(parent)
        .filter(|child| get(child, rest).is_some())
    else {
        return;
    };
    remove(child, rest);
    if rest.is_empty() || child.is_blank() {
        match (step, step.index(parent), parent) {
            (Step::Key(key), _, Value::Mapping(mapping)) => _ = mapping.remove(key),
            (_, Some(index), Value::Sequence(items)) => _ = items.remove(index),
            _ => {}
        }
    }
}
