//! The way to a field of a custom resource, and text that has such fields in it.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use kustomize_krm::{FieldError, Path, Value};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

/// Stands for the item of a list that a workload is made for.
pub(crate) const ITEM: &str = "item";
/// Stands for the resource that this one belongs to.
pub(crate) const PARENT: &str = "parent";
/// Is set if a resource in the input belongs to this one.
pub(crate) const CHILDREN: &str = "children";
const ROOTS: [&str; 6] = ["spec", "metadata", "apiVersion", ITEM, PARENT, CHILDREN];
/// A path becomes a value as deep as itself.
const MOST_SEGMENTS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Segment {
    Key(String),
    /// The item of a list that has this `name`.
    Named(String),
    Index(usize),
}

/// `spec.nodeSets[name=data].config[node.roles]`
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FieldPath(pub(crate) Vec<Segment>);

impl FieldPath {
    pub(crate) fn of_keys(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| Segment::Key((*key).into())).collect())
    }

    pub(crate) fn join(&self, rest: &Self) -> Self {
        Self([&self.0[..], &rest.0].concat())
    }

    /// What follows `root`, if it starts with that.
    pub(crate) fn under(&self, root: &str) -> Option<Self> {
        let (first, rest) = self.0.split_first()?;
        matches!(first, Segment::Key(key) if key == root).then(|| Self(rest.to_vec()))
    }

    pub(crate) fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// Whether it leads to a label or an annotation, where even a number is a string.
    pub(crate) fn holds_text(&self) -> bool {
        let is_map_of_text = |key: &str| ["labels", "annotations"].contains(&key);
        matches!(&self.0[..], [.., Segment::Key(key), _] if is_map_of_text(key))
    }

    /// Whether it still leads to the same field once a list has been reordered.
    pub(crate) fn is_lasting(&self) -> bool {
        !self.0.iter().any(|own| matches!(own, Segment::Index(_)))
    }

    /// Whether `root` has each item of a list that is on the way.
    pub(crate) fn has_its_items_in(&self, root: &Value) -> bool {
        let last = self
            .0
            .iter()
            .rposition(|own| !matches!(own, Segment::Key(_)));
        last.is_none_or(|last| {
            Self(self.0[..=last].to_vec())
                .follow(root)
                .is_ok_and(|(item, _)| item.is_some())
        })
    }

    /// The field unless it is missing or null, and where it is or would be.
    pub(crate) fn follow<'v>(
        &self,
        root: &'v Value,
    ) -> Result<(Option<&'v Value>, Path), FieldError> {
        let (mut value, mut path) = (root, Path::default());
        for segment in &self.0 {
            let index = match (segment, value) {
                (Segment::Key(key), Value::Mapping(_) | Value::Null) => {
                    (value, path) = (value.get(key).unwrap_or(&Value::Null), path.key(key));
                    continue;
                }
                (Segment::Key(_), _) => return Err(FieldError::new(path, "expected a mapping")),
                (Segment::Index(index), Value::Sequence(_) | Value::Null) => Some(*index),
                (Segment::Named(name), Value::Sequence(_) | Value::Null) => {
                    (value.items().iter()).rposition(|item| item.text("name") == Some(name))
                }
                _ => return Err(FieldError::new(path, "expected a list")),
            };
            match index.and_then(|index| Some((index, value.items().get(index)?))) {
                Some((index, item)) => (value, path) = (item, path.index(index)),
                None => return Ok((None, path)),
            }
        }
        Ok((Some(value).filter(|own| **own != Value::Null), path))
    }
}

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mistake =
            || format!("`{text}` is not a path such as `spec.sets[name=a].labels[a.b/c]`");
        let (mut segments, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let segment;
            (segment, rest) = if let Some(inner) = rest.strip_prefix('[') {
                let (inner, rest) = inner.split_once(']').ok_or_else(mistake)?;
                let named = inner
                    .strip_prefix("name=")
                    .map(|own| Segment::Named(own.into()));
                let index = inner.parse().ok().map(Segment::Index);
                (named.or(index).unwrap_or(Segment::Key(inner.into())), rest)
            } else {
                let dot = if segments.is_empty() { "" } else { "." };
                let key = rest.strip_prefix(dot).ok_or_else(mistake)?;
                let (key, rest) = key.split_at(key.find(['.', '[']).unwrap_or(key.len()));
                (Segment::Key(key.into()), rest)
            };
            if matches!(&segment, Segment::Key(key) if key.is_empty() || key.contains([' ', ']'])) {
                return Err(mistake());
            }
            segments.push(segment);
        }
        match segments.len() {
            0 => Err(mistake()),
            1..=MOST_SEGMENTS => Ok(Self(segments)),
            _ => Err(format!("a path has at most {MOST_SEGMENTS} parts")),
        }
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Named(name) => write!(f, "[name={name}]")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if key.contains(['.', '[']) => write!(f, "[{key}]")?,
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

