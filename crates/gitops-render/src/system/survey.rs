//! What a checkout holds, before anything is built.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::given::is_chart_templates;
use super::kustomize::{NAMES, Remotes, Stage};
use super::local_chart::{self, METADATA};
use super::readers::OF_AN_APPLICATION;
use super::recipe::Recipe;
use super::tree::{Tree, is_data};
use crate::{Build, File, Settings, path};

/// Words without which a file says nothing about what a controller deploys.
const CONTROLLERS: [&str; 6] = [
    OF_AN_APPLICATION,
    "kind: GitRepository",
    "kustomize.toolkit.fluxcd.io",
    "fluxcd.controlplane.io",
    "flux-instance",
    "argoproj.io/v1alpha1",
];

#[derive(Default)]
pub(super) struct Survey {
    /// The inputs of each kustomization, by its folder.
    pub(super) inputs: BTreeMap<String, Arc<BTreeSet<String>>>,
    /// The inputs of all kustomizations.
    pub(super) listed: Arc<HashSet<String>>,
    /// The folders of the kustomizations that another takes in.
    bases: HashSet<String>,
    /// The files that some kustomization takes resources from.
    pub(super) manifests: HashSet<String>,
    /// The files that may have objects of Flux or Argo CD.
    pub(super) for_controllers: Vec<Arc<File>>,
    /// The other files that kustomize itself reads, each with the folder of a kustomization that does.
    pub(super) data: BTreeMap<String, String>,
    /// The folder of each chart.
    pub(super) all_charts: Vec<String>,
    /// The folders of the charts that no kustomization or HelmRelease names.
    pub(super) charts: Vec<String>,
}

impl Survey {
    pub(super) fn new(tree: Tree<'_>, searched: &[PathBuf], settings: &Settings<'_>) -> Self {
        let is_wanted = |path: &String| !(settings.is_excluded)(path);
        // An ignored overlay still builds from the files that it shares.
        let below = walk(tree, searched, GitIgnored::Included);
        let below = below
            .iter()
            .filter(|path| NAMES.contains(&path::name(path)));
        let tops: Vec<_> = searched
            .iter()
            .filter_map(|own| tree.disk.path_of(own))
            .collect();
        let above = tops.iter().flat_map(|top| path::ancestors(top));
        let folders: BTreeSet<_> = below.map(|path| path::parent(path)).chain(above).collect();
        let stage = |folder: &str| {
            let own = tree.kustomization_in(folder).filter(is_wanted)?;
            let is_template = tree
                .file(&own)
                .is_some_and(|file| file.content.is_template());
            (!is_template).then(|| Stage::new(tree, &Recipe::of(folder), None, Remotes::LeftOut))
        };
        let stages: Vec<_> = folders
            .into_par_iter()
            .filter_map(stage)
            .map(Summary::of)
            .collect();

        let mut survey = Self::default();
        for stage in stages {
            survey.bases.extend(stage.bases);
            survey.manifests.extend(stage.manifests);
            survey
                .data
                .extend(stage.data.into_iter().map(|own| (own, stage.root.clone())));
            survey.inputs.insert(stage.root, Arc::new(stage.inputs));
        }
        let listed = survey.inputs.values().flat_map(|own| own.iter().cloned());
        survey.listed = Arc::new(listed.collect());
        let committed = walk(tree, searched, GitIgnored::Skipped);
        let data = (committed.par_iter()).filter(|path| is_data(path) && is_wanted(path));
        let mentions = |text: &str| CONTROLLERS.iter().any(|word| text.contains(word));
        survey.for_controllers = data.filter_map(|path| tree.peek(path, mentions)).collect();
        let charts = committed
            .iter()
            .filter(|own| path::name(own) == METADATA && is_wanted(own));
        survey.all_charts = charts.map(|own| path::parent(own).to_owned()).collect();
        survey.charts = survey.unnamed_charts(tree);
        survey
    }

    fn unnamed_charts(&self, tree: Tree<'_>) -> Vec<String> {
        let folders = &self.all_charts;
        let files = self.for_controllers.iter().filter(|_| !folders.is_empty());
        let of_flux: HashSet<_> = files
            .flat_map(|own| local_chart::named_by_flux(own.text()))
            .collect();
        let mut charts = local_chart::installable(tree, folders);
        charts.retain(|own| {
            !of_flux.contains(own) && !self.listed.contains(&path::child(own, METADATA))
        });
        charts
    }

    /// A build alone does not show which of its kustomizations another takes in.
    pub(super) fn complete(&self, build: &mut Build) {
        build
            .roots
            .retain(|root| !self.bases.contains(&root.folder));
        for root in &mut build.roots {
            root.inputs = self.inputs.get(&root.folder).cloned().unwrap_or_default();
        }
    }

    /// The folders of the kustomizations that no other takes in, with their inputs.
    pub(super) fn roots(&self) -> impl Iterator<Item = (&String, &Arc<BTreeSet<String>>)> {
        let all = self.inputs.iter();
        all.filter(|(folder, _)| !self.bases.contains(*folder))
    }
}

struct Summary {
    root: String,
    inputs: BTreeSet<String>,
    manifests: Vec<String>,
    data: Vec<String>,
    bases: Vec<String>,
}

impl Summary {
    fn of(stage: Stage) -> Self {
        // Kustomizations that take each other in would leave none of them a root to be reported.
        let is_base = |folder: &&String| **folder != stage.root && !stage.has_cycle;
        Self {
            manifests: stage.manifests().map(|file| file.path.clone()).collect(),
            data: stage.data().cloned().collect(),
            bases: stage
                .kustomizations
                .keys()
                .filter(is_base)
                .cloned()
                .collect(),
            root: stage.root,
            inputs: stage.inputs,
        }
    }
}

/// What a walk does with the files that git ignores.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GitIgnored {
    Included,
    /// What git ignores is not pushed, so no controller reads it.
    Skipped,
}

/// The paths of the files in the folders, in order.
fn walk(tree: Tree<'_>, folders: &[PathBuf], ignored: GitIgnored) -> Vec<String> {
    let is_skipped = |folder: &Path| {
        folder.ends_with(".git") || folder.ends_with("node_modules") || is_chart_templates(folder)
    };
    let walk = |folder| {
        ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(ignored == GitIgnored::Skipped)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| !(is_folder(entry) && is_skipped(entry.path())))
            .build()
    };
    let entries = folders.iter().flat_map(walk).flatten();
    let files = entries.filter(|entry| !is_folder(entry));
    files
        .filter_map(|entry| tree.disk.path_of(entry.path()))
        .collect()
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|own| own.is_dir())
}
