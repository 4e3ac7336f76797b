//! Lossless YAML: an index of byte ranges over the text, and edits that splice it.

pub(crate) mod edit;
pub(crate) mod emit;
mod meaning;
mod parse;
pub(crate) mod quirks;
mod skim;
pub(crate) mod splice;
pub(crate) mod style;
pub(crate) mod text;
mod tree;

pub(crate) use tree::{Document, Kind, Layout, Node, NodeId, Quoting, Tree};

/// What is wrong at a byte of the text.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) message: String,
}

impl Fault {
    pub(crate) fn new(offset: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { offset, message }
    }
}
