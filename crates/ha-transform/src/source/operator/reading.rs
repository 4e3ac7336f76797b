//! A custom resource through the first map that fits it.

use kustomize_krm::{FieldError, Path, Resource, Value};

use super::custom::{Placed, Status};
use super::outline::Outline;
use super::reader::Reader;
use super::types;
use crate::policy::resource_map::{CHILDREN, ResourceMap, Weakness};

/// What the input and the policy know of a resource.
#[derive(Clone, Copy, Default)]
pub(super) struct Knowledge<'a, 'm> {
    /// The maps of its API group.
    pub(super) maps: &'a [&'a ResourceMap],
    /// From its definition.
    pub(super) schema: Option<&'a Value>,
    pub(super) parent: Option<&'a Placed<'a, 'm>>,
    pub(super) has_children: bool,
}

pub(super) struct Reading<'a> {
    pub(super) map: &'a ResourceMap,
    pub(super) outlines: Vec<Outline>,
    pub(super) weaknesses: Vec<(Path, Weakness)>,
}

impl<'a> Reading<'a> {
    /// `value` is the resource, with or without what an earlier run wrote.
    pub(super) fn of(
        resource: Resource<'_>,
        value: &Value,
        known: Knowledge<'a, '_>,
    ) -> Result<Option<Self>, FieldError> {
        let mut value = in_namespace(value.clone(), resource);
        value.set([CHILDREN], known.has_children.into());
        let parent = known
            .parent
            .map(|own| own.resource.value())
            .unwrap_or_default();
        let reader = Reader::new(&value, &parent);
        for map in known
            .maps
            .iter()
            .filter(|own| own.is_for(resource) && own.fits_version_of(resource))
        {
            for (field, wanted) in &map.types {
                types::check(*wanted, &reader.find(field)?)?;
            }
            if reader.meets(&map.when)? {
                return (!map.workloads.is_empty())
                    .then(|| Self::by(map, &reader, known.schema))
                    .transpose();
            }
        }
        Ok(None)
    }

    fn by(
        map: &'a ResourceMap,
        reader: &Reader<'_>,
        schema: Option<&Value>,
    ) -> Result<Self, FieldError> {
        let mut weaknesses = Vec::new();
        for weakness in &map.fragile_if {
            if let Some(first) = weakness.when.first()
                && reader.meets(&weakness.when)?
            {
                weaknesses.push((reader.find(&first.field)?.site.path, weakness.clone()));
            }
        }
        let mut outlines = Outline::all(map, reader)?;
        if let Some(schema) = schema {
            for outline in &mut outlines {
                outline.keep_to(schema);
            }
        }
        Ok(Self {
            map,
            outlines,
            weaknesses,
        })
    }

    pub(super) fn status(&self, known: Knowledge<'_, '_>) -> Status {
        let is_a_parent = || {
            (known.maps.iter()).any(|own| {
                own.parent
                    .as_ref()
                    .is_some_and(|link| link.kind == self.map.kind)
            })
        };
        if !self.outlines.is_empty() || known.has_children {
            Status::Mapped
        } else if is_a_parent() {
            Status::Unseen("the resources that describe its pods are not in the input")
        } else if self.map.workloads.iter().any(|own| own.each.is_some()) {
            Status::Unseen("its map finds no workloads in it")
        } else {
            Status::Mapped
        }
    }
}

/// With the namespace that it is applied to.
pub(super) fn in_namespace(mut value: Value, resource: Resource<'_>) -> Value {
    if let Some(namespace) = resource.namespace() {
        value.set(["metadata", "namespace"], namespace.into());
    }
    value
}
