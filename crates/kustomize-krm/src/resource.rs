//! One Kubernetes object in the input.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use crate::error::{Error, Location};
use crate::item::{Item, ObjectType};
use crate::manifests::File;
use crate::path::{Path, Step};
use crate::value::{FieldError, Value};
use crate::yaml::{Fault, Node, NodeId, text};

/// The kinds without a namespace, besides those whose names start with `Cluster`.
const CLUSTER_SCOPED: [&str; 13] = [
    "APIService",
    "CSIDriver",
    "CustomResourceDefinition",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingWebhookConfiguration",
];

/// Whether objects of this kind are in a namespace, as far as the name of the kind tells.
pub fn is_namespaced(kind: &str) -> bool {
    kind.strip_prefix("Cluster").is_none_or(str::is_empty) && !CLUSTER_SCOPED.contains(&kind)
}

/// A handle to an object with an `apiVersion` and a `kind`. Handles are equal when they are to the
/// same place in the same [`Manifests`](crate::Manifests), and sort in the order of parsing.
#[derive(Clone, Copy)]
pub struct Resource<'m> {
    pub(crate) file: &'m File<'m>,
    pub(crate) item: &'m Item,
}

impl<'m> Resource<'m> {
    pub(crate) fn new(file: &'m File<'m>, item: &'m Item) -> Self {
        Self { file, item }
    }

