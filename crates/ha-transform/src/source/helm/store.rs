//! Where a release's values are written.

use std::sync::{Arc, LazyLock};

use gitops_render::File;
use kustomize_krm::{FieldError, Path, Resource, Source, Value};

use super::values_text::ValuesText;
use crate::kube::Selector;
use crate::policy::SINGLETONS;
use crate::policy::chart_map::ValuePath;
use crate::record::{ArgoSource, Draft, ManagedField, Recorded};
use crate::source::Place;

static NO_SELECTOR: LazyLock<Selector> = LazyLock::new(Selector::default);

#[derive(Clone, Debug)]
pub(crate) enum Store {
    /// The `values` of a HelmRelease, which also has `postRenderers`.
    Release,
    /// An Application's `valuesObject`.
    Object(ArgoSource),
    /// An Application's `values`.
    Text(ArgoSource),
    File(ValuesFile),
    /// What holds the values that win cannot be edited.
    Nowhere(String),
}

/// A file of values, or the `valuesInline` of a kustomization.
#[derive(Clone, Debug)]
pub(crate) struct ValuesFile {
    pub(crate) file: Arc<File>,
    /// The position among the kustomization's `helmCharts`.
    pub(crate) entry: Option<usize>,
}

/// What a store holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stated {
    pub(crate) values: Value,
    pub(crate) post_renderers: Vec<Value>,
    /// The names of the workloads that an earlier run pinned.
    pub(crate) singletons: Vec<String>,
}

impl ValuesFile {
    pub(crate) fn key(&self) -> (&str, Option<usize>) {
        (&self.file.path, self.entry)
    }

    pub(crate) fn text(&self) -> ValuesText<'_> {
        ValuesText::new(self.file.source(), self.entry)
    }
}

impl Store {
    /// Whether the values are fields of the release's resource, and their record is its annotation.
    pub(crate) fn is_in_resource(&self) -> bool {
        matches!(self, Self::Release | Self::Object(_))
    }

    /// Whether a null that is written here is sure to reach Helm. A patch drops one in a resource.
    pub(crate) fn keeps_nulls(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::File(own) => own.text().keeps_nulls(),
            Self::Release | Self::Object(_) | Self::Nowhere(_) => false,
        }
    }

    /// What is edited: the resource, or else the text's values as a [document](ValuesText::read).
    /// The recorded fields that `stays` picks are not set aside.
    pub(crate) fn open(
        &self,
        resource: Resource<'_>,
        recorded: Recorded,
        stays: &dyn Fn(&ManagedField) -> bool,
    ) -> Result<Draft<'static>, FieldError> {
        let at_fault = |error: kustomize_krm::Error| {
            FieldError::new(
                Path::new(["spec"]),
                format!("its values cannot be read: {error}"),
            )
        };
        let document = match self {
            Self::Release | Self::Object(_) => resource.value(),
            Self::Text(source) => {
                let text = Self::text_in(source, &resource.value());
                ValuesText::new(Source::new(text), None)
                    .read()
                    .map_err(at_fault)?
            }
            Self::File(file) => file.text().read().map_err(at_fault)?,
            Self::Nowhere(_) => Value::Null,
        };
        Draft::of(document, recorded, &NO_SELECTOR, stays)
    }

    pub(crate) fn text_in(source: &ArgoSource, application: &Value) -> String {
        let text = ManagedField::ValuesText(source.clone())
            .get(application)
            .and_then(Value::as_text);
        text.unwrap_or_default().to_owned()
    }

    /// The field of what is [opened](Self::open) that has a value.
    pub(crate) fn field(&self, path: ValuePath) -> ManagedField {
        match self {
            Self::Object(source) => ManagedField::ValueOfSource(source.clone(), path),
            _ => ManagedField::Value(path),
        }
    }

    /// The value that a field is, if it is in this store.
    pub(crate) fn value_of<'f>(&self, field: &'f ManagedField) -> Option<&'f ValuePath> {
        field
            .value_path()
            .filter(|path| self.field((*path).clone()) == *field)
    }

    /// From what is [opened](Self::open).
    pub(crate) fn stated(&self, document: &Value) -> Result<Stated, FieldError> {
        let all = self.field(ValuePath::default());
        let values = all.get(document).filter(|own| !own.is_blank());
        if values.is_some_and(|own| own.as_mapping().is_none()) {
            return Err(FieldError::new(all.path_in(document), "expected a mapping"));
        }
        let renderers = document
            .at(["spec", "postRenderers"])
            .filter(|own| !own.is_blank());
        if renderers.is_some_and(|own| own.items().is_empty()) {
            return Err(FieldError::new(
                Path::new(["spec", "postRenderers"]),
                "expected a list",
            ));
        }
        let pinned = document
            .at(["metadata", "annotations", SINGLETONS])
            .and_then(Value::as_text);
        let pinned = pinned.unwrap_or_default().split(',').map(str::trim);
        Ok(Stated {
            values: values.cloned().unwrap_or(Value::mapping([])),
            post_renderers: renderers
                .map(|own| own.items().to_vec())
                .unwrap_or_default(),
            singletons: pinned
                .filter(|own| !own.is_empty())
                .map(str::to_owned)
                .collect(),
        })
    }

    /// Where a value is written or, for `None`, the release.
    pub(super) fn place(&self, resource: Resource<'_>, value: Option<&ValuePath>) -> Place {
        let in_resource =
            |field: &ManagedField| Place::in_manifest(resource, field.path_in(&resource.value()));
        // What stands for an entry of `helmCharts`, or for a chart, is in no file.
        let is_written = resource.origin().is_some() || resource.kind() == "Application";
        match (self, value) {
            (Self::Release, Some(value)) => Place::in_manifest(resource, value.field()),
            (Self::Object(_), Some(value)) => in_resource(&self.field(value.clone())),
            (Self::Text(source), Some(_)) => in_resource(&ManagedField::ValuesText(source.clone())),
            (Self::File(file), value) if value.is_some() || !is_written => {
                let (field, location) = file.text().place_of(value);
                Place {
                    resource: resource.reference(),
                    workload: None,
                    field,
                    location,
                }
            }
            _ => Place::in_manifest(resource, Path::new(["metadata", "name"])),
        }
    }
}
