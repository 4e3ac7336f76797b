//! What nodes mean to Kubernetes: aliases followed, merge keys applied, the last duplicate winning.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::tree::Tag;
use super::{Fault, Kind, Node, Quoting};
use crate::path::{Path, Step};
use crate::value::{Literal, Mapping, Plain, Value, classify};

impl<'t> Node<'t> {
    #[inline]
    pub(crate) fn is_merge_key(self) -> bool {
        self.kind() == Kind::Scalar(Quoting::Plain) && self.is_scalar("<<")
    }

    /// The text of a key. One that is not a scalar is a [flaw](Self::flaw), and stands as written.
    #[inline]
    pub(crate) fn key_text(self) -> &'t str {
        let written = || self.source().get(self.span()).unwrap_or_default();
        self.scalar().unwrap_or_else(written)
    }

    /// The mappings that a merge key with this value brings in, strongest first.
    fn merge_sources(self) -> Vec<Self> {
        match self.resolved().kind() {
            Kind::Sequence(_) => self.resolved().children().collect(),
            _ => vec![self],
        }
    }

    /// The entries that a merge key with this value brings in.
    pub(crate) fn merged_entries(self) -> IndexMap<&'t str, Self> {
        let mut merged = IndexMap::new();
        for (key, value) in self.merge_sources().into_iter().flat_map(Self::entries) {
            merged.entry(key).or_insert(value);
        }
        merged
    }

    fn entries(self) -> IndexMap<&'t str, Self> {
        let mut entries = IndexMap::new();
        for (key, value) in self.resolved().pairs() {
            if key.is_merge_key() {
                entries.extend(value.merged_entries());
            } else {
                entries.insert(key.key_text(), value);
            }
        }
        entries
    }

    /// The key and value that give a mapping its entry for `name`.
    fn entry(self, name: &str) -> Option<(Self, Self)> {
        let mut found = None;
        for (key, value) in self.resolved().pairs_near(name) {
            if key.is_merge_key() {
                found = value.merged_entry(name).or(found);
            } else if key.is_scalar(name) {
                found = Some((key, value));
            }
        }
        found
    }

    #[cold]
    fn merged_entry(self, name: &str) -> Option<(Self, Self)> {
        let mut sources = self.merge_sources().into_iter();
        sources.find_map(|source| source.entry(name))
    }

    pub(crate) fn get(self, name: &str) -> Option<Self> {
        self.entry(name).map(|(_, value)| value)
    }

    pub(crate) fn at(self, keys: &[&str]) -> Option<Self> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The text of a scalar that is neither null nor empty.
    pub(crate) fn text(self) -> Option<&'t str> {
        let text = self.scalar()?;
        (!text.is_empty() && self.class(text) != Plain::Null).then_some(text)
    }

    /// Follows `path` as far as it exists. Gives the key or item that it got to, and the value
    /// if that is the end of the path.
    pub(crate) fn follow(self, path: &Path) -> (Self, Option<Self>) {
        let (mut label, mut value) = (self, self);
        for step in path.steps() {
            let next = match (step, value.resolved().kind()) {
                (Step::Key(key), _) => value.entry(key),
                (Step::Index(index), Kind::Sequence(_)) => {
                    let item = value.resolved().children().nth(*index);
                    item.zip(item)
                }
                (Step::Index(_), _) => None,
            };
            match next {
                Some(next) => (label, value) = next,
                None => return (label, None),
            }
        }
        (label, Some(value))
    }

    fn class(self, text: &str) -> Plain {
        let node = self.resolved();
        match (node.tag(), node.kind()) {
            (Tag::Core, _) | (Tag::None, Kind::Scalar(Quoting::Plain)) => classify(text),
            _ => Plain::String,
        }
    }

    pub(crate) fn to_value(self) -> Value {
        let node = self.resolved();
        match node.kind() {
            Kind::Mapping(_) => Value::Mapping(node.to_mapping()),
            Kind::Sequence(_) => {
                let mut items = Vec::with_capacity(node.children().count());
                items.extend(node.children().map(Self::to_value));
                Value::Sequence(items)
            }
            Kind::Scalar(_) | Kind::Alias => {
                let text = node.scalar().unwrap_or_default();
                match node.class(text) {
                    Plain::Null => Value::Null,
                    Plain::Literal => Value::Literal(Literal::new(text)),
                    Plain::String => Value::String(text.to_owned()),
                }
            }
        }
    }

    fn to_mapping(self) -> Mapping {
        let mut mapping = Mapping::with_capacity(self.pairs().count());
        for (key, value) in self.pairs() {
            if key.is_merge_key() {
                for (key, value) in value.merged_entries() {
                    mapping.insert(key, value.to_value());
                }
            } else {
                mapping.insert(key.key_text(), value.to_value());
            }
        }
        mapping
    }

    /// Whether `to_value` would give `value`.
    pub(crate) fn means(self, value: &Value) -> bool {
        let node = self.resolved();
        match (node.kind(), value) {
            (Kind::Scalar(_), _) => {
                let text = node.scalar().unwrap_or_default();
                match (node.class(text), value) {
                    (Plain::Null, Value::Null) => true,
                    (Plain::Literal, Value::Literal(literal)) => literal.as_str() == text,
                    (Plain::String, Value::String(string)) => string == text,
                    _ => false,
                }
            }
            (Kind::Sequence(_), Value::Sequence(items)) => {
                node.children().count() == items.len()
                    && node.children().zip(items).all(|(n, item)| n.means(item))
            }
            (Kind::Mapping(_), Value::Mapping(mapping)) => node.means_mapping(mapping),
            _ => false,
        }
    }

    fn means_mapping(self, mapping: &Mapping) -> bool {
        let (mut names, mut count, mut is_in_order) = (mapping.iter(), 0, true);
        for (key, _) in self.pairs() {
            if key.is_merge_key() {
                return self.means_in_any_order(mapping);
            }
            is_in_order &= names.next().is_some_and(|(name, _)| key.is_scalar(name));
            count += 1;
        }
        if count < mapping.len() {
            false
        } else if is_in_order {
            let mut values = self.pairs().zip(mapping);
            values.all(|((_, node), (_, value))| node.means(value))
        } else {
            self.means_in_any_order(mapping)
        }
    }

    fn means_in_any_order(self, mapping: &Mapping) -> bool {
        let entries = self.entries();
        entries.len() == mapping.len()
            && (entries.iter()).all(|(key, node)| mapping.get(key).is_some_and(|v| node.means(v)))
    }

    /// This node, all inside it, and all that its aliases stand for.
    fn expansion(self) -> impl Iterator<Item = Self> {
        let (mut pending, mut seen) = (Vec::new(), HashSet::new());
        let roots = std::iter::successors(Some(self), move |root| {
            let targets = root.aliases().map(Self::resolved);
            pending.extend(targets.filter(|t| !self.contains(*t) && seen.insert(t.id())));
            pending.pop()
        });
        roots.flat_map(Self::subtree)
    }

    /// Fails if a copy of this node, written from its value, would lose a tag.
    pub(crate) fn check_copyable(self) -> Result<(), Fault> {
        match self.expansion().find(|node| node.tag() == Tag::Foreign) {
            Some(tagged) => Err(Fault::new(
                tagged.outer_start(),
                "this tagged value is shared through an alias and cannot be copied",
            )),
            None => Ok(()),
        }
    }

    /// The first place where Kubernetes, kustomize and kpt would not agree on the meaning.
    pub(crate) fn flaw(self) -> Option<Fault> {
        let mut keys = Vec::new();
        self.expansion()
            .filter(|node| matches!(node.kind(), Kind::Mapping(_)))
            .find_map(|node| node.flaw_in_keys(&mut keys))
    }

    fn flaw_in_keys(self, keys: &mut Vec<(&'t str, usize)>) -> Option<Fault> {
        keys.clear();
        for (key, value) in self.pairs() {
            let Some(name) = key.scalar() else {
                let message = "a key is not text, as in a template that was not rendered";
                return Some(Fault::new(key.start(), message));
            };
            if key.is_merge_key() {
                let merged = value.merged_entries();
                if let Some((name, at)) = keys.iter().find(|(name, _)| merged.contains_key(name)) {
                    let message = format!(
                        "`{name}` comes before a `<<` that also sets it, so Kubernetes and \
                         kustomize read different values; move `<<` to the top"
                    );
                    return Some(Fault::new(*at, message));
                }
            } else if name == "<<" {
                let message = "`<<` is quoted, so it merges nothing; apply the merge first";
                return Some(Fault::new(key.start(), message));
            }
            keys.push((name, key.start()));
        }
        // By length first, which seldom has to look at the text.
        keys.sort_unstable_by_key(|&(name, at)| (name.len(), name, at));
        let repeats = keys.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        let (name, at) = repeats.map(|pair| pair[1]).min_by_key(|(_, at)| *at)?;
        Some(Fault::new(at, format!("the key `{name}` is given twice")))
    }
}
