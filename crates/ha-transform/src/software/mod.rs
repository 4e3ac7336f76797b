//! What is known of particular software (`known.yaml`), and the signs that give away software
//! which nobody listed (`signs.yaml`). No other part of the code names a product.

mod image;
mod signs;

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use kustomize_krm::{Source, Value};
use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use self::image::Image;
pub(crate) use self::signs::SIGNS;
use crate::inventory::Process;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Software {
    pub(crate) name: String,
    #[cfg_attr(not(test), expect(dead_code, reason = "`Row` has them"))]
    images: Vec<String>,
    #[serde(default)]
    when: Conditions,
    pub(crate) verdict: Nature,
    /// A clause that follows the name.
    pub(crate) because: String,
    pub(crate) remedy: Option<String>,
    /// Whether it keeps serving for a while after it is told to stop.
    #[serde(default)]
    pub(crate) drains_itself: bool,
    pub(crate) source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Nature {
    Service,
    Elects,
    NeedsFlag,
    LeaderOnly,
    Datastore,
    Quorum,
    Unsafe,
    Unsure,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Conditions {
    argument: Option<Pattern>,
    variable: Option<Pattern>,
    config: Option<Pattern>,
    below: Option<String>,
}

/// Compiled on first use, since a run meets few of the rows.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
struct Pattern(String, OnceLock<Option<Regex>>);

/// A row of `known.yaml`. Only its `images` line is read until an image matches, because parsing
/// the whole file would take longer than most runs do.
struct Row {
    images: Vec<&'static str>,
    yaml: &'static str,
    software: OnceLock<Option<Software>>,
}

static KNOWN: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = include_str!("known.yaml").split("\n- ").skip(1);
    rows.map(Row::new).collect()
});

/// The positions of rows by the last segment of their images: a quick first test.
#[derive(Default)]
struct Names {
    whole: HashMap<&'static str, Vec<usize>>,
    /// Hashing every ending of a very long name would take quadratic time.
    longest: usize,
    /// What comes before a `*`.
    stems: Vec<(&'static str, usize)>,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let mut names = Names::default();
    for (position, row) in KNOWN.iter().enumerate() {
        for name in row
            .images
            .iter()
            .filter_map(|image| image.rsplit('/').next())
        {
            names.longest = names.longest.max(name.len());
            match name.split_once('*') {
                Some((stem, _)) => names.stems.push((stem, position)),
                None => names.whole.entry(name).or_default().push(position),
            }
        }
    }
    names
});

impl Names {
    /// In the order of the file.
    fn rows_for(&self, name: &str) -> BTreeSet<usize> {
        // A mirror may have put an owner and a dash before it.
        let endings = std::iter::successors(Some(name), |rest| Some(rest.split_once('-')?.1));
        let mut rows = BTreeSet::new();
        for ending in endings {
            if ending.len() <= self.longest {
                rows.extend(self.whole.get(ending).into_iter().flatten());
            }
            let stems = self
                .stems
                .iter()
                .filter(|(stem, _)| ending.starts_with(stem));
            rows.extend(stems.map(|(_, position)| position));
        }
        rows
    }
}

impl Row {
    fn new(yaml: &'static str) -> Self {
        let list = yaml
            .split_once("images: [")
            .and_then(|(_, rest)| rest.split_once(']'));
        let images = list.into_iter().flat_map(|(list, _)| list.split(','));
        Self {
            images: images
                .map(|image| image.trim().trim_matches(['\'', '"']))
                .collect(),
            yaml,
            software: OnceLock::new(),
        }
    }

    fn software(&self) -> Option<&Software> {
        self.software
            .get_or_init(|| load(&format!("  {}", self.yaml)).ok())
            .as_ref()
    }
}

/// The tests below hold both files to loading.
fn load<T: DeserializeOwned>(yaml: &str) -> Result<T, String> {
    let value = Value::parse(Source::new(yaml)).map_err(|error| error.to_string())?;
    value.read().map_err(|error| error.to_string())
}

pub(crate) fn is_known(image: &str) -> bool {
    let image = Image::new(image);
    KNOWN
        .iter()
        .flat_map(|row| &row.images)
        .any(|known| image.is(known))
}

/// The first row that fits.
pub(crate) fn identify(process: &Process<'_, '_>) -> Option<&'static Software> {
    let image = Image::new(&process.container.image);
    let rows = NAMES.rows_for(image.name()).into_iter();
    let rows = rows.filter_map(|position| KNOWN.get(position));
    let rows = rows.filter(|row| row.images.iter().any(|known| image.is(known)));
    rows.filter_map(Row::software)
        .find(|software| software.when.hold(process, image))
}

impl Conditions {
    fn hold(&self, process: &Process<'_, '_>, image: Image<'_>) -> bool {
        let mut variables = process
            .variables
            .iter()
            .map(|v| format!("{}={}", v.name, v.value.seen().unwrap_or_default()));
        self.argument
            .as_ref()
            .is_none_or(|pattern| process.words.iter().any(|word| pattern.matches(&word.text)))
            && self
                .variable
                .as_ref()
                .is_none_or(|pattern| variables.any(|v| pattern.matches(&v)))
            && self
                .config
                .as_ref()
                .is_none_or(|pattern| process.mounted_files().any(|file| pattern.matches(&file)))
            && self
                .below
                .as_ref()
                .is_none_or(|version| image.is_below(version))
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        let regex = self.1.get_or_init(|| Regex::new(&self.0).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signs_load() {
        load::<signs::Signs>(include_str!("signs.yaml")).unwrap();
    }

    #[test]
    fn every_row_loads_has_a_source_and_can_be_reached() {
        let rows: Vec<Software> = load(include_str!("known.yaml")).unwrap();
        assert_eq!(rows.len(), KNOWN.len());
        for (whole, lazy) in rows.iter().zip(KNOWN.iter()) {
            assert_eq!(whole.images, lazy.images);
            assert_eq!(whole.because, lazy.software().unwrap().because);
        }
        let mut taken: Vec<&String> = Vec::new();
        for row in &rows {
            let Conditions {
                argument,
                variable,
                config,
                below,
            } = &row.when;
            let patterns: Vec<_> = [argument, variable, config].into_iter().flatten().collect();
            for Pattern(text, _) in &patterns {
                Regex::new(text).unwrap();
            }
            assert!(row.source.starts_with("https://"), "{}", row.name);
            assert!(
                row.verdict != Nature::NeedsFlag || row.remedy.is_some(),
                "{}",
                row.name
            );
            for image in &row.images {
                assert!(
                    !taken.iter().any(|earlier| Image::new(image).is(earlier)),
                    "an earlier row hides {image}"
                );
            }
            if patterns.is_empty() && below.is_none() {
                taken.extend(&row.images);
            }
        }
    }
}