/// `a | b`: the first of these fields that is set, or else the first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Lookup {
    pub(crate) first: FieldPath,
    pub(crate) others: Vec<FieldPath>,
}

impl Lookup {
    pub(crate) fn of_keys(keys: &[&str]) -> Self {
        Self {
            first: FieldPath::of_keys(keys),
            others: Vec::new(),
        }
    }

    pub(super) fn starts_at(&self, root: &str) -> bool {
        self.paths().any(|path| path.under(root).is_some())
    }

    fn paths(&self) -> impl Iterator<Item = &FieldPath> {
        self.others.iter().chain([&self.first])
    }

    /// Whether any of its paths goes through the item of a list that has this name.
    pub(crate) fn passes_through(&self, name: &str) -> bool {
        let mut segments = self.paths().flat_map(|path| &path.0);
        segments.any(|own| matches!(own, Segment::Named(own) if own == name))
    }
}

impl TryFrom<String> for Lookup {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let rooted = |text: &str| {
            let path: FieldPath = text.trim().parse()?;
            if ROOTS.iter().any(|root| path.under(root).is_some()) {
                return Ok(path);
            }
            Err(format!(
                "`{path}` must start with one of `{}`",
                ROOTS.join("`, `")
            ))
        };
        let mut paths = text.split('|');
        Ok(Self {
            first: rooted(paths.next().unwrap_or_default())?,
            others: paths.map(rooted).collect::<Result<_, _>>()?,
        })
    }
}

/// `{metadata.name}-pooler`
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Template {
    /// Each field with the text before it.
    pub(crate) fields: Vec<(String, Lookup)>,
    pub(crate) end: String,
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (mut fields, mut rest) = (Vec::new(), text.as_str());
        while let Some((before, open)) = rest.split_once('{') {
            if before.ends_with('$') {
                return Err(format!(
                    "`{text}` has a `$`; a field is written as `{{metadata.name}}`"
                ));
            }
            let unclosed = || format!("`{text}` lacks a `}}`");
            let (field, after) = open.split_once('}').ok_or_else(unclosed)?;
            fields.push((before.to_owned(), field.to_owned().try_into()?));
            rest = after;
        }
        let end = rest.to_owned();
        Ok(Self { fields, end })
    }
}

macro_rules! text_schema {
    ($type:ty, $name:literal, $description:literal) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string", "description": $description})
            }
        }
    };
}

text_schema!(
    Lookup,
    "Field",
    "A path from `spec`, `metadata`, `apiVersion`, `item`, `parent` or `children`. `[a.b]` is a key with dots, `[name=a]` and `[0]` are items of a list, and `a | b` is the first that is set."
);
text_schema!(
    Template,
    "Text",
    "Text, in which `{path}` stands for a field."
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_prints_as_it_is_written() {
        for text in ["spec", "spec.a.b", "spec.sets[name=a.b].c[0][d.e/f].g"] {
            assert_eq!(text.parse::<FieldPath>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_slip_in_a_path_is_refused() {
        for text in ["", ".a", "a.", "a..b", "a[", "a[]", "a]", "a[0]b", "a b"] {
            assert!(text.parse::<FieldPath>().is_err(), "{text}");
        }
    }
}
