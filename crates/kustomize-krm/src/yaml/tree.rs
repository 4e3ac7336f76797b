//! The index: every node of a text, in document order, as a range of bytes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use super::parse;

pub(crate) type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Block,
    Flow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    Plain,
    Single,
    Double,
    /// `|` or `>`.
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Scalar(Quoting),
    Sequence(Layout),
    Mapping(Layout),
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    None,
    /// `!!str`
    String,
    /// `!!int`, `!!bool` and the like: read as if unquoted.
    Core,
    /// A tag whose meaning a [`crate::Value`] cannot carry.
    Foreign,
}

/// Offsets are 32 bits wide because a large input has millions of these.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub(super) kind: Kind,
    pub(super) tag: Tag,
    pub(super) anchored: bool,
    /// The content, without its anchor and tag. A block sequence starts at its first dash, a
    /// block collection ends with its last child, and an empty scalar follows its colon or dash.
    pub(super) start: u32,
    pub(super) end: u32,
    /// For a collection, the first node after its descendants. For an alias, its target. For a
    /// scalar, its text in `decoded`, unless that is `VERBATIM`.
    pub(super) link: u32,
}

impl Record {
    /// Whether it is a scalar whose text is its span, as nearly all are.
    fn is_bare(&self) -> bool {
        self.kind == Kind::Scalar(Quoting::Plain) && self.link == VERBATIM
    }

    /// The first node after the descendants of this one, which is `id`.
    fn next(&self, id: NodeId) -> NodeId {
        match self.kind {
            Kind::Mapping(_) | Kind::Sequence(_) => self.link,
            Kind::Scalar(_) | Kind::Alias => id + 1,
        }
    }
}

pub(super) const VERBATIM: u32 = u32::MAX;
pub(super) const MAX_DEPTH: usize = 128;

/// Nothing counted here outgrows 32 bits, given `Source::MAX_BYTES`.
pub(super) fn narrow(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Document {
    /// Where its `---` is, if it has one.
    pub(crate) marker: Option<usize>,
    pub(crate) has_directive: bool,
    pub(crate) root: NodeId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree<'t> {
    pub(super) text: Cow<'t, str>,
    pub(super) records: Vec<Record>,
    /// Skimming leaves these to be filled when they are asked for, which few ever are.
    pub(super) decoded: Vec<OnceLock<Option<Box<str>>>>,
    /// The anchor and tag of each node that has either.
    pub(super) properties: HashMap<NodeId, Range<usize>>,
    /// Every alias, in order.
    pub(super) aliases: Vec<NodeId>,
    pub(super) documents: Vec<Document>,
}

impl Tree<'_> {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub(crate) fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.documents.iter().map(|doc| self.node(doc.root))
    }

    pub(crate) fn aliases(&self) -> impl Iterator<Item = Node<'_>> {
        self.aliases.iter().map(|&id| self.node(id))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    id: NodeId,
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.kind(), self.span())
    }
}

