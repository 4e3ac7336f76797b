//! The habits of a text, for new lines to follow.

use super::{Kind, Layout, Node, Quoting, text};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style<'t> {
    pub(crate) newline: &'static str,
    /// How far a nested mapping is indented.
    pub(crate) indent: usize,
    /// How far the dashes of a list are indented from its key.
    pub(crate) dash_indent: usize,
    /// From a dash to its item.
    pub(crate) dash_width: usize,
    /// Whether text of several lines is written as such, and not in quotes.
    pub(crate) writes_block_scalars: bool,
    /// Set within JSON, where anything new must be JSON too.
    pub(crate) json: Option<Json<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Json<'t> {
    /// One level of indentation, if entries have lines of their own.
    pub(crate) indent: Option<&'t str>,
    /// What follows a colon, or a comma within a line.
    pub(crate) space: &'static str,
}

impl Default for Style<'_> {
    /// As kubectl and kustomize print.
    fn default() -> Self {
        Self {
            newline: "\n",
            indent: 2,
            dash_indent: 0,
            dash_width: 2,
            writes_block_scalars: false,
            json: None,
        }
    }
}

impl<'t> Style<'t> {
    /// The style that `nodes` first show, and this one for whatever they do not.
    pub(crate) fn refined_by<'n>(self, nodes: impl Iterator<Item = Node<'n>>) -> Self {
        let (mut indent, mut dashes) = (None, None);
        let mappings = nodes.filter(|node| node.kind() == Kind::Mapping(Layout::Block));
        for (key, value) in mappings.flat_map(Node::pairs) {
            let source = key.source();
            let column = |at| text::column(source, at);
            let offset = || column(value.start()).saturating_sub(column(key.outer_start()));
            match value.kind() {
                Kind::Mapping(Layout::Block) if indent.is_none() => indent = Some(offset().max(1)),
                Kind::Sequence(Layout::Block) if dashes.is_none() => {
                    let after_dash = &source[value.start() + 1..];
                    let gap = after_dash.len() - after_dash.trim_start_matches(' ').len();
                    dashes = Some((offset(), 1 + gap.max(1)));
                }
                _ => {}
            }
            if indent.is_some() && dashes.is_some() {
                break;
            }
        }
        let (dash_indent, dash_width) = dashes.unwrap_or((self.dash_indent, self.dash_width));
        Self {
            indent: indent.unwrap_or(self.indent),
            dash_indent,
            dash_width,
            ..self
        }
    }

    /// With the line break that `text` first uses.
    pub(crate) fn with_newline_of(self, text: &str) -> Self {
        let newline = match memchr::memchr(b'\n', text.as_bytes()) {
            Some(end) if text[..end].ends_with('\r') => "\r\n",
            Some(_) => "\n",
            None => self.newline,
        };
        Self { newline, ..self }
    }

    /// The style for changes to `node` and beside it.
    pub(crate) fn at(self, node: Node<'t>) -> Self {
        self.around(node).refined_by(node.subtree())
    }

    /// The line break and JSON style of `node`, which is all that the separators around it need.
    pub(crate) fn around(self, node: Node<'t>) -> Self {
        self.with_newline_of(&node.source()[node.span()])
            .inside(node)
    }

    /// Notices when `node` is where JSON begins.
    pub(crate) fn inside(self, node: Node<'t>) -> Self {
        let json = self.json.or_else(|| Json::of(node));
        Self { json, ..self }
    }
}

impl<'t> Json<'t> {
    fn of(node: Node<'t>) -> Option<Self> {
        let (key, value) = node.pairs().next()?;
        if node.layout() != Some(Layout::Flow) || key.kind() != Kind::Scalar(Quoting::Double) {
            return None;
        }
        let source = node.source();
        let outer = text::indentation(source, node.end() - 1).unwrap_or_default();
        let inner = text::indentation(source, key.start());
        let is_spaced = source[key.end()..value.start()].ends_with(' ');
        Some(Self {
            indent: inner.map(|inner| inner.strip_prefix(outer).unwrap_or(inner)),
            space: if is_spaced { " " } else { "" },
        })
    }
}
