//! A pattern for the paths of files.

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// A path from the top of the repository. `*` stays within a folder, and `**` does not.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub(crate) struct Glob {
    text: String,
    matcher: GlobMatcher,
}

impl Glob {
    /// A pattern for a folder is one for all that is in it.
    pub(crate) fn matches(&self, path: &str) -> bool {
        let path = std::path::Path::new(path.trim_start_matches("./"));
        path.ancestors().any(|own| self.matcher.is_match(own))
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bare = text.trim_start_matches("./").trim_matches('/');
        if bare.is_empty() {
            return Err("the path is blank; `**` matches every file".into());
        }
        let glob = GlobBuilder::new(bare).literal_separator(true).build();
        let glob = glob.map_err(|error| format!("`{text}` is not a glob ({})", error.kind()))?;
        Ok(Self {
            matcher: glob.compile_matcher(),
            text,
        })
    }
}

impl Serialize for Glob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.text)
    }
}
