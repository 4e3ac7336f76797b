//! Changes to the input, as data.

use crate::error::{Error, Location};
use crate::item::Home;
use crate::manifests::{File, Source};
use crate::orchestrator::scrub_aliased_bookkeeping;
use crate::path::Path;
use crate::resource::Resource;
use crate::value::Value;
use crate::yaml::edit::{Editor, check_line_ends, verify};
use crate::yaml::splice::{self, Splice};
use crate::yaml::style::Style;
use crate::yaml::{Fault, Node};

/// A change to one resource, for [`Manifests::render`](crate::Manifests::render) to make.
/// A resource can be replaced or removed once.
#[derive(Debug)]
#[must_use = "nothing changes until the edit is rendered"]
pub struct Edit<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) change: Change,
}

#[derive(Debug)]
pub(crate) enum Change {
    /// Already verified.
    Splice(Splice),
    Nothing,
    /// The new value of a resource that shares anchors, and so is edited along with its list.
    Entangled(Value),
    Remove,
    Add(Value),
    /// A new document, already written, since its text is far smaller than its value.
    AddDocument(String),
}

impl<'m> Edit<'m> {
    /// The resource that it replaces or removes, or adds another beside.
    pub fn resource(&self) -> Resource<'m> {
        self.resource
    }

    /// Whether the edit would leave everything as it is.
    pub fn is_empty(&self) -> bool {
        matches!(self.change, Change::Nothing)
    }
}

impl<'m> Resource<'m> {
    /// Makes the object mean `value`, changing as few lines as that takes. Where an anchored value
    /// changes, its aliases are written out first, so that the change goes nowhere else.
    ///
    /// # Errors
    /// If the object is local configuration or [ambiguous](Self::check_unambiguous), or the edited
    /// text does not parse to `value`.
    pub fn replace(self, mut value: Value) -> Result<Edit<'m>, Error> {
        let node = self.node();
        if node.means(&value) {
            return Ok(self.edit(Change::Nothing));
        }
        self.check_changeable()?;
        self.check_unambiguous()?;
        let metadata = node.get("metadata");
        let holders = [
            metadata,
            metadata.and_then(|metadata| metadata.get("annotations")),
        ];
        if holders
            .into_iter()
            .flatten()
            .any(|holder| holder.resolved().is_anchored())
        {
            scrub_aliased_bookkeeping(&mut value);
        }
        if self.item.is_entangled {
            return Ok(self.edit(Change::Entangled(value)));
        }
        let splice = splice_for(node, &value, self.style()).map_err(|f| self.error(f))?;
        Ok(self.edit(Change::Splice(splice)))
    }

    /// Removes the object.
    ///
    /// # Errors
    /// If it is local configuration, or its lines end in a bare carriage return.
    pub fn remove(self) -> Result<Edit<'m>, Error> {
        self.check_changeable()?;
        Ok(self.edit(Change::Remove))
    }

    /// Adds an object after this one, in its style. Under kpt it lands in the same file.
    ///
    /// # Errors
    /// If this is the `functionConfig`, which has no place beside it, or its lines end in a bare
    /// carriage return.
    pub fn add_beside(self, value: Value) -> Result<Edit<'m>, Error> {
        if self.item.home == Home::FunctionConfig {
            self.check_changeable()?;
        }
        self.check_line_ends()?;
        let is_final = matches!(self.item.home, Home::Document(_)) && !self.is_tracked();
        Ok(self.edit(if is_final {
            Change::AddDocument(self.style().document(&value))
        } else {
            Change::Add(value)
        }))
    }

    fn edit(self, change: Change) -> Edit<'m> {
        let resource = self;
        Edit { resource, change }
    }

    fn check_changeable(self) -> Result<(), Error> {
        if self.is_local_config() || self.item.home == Home::FunctionConfig {
            let message = format!("{self} is local configuration, which is never changed");
            return Err(self.error(Fault::new(self.node().start(), message)));
        }
        self.check_line_ends()
    }

    fn check_line_ends(self) -> Result<(), Error> {
        check_line_ends(self.node()).map_err(|fault| self.error(fault))
    }

    pub(crate) fn style(self) -> Style<'m> {
        self.file.style().at(self.node())
    }
}

/// Changes the first document of `source` as losslessly as a resource is changed. This is for
/// files that need not have a `kind`, such as `kustomization.yaml`.
///
/// # Errors
/// If the source is not YAML, or the change cannot be made safely.
pub fn rewrite(source: Source<'_>, change: impl FnOnce(&mut Value)) -> Result<String, Error> {
    let file = File::parse(source)?;
    let text = file.tree.text();
    let mut splices = Vec::new();
    if let Some(root) = file.tree.roots().find(|root| root.layout().is_some()) {
        let mut value = root.to_value();
        change(&mut value);
        if !root.means(&value) {
            let edited = splice_for(root, &value, file.style().at(root));
            splices.push(root.flaw().map_or(edited, Err).map_err(|f| file.error(f))?);
        }
    }
    splice::apply(text, 0..text.len(), &mut splices).map_err(|fault| file.error(fault))
}

/// Where a field of the first document of `source` is, or else the nearest field on the way to it.
pub fn locate(source: Source<'_>, field: &Path) -> Location {
    let top = Location::new(source.name().map(str::to_owned), Some(1));
    let found = File::parse(source).ok().and_then(|file| {
        let root = file.tree.roots().find(|root| root.layout().is_some())?;
        Some(file.location(root.follow(field).0.start()))
    });
    found.unwrap_or(top)
}

fn splice_for(node: Node<'_>, value: &Value, style: Style<'_>) -> Result<Splice, Fault> {
    let attempt = |style| {
        let mut editor = Editor::default();
        editor.update_root(node, value, style)?;
        let splice = splice::join(node.source(), &mut editor.splices)?;
        verify(node, &splice, value).map(|()| splice)
    };
    // A block scalar would swallow a comment that follows it further in.
    attempt(Style {
        writes_block_scalars: true,
        ..style
    })
    .or_else(|_: Fault| attempt(style))
}

impl Value {
    /// As a YAML document, without a final line break.
    pub fn to_yaml(&self) -> String {
        Style::default().document(self)
    }

    /// As YAML in flow style, on one line: `{name: web, ports: [80]}`.
    pub fn to_flow_yaml(&self) -> String {
        Style::default().flow(self, None)
    }

    /// The first document of `source` that is not empty, whether or not it is a Kubernetes object.
    ///
    /// # Errors
    /// If the source is not YAML.
    pub fn parse(source: Source<'_>) -> Result<Self, Error> {
        let file = File::parse(source)?;
        let mut values = file.tree.roots().map(Node::to_value);
        Ok(values
            .find(|value| *value != Self::Null)
            .unwrap_or_default())
    }
}