impl<'t> Node<'t> {
    fn record(self) -> &'t Record {
        &self.tree.records[self.id as usize]
    }

    fn next(self) -> NodeId {
        self.record().next(self.id)
    }

    pub(crate) fn id(self) -> NodeId {
        self.id
    }

    pub(crate) fn kind(self) -> Kind {
        self.record().kind
    }

    pub(super) fn tag(self) -> Tag {
        self.record().tag
    }

    pub(crate) fn is_anchored(self) -> bool {
        self.record().anchored
    }

    /// The whole text that this node is a part of.
    pub(crate) fn source(self) -> &'t str {
        &self.tree.text
    }

    pub(crate) fn start(self) -> usize {
        self.record().start as usize
    }

    pub(crate) fn end(self) -> usize {
        self.record().end as usize
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// The start, with the anchor and tag.
    pub(crate) fn outer_start(self) -> usize {
        if !self.is_anchored() && self.tag() == Tag::None {
            return self.start();
        }
        let properties = self.tree.properties.get(&self.id);
        properties.map_or(self.start(), |range| range.start)
    }

    pub(crate) fn layout(self) -> Option<Layout> {
        match self.kind() {
            Kind::Mapping(layout) | Kind::Sequence(layout) => Some(layout),
            Kind::Scalar(_) | Kind::Alias => None,
        }
    }

    /// The node that an alias stands for, or else this one.
    pub(crate) fn resolved(self) -> Self {
        match self.kind() {
            Kind::Alias => self.tree.node(self.record().link),
            _ => self,
        }
    }

    /// The text of a scalar, or of the scalar that an alias stands for.
    #[inline]
    pub(crate) fn scalar(self) -> Option<&'t str> {
        if self.record().is_bare() {
            return self.source().get(self.span());
        }
        self.unquoted()
    }

    fn unquoted(self) -> Option<&'t str> {
        match (self.kind(), self.record().link) {
            (Kind::Mapping(_) | Kind::Sequence(_), _) => None,
            (Kind::Alias, _) => self.resolved().scalar(),
            (Kind::Scalar(_), VERBATIM) => self.source().get(self.start() + 1..self.end() - 1),
            (Kind::Scalar(_), index) => {
                let decode = || parse::decode(self.source(), self.span());
                let decoded = self.tree.decoded.get(index as usize)?;
                decoded.get_or_init(decode).as_deref()
            }
        }
    }

    /// Whether its [text](Self::scalar) is `text`. Most keys are told apart by their length alone.
    #[inline]
    pub(crate) fn is_scalar(self, text: &str) -> bool {
        if self.record().is_bare() {
            return self.end() - self.start() == text.len()
                && self.source().as_bytes().get(self.span()) == Some(text.as_bytes());
        }
        self.unquoted() == Some(text)
    }

    /// The items of a sequence, or the keys and values of a mapping in turn.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let (mut id, end) = (self.id + 1, self.next());
        std::iter::from_fn(move || {
            let child = (id < end).then(|| self.tree.node(id))?;
            id = child.next();
            Some(child)
        })
    }

    /// The entries of a mapping as they are written, merge keys and repeats included.
    pub(crate) fn pairs(self) -> impl Iterator<Item = (Self, Self)> {
        let (mut id, end) = match self.kind() {
            Kind::Mapping(_) => (self.id + 1, self.record().link),
            _ => (0, 0),
        };
        std::iter::from_fn(move || {
            let key = (id < end).then(|| self.tree.node(id))?;
            let value = self.tree.node(key.next());
            id = value.next();
            Some((key, value))
        })
    }

    /// The pairs whose key may be `name` or `<<`, which for most is settled by its length.
    pub(super) fn pairs_near(self, name: &str) -> impl Iterator<Item = (Self, Self)> {
        let records = match self.kind() {
            Kind::Mapping(_) => &self.tree.records[..self.record().link as usize],
            _ => &[],
        };
        let (mut id, lengths) = (self.id + 1, [name.len(), "<<".len()].map(narrow));
        std::iter::from_fn(move || {
            loop {
                let (key_id, key) = (id, records.get(id as usize)?);
                let value_id = key.next(key_id);
                id = records.get(value_id as usize)?.next(value_id);
                if !key.is_bare() || lengths.contains(&(key.end - key.start)) {
                    return Some((self.tree.node(key_id), self.tree.node(value_id)));
                }
            }
        })
    }

    /// This node and all that is written inside it.
    pub(crate) fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.id..self.next()).map(move |id| self.tree.node(id))
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.id..self.next()).contains(&other.id)
    }

    /// The aliases written inside this node.
    pub(crate) fn aliases(self) -> impl Iterator<Item = Self> {
        let all = &self.tree.aliases;
        all[all.partition_point(|&id| id < self.id)..]
            .iter()
            .map(move |&id| self.tree.node(id))
            .take_while(move |alias| self.contains(*alias))
    }

    /// Whether the node ends in a block scalar, whose value includes what ends its last line.
    pub(crate) fn ends_in_block_scalar(self) -> bool {
        let last = self.subtree().next_back();
        last.is_some_and(|node| node.kind() == Kind::Scalar(Quoting::Block))
    }

    /// Whether anything written after this node would add a line break to its value.
    pub(crate) fn is_open_ended(self) -> bool {
        self.end() == self.source().len() && self.ends_in_block_scalar()
    }
}
