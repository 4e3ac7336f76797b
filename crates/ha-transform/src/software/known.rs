//! The rows of `known.yaml`, and which of them fits a container.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use kustomize_krm::{Source, Value};
use serde::Deserialize;

use super::conditions::{Conditions, Match, Unseen};
use super::{Image, Process};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Software {
    pub(crate) name: String,
    #[cfg_attr(not(test), expect(dead_code, reason = "`Row` has them"))]
    images: Vec<String>,
    #[serde(default)]
    when: Conditions,
    #[serde(rename = "verdict")]
    pub(crate) class: SoftwareClass,
    /// A clause that follows the name.
    pub(crate) because: String,
    pub(crate) remedy: Option<String>,
    /// Whether it keeps serving for a while after it is told to stop.
    #[serde(default)]
    pub(crate) drains_itself: bool,
    /// Whether it often runs beside an application, of which it then says nothing.
    #[serde(default)]
    pub(crate) often_sidecar: bool,
    /// What its owner should know when it is raised.
    pub(crate) caveat: Option<String>,
    pub(crate) source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum SoftwareClass {
    Service,
    Elects,
    NeedsFlag,
    LeaderOnly,
    Datastore,
    Quorum,
    Unsafe,
    Unsure,
    /// As `Unsure`, unless its election is seen to be on.
    MayElect,
}

impl SoftwareClass {
    /// Whether software of this class may be given a second copy.
    fn permits(self) -> bool {
        matches!(
            self,
            Self::Service | Self::Elects | Self::NeedsFlag | Self::MayElect
        )
    }
}

/// The row that fits a container, as far as the input shows.
#[derive(Clone, Copy)]
pub(crate) struct Identified {
    pub(crate) software: &'static Software,
    /// The unseen settings with which an earlier row, of the opposite verdict, might fit.
    pub(crate) depends_on: Option<Unseen>,
}

/// A run meets few of the rows, so each becomes a [`Software`] only once its image matches.
struct Row {
    images: Vec<&'static str>,
    value: &'static Value,
    software: OnceLock<Option<Software>>,
}

/// A test checks that the file and each row load.
static KNOWN: LazyLock<Vec<Row>> = LazyLock::new(|| {
    static FILE: OnceLock<Value> = OnceLock::new();
    let parse = || Value::parse(Source::new(include_str!("known.yaml"))).unwrap_or_default();
    FILE.get_or_init(parse)
        .items()
        .iter()
        .map(Row::new)
        .collect()
});

impl Row {
    fn new(value: &'static Value) -> Self {
        Self {
            images: value
                .list("images")
                .iter()
                .filter_map(Value::as_text)
                .collect(),
            value,
            software: OnceLock::new(),
        }
    }

    fn software(&self) -> Option<&Software> {
        self.software
            .get_or_init(|| self.value.read().ok())
            .as_ref()
    }
}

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

pub(crate) fn is_known(image: &str) -> bool {
    let image = Image::new(image);
    KNOWN
        .iter()
        .flat_map(|row| &row.images)
        .any(|known| image.is(known))
}

/// The first row that fits.
pub(crate) fn identify(process: &Process<'_>) -> Option<Identified> {
    let image = Image::new(&process.container.image);
    let rows = NAMES.rows_for(image.name()).into_iter();
    let rows = rows.filter_map(|position| KNOWN.get(position));
    let rows = rows.filter(|row| row.images.iter().any(|known| image.is(known)));
    let mut undecided = Vec::new();
    for software in rows.filter_map(Row::software) {
        match software.when.test(process, image) {
            Match::No => {}
            Match::Unknown(unseen) => undecided.push((software.class, unseen)),
            Match::Yes => {
                let mut undecided = undecided.into_iter();
                let opposite =
                    undecided.find(|(other, _)| other.permits() != software.class.permits());
                return Some(Identified {
                    software,
                    depends_on: opposite.map(|(_, unseen)| unseen),
                });
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_loads_has_a_source_and_can_be_reached() {
        let rows: Vec<Software> = KNOWN.iter().map(|row| row.value.read().unwrap()).collect();
        assert!(!rows.is_empty());
        let mut taken: Vec<&String> = Vec::new();
        for row in &rows {
            for pattern in row.when.patterns() {
                regex::Regex::new(pattern).unwrap();
            }
            let page = row.source.strip_prefix("https://").unwrap();
            let front_page = if page.starts_with("github.com/") {
                3
            } else {
                1
            };
            assert!(
                !row.class.permits() || page.split_terminator('/').count() > front_page,
                "{} cites only a front page",
                row.name
            );
            assert!(
                row.class != SoftwareClass::NeedsFlag || row.remedy.is_some(),
                "{}",
                row.name
            );
            for image in &row.images {
                assert!(
                    !taken.iter().any(|earlier| Image::new(image).is(earlier)),
                    "an earlier row hides {image}"
                );
            }
            if row.when.is_empty() {
                taken.extend(&row.images);
            }
        }
    }
}
