//! Reading bytes as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use kustomize_krm::{Location, Manifests, Source};

use crate::{Error, TextFile};

/// Endless input must end in a refusal, not in running out of memory.
pub(super) fn read_up_to_limit(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input
        .take(Source::MAX_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > Source::MAX_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            Source::MAX_BYTES >> 20
        )));
    }
    Ok(bytes)
}

impl TextFile {
    /// Reads UTF-8, or UTF-16 that has a byte order mark.
    ///
    /// # Errors
    /// If the file cannot be read, is not such text, or is larger than [`Source::MAX_BYTES`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = File::open(path)
            .and_then(read_up_to_limit)
            .map_err(|error| Error::Read(name.clone(), error))?;
        Ok(Self {
            real_path: path.canonicalize().ok(),
            ..Self::decode(name, bytes)?
        })
    }

    /// Reads standard input to its end.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn stdin() -> Result<Self, Error> {
        let bytes = read_up_to_limit(io::stdin())
            .map_err(|error| Error::Read("standard input".into(), error))?;
        Self::decode("<stdin>".into(), bytes)
    }

    fn decode(name: String, bytes: Vec<u8>) -> Result<Self, Error> {
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let text = if encoding == UTF_8 {
            String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                Some(valid.split(|byte| *byte == b'\n').count())
            })
        } else {
            let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
            text.map(String::from).ok_or(None)
        };
        let text = text.map_err(|line| Error::NotText {
            location: Location::new(Some(name.clone()), line),
            encoding: encoding.name(),
        })?;
        let utf16: Option<fn(u16) -> [u8; 2]> = match encoding {
            _ if encoding == UTF_16LE => Some(u16::to_le_bytes),
            _ if encoding == UTF_16BE => Some(u16::to_be_bytes),
            _ => None,
        };
        Ok(Self {
            utf16,
            ..Self::new(name, text)
        })
    }

    /// Whether it is not YAML because of its tags. Valid manifests have such braces too, in alerts.
    pub(super) fn is_template(&self) -> bool {
        const TAGS: [&str; 2] = ["{{", "{%"];
        let has_tag = |text: &str| TAGS.iter().any(|tag| text.contains(tag));
        let fault = has_tag(&self.text).then(|| Manifests::parse([self.source()]).err());
        fault.flatten().is_some_and(|fault| {
            self.text.lines().zip(1..).any(|(line, number)| {
                let is_at_fault = [number, number + 1]
                    .map(Some)
                    .contains(&fault.location.line);
                TAGS.iter().any(|tag| line.trim_start().starts_with(tag))
                    || (is_at_fault && has_tag(line))
            })
        })
    }
}
