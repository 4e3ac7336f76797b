use std::fmt;

use compact_str::CompactString;
use serde::{Serialize, Serializer};

/// The way from the top of a resource to one of its fields, such as `spec.containers[0].image`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Key(CompactString),
    Index(usize),
}

impl Path {
    /// A path through mappings.
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self(keys.into_iter().map(|key| Step::Key(key.into())).collect())
    }

    /// Goes on to a key of a mapping.
    #[must_use]
    pub fn key(mut self, key: &str) -> Self {
        self.0.reserve_exact(1);
        self.0.push(Step::Key(key.into()));
        self
    }

    /// Goes on to an item of a sequence.
    #[must_use]
    pub fn index(mut self, index: usize) -> Self {
        self.0.reserve_exact(1);
        self.0.push(Step::Index(index));
        self
    }

    /// Whether this is the resource itself.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// This path with `to` in place of `from`, if it starts with that.
    pub fn rebased(&self, from: &Self, to: &Self) -> Option<Self> {
        let rest = self.0.strip_prefix(&from.0[..])?;
        Some(Self([&to.0, rest].concat()))
    }

    pub(crate) fn prepend(&mut self, step: Step) {
        self.0.insert(0, step);
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if key.contains('.') => write!(f, "[{key}]")?,
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

/// As it prints.
impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
