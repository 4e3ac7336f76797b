//! Which chart a release installs, and which map is for that.

use std::fmt;

use gitops_render::{ChartRef, ChartSource};

use super::built_in;
use crate::policy::Policy;
use crate::policy::chart_map::{ChartMap, Versions};
use crate::report::without_credentials;

#[derive(Debug)]
pub(crate) struct ChartReference {
    pub(crate) chart: ChartRef,
    /// What maps are chosen by. A release may state one even for a chart in git.
    pub(super) version: String,
    /// The source of a map of this name, if the release takes the chart from another.
    pub(crate) mapped_source: Option<String>,
}

pub(super) enum Choice<'a> {
    Map(&'a ChartMap),
    /// There are maps, but only for other versions.
    OtherVersions {
        fitting: String,
        nearest: &'a ChartMap,
    },
    None,
}

impl ChartReference {
    pub(super) fn new(chart: ChartRef) -> Self {
        Self {
            version: chart.version.clone(),
            chart,
            mapped_source: None,
        }
    }

    /// The user's own maps win. Of several that fit, it takes the one for the newest versions.
    pub(super) fn choose<'a>(&self, own: &'a [ChartMap], policy: &Policy) -> Choice<'a> {
        let mut maps: Vec<_> = own.iter().filter(|map| self.is_of(map, policy)).collect();
        if maps.is_empty() {
            maps.extend(
                built_in::maps()
                    .iter()
                    .filter(|map| self.is_of(map, policy)),
            );
        }
        if let Some(any) = maps.iter().rfind(|map| map.ranges().is_empty()) {
            return Choice::Map(any);
        }
        let mut ranges: Vec<_> = maps
            .iter()
            .flat_map(|map| map.ranges().into_iter().map(move |range| (range, *map)))
            .collect();
        ranges.sort_by_key(|(range, _)| range.lowest);
        let wanted = Versions::parse(&self.version);
        let last = |is_it: fn(&Versions, &Versions) -> bool| {
            let wanted = wanted.as_ref()?;
            ranges.iter().rfind(|(range, _)| is_it(range, wanted))
        };
        let nearest = last(|range, wanted| range.lowest <= wanted.lowest).or(ranges.first());
        match (last(Versions::cover), nearest) {
            (Some((_, map)), _) => Choice::Map(map),
            (None, Some((_, nearest))) => {
                let texts: Vec<_> = ranges.iter().map(|(range, _)| range.to_string()).collect();
                let fitting = texts.join(", ");
                Choice::OtherVersions { fitting, nearest }
            }
            (None, None) => Choice::None,
        }
    }

    /// For a chart that has no map: notes whether one of its name has, as with a mirror.
    pub(super) fn note_namesake(&mut self, own: &[ChartMap]) {
        let mut maps = own.iter().chain(built_in::maps());
        let namesake = maps.find(|map| map.chart == self.chart.name && self.chart.url().is_some());
        let source = namesake.and_then(|map| map.sources.first());
        self.mapped_source = source.map(|url| without_credentials(url).to_owned());
    }

    fn is_of(&self, map: &ChartMap, policy: &Policy) -> bool {
        let bare = |url: &str| {
            let url = url.split_once("://").map_or(url, |(_, rest)| rest);
            let url = url.trim_end_matches('/').to_lowercase();
            let url = url.strip_suffix(&format!("/{}", map.chart)).unwrap_or(&url);
            format!("{}/", url.trim_end_matches(".git"))
        };
        let is_listed = |url: &str| {
            map.sources.is_empty()
                || map.sources.iter().any(|source| bare(source) == bare(url))
                || policy
                    .mirrors()
                    .iter()
                    .any(|mirror| bare(url).starts_with(&bare(mirror)))
        };
        self.chart.name == map.chart && self.chart.url().is_none_or(is_listed)
    }
}

impl fmt::Display for ChartReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (
            self.chart.name.as_str(),
            self.chart.url(),
            &self.chart.source,
        ) {
            (_, _, ChartSource::Folder { path, .. }) => {
                write!(f, "the chart in {}", gitops_render::path::shown(path))
            }
            ("", None, _) => f.write_str("a chart whose source is not in the input"),
            (name, Some(url), _) => {
                write!(f, "the chart `{name}` from {}", without_credentials(url))
            }
            (name, None, _) => write!(f, "the chart `{name}`"),
        }
    }
}
