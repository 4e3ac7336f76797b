//! The objects of a cluster that a Flux Kustomization may refer to.

use std::collections::HashMap;
use std::sync::Arc;

use kustomize_krm::{Source, Value};

use crate::Rendered;

const REFERRED_TO: [&str; 4] = ["ArtifactGenerator", "ConfigMap", "GitRepository", "Secret"];

/// By kind and name.
#[derive(Default)]
pub(super) struct Objects(HashMap<(String, String), Vec<InNamespace>>);

/// An object's namespace and text.
type InNamespace = (Option<String>, Arc<str>);

impl Objects {
    pub(super) fn add(&mut self, resource: &Rendered) {
        let reference = &resource.reference;
        if REFERRED_TO.contains(&reference.kind.as_str()) {
            let key = (reference.kind.clone(), reference.name.clone());
            let named = self.0.entry(key).or_default();
            named.push((reference.namespace.clone(), Arc::clone(&resource.text)));
        }
    }

    /// A missing namespace may equal any.
    pub(super) fn text(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<&str> {
        let mut named = self.0.get(&(kind.to_owned(), name.to_owned()))?.iter();
        let is_there = |own: Option<&str>| own.zip(namespace).is_none_or(|(a, b)| a == b);
        let (_, text) = named.rfind(|(own, _)| is_there(own.as_deref()))?;
        Some(text)
    }

    pub(super) fn get(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<Value> {
        Value::parse(Source::new(self.text(kind, namespace, name)?)).ok()
    }

    /// In no order.
    pub(super) fn all(&self, kind: &str) -> impl Iterator<Item = Value> {
        let own = self.0.iter().filter(move |((own, _), _)| own == kind);
        let texts = own.flat_map(|(_, named)| named);
        texts.filter_map(|(_, text)| Value::parse(Source::new(&**text)).ok())
    }
}
