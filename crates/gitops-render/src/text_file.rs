//! A file's text, and the way back to its bytes.

use std::path::PathBuf;

use kustomize_krm::Source;

/// A file as text.
#[derive(Clone, Debug)]
pub struct TextFile {
    /// As the user wrote it, for messages.
    pub name: String,
    /// With links resolved. Standard input has none.
    pub real_path: Option<PathBuf>,
    /// A UTF-8 byte order mark stays in it, to come out again.
    pub text: String,
    /// How a code unit is written, if the file is in UTF-16.
    pub(crate) utf16: Option<fn(u16) -> [u8; 2]>,
}

impl TextFile {
    /// One that is not on disk.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            real_path: None,
            text: text.into(),
            utf16: None,
        }
    }

    /// Its text under its name.
    pub fn source(&self) -> Source<'_> {
        Source::named(&self.name, &self.text)
    }

    /// `text` in this file's encoding.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        self.utf16.map_or_else(
            || text.into(),
            |to_bytes| units.flat_map(to_bytes).collect(),
        )
    }
}
