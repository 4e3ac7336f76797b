//! Looking up in a custom resource what its map names.

use indexmap::IndexMap;
use kustomize_krm::{FieldError, Path, Value};
use serde::de::DeserializeOwned;

use crate::kube::Labels;
use crate::policy::resource_map::{Condition, FieldPath, ITEM, Lookup, PARENT, Segment, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Own,
    Parent,
}

/// Where a field is, or would be.
#[derive(Debug)]
pub(super) struct Site {
    pub(super) holder: Holder,
    /// As the record knows it.
    pub(super) way: FieldPath,
    pub(super) path: Path,
    /// Whether it is in the resource itself, and a record could find it again.
    pub(super) is_writable: bool,
}

impl Site {
    /// A fault of the parent's is reported on the resource that relies on it.
    pub(super) fn fault(&self, error: FieldError) -> FieldError {
        let path = (error.path.rebased(&Path::default(), &self.path)).unwrap_or_default();
        self.holder.fault(FieldError::new(path, error.message))
    }
}

impl Holder {
    fn fault(self, error: FieldError) -> FieldError {
        match self {
            Self::Own => error,
            Self::Parent => FieldError::new(Path::default(), format!("in its parent, {error}")),
        }
    }
}

pub(super) struct Found<'v> {
    /// `None` if it is missing or null.
    pub(super) value: Option<&'v Value>,
    pub(super) site: Site,
}

impl Found<'_> {
    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<Option<T>, FieldError> {
        let read = self.value.map(Value::read).transpose();
        read.map_err(|error| self.site.fault(error))
    }
}

#[derive(Clone)]
pub(super) struct Reader<'v> {
    own: &'v Value,
    /// Null if there is none in the input.
    parent: &'v Value,
    item: (Holder, FieldPath),
}

impl<'v> Reader<'v> {
    pub(super) fn new(own: &'v Value, parent: &'v Value) -> Self {
        let item = (Holder::Own, FieldPath::default());
        Self { own, parent, item }
    }

    /// With `item` standing for what is at `site`, or for one of its items.
    pub(super) fn at(&self, site: &Site, item: Option<Segment>) -> Self {
        let way = site.way.join(&FieldPath(item.into_iter().collect()));
        Self {
            item: (site.holder, way),
            ..*self
        }
    }

    pub(super) fn find(&self, lookup: &Lookup) -> Result<Found<'v>, FieldError> {
        let first = self.follow(&lookup.first)?;
        for other in lookup.others.iter().filter(|_| first.value.is_none()) {
            let found = self.follow(other)?;
            if found.value.is_some() {
                return Ok(found);
            }
        }
        Ok(first)
    }

    fn follow(&self, path: &FieldPath) -> Result<Found<'v>, FieldError> {
        let (holder, way) = match (path.under(PARENT), path.under(ITEM)) {
            (Some(rest), _) => (Holder::Parent, rest),
            (_, Some(rest)) => (self.item.0, self.item.1.join(&rest)),
            _ => (Holder::Own, path.clone()),
        };
        let root = match holder {
            Holder::Own => self.own,
            Holder::Parent => self.parent,
        };
        let (value, path) = way.follow(root).map_err(|error| holder.fault(error))?;
        let is_writable = holder == Holder::Own && way.is_lasting() && way.has_its_items_in(root);
        let site = Site {
            holder,
            way,
            path,
            is_writable,
        };
        Ok(Found { value, site })
    }

    /// A condition is looked at only if those before it hold.
    pub(super) fn meets(&self, conditions: &[Condition]) -> Result<bool, FieldError> {
        for condition in conditions {
            let other = condition
                .equals
                .as_ref()
                .map(|own| self.find(own))
                .transpose()?;
            if !condition.holds(
                self.find(&condition.field)?.value,
                other.and_then(|own| own.value),
            ) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fails if a field in it is missing.
    pub(super) fn text(&self, template: &Template) -> Result<String, FieldError> {
        let mut text = String::new();
        for (before, field) in &template.fields {
            let found = self.find(field)?;
            let missing = || {
                found.site.fault(FieldError::new(
                    Path::default(),
                    "missing, and its map needs it",
                ))
            };
            text.extend(
                [before, &found.read::<String>()?.ok_or_else(missing)?].map(String::as_str),
            );
        }
        Ok(text + &template.end)
    }

    pub(super) fn labels(
        &self,
        templates: &IndexMap<String, Template>,
    ) -> Result<Labels, FieldError> {
        (templates.iter())
            .map(|(key, template)| Ok((key.clone(), self.text(template)?)))
            .collect()
    }
}
