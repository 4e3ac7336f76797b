//! A repository on disk.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kustomize_krm::Manifests;

use super::builder::Builder;
use super::entries::{self, Entry, EntryKind};
use super::follow::Context;
use super::given::{Given, Skipped};
use super::local_chart::{self, METADATA};
use super::readers::{self, Reader};
use super::remotes::RemoteNames;
use super::search::Search;
use super::survey::Survey;
use super::top::Extent;
use super::tree::{Disk, Tree, is_data};
use super::{Options, flux};
use crate::{
    ChartRef, Edits, Environment, Error, File, GitSource, Reach, Rendering, Repository, Settings,
    path,
};

const NO_EDITS: &Edits = &Edits::new();

/// A [`Repository`] on disk, which the user's `kustomize` builds. It is surveyed once, with the
/// [`Settings`] of its first render.
pub struct Checkout {
    disk: Disk,
    searched: Vec<PathBuf>,
    given: Given,
    names: RemoteNames,
    builder: Builder,
    /// The folders of charts that are given to be rendered, and are not the repository's own.
    chart_folders: Vec<String>,
    surveyed: OnceLock<Surveyed>,
    /// The inputs of the builds so far.
    reached: Mutex<HashSet<String>>,
    /// What the unfollowed Applications of the last render may read.
    unfollowed_readers: Mutex<Vec<Reader>>,
}

struct Surveyed {
    survey: Survey,
    entries: Vec<Entry>,
    readers: OnceLock<Vec<Reader>>,
    /// The paths of what is excluded, among all that was passed over.
    excluded: HashSet<String>,
    /// The position of the first given file that nothing builds, and that cannot be read.
    unreadable: Option<usize>,
}

impl Checkout {
    /// Reads the manifests at `paths`, which are files and folders. Nothing is built yet.
    ///
    /// # Errors
    /// If one of the paths cannot be read, or they are folders with nothing to work on.
    pub fn open(paths: &[PathBuf], options: &Options) -> Result<Self, Error> {
        let real = paths.iter().filter_map(|path| path.canonicalize().ok());
        let Extent { top, searched } = Extent::around(&real.collect::<Vec<_>>());
        let names = RemoteNames::of_checkout(&top);
        let disk = Disk::new(top, std::env::current_dir()?.canonicalize()?);
        let given = Given::read(&disk, paths)?;
        if let Some(first) = paths.first().filter(|_| given.is_empty()) {
            return Err(Error::NoManifests(first.display().to_string()));
        }
        let real = options
            .charts
            .iter()
            .filter_map(|own| own.canonicalize().ok());
        Ok(Self {
            chart_folders: real.filter_map(|own| disk.path_of(&own)).collect(),
            reached: Mutex::default(),
            unfollowed_readers: Mutex::default(),
            disk,
            searched,
            given,
            names,
            builder: Builder::new(options),
            surveyed: OnceLock::new(),
        })
    }

    /// What the user calls the file at `path`, whether or not it exists.
    pub fn name_of(&self, path: &str) -> String {
        let known = self.disk.known(path).map(|file| file.content.name.clone());
        known.unwrap_or_else(|| self.disk.name_of(path).display().to_string())
    }

