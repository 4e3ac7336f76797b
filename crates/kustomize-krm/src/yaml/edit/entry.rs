//! The entries of a collection, and what becomes of each.

use std::ops::Range;

use super::{block, flow};
use crate::yaml::emit::NewEntry;
use crate::yaml::splice::Splice;
use crate::yaml::style::Style;
use crate::yaml::{Kind, Layout, Node, Quoting, text};

/// Room for most collections, whose length is not known without counting.
const USUAL_ENTRIES: usize = 8;

/// A key with its value, or an item of a sequence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'t> {
    /// That of the collection.
    pub(super) layout: Layout,
    /// At the dash, or else at the key or item with its properties.
    pub(super) start: usize,
    pub(crate) key: Option<Node<'t>>,
    pub(crate) value: Node<'t>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'t, 'v> {
    Keep(Entry<'t>),
    Remove(Entry<'t>, Comments),
    Insert(NewEntry<'v>),
}

/// What becomes of the comments in a removed entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comments {
    Keep,
    Drop,
}

impl<'t> Entry<'t> {
    pub(crate) fn all(collection: Node<'t>) -> Vec<Self> {
        let layout = collection.layout().unwrap_or(Layout::Block);
        let entry = |start, key, value| Self {
            layout,
            start,
            key,
            value,
        };
        let mut previous_end = collection.start();
        let item = |value: Node<'t>| {
            let start = match layout {
                Layout::Block => text::next_token(value.source(), previous_end),
                Layout::Flow => value.outer_start(),
            };
            previous_end = value.end();
            entry(start, None, value)
        };
        let pair = |(key, value): (Node<'t>, _)| entry(key.outer_start(), Some(key), value);
        let mut entries = Vec::with_capacity(USUAL_ENTRIES);
        match collection.kind() {
            Kind::Sequence(_) => entries.extend(collection.children().map(item)),
            _ => entries.extend(collection.pairs().map(pair)),
        }
        entries
    }

    pub(super) fn source(&self) -> &'t str {
        self.value.source()
    }

    pub(crate) fn column(&self) -> usize {
        text::column(self.source(), self.start)
    }

    pub(super) fn end(&self) -> usize {
        self.value.end()
    }

    /// Just past the colon or dash, which a flow entry may lack.
    pub(super) fn after_indicator(&self) -> Option<usize> {
        let Some(key) = self.key else {
            return (self.layout == Layout::Block).then_some(self.start + 1);
        };
        let colon = text::next_token(self.source(), key.end());
        let is_there = colon < self.end() && self.source()[colon..].starts_with(':');
        is_there.then_some(colon + 1)
    }

    pub(super) fn follows_comment(&self) -> bool {
        let source = self.source();
        text::indentation(source, self.start).is_some() && {
            let above = text::previous_line_end(source, self.start);
            let above = &source[text::line_start(source, above)..above];
            above.trim_start().starts_with('#')
        }
    }

    /// The comments in `range`, which holds no token of any other entry.
    pub(super) fn comments(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let source = self.source();
        let nodes = self
            .key
            .into_iter()
            .chain([self.value])
            .flat_map(Node::subtree);
        let scalars = nodes.filter_map(|node| match node.kind() {
            // The header's line may end in a comment.
            Kind::Scalar(Quoting::Block) => Some(text::line_end(source, node.start())..node.end()),
            Kind::Scalar(_) | Kind::Alias => Some(node.span()),
            Kind::Mapping(_) | Kind::Sequence(_) => None,
        });
        let mut comments = Vec::new();
        let mut from = range.start;
        for scalar in scalars.chain(std::iter::once(range.end..range.end)) {
            while let Some(hash) = source.get(from..scalar.start).and_then(|gap| gap.find('#')) {
                let end = text::line_end(source, from + hash);
                comments.push(from + hash..end);
                from = end;
            }
            from = from.max(scalar.end);
        }
        comments
    }

    /// The text of the comments in `range` that outlive this entry.
    pub(super) fn kept_comments(&self, range: Range<usize>, fate: Comments) -> Vec<&'t str> {
        let comments = self.comments(range).into_iter();
        let kept = comments.filter(|_| fate == Comments::Keep);
        kept.map(|comment| &self.source()[comment]).collect()
    }
}

impl<'t> Step<'t, '_> {
    pub(super) fn existing(&self) -> Option<Entry<'t>> {
        match self {
            Self::Keep(entry) | Self::Remove(entry, _) => Some(*entry),
            Self::Insert(_) => None,
        }
    }
}

/// Moves an entry that nothing may follow to the end. For collections whose order is free.
pub(crate) fn close_open_end(steps: &mut [Step<'_, '_>]) {
    let is_open = |step: &Step<'_, '_>| matches!(step, Step::Keep(e) if e.value.is_open_ended());
    if let Some(position) = steps.iter().position(is_open) {
        steps[position..].rotate_left(1);
    }
}

/// Adds and removes entries. `steps` has every existing entry, in order, and leaves at least one.
pub(crate) fn rearrange(
    collection: Node<'_>,
    steps: &[Step<'_, '_>],
    style: Style<'_>,
    splices: &mut Vec<Splice>,
) {
    if steps.iter().all(|step| matches!(step, Step::Keep(_))) {
        return;
    }
    match collection.layout() {
        Some(Layout::Flow) => flow::rearrange(collection, steps, style, splices),
        _ => block::rearrange(steps, style, splices),
    }
}
