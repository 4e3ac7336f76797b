//! Resource maps, as `docs/operators.md` describes them.

mod condition;
mod path;
mod workload;

use std::collections::BTreeMap;

use kustomize_krm::{Error, FieldError, Path, Resource, Value};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub(crate) use self::condition::Condition;
pub(crate) use self::path::{CHILDREN, FieldPath, ITEM, Lookup, PARENT, Segment, Template};
pub(crate) use self::workload::{Claim, Field, Makes, SecondCopy, WorkloadMap, Writable};
use super::{API_VERSION, GROUP};

const KIND: &str = "ResourceMap";

pub(crate) fn is_resource_map(resource: Resource<'_>) -> bool {
    resource.group() == GROUP && resource.kind() == KIND
}

/// Tells ha-transform which pods an operator makes of a kind of custom resource.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ResourceMap")]
pub(super) struct Document {
    #[serde(rename = "apiVersion")]
    #[schemars(with = "String", extend("const" = API_VERSION))]
    api_version: String,
    #[serde(rename = "kind")]
    #[schemars(with = "String", extend("const" = KIND))]
    _kind: IgnoredAny,
    #[serde(default, rename = "metadata")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    _metadata: IgnoredAny,
    spec: ResourceMap,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Spec")]
pub(crate) struct ResourceMap {
    pub(crate) group: String,
    pub(crate) kind: String,
    /// The versions of the API that it fits. Unset: any.
    #[serde(default)]
    versions: Vec<String>,
    /// It fits only a resource that meets all of these.
    #[serde(default)]
    pub(crate) when: Vec<Condition>,
    /// Those of the fields that only conditions read.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Type>")]
    pub(crate) types: BTreeMap<Lookup, Type>,
    pub(crate) parent: Option<Parent>,
    /// With none, a resource of this kind is reported as not inspected.
    #[serde(default)]
    pub(crate) workloads: Vec<WorkloadMap>,
    /// Pods that it leaves out, and that are too large for a drill to pass over: "its OSDs".
    pub(crate) omits: Option<String>,
    /// Settings with which it survives fewer failures than its counts suggest.
    #[serde(default)]
    pub(crate) fragile_if: Vec<Weakness>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Type {
    Boolean,
    Integer,
    String,
    List,
    Mapping,
}

/// The resource of the same group and namespace that this one belongs to.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parent {
    pub(crate) kind: String,
    pub(crate) name: Template,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Weakness {
    /// The finding is placed at the field of the first.
    pub(crate) when: Vec<Condition>,
    pub(crate) because: String,
    pub(crate) advice: String,
}

impl ResourceMap {
    pub(crate) fn read(resource: Resource<'_>) -> Result<Self, Error> {
        resource.check_unambiguous()?;
        Self::of_document(&resource.value()).map_err(|error| resource.locate(&error))
    }

    pub(crate) fn of_document(document: &Value) -> Result<Self, FieldError> {
        let Document {
            api_version, spec, ..
        } = document.read()?;
        if api_version != API_VERSION {
            let message = format!("a resource map has `apiVersion: {API_VERSION}`");
            return Err(FieldError::new(Path::new(["apiVersion"]), message));
        }
        if !spec.group.contains('.') || spec.group.contains('/') {
            let message =
                "expected the group of a custom resource, with no version, such as `example.com`";
            return Err(FieldError::new(Path::new(["spec", "group"]), message));
        }
        for (index, workload) in spec.workloads.iter().enumerate() {
            let path = Path::new(["spec", "workloads"]).index(index);
            workload.validate(&path)?;
            let is_its_twin =
                |other: &WorkloadMap| other.name == workload.name && other.each == workload.each;
            if spec.workloads[..index].iter().any(is_its_twin) {
                return Err(FieldError::new(
                    path.key("name"),
                    "each workload needs a name of its own",
                ));
            }
        }
        Ok(spec)
    }

    pub(crate) fn is_for(&self, resource: Resource<'_>) -> bool {
        self.group == resource.group() && self.kind == resource.kind()
    }

    pub(crate) fn fits_version_of(&self, resource: Resource<'_>) -> bool {
        let version = resource.api_version().rsplit('/').next();
        self.versions.is_empty()
            || self
                .versions
                .iter()
                .any(|own| Some(own.as_str()) == version)
    }
}