    pub(crate) fn node(self) -> Node<'m> {
        self.file.tree.node(self.item.node)
    }

    fn object_type(self) -> &'m ObjectType {
        &self.file.types[self.item.object_type]
    }

    fn at(self, keys: &[&str]) -> Option<Node<'m>> {
        let (start, rest) = match keys {
            ["spec", rest @ ..] => (self.item.spec?, rest),
            ["metadata", rest @ ..] => (self.item.metadata?, rest),
            _ => (self.item.node, keys),
        };
        self.file.tree.node(start).at(rest)
    }

    fn text_of(self, node: Option<NodeId>) -> Option<&'m str> {
        self.file.tree.node(node?).text()
    }

    /// The text of the scalar under `keys`, unless it is missing, null or empty.
    pub fn text(self, keys: &[&str]) -> Option<&'m str> {
        self.at(keys)?.text()
    }

    /// Whether there is anything under `keys`, even a null.
    pub fn has(self, keys: &[&str]) -> bool {
        self.at(keys).is_some()
    }

    /// The `apiVersion`.
    pub fn api_version(self) -> &'m str {
        &self.object_type().api_version
    }

    /// The API group, which is empty for the core group.
    pub fn group(self) -> &'m str {
        &self.object_type().group
    }

    /// The `kind`.
    pub fn kind(self) -> &'m str {
        &self.object_type().kind
    }

    /// The name, which is empty if there is none.
    pub fn name(self) -> &'m str {
        self.text_of(self.item.name).unwrap_or_default()
    }

    /// The namespace that its [source](crate::Source::in_namespace) gives it, or else its own.
    pub fn namespace(self) -> Option<&'m str> {
        self.given_namespace().or(self.stated_namespace())
    }

    /// The namespace in its text.
    pub fn stated_namespace(self) -> Option<&'m str> {
        self.text_of(self.item.namespace)
    }

    pub(crate) fn given_namespace(self) -> Option<&'m str> {
        let given = self.file.namespace.as_deref();
        given.filter(|_| is_namespaced(self.kind()))
    }

    /// The resource that it was [built from](crate::Source::built_from).
    pub fn origin(self) -> Option<Self> {
        self.file.origin
    }

    /// The name of the source that it is in.
    pub fn source_name(self) -> Option<&'m str> {
        self.file.name.as_deref()
    }

    /// An annotation, unless it is missing or empty.
    pub fn annotation(self, key: &str) -> Option<&'m str> {
        self.file.tree.node(self.item.annotations?).get(key)?.text()
    }

    /// What identifies the object.
    pub fn reference(self) -> ResourceRef {
        ResourceRef {
            api_version: self.api_version().to_owned(),
            kind: self.kind().to_owned(),
            namespace: self.namespace().map(str::to_owned),
            name: self.name().to_owned(),
        }
    }

    /// The whole object.
    pub fn value(self) -> Value {
        self.node().to_value()
    }

    /// The part of the object under `keys`, which is null if it is missing.
    pub fn get(self, keys: &[&str]) -> Value {
        self.at(keys).map_or(Value::Null, Node::to_value)
    }

    /// The comment that ends the line of a field, such as `kpt-set: ${replicas}`.
    pub fn comment(self, field: &Path) -> Option<&'m str> {
        if let Some(origin) = self.origin() {
            return origin.comment(field);
        }
        let node = self.node().follow(field).1?;
        text::trailing_comment(node.source(), node.end())
    }

    /// Where a field is, or the nearest field around it that exists.
    pub fn location(self, field: &Path) -> Location {
        match self.origin() {
            Some(origin) => origin.location(&self.field_in(origin, field)),
            None => self.location_of(self.node().follow(field).0.start()),
        }
    }

    /// A build may add items to a list, such as a sidecar, so one that has a name is found by that.
    fn field_in(self, origin: Self, field: &Path) -> Path {
        let (mut own, mut theirs) = (Path::default(), Path::default());
        for step in field.steps() {
            (own, theirs) = match step {
                Step::Key(key) => (own.key(key), theirs.key(key)),
                Step::Index(index) => {
                    let name = |item: Node<'m>| item.get("name")?.text();
                    let own = own.index(*index);
                    let wanted = self.node().follow(&own).1.and_then(name);
                    let list = origin.node().follow(&theirs).1;
                    let mut items = list.into_iter().flat_map(|list| list.resolved().children());
                    match wanted.map_or(Some(*index), |_| items.position(|i| name(i) == wanted)) {
                        Some(index) => (own, theirs.index(index)),
                        None => break,
                    }
                }
            };
        }
        theirs
    }

    /// Gives an error from [`Value::read`] its place in the input.
    pub fn locate(self, error: &FieldError) -> Error {
        Error::new(self.location(&error.path), error.to_string())
    }

    /// Checks that Kubernetes, kustomize and kpt would all read the object alike.
    ///
    /// # Errors
    /// On a key that is repeated, is not text, or comes before a merge key that sets it too.
    pub fn check_unambiguous(self) -> Result<(), Error> {
        if !self.item.is_unambiguous.load(Relaxed) {
            self.node().flaw().map_or(Ok(()), |f| Err(self.error(f)))?;
            self.item.is_unambiguous.store(true, Relaxed);
        }
        Ok(())
    }

    /// A quick part of [`check_unambiguous`](Self::check_unambiguous): that this is one object.
    ///
    /// # Errors
    /// If it has two kinds, as when the `---` between two objects is missing.
    pub fn check_single(self) -> Result<(), Error> {
        let mut kinds = self.node().pairs().filter(|(key, _)| key.is_scalar("kind"));
        kinds.nth(1).map_or(Ok(()), |(key, _)| {
            let message = "the key `kind` is given twice, so a `---` may be missing before it";
            Err(self.error(Fault::new(key.start(), message)))
        })
    }

    pub(crate) fn error(self, fault: Fault) -> Error {
        Error::new(self.location_of(fault.offset), fault.message)
    }

    fn location_of(self, offset: usize) -> Location {
        match self.orchestrator_path() {
            Some(path) if self.file.resource_list.is_some() => Location {
                file: Some(path.to_owned()),
                line: None,
            },
            _ => self.file.location(offset),
        }
    }

    fn place(self) -> (u64, u32) {
        (self.file.id, self.item.node)
    }
}

impl PartialEq for Resource<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.place() == other.place()
    }
}

impl Eq for Resource<'_> {}

impl PartialOrd for Resource<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Resource<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.place().cmp(&other.place())
    }
}

impl Hash for Resource<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place().hash(state);
    }
}

impl fmt::Display for Resource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reference().fmt(f)
    }
}

impl fmt::Debug for Resource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The identity of an object. It prints as `Deployment shop/web`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceRef {
    /// The `apiVersion`.
    pub api_version: String,
    /// The `kind`.
    pub kind: String,
    /// The namespace, if the object states one.
    pub namespace: Option<String>,
    /// The name.
    pub name: String,
}

impl fmt::Display for ResourceRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
