//! A pattern for the paths of files.

use std::path::{Path, is_separator};

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

const SPECIAL: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// A path from the top of the repository. `*` stays within a folder, and `**` does not.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub(crate) struct Glob {
    text: String,
    /// A plain path needs none.
    matcher: Option<GlobMatcher>,
}

impl Glob {
    /// A pattern for a folder is one for all that is in it.
    pub(crate) fn matches(&self, path: &str) -> bool {
        let path = Path::new(path.trim_start_matches("./"));
        path.ancestors().any(|own| match &self.matcher {
            Some(matcher) => matcher.is_match(own),
            None => own
                .to_str()
                .is_some_and(|own| own.split(is_separator).eq(bare(&self.text).split('/'))),
        })
    }

    /// What every path that it matches starts with.
    pub(super) fn stem(&self) -> &str {
        let plain = bare(&self.text).split(SPECIAL).next();
        plain.unwrap_or_default().trim_end_matches('/')
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }
}

fn bare(text: &str) -> &str {
    text.trim_start_matches("./").trim_matches('/')
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bare = bare(&text);
        if bare.is_empty() {
            return Err("the path is blank; `**` matches every file".into());
        }
        let glob = GlobBuilder::new(bare).literal_separator(true).build();
        let glob = glob.map_err(|error| format!("`{text}` is not a glob ({})", error.kind()))?;
        Ok(Self {
            matcher: bare.contains(SPECIAL).then(|| glob.compile_matcher()),
            text,
        })
    }
}

impl Serialize for Glob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.text)
    }
}
