//! Builds the index without the parser, for YAML as kubectl, kustomize and most people write it.
//!
//! Skimming only finds where nodes begin and end, which is several times quicker than parsing. It
//! has no errors and no opinions: at an anchor, a tag, a carriage return or anything else unusual,
//! it gives up, and the parser reads the whole text. Where it succeeds, the parser would have built
//! the same index.

mod flow;
mod scalar;
mod search;
#[cfg(test)]
mod tests;

use super::tree::{MAX_DEPTH, Record, Tag, VERBATIM, narrow};
use super::{Document, Kind, Layout, Quoting, Tree};

const MARKER: &[u8] = b"---";
/// The parser looks no further than about this for the colon after a key.
const LONGEST_KEY: usize = 1000;
/// Few nodes take less text than this, so the index seldom has to move as it grows.
const BYTES_PER_NODE: usize = 6;
/// A huge text may be mostly scalars, and address space may be capped.
const MOST_RESERVED: usize = 4 << 20;

pub(super) fn index(text: &str) -> Option<Tree<'static>> {
    is_ordinary(text).then_some(())?;
    let mut skimmer = Skimmer {
        bytes: text.as_bytes(),
        tree: Tree::default(),
        at: 0,
        column: None,
        node_end: 0,
        depth: 0,
    };
    let expected_nodes = (text.len() / BYTES_PER_NODE).min(MOST_RESERVED);
    skimmer.tree.records.reserve(expected_nodes);
    skimmer.stream()?;
    Some(skimmer.tree)
}

/// Whether every character is printable, and every line ends in a line feed alone.
fn is_ordinary(text: &str) -> bool {
    let is_control = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') || byte == 0x7f;
    let is_special = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    // A fold has no early exit, so it can be vectorised. The other special characters all begin
    // with one of two bytes.
    !text.bytes().fold(false, |any, byte| any | is_control(byte))
        && !memchr::memchr2_iter(0xc2, 0xef, text.as_bytes())
            .any(|at| text[at..].starts_with(is_special))
}

/// Each method that reads a node of a block leaves off at the first token of a later line.
struct Skimmer<'t> {
    bytes: &'t [u8],
    tree: Tree<'static>,
    at: usize,
    /// The column of the token that a line starts with, or that follows its dashes. There is none
    /// at the end of a document.
    column: Option<usize>,
    /// The end of the last node.
    node_end: usize,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Key {
    end: usize,
    colon: usize,
}

