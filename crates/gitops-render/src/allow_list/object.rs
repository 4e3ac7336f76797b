//! A resource on its way through a build.

use std::sync::Arc;

use kustomize_krm::{Manifests, ResourceRef, Value, is_namespaced};

use crate::values::{document, stated};
use crate::{File, Origin, Rendered};

/// kustomize gives these no prefix or suffix.
const NEVER_RENAMED: [&str; 3] = ["APIService", "CustomResourceDefinition", "Namespace"];

pub(crate) struct Object {
    pub(super) value: Value,
    origin: Option<Origin>,
    doubt: Option<String>,
}

impl Object {
    pub(crate) fn all_in(file: &Arc<File>) -> Result<Vec<Self>, String> {
        let manifests = Manifests::parse([file.source()]).map_err(|error| error.to_string())?;
        let objects = manifests.resources().enumerate().map(|(index, resource)| {
            let file = Arc::clone(file);
            Self {
                value: resource.value(),
                origin: Some(Origin { file, index }),
                // Its value no longer shows a key that is given twice.
                doubt: (resource.check_unambiguous().err()).map(|error| error.location.to_string()),
            }
        });
        Ok(objects.collect())
    }

    pub(super) fn generated(value: Value) -> Self {
        Self {
            value,
            origin: None,
            doubt: None,
        }
    }

    pub(crate) fn finish(self) -> Rendered {
        let rendered = Rendered::new(self.reference(), document(&self.value).into());
        Rendered {
            origin: self.origin,
            doubt: self.doubt,
            ..rendered
        }
    }

    pub(crate) fn reference(&self) -> ResourceRef {
        let mut reference = ResourceRef::default();
        reference.api_version = self.value.text("apiVersion").unwrap_or_default().into();
        self.kind().clone_into(&mut reference.kind);
        reference.namespace = self.metadata("namespace").map(str::to_owned);
        self.name().clone_into(&mut reference.name);
        reference
    }

    pub(super) fn kind(&self) -> &str {
        self.value.text("kind").unwrap_or_default()
    }

    pub(super) fn name(&self) -> &str {
        self.metadata("name").unwrap_or_default()
    }

    /// Its earlier names, and then its present one.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let earlier = self.history("previousNames").into_iter();
        earlier.flat_map(|all| all.split(',')).chain([self.name()])
    }

    pub(super) fn metadata(&self, key: &str) -> Option<&str> {
        stated(self.value.get("metadata")?, key)
    }

    pub(super) fn doubt(&mut self, by: &str) {
        self.doubt.get_or_insert_with(|| by.to_owned());
    }

    pub(super) fn move_to(&mut self, namespace: Option<&str>) {
        let Some(namespace) = namespace else { return };
        let key = match self.kind() {
            "Namespace" => "name",
            kind if is_namespaced(kind) => "namespace",
            _ => return,
        };
        if self.metadata(key) != Some(namespace) {
            self.remember_identity();
            self.value.set(["metadata", key], namespace.into());
        }
    }

    pub(super) fn rename(&mut self, prefix: Option<&str>, suffix: Option<&str>) {
        if prefix.or(suffix).is_none() || NEVER_RENAMED.contains(&self.kind()) {
            return;
        }
        self.remember_identity();
        for (list, affix) in [("prefixes", prefix), ("suffixes", suffix)] {
            if let Some(affix) = affix {
                self.remember(list, affix);
            }
        }
        let [prefix, suffix] = [prefix, suffix].map(Option::unwrap_or_default);
        let name = format!("{prefix}{}{suffix}", self.name());
        self.value.set(["metadata", "name"], name.into());
    }

    fn remember_identity(&mut self) {
        let reference = self.reference();
        self.remember("previousNames", &reference.name);
        let namespace = reference.namespace.as_deref();
        self.remember("previousNamespaces", namespace.unwrap_or("default"));
    }

    fn remember(&mut self, list: &str, item: &str) {
        let items: Vec<_> = self.history(list).into_iter().chain([item]).collect();
        let items = items.join(",");
        (self.value).set(["metadata", "annotations", &annotation(list)], items.into());
    }

    fn history(&self, list: &str) -> Option<&str> {
        let annotations = self.value.at(["metadata", "annotations"])?;
        annotations.text(&annotation(list))
    }
}

fn annotation(list: &str) -> String {
    format!("internal.config.kubernetes.io/{list}")
}
