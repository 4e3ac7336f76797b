//! The input: its files, and the resources in each.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Location};
use crate::item::{Collector, Home, Item, ObjectType, is_resource_list, is_sequence};
use crate::path::Path;
use crate::resource::Resource;
use crate::value::Value;
use crate::yaml::style::Style;
use crate::yaml::{Fault, Node, NodeId, Tree};

/// YAML or JSON text, with the name that messages give it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source<'t> {
    name: Option<String>,
    text: Cow<'t, str>,
    namespace: Option<String>,
    origin: Option<Resource<'t>>,
}

impl<'t> Source<'t> {
    /// The longest text that is parsed: 256 MiB.
    pub const MAX_BYTES: usize = 256 << 20;

    /// Text that has no file behind it.
    pub fn new(text: impl Into<Cow<'t, str>>) -> Self {
        let text = text.into();
        Self {
            name: None,
            text,
            namespace: None,
            origin: None,
        }
    }

    /// The text of the file `name`.
    pub fn named(name: impl Into<String>, text: impl Into<Cow<'t, str>>) -> Self {
        let name = Some(name.into());
        Self {
            name,
            ..Self::new(text)
        }
    }

    /// Takes its resources to be in `namespace`, as a kustomization would put them. The text is
    /// not changed.
    #[must_use]
    pub fn in_namespace(self, namespace: impl Into<String>) -> Self {
        Self {
            namespace: Some(namespace.into()),
            ..self
        }
    }

    /// Takes its resource to be what a build has made of `origin`. Its places are then those of
    /// `origin`, in the file that a person would edit.
    #[must_use]
    pub fn built_from(self, origin: Resource<'t>) -> Self {
        Self {
            name: origin.source_name().map(str::to_owned),
            origin: Some(origin),
            ..self
        }
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name of the file, if it is one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// Parsed sources: ResourceLists, streams, `kind: List` wrappers or JSON.
#[derive(Debug)]
pub struct Manifests<'t> {
    pub(crate) files: Vec<File<'t>>,
}

impl<'t> Manifests<'t> {
    /// Parses each source. Documents that are not Kubernetes objects are carried along unread.
    ///
    /// # Errors
    /// If a source is not YAML, passes a limit, or is a ResourceList whose `items` is not a list.
    pub fn parse(sources: impl IntoIterator<Item = Source<'t>>) -> Result<Self, Error> {
        let files = sources.into_iter().map(File::parse);
        let files = files.collect::<Result<_, _>>()?;
        Ok(Self { files })
    }

    /// The same as [`parse`](Self::parse). The new resources equal none of these, and sort after them.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn parse_beside<'o>(
        &self,
        sources: impl IntoIterator<Item = Source<'o>>,
    ) -> Result<Manifests<'o>, Error> {
        Manifests::parse(sources)
    }

    /// Every object, in order, taken out of any lists that wrap it.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        self.files.iter().flat_map(File::resources)
    }

    /// The documents that are mappings but neither Kubernetes objects nor lists of them, each with its place.
    pub fn other_documents(&self) -> impl Iterator<Item = (Value, Location)> {
        self.files.iter().flat_map(|file| {
            let is_other = |root: &Node<'_>| {
                root.pairs().next().is_some()
                    && root.get("apiVersion").is_none()
                    && root.get("items").is_none()
            };
            file.tree
                .roots()
                .filter(is_other)
                .map(|root| (root.to_value(), file.location(root.start())))
        })
    }

    /// Whether an orchestrator sent this, in which case results can go back with it.
    pub fn is_resource_list(&self) -> bool {
        self.files.iter().any(|file| file.resource_list.is_some())
    }

    /// The `functionConfig` of a ResourceList.
    pub fn function_config(&self) -> Option<Resource<'_>> {
        self.files
            .iter()
            .find_map(|file| Some(Resource::new(file, file.config.as_ref()?)))
    }
}

#[derive(Debug)]
pub(crate) struct File<'t> {
    /// Unique in the process, and greater for each file that is parsed later.
    pub(crate) id: u64,
    pub(crate) name: Option<String>,
    pub(crate) namespace: Option<String>,
    pub(crate) origin: Option<Resource<'t>>,
    pub(crate) tree: Tree<'t>,
    pub(crate) items: Vec<Item>,
    pub(crate) types: Vec<ObjectType>,
    /// The root of the ResourceList, if this is one.
    pub(crate) resource_list: Option<NodeId>,
    config: Option<Item>,
    style: OnceLock<Style<'static>>,
    /// The number of the line that each block of the text starts in.
    block_lines: OnceLock<Vec<usize>>,
}

impl<'t> File<'t> {
    pub(crate) fn parse(source: Source<'t>) -> Result<Self, Error> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let Source {
            name,
            text,
            namespace,
            origin,
        } = source;
        let tree = Tree::parse(text).map_err(|(text, fault)| {
            let before = text.bytes().take(fault.offset);
            let line = before.filter(|byte| *byte == b'\n').count() + 1;
            Error::new(Location::new(name.clone(), Some(line)), fault.message)
        })?;
        let mut file = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            name,
            namespace,
            origin,
            tree,
            items: Vec::new(),
            types: Vec::new(),
            resource_list: None,
            config: None,
            style: OnceLock::new(),
            block_lines: OnceLock::new(),
        };
        let mut collector = Collector::default();
        for (index, root) in file.tree.roots().enumerate() {
            if is_resource_list(root) {
                let is_list = |n: Node<'_>| is_sequence(n) || n.to_value().is_blank();
                if let Some(other) = root.get("items").filter(|items| !is_list(*items)) {
                    let message = "the `items` of a ResourceList must be a list";
                    return Err(file.error(Fault::new(other.start(), message)));
                }
                file.resource_list = Some(root.id());
                let config = root.get("functionConfig");
                file.config = (config.filter(|config| !config.to_value().is_blank()))
                    .map(|config| collector.function_config(config));
            }
            collector.collect(root, Home::Document(index));
        }
        (file.items, file.types) = collector.finish(&file.tree);
        Ok(file)
    }

    pub(crate) fn resources(&'t self) -> impl Iterator<Item = Resource<'t>> {
        self.items.iter().map(|item| Resource::new(self, item))
    }

    /// The style of the file as a whole, for what a resource does not show itself.
    pub(crate) fn style(&self) -> Style<'static> {
        *self.style.get_or_init(|| {
            let style = Style::default().with_newline_of(self.tree.text());
            style.refined_by(self.tree.roots().flat_map(Node::subtree))
        })
    }

    pub(crate) fn location(&self, offset: usize) -> Location {
        const BLOCK: usize = 512;
        if let Some(origin) = self.origin {
            return origin.location(&Path::default());
        }
        let text = self.tree.text().as_bytes();
        let breaks = |part: &[u8]| memchr::memchr_iter(b'\n', part).count();
        let lines = self.block_lines.get_or_init(|| {
            let later = text.chunks(BLOCK).scan(1, |line, block| {
                *line += breaks(block);
                Some(*line)
            });
            [1].into_iter().chain(later).collect()
        });
        let offset = offset.min(text.len());
        let line = lines[offset / BLOCK] + breaks(&text[offset - offset % BLOCK..offset]);
        Location::new(self.name.clone(), Some(line))
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        Error::new(self.location(fault.offset), fault.message)
    }
}