impl Skimmer<'_> {
    fn stream(&mut self) -> Option<()> {
        self.seek_token(0);
        while self.at < self.bytes.len() {
            let marker = self.column.is_none().then_some(self.at);
            self.tree.documents.push(Document {
                marker,
                has_directive: false,
                root: narrow(self.tree.records.len()),
            });
            if let Some(marker) = marker {
                self.bytes[marker..].starts_with(MARKER).then_some(())?;
                self.at += MARKER.len();
                self.node_end = self.at;
                self.finish_line()?;
            }
            match self.column {
                None => self.push_empty(self.node_end),
                Some(_) if matches!(self.peek(), b'{' | b'[') => self.flow_line()?,
                Some(_) if self.is_at_dash() => self.sequence()?,
                Some(_) => self.mapping(self.key()?)?,
            }
            self.column.is_none().then_some(())?;
        }
        Some(())
    }

    fn mapping(&mut self, mut key: Key) -> Option<()> {
        let column = self.column?;
        self.collection(Kind::Mapping(Layout::Block), |this| {
            loop {
                this.push_one_line_scalar(key.end);
                this.at = key.colon + 1;
                this.value(column)?;
                if this.column != Some(column) {
                    return (this.column < Some(column)).then_some(());
                }
                key = this.key()?;
            }
        })
    }

    fn value(&mut self, key_column: usize) -> Option<()> {
        let after_colon = self.at;
        self.at += self.spaces(self.at);
        if !self.is_at_line_end() {
            return self.leaf(key_column);
        }
        self.finish_line()?;
        if self.column == Some(key_column) && self.is_at_dash() {
            return self.sequence();
        }
        self.nested(key_column, after_colon)
    }

    fn sequence(&mut self) -> Option<()> {
        let column = self.column?;
        self.collection(Kind::Sequence(Layout::Block), |this| {
            while this.column == Some(column) && this.is_at_dash() {
                let after_dash = this.at + 1;
                let gap = this.spaces(after_dash);
                (this.at, this.column) = (after_dash + gap, Some(column + 1 + gap));
                if this.is_at_line_end() {
                    this.finish_line()?;
                }
                this.nested(column, after_dash)?;
            }
            (this.column <= Some(column)).then_some(())
        })
    }

    /// What stands further in than a key or dash at `parent`, or else an empty scalar at `indicator_end`.
    fn nested(&mut self, parent: usize, indicator_end: usize) -> Option<()> {
        if self.column <= Some(parent) {
            self.push_empty(indicator_end);
            Some(())
        } else if self.is_at_dash() {
            self.sequence()
        } else if let Some(key) = self.key() {
            self.mapping(key)
        } else {
            self.leaf(parent)
        }
    }

    fn leaf(&mut self, parent: usize) -> Option<()> {
        match self.peek() {
            b'{' | b'[' => self.flow_line(),
            b'|' | b'>' => self.block_scalar(parent),
            b'"' | b'\'' => self.quoted_scalar(parent),
            _ => self.plain_scalar(parent),
        }
    }

    fn key(&self) -> Option<Key> {
        let end = self.one_line_scalar_end(Layout::Block)?;
        let colon = end + self.spaces(end);
        let is_key = self.byte(colon) == b':' && self.is_blank(colon + 1);
        (is_key && colon - self.at < LONGEST_KEY).then_some(Key { end, colon })
    }

    fn collection(
        &mut self,
        kind: Kind,
        children: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let id = self.tree.records.len();
        self.push(kind, self.at, self.at, 0);
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())?;
        children(self)?;
        self.depth -= 1;
        let next = narrow(self.tree.records.len());
        let record = &mut self.tree.records[id];
        (record.end, record.link) = (narrow(self.node_end), next);
        Some(())
    }

    fn push(&mut self, kind: Kind, start: usize, end: usize, link: u32) {
        self.node_end = end;
        self.tree.records.push(Record {
            kind,
            tag: Tag::None,
            anchored: false,
            start: narrow(start),
            end: narrow(end),
            link,
        });
    }

    fn push_empty(&mut self, at: usize) {
        self.push(Kind::Scalar(Quoting::Plain), at, at, VERBATIM);
    }

    /// Moves on to the next line's token, if nothing but a comment is left on this one.
    fn finish_line(&mut self) -> Option<()> {
        let next = self.at + self.spaces(self.at);
        let end = match self.byte(next) {
            b'\n' => next,
            b'#' if self.is_blank(next - 1) => self.line_end(next),
            _ => return None,
        };
        self.seek_token(end + 1);
        Some(())
    }

    /// Moves to the first token at or after the start of a line.
    fn seek_token(&mut self, mut line: usize) {
        while line < self.bytes.len() {
            let column = self.spaces(line);
            self.at = line + column;
            match self.peek() {
                b'\n' => line = self.at + 1,
                b'#' => line = self.line_end(self.at) + 1,
                _ => {
                    let rest = &self.bytes[self.at..];
                    let is_marker =
                        column == 0 && (rest.starts_with(MARKER) || rest.starts_with(b"..."));
                    self.column = (!is_marker).then_some(column);
                    return;
                }
            }
        }
        (self.at, self.column) = (self.bytes.len(), None);
    }

    /// The text is taken to go on with line breaks.
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n')
    }

    fn is_at_dash(&self) -> bool {
        self.peek() == b'-' && self.is_blank(self.at + 1)
    }

    fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), b'\n' | b'#')
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.bytes[from..]).map_or(self.bytes.len(), |length| from + length)
    }

    fn rest(&self, from: usize) -> &[u8] {
        self.bytes.get(from..).unwrap_or_default()
    }

    fn spaces(&self, from: usize) -> usize {
        if self.byte(from) != b' ' {
            return 0;
        }
        search::spaces(self.rest(from))
    }
}
