//! Whatever may read a file of values, besides the releases that are rendered with it.
//!
//! Nothing shows what an edit would do to such a reader, so it errs towards finding one.

use std::sync::Arc;

use kustomize_krm::{Manifests, ResourceRef};

use super::local_chart::{self, DEFAULTS, METADATA};
use super::survey::Survey;
use super::tree::Tree;
use crate::{File, path};

/// A word without which a text describes no Application.
pub(super) const OF_AN_APPLICATION: &str = "repoURL";
/// An Application with none of these words gives a chart no values.
const OF_VALUES: [&str; 3] = ["helm:", "templatePatch", "toYaml"];

#[derive(Clone, Debug)]
pub(crate) struct Reader {
    reads: Files,
    /// A sentence that a path completes, such as "the chart in web takes in".
    description: String,
}

/// The files whose paths have this start: any, or only those in a chart.
#[derive(Clone, Debug)]
enum Files {
    Any(String),
    OfCharts(String),
}

impl Reader {
    fn of(path: String, description: String) -> Self {
        let reads = Files::Any(path);
        Self { reads, description }
    }

    pub(super) fn of_file(&self, tree: Tree<'_>, path: &str) -> Option<&str> {
        let is_a_chart = |folder| tree.file(&path::child(folder, METADATA)).is_some();
        let reads = match &self.reads {
            Files::Any(start) => path.starts_with(start),
            Files::OfCharts(start) => {
                path.starts_with(start) && path::ancestors(path::parent(path)).any(is_a_chart)
            }
        };
        reads.then_some(&self.description)
    }
}

/// The readers that can be found before anything is built.
pub(super) fn in_survey(tree: Tree<'_>, survey: &Survey) -> Vec<Reader> {
    let mut all = Vec::new();
    for (path, folder) in &survey.data {
        let folder = path::shown(folder);
        all.push(Reader::of(
            path.clone(),
            format!("the kustomization in {folder} reads"),
        ));
    }
    for folder in &survey.all_charts {
        let description = format!("the chart in {} takes in", path::shown(folder));
        let parts = local_chart::parts(tree, folder).into_iter();
        all.extend(parts.map(|own| Reader::of(path::child(&own, DEFAULTS), description.clone())));
        all.extend(
            templates(tree, folder)
                .iter()
                .flat_map(|own| of_unread(own)),
        );
    }
    for file in &survey.for_controllers {
        let name = if file.text().contains("valuesFile") {
            ""
        } else {
            DEFAULTS
        };
        let description = format!("a HelmRelease in {} reads", file.path);
        let charts = local_chart::named_by_flux(file.text()).into_iter();
        all.extend(charts.map(|own| Reader::of(path::child(&own, name), description.clone())));
        // Some charts make Applications of their values.
        let is_values =
            || Manifests::parse([file.source()]).is_ok_and(|own| own.resources().next().is_none());
        if !survey.data.contains_key(&file.path)
            && tree.kustomization_in(path::parent(&file.path)).as_ref() != Some(&file.path)
            && is_values()
        {
            all.extend(of_unread(file));
        }
    }
    all
}

/// `text` is that of an Application or an ApplicationSet.
pub(super) fn of_unfollowed(resource: &ResourceRef, text: &str) -> Vec<Reader> {
    of_applications(
        text,
        &format!("{resource}, which is not followed, may read"),
    )
}

fn of_unread(file: &File) -> Vec<Reader> {
    let description = format!(
        "an Application from {}, which is not followed, may read",
        file.path
    );
    of_applications(file.text(), &description)
}

fn of_applications(text: &str, description: &str) -> Vec<Reader> {
    if !text.contains(OF_AN_APPLICATION) || !OF_VALUES.iter().any(|own| text.contains(own)) {
        return Vec::new();
    }
    let paths = text
        .split("path:")
        .skip(1)
        .map(|own| own.trim_start_matches([' ', '"', '\'']));
    let charts = paths.filter_map(|own| match literal_start(own.trim_start_matches("./")) {
        (start, Some('{' | '*')) => Some(start.to_owned()),
        ("", _) => None,
        (folder, _) => Some(path::child(&path::join("", folder)?, "")),
    });
    let lent = text.split('$').skip(1).filter_map(|own| {
        let (start, _) = literal_start(own);
        Some(start.split_once('/')?.1.to_owned())
    });
    let all = charts.map(Files::OfCharts).chain(lent.map(Files::Any));
    let description = description.to_owned();
    all.map(|reads| Reader {
        reads,
        description: description.clone(),
    })
    .collect()
}

/// As much of a path as is written out, and what ends that.
fn literal_start(text: &str) -> (&str, Option<char>) {
    let is_end = |own: char| own.is_whitespace() || "\"',{}[]*".contains(own);
    let (start, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
    (start, rest.chars().next())
}

/// Those of a chart's templates that may make Applications.
fn templates(tree: Tree<'_>, chart: &str) -> Vec<Arc<File>> {
    let paths = tree
        .files_below(&path::child(chart, "templates"))
        .into_iter();
    paths
        .filter_map(|own| tree.peek(&own, |text| text.contains(OF_AN_APPLICATION)))
        .collect()
}
