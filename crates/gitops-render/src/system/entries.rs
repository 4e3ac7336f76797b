//! The folders from which controllers deploy a cluster.
//!
//! No single rule finds them. Some are stated, and the rest are whatever holds Flux Kustomizations
//! or Applications and is not itself reached from another.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kustomize_krm::{Manifests, Resource};

use super::follow::is_applier;
use super::local_chart;
use super::recipe::{Fallback, Recipe};
use super::survey::Survey;
use super::tree::Tree;
use crate::{File, Settings, path};

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) recipe: Recipe,
    pub(super) kind: EntryKind,
}

impl Entry {
    /// Whether the settings name it.
    pub(super) fn is_named(&self) -> bool {
        self.kind == EntryKind::Named
    }
}

/// What shows a folder to be an entry, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EntryKind {
    Named,
    /// Flux's own configuration states it, or it is in a folder `clusters`.
    Stated,
    /// It is a root with Flux Kustomizations or Applications.
    Root,
    /// It is or holds a file with such objects that no kustomization lists.
    Loose,
    /// It is any other root.
    Plain,
    /// It is a chart, which only counts if nothing else installs it.
    Chart,
}

/// A file with Flux Kustomizations or Applications.
struct ApplierFile<'f> {
    path: &'f str,
    /// The names of its Flux Kustomizations.
    names: Vec<String>,
}

/// The possible entries and roots in the order of their folders, and then the charts.
pub(super) fn find(tree: Tree<'_>, survey: &Survey, settings: &Settings<'_>) -> Vec<Entry> {
    let mut found = BTreeMap::new();
    let mut offer = |folder: &str, kind: EntryKind| {
        let known = found.entry(folder.to_owned()).or_insert(kind);
        *known = kind.min(*known);
    };
    let named: BTreeMap<_, _> = (settings.clusters.iter())
        .map(|(name, folder)| (in_repository(tree, folder).unwrap_or(folder.clone()), name))
        .collect();
    for folder in named.keys() {
        offer(folder, EntryKind::Named);
    }

    let mut applier_files = Vec::new();
    for file in &survey.for_controllers {
        let manifests = Manifests::parse([file.source()]).ok();
        let resources = || manifests.iter().flat_map(Manifests::resources);
        for folder in resources().filter_map(|own| synced_folder(tree, file, own)) {
            offer(&folder, EntryKind::Stated);
        }
        let appliers: Vec<_> = resources().filter(|r| is_applier(&r.reference())).collect();
        let of_flux = appliers.iter().filter(|own| own.kind() == "Kustomization");
        applier_files.extend((!appliers.is_empty()).then(|| ApplierFile {
            path: &file.path,
            names: of_flux.map(ToString::to_string).collect(),
        }));
    }

    let with_appliers: HashSet<_> = applier_files.iter().map(|own| own.path).collect();
    for (folder, inputs) in survey.roots() {
        let has_appliers = inputs
            .iter()
            .any(|path| with_appliers.contains(path.as_str()));
        match cluster_folder(folder).filter(|_| has_appliers) {
            Some(_) => offer(folder, EntryKind::Stated),
            None if has_appliers => offer(folder, EntryKind::Root),
            None => offer(folder, EntryKind::Plain),
        }
    }
    applier_files.retain(|own| !survey.listed.contains(own.path));
    for own in &applier_files {
        let (folder, kind) = entry_of_loose(tree, own, &applier_files);
        // Beside a kustomization that does not list it, it is applied on its own.
        match tree.kustomization_in(folder) {
            None => offer(folder, kind),
            Some(_) => offer(own.path, EntryKind::Loose),
        }
    }

    let entry = |(folder, kind): (String, EntryKind)| Entry {
        name: (named.get(&folder))
            .map_or(path::shown(&folder), |name| name)
            .to_owned(),
        recipe: recipe(&folder, kind),
        kind,
    };
    let charts = survey
        .charts
        .iter()
        .flat_map(|folder| of_chart(tree, folder));
    found.into_iter().map(entry).chain(charts).collect()
}

/// An entry for a chart's defaults, and one for each of its other files of values.
fn of_chart(tree: Tree<'_>, folder: &str) -> impl Iterator<Item = Entry> {
    let others = local_chart::other_values(tree, folder)
        .into_iter()
        .map(Some);
    [None].into_iter().chain(others).map(move |values| Entry {
        name: values
            .clone()
            .unwrap_or(path::child(folder, local_chart::DEFAULTS)),
        recipe: Recipe {
            otherwise: Fallback::Chart { values },
            ..Recipe::of(folder)
        },
        kind: EntryKind::Chart,
    })
}

fn recipe(folder: &str, kind: EntryKind) -> Recipe {
    let mut recipe = Recipe::of(folder);
    if kind <= EntryKind::Stated {
        recipe.otherwise = Fallback::Generate {
            root: String::new(),
            ignore: String::new(),
        };
    }
    recipe
}

fn in_repository(tree: Tree<'_>, folder: &str) -> Option<String> {
    tree.folder(&path::join("", folder.trim_start_matches('/'))?)
}

/// The folder that this tells Flux to deploy its own cluster from.
fn synced_folder(tree: Tree<'_>, file: &File, resource: Resource<'_>) -> Option<String> {
    let keys: &[_] = match resource.kind() {
        "FluxInstance" => &["spec", "sync", "path"],
        "HelmRelease" => &["spec", "values", "instance", "sync", "path"],
        "Kustomization" if path::name(&file.path) == "gotk-sync.yaml" => &["spec", "path"],
        _ => return None,
    };
    in_repository(tree, resource.text(keys)?)
}

/// `clusters/NAME`, if the path is that or lies below it.
fn cluster_folder(path: &str) -> Option<&str> {
    path::ancestors(path).find(|own| path::name(path::parent(own)) == "clusters")
}

fn entry_of_loose<'f>(
    tree: Tree<'_>,
    own: &ApplierFile<'f>,
    all: &[ApplierFile<'_>],
) -> (&'f str, EntryKind) {
    let folder = path::parent(own.path);
    if own.names.is_empty() {
        return (folder, EntryKind::Loose);
    }
    let is_bootstrapped = |above: &&str| {
        let sync = path::child(above, "flux-system/gotk-sync.yaml");
        tree.file(&sync).is_some()
    };
    // Below `clusters/eu` there may be several clusters, which then use the same names.
    let is_one_cluster = |above: &&str| {
        let below = all
            .iter()
            .filter(|other| path::is_within(other.path, above));
        let mut names = BTreeSet::new();
        below
            .flat_map(|other| &other.names)
            .all(|name| names.insert(name))
    };
    match (
        path::ancestors(folder).find(is_bootstrapped),
        cluster_folder(folder),
    ) {
        (Some(entry), _) => (entry, EntryKind::Stated),
        (None, Some(cluster)) => {
            let is_scanned = |own: &&str| tree.kustomization_in(own).is_none();
            let entry = Some(cluster).filter(is_scanned).filter(is_one_cluster);
            (entry.unwrap_or(folder), EntryKind::Stated)
        }
        (None, None) => (folder, EntryKind::Loose),
    }
}