    /// Where `path` is.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.disk.on_disk(path)
    }

    /// Whether one of the paths is this very file.
    pub fn is_named(&self, path: &str) -> bool {
        self.given.named.contains(path)
    }

    /// What the renders so far have passed over under the paths.
    ///
    /// # Errors
    /// If that includes a file which may be manifests, and cannot be read.
    pub fn skipped(&self) -> Result<Vec<Skipped>, &Error> {
        let Some(Surveyed {
            survey,
            excluded,
            unreadable,
            ..
        }) = self.surveyed.get()
        else {
            return Ok(Vec::new());
        };
        if let Some(position) = unreadable {
            return Err(&self.given.unreadable[*position].1);
        }
        let reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let is_of_a_chart = |path: &str| {
            let is_rendered = |own| reached.contains(&path::child(own, METADATA));
            self.is_in_chart_folder(path) || path::ancestors(path).any(is_rendered)
        };
        let is_left = |path: &str| {
            !(survey.listed.contains(path)
                || excluded.contains(path)
                || reached.contains(path)
                || is_of_a_chart(path))
        };
        let is_fragment =
            |path: &str| survey.listed.contains(path) && !survey.manifests.contains(path);
        Ok(self.given.passed_over(is_left, is_fragment))
    }

    fn is_in_chart_folder(&self, path: &str) -> bool {
        (self.chart_folders.iter()).any(|own| !own.is_empty() && path::is_within(path, own))
    }

    fn tree<'t>(&'t self, edits: &'t Edits) -> Tree<'t> {
        let disk = &self.disk;
        Tree { disk, edits }
    }

    fn surveyed(&self, settings: &Settings<'_>) -> &Surveyed {
        self.surveyed.get_or_init(|| {
            let tree = self.tree(NO_EDITS);
            let survey = Survey::new(tree, &self.searched, settings);
            let is_left =
                |path: &str| !survey.listed.contains(path) && !(settings.is_excluded)(path);
            let excluded = self
                .given
                .skipped_paths()
                .filter(|own| (settings.is_excluded)(own));
            Surveyed {
                entries: entries::find(tree, &survey, settings),
                readers: OnceLock::new(),
                excluded: excluded.cloned().collect(),
                unreadable: self
                    .given
                    .unreadable
                    .iter()
                    .position(|(path, _)| is_left(path)),
                survey,
            }
        })
    }

    fn search<'s>(&'s self, settings: &'s Settings<'s>, edits: &'s Edits) -> Search<'s> {
        let context = Context {
            tree: self.tree(edits),
            builder: &self.builder,
            settings,
            names: &self.names,
        };
        let surveyed = self.surveyed(settings);
        Search::new(context, &surveyed.survey, &surveyed.entries)
    }

    fn has_any<'p>(&self, paths: impl IntoIterator<Item = &'p String>) -> bool {
        paths.into_iter().any(|path| self.is_given(path))
    }
}

impl Repository for Checkout {
    fn render(&self, settings: &Settings<'_>, reach: Reach, edits: &Edits) -> Rendering {
        let survey = &self.surveyed(settings).survey;
        let is_under_paths = |entry: &Entry| {
            (self.given.paths.iter()).any(|given| path::is_within(&entry.recipe.folder, given))
        };
        let unreached = |search: &Search<'_>| -> Vec<_> {
            let is_gone = |path| (settings.is_excluded)(path) || edits.get(path) == Some(&None);
            let files = self.given.files.iter();
            files
                .filter(|own| !search.has_reached(&own.path) && !is_gone(&own.path))
                .collect()
        };
        let mut search = self.search(settings, edits);
        search.follow(|entry| entry.kind <= EntryKind::Stated && is_under_paths(entry));
        let is_partial = reach == Reach::Given
            && search.waiting().next().is_some()
            && !search.waiting().any(is_under_paths)
            && !self.given.files.is_empty()
            && unreached(&search).iter().all(|file| is_only_config(file))
            && self
                .given
                .files
                .iter()
                .any(|file| search.has_reached(&file.path));
        if !is_partial {
            for kind in [EntryKind::Stated, EntryKind::Root, EntryKind::Loose] {
                search.follow(|entry| entry.kind <= kind);
            }
            let inputs = |entry: &Entry| survey.inputs.get(&entry.recipe.folder);
            search.follow(|entry| {
                entry.kind == EntryKind::Plain
                    && inputs(entry).is_some_and(|own| self.has_any(own.iter()))
            });
            search.follow(|entry| {
                let [metadata, defaults] = [METADATA, local_chart::DEFAULTS]
                    .map(|own| path::child(&entry.recipe.folder, own));
                entry.kind == EntryKind::Chart
                    && !self.is_in_chart_folder(&metadata)
                    && self.has_any([&metadata, &defaults])
            });
        }

