//! A pattern for names.

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// A regular expression that must match the whole text. The empty one matches anything.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub(super) struct Pattern {
    pub(super) text: String,
    /// A plain name needs none, and most patterns are plain names.
    regex: Option<Regex>,
}

impl Pattern {
    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        match &self.regex {
            Some(regex) => regex.is_match(text),
            None => self.is_empty() || self.text == text,
        }
    }

    /// What every text that it matches starts with, as far as that is plain to see.
    pub(super) fn stem(&self) -> &str {
        // An alternative need not start as the first does, and `)` may end the anchoring group.
        if self.text.contains(['|', ')']) {
            return "";
        }
        let rest = self.text.trim_start_matches(is_plain);
        let plain = &self.text[..self.text.len() - rest.len()];
        if rest.is_empty() || rest.starts_with(['.', '[', '\\']) {
            plain
        } else {
            // A repetition may leave out the character before it.
            plain.strip_suffix(is_plain).unwrap_or(plain)
        }
    }
}

/// The pattern that matches only this text.
pub(crate) fn literal(text: &str) -> String {
    regex::escape(text).replace("\\-", "-")
}

/// Whether it stands for itself.
fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_:/".contains(character)
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let regex = (!text.chars().all(is_plain)).then(|| Regex::new(&format!("^(?:{text})$")));
        let regex = regex.transpose().map_err(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or_default();
            format!("`{text}` is not a regular expression ({cause}); `.*` matches any text")
        })?;
        Ok(Self { text, regex })
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_pattern_matches_starts_with_its_stem() {
        for (text, stem, matched) in [
            ("", "", "web"),
            ("web", "web", "web"),
            ("web-.*", "web-", "web-1"),
            (r"web\d", "web", "web1"),
            ("web[12]?", "web", "web"),
            ("webs?", "web", "web"),
            ("webs*", "web", "web"),
            ("webs{0,1}", "web", "web"),
            ("web|api", "", "api"),
            ("web.)?(api", "", "api"),
            ("(?i)web", "", "WEB"),
            (".*-web", "", "prod-web"),
        ] {
            let pattern = Pattern::try_from(text.to_owned()).unwrap();
            assert_eq!(pattern.stem(), stem, "{text}");
            assert!(pattern.matches(matched), "{text}");
        }
    }
}
