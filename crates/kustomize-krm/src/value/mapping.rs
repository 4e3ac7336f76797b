//! The entries of a mapping, in order.
//!
//! Manifests are made of very many mappings with a few short keys each. Giving each a hash table
//! and each key an allocation would take longer than parsing them.

use std::fmt;

use compact_str::CompactString;
use foldhash::HashMap;

use super::Value;

/// Up to here, looking through the keys is quicker than hashing.
const MOST_UNINDEXED: usize = 16;

/// A mapping that remembers the order of its keys, and compares without it.
#[derive(Clone, Default)]
pub struct Mapping {
    entries: Vec<(CompactString, Value)>,
    #[allow(
        clippy::box_collection,
        reason = "it is rare, and would double the size of every value"
    )]
    positions: Option<Box<HashMap<CompactString, usize>>>,
}

impl Mapping {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            entries: Vec::with_capacity(capacity),
            positions: None,
        }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Where `key` is among the entries.
    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => look_up(positions, key),
            None => self.entries.iter().position(|(own, _)| own == key),
        }
    }

    /// The value of `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.find(key).map(|(_, value)| value)
    }

    pub(crate) fn find(&self, key: &str) -> Option<(usize, &Value)> {
        let position = self.position(key)?;
        Some((position, &self.entries[position].1))
    }

    /// The value of `key`, for changing.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let position = self.position(key)?;
        Some(&mut self.entries[position].1)
    }

    /// The value of `key`, which is added at the end as null if it is missing.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let position = self.position(key).unwrap_or_else(|| {
            self.push(key, Value::Null);
            self.len() - 1
        });
        &mut self.entries[position].1
    }

    /// Sets `key` where it is, or else at the end.
    pub fn insert(&mut self, key: &str, value: Value) {
        match self.position(key) {
            Some(position) => self.entries[position].1 = value,
            None => self.push(key, value),
        }
    }

    #[inline]
    fn push(&mut self, key: &str, value: Value) {
        self.entries.push((key.into(), value));
        match &mut self.positions {
            Some(positions) => _ = positions.insert(key.into(), self.entries.len() - 1),
            None if self.entries.len() > MOST_UNINDEXED => self.index(),
            None => {}
        }
    }

    /// Sets `key` where it is, or else before the entry at `position` if there is one.
    pub fn insert_at(&mut self, position: usize, key: &str, value: Value) {
        if position >= self.len() || self.position(key).is_some() {
            return self.insert(key, value);
        }
        self.entries.insert(position, (key.into(), value));
        self.index();
    }

    /// Takes `key` out. The others keep their order.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let (_, value) = self.entries.remove(self.position(key)?);
        self.index();
        Some(value)
    }

    /// Takes out the entries that `keep` refuses.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut Value) -> bool) {
        self.entries.retain_mut(|(key, value)| keep(key, value));
        self.index();
    }

    /// Each key with its value.
    pub fn iter(&self) -> Entries<'_> {
        Entries(self.entries.iter())
    }

    /// Each key with its value, taken out.
    pub fn into_entries(self) -> impl Iterator<Item = (String, Value)> {
        self.entries
            .into_iter()
            .map(|(key, value)| (key.into(), value))
    }

    fn index(&mut self) {
        self.positions = (self.len() > MOST_UNINDEXED).then(|| {
            let keys = self.entries.iter().map(|(key, _)| key.clone());
            Box::new(keys.zip(0..).collect())
        });
    }
}

#[cold]
fn look_up(positions: &HashMap<CompactString, usize>, key: &str) -> Option<usize> {
    positions.get(key).copied()
}

/// The entries of a [`Mapping`], in order.
#[derive(Clone, Debug, Default)]
pub struct Entries<'m>(std::slice::Iter<'m, (CompactString, Value)>);

impl<'m> Iterator for Entries<'m> {
    type Item = (&'m str, &'m Value);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key.as_str(), value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<'m> IntoIterator for &'m Mapping {
    type Item = (&'m str, &'m Value);
    type IntoIter = Entries<'m>;

    fn into_iter(self) -> Entries<'m> {
        self.iter()
    }
}

/// Of two equal keys the later gives the value, and the earlier the place.
impl<K: AsRef<str>> FromIterator<(K, Value)> for Mapping {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut mapping = Self::with_capacity(entries.size_hint().0);
        entries.for_each(|(key, value)| mapping.insert(key.as_ref(), value));
        mapping
    }
}

impl PartialEq for Mapping {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self
                .iter()
                .all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Eq for Mapping {}

impl fmt::Debug for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_does_what_an_index_map_does_at_any_size(
            steps in prop::collection::vec((0..8_u8, 0..40_u32, 0..40_usize), 0..120),
        ) {
            let (mut ours, mut theirs) = (Mapping::default(), IndexMap::<String, Value>::new());
            for ((action, key, position), value) in steps.into_iter().zip(0_u32..) {
                let key = key.to_string();
                match action {
                    0 => prop_assert_eq!(ours.remove(&key), theirs.shift_remove(&key)),
                    1 => {
                        ours.retain(|own, _| own != key);
                        theirs.retain(|own, _| *own != key);
                    }
                    2 | 3 => {
                        ours.insert_at(position, &key, value.into());
                        let position = theirs.get_index_of(&key).unwrap_or(position.min(theirs.len()));
                        theirs.shift_insert(position, key, value.into());
                    }
                    _ => {
                        ours.insert(&key, value.into());
                        theirs.insert(key, value.into());
                    }
                }
                prop_assert_eq!(ours.len(), theirs.len());
                for (position, (key, value)) in theirs.iter().enumerate() {
                    prop_assert_eq!(ours.find(key), Some((position, value)));
                }
            }
        }
    }
}
