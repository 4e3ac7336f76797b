//! What a run wrote and what stood there before, so that a later run can take it back.
//!
//! The record is JSON in one annotation: `{"replicas":[2,1],"grace":[40]}`. `docs/running-again.md`
//! has the format, which every later release must go on reading.

mod draft;
mod field;
mod name;
mod nested;

use std::collections::{BTreeMap, BTreeSet};

use kustomize_krm::{Mapping, Value};
use serde::{Serialize, Serializer};
use smallvec::SmallVec;

pub(crate) use self::draft::{Draft, Recorded, Revision, WriteEffect};
pub(crate) use self::field::{ArgoSource, ConstraintField, ManagedField};
use crate::kube::Selector;
use crate::policy::GENERATED_FOR;

/// The first line of each patch in a post-renderer that a run wrote.
pub(crate) const OUR_PATCH: &str = "# Written by ha-transform.";

#[derive(Clone, Debug, Default)]
struct Record(BTreeMap<ManagedField, Entry>);

#[derive(Clone, Debug)]
struct Entry {
    /// The [`mark`] of what was written.
    wrote: Value,
    before: Before,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Before {
    Nothing,
    Value(Value),
    /// The field was missing, and this null, `{}` or `[]` stood `levels` above it.
    Blank {
        value: Value,
        levels: usize,
    },
}

impl Before {
    fn value(&self) -> Option<&Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Nothing | Self::Blank { .. } => None,
        }
    }
}

impl Record {
    fn parse(json: &str) -> Result<Self, String> {
        let entries: BTreeMap<String, Vec<Value>> =
            serde_json::from_str(json).map_err(|e| e.to_string())?;
        let entry = |(key, parts): (String, Vec<Value>)| {
            let field: ManagedField = key.parse().map_err(|()| {
                format!("`{key}` is unknown, and may be from a newer ha-transform")
            })?;
            let before = match parts.get(1..) {
                Some([]) => Some(Before::Nothing),
                Some([value]) => Some(Before::Value(value.clone())),
                Some([value, levels]) => levels.read().ok().map(|levels| Before::Blank {
                    value: value.clone(),
                    levels,
                }),
                _ => None,
            };
            let entry = parts.into_iter().next().zip(before);
            let (wrote, before) = entry.ok_or_else(|| format!("`{key}` is malformed"))?;
            Ok((field, Entry { wrote, before }))
        };
        entries
            .into_iter()
            .map(entry)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// The fields that a resource's record lists.
pub(crate) fn fields_of(resource: &Value) -> BTreeSet<ManagedField> {
    let json = ManagedField::Record.get(resource).and_then(Value::as_text);
    let Record(mut entries) = json
        .and_then(|json| Record::parse(json).ok())
        .unwrap_or_default();
    entries.remove(&ManagedField::Record);
    entries.into_keys().collect()
}

/// Whether a resource has a record.
pub(crate) fn is_in(resource: &Value) -> bool {
    ManagedField::Record.get(resource).is_some()
}

/// The resource as if its author had written all of it: with no record, and not marked as generated.
pub(crate) fn disowned(resource: Value) -> Value {
    let no_selector = Selector::default();
    let Ok(mut draft) = Draft::of(resource.clone(), Recorded::Keep, &no_selector, &|_| false)
    else {
        return resource;
    };
    draft.forget();
    let mut value = draft.into_value();
    let mark = ["metadata", "annotations", GENERATED_FOR];
    nested::remove(&mut value, &mark.map(nested::Step::Key));
    value
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}

impl Serialize for ManagedField {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.before {
            Before::Nothing => [&self.wrote].serialize(serializer),
            Before::Value(value) => [&self.wrote, value].serialize(serializer),
            Before::Blank { value, levels } => (&self.wrote, value, levels).serialize(serializer),
        }
    }
}

/// Enough of a value to tell later whether it was edited: a scalar itself, or else a checksum.
fn mark(value: Option<&Value>, own: &Selector) -> Value {
    match value {
        None => Value::Null,
        Some(collection @ (Value::Mapping(_) | Value::Sequence(_))) => {
            let mut spelled = String::with_capacity(256);
            digest(collection, own, &mut spelled);
            format!("#{:08x}", crc32fast::hash(spelled.as_bytes())).into()
        }
        Some(scalar) => scalar.clone(),
    }
}

/// Blind to the order of keys, which kustomize sorts. Of `matchLabels` only the difference from
/// the workload's own counts, since kustomize's common labels extend both alike.
fn digest(value: &Value, own: &Selector, spelled: &mut String) {
    match value {
        Value::Mapping(mapping) => {
            let mut sorted: SmallVec<[_; 8]> = mapping.iter().collect();
            sorted.sort_unstable_by_key(|(key, _)| *key);
            for (key, value) in sorted {
                spelled.extend([key, ":"]);
                match value.as_mapping().filter(|_| key == "matchLabels") {
                    Some(labels) => digest_labels(labels, own, spelled),
                    None => digest(value, own, spelled),
                }
            }
        }
        Value::Sequence(items) => items.iter().for_each(|item| digest(item, own, spelled)),
        scalar => spelled.push_str(scalar.as_text().unwrap_or_default()),
    }
    spelled.push(';');
}

fn digest_labels(labels: &Mapping, own: &Selector, spelled: &mut String) {
    let theirs = (labels.iter()).map(|(key, value)| (key, value.as_text().unwrap_or_default()));
    let ours = (own.match_labels.iter()).map(|(key, value)| (key.as_str(), value.as_str()));
    // A selector that contradicts the workload's was left behind by a relabelling. Nobody chose it.
    let contradicts =
        |(key, value): (&str, &str)| own.match_labels.get(key).is_some_and(|own| own != value);
    if theirs.clone().eq(ours.clone()) || theirs.clone().any(contradicts) {
        return;
    }
    let (theirs, ours): (BTreeSet<_>, _) = (theirs.collect(), ours.collect());
    for (key, value) in theirs.symmetric_difference(&ours) {
        spelled.extend([key, "=", value, ","]);
    }
}
