//! The fields that a CustomResourceDefinition in the input allows. It may be older than the map.

use kustomize_krm::{Resource, Value};

use crate::policy::resource_map::{FieldPath, Segment};

pub(super) struct Definition {
    versions: Value,
}

impl Definition {
    /// The group and the kind that a resource defines.
    pub(super) fn subject(resource: Resource<'_>) -> Option<(&str, &str)> {
        // A `v1beta1` definition prunes no fields.
        (resource.api_version() == "apiextensions.k8s.io/v1").then_some(())?;
        (resource.text(&["spec", "group"])).zip(resource.text(&["spec", "names", "kind"]))
    }

    pub(super) fn read(resource: Resource<'_>) -> Self {
        let versions = resource.get(&["spec", "versions"]);
        Self { versions }
    }

    /// The schema for a resource of its kind.
    pub(super) fn schema_of(&self, resource: Resource<'_>) -> Option<&Value> {
        let version = resource.api_version().rsplit('/').next();
        let own = self
            .versions
            .items()
            .iter()
            .find(|own| own.text("name") == version);
        own?.at(["schema", "openAPIV3Schema"])
    }
}

/// Whether the API server would keep the field.
pub(super) fn allows(mut schema: &Value, way: &FieldPath) -> bool {
    for segment in &way.0 {
        let inner = match segment {
            Segment::Key(key) => schema
                .at(["properties", key])
                .or(schema.get("additionalProperties")),
            Segment::Named(_) | Segment::Index(_) => schema.get("items"),
        };
        match inner {
            Some(inner) if inner.as_mapping().is_some() => schema = inner,
            other => {
                return other.or(schema.get("x-kubernetes-preserve-unknown-fields"))
                    == Some(&true.into());
            }
        }
    }
    true
}