        let loose = unreached(&search).into_iter();
        let loose = loose.filter(|file| {
            !survey.listed.contains(&file.path) && !self.is_in_chart_folder(&file.path)
        });
        let loose = loose.cloned().collect();
        let unfollowed = std::mem::take(&mut search.unfollowed);
        *self
            .unfollowed_readers
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = std::mem::take(&mut search.readers);
        let mut environments = search.into_environments();
        environments.retain_mut(|own| {
            own.is_given = self.is_given(&own.folder);
            let inputs = own.builds.iter().flat_map(|build| &build.inputs);
            own.is_given || reach == Reach::AllClusters || self.has_any(inputs)
        });
        let builds = environments.iter().flat_map(|own| &own.builds);
        let mut reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        reached.extend(builds.flat_map(|own| own.inputs.iter().cloned()));
        Rendering {
            environments,
            loose,
            unfollowed,
            listed: Arc::clone(&survey.listed),
            is_partial,
        }
    }

    fn render_again(
        &self,
        settings: &Settings<'_>,
        environments: &[&Environment],
        edits: &Edits,
    ) -> Vec<Environment> {
        let positions: BTreeSet<_> = environments.iter().map(|own| own.entry).collect();
        let followed = (self.search(settings, edits)).follow_exactly(Vec::from_iter(positions));
        let all = followed.into_iter().flatten();
        let mut by_name: HashMap<_, _> = all.map(|own| (own.name.clone(), own)).collect();
        let again = |own: &&Environment| Environment {
            is_given: own.is_given,
            ..by_name.remove(&own.name).unwrap_or_default()
        };
        environments.iter().map(again).collect()
    }

    fn given_paths(&self) -> &[String] {
        &self.given.paths
    }

    fn given_files(&self) -> &[Arc<File>] {
        &self.given.files
    }

    fn is_given(&self, path: &str) -> bool {
        self.given.visible.contains(path)
    }

    fn file(&self, path: &str) -> Option<Arc<File>> {
        self.disk
            .known(path)
            .or_else(|| self.tree(NO_EDITS).file(path))
    }

    fn files_in(&self, folder: &str) -> Vec<Arc<File>> {
        let (tree, real) = (self.tree(NO_EDITS), self.disk.on_disk(folder));
        if !self.searched.iter().any(|own| real.starts_with(own)) {
            return Vec::new();
        }
        let paths = tree.list(folder).into_keys().filter(|path| is_data(path));
        paths.filter_map(|path| tree.file(&path)).collect()
    }

    fn other_reader(&self, settings: &Settings<'_>, path: &str) -> Option<String> {
        let (tree, surveyed) = (self.tree(NO_EDITS), self.surveyed(settings));
        let known = surveyed
            .readers
            .get_or_init(|| readers::in_survey(tree, &surveyed.survey));
        let met = self
            .unfollowed_readers
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let description = known
            .iter()
            .chain(&*met)
            .find_map(|own| own.of_file(tree, path))?;
        Some(format!("{description} {path}"))
    }

    fn own_chart(&self, settings: &Settings<'_>, source: &GitSource) -> Option<ChartRef> {
        let mut keys = source.object.iter().chain(&source.url);
        let stated = keys.find_map(|key| settings.sources.get(key));
        let is_synced = source
            .object
            .as_ref()
            .is_some_and(|own| path::name(own) == flux::OWN_SOURCE);
        let is_foreign = source.url.as_ref().and_then(|url| self.names.has(url)) == Some(false);
        let root = stated
            .map(String::as_str)
            .or((is_synced || !is_foreign).then_some(""))?;
        let folder = path::join(
            root.trim_start_matches('/'),
            source.path.trim_start_matches('/'),
        )?;
        Some(local_chart::at(self.tree(NO_EDITS), &folder)?.0)
    }
}

/// Whether none of a file's resources is meant for a cluster.
fn is_only_config(file: &File) -> bool {
    let manifests = Manifests::parse([file.source()]);
    manifests.is_ok_and(|all| {
        all.resources()
            .all(kustomize_krm::Resource::is_local_config)
    })
}
