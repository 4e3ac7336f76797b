//! Following the entries that no other one reaches.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kustomize_krm::ResourceRef;
use rayon::prelude::*;

use super::entries::{Entry, EntryKind};
use super::follow::{Context, follow, is_applier};
use super::local_chart::METADATA;
use super::readers::Reader;
use super::survey::Survey;
use super::tree::Place;
use crate::{Build, Environment, path};

/// The environments of one entry.
type Followed = Vec<Environment>;

pub(super) struct Search<'s> {
    context: Context<'s>,
    survey: &'s Survey,
    entries: &'s [Entry],
    waiting: BTreeSet<usize>,
    followed: Vec<Followed>,
    /// The inputs of their builds.
    reached: HashSet<String>,
    /// The unfollowed appliers of the entries that were given up, with why.
    pub(super) unfollowed: BTreeMap<ResourceRef, String>,
    /// What any unfollowed applier may read.
    pub(super) readers: Vec<Reader>,
}

impl<'s> Search<'s> {
    pub(super) fn new(context: Context<'s>, survey: &'s Survey, entries: &'s [Entry]) -> Self {
        Self {
            context,
            survey,
            entries,
            waiting: (0..entries.len()).collect(),
            followed: Vec::new(),
            reached: HashSet::new(),
            unfollowed: BTreeMap::new(),
            readers: Vec::new(),
        }
    }

    pub(super) fn has_reached(&self, path: &str) -> bool {
        self.reached.contains(path)
    }

    /// The entries that have been neither followed nor reached.
    pub(super) fn waiting(&self) -> impl Iterator<Item = &Entry> {
        self.waiting.iter().map(|&own| &self.entries[own])
    }

    /// Follows the entries at these positions, side by side.
    pub(super) fn follow_exactly(&self, positions: Vec<usize>) -> Vec<Followed> {
        let one = |position: usize| {
            let mut environments = follow(self.context, &self.entries[position], position);
            for build in environments.iter_mut().flat_map(|own| &mut own.builds) {
                self.survey.complete(build);
            }
            environments
        };
        positions.into_par_iter().map(one).collect()
    }

    /// Follows the entries that `wanted` chooses, unless another has reached them by then. One that
    /// lies within another is likely to be reached, so it waits for that.
    pub(super) fn follow(&mut self, wanted: impl Fn(&Entry) -> bool) {
        let entries = self.entries;
        let folder = |own: usize| entries[own].recipe.folder.as_str();
        loop {
            let open = self
                .waiting
                .iter()
                .filter(|&&own| self.is_open(&entries[own]));
            self.waiting = open.copied().collect();
            let chosen = || {
                self.waiting
                    .iter()
                    .copied()
                    .filter(|&own| wanted(&entries[own]))
            };
            let may_reach = |own: &usize| entries[*own].kind < EntryKind::Plain;
            let outer: HashSet<_> = chosen().filter(may_reach).map(folder).collect();
            let is_inner = |own| {
                path::ancestors(folder(own))
                    .skip(1)
                    .any(|f| outer.contains(f))
            };
            let next: Vec<_> = chosen().filter(|&own| !is_inner(own)).collect();
            if next.is_empty() {
                return;
            }
            self.waiting.retain(|own| next.binary_search(own).is_err());
            for followed in self.follow_exactly(next) {
                self.readers
                    .extend(followed.iter().flat_map(|own| own.readers.clone()));
                // Files that point at nothing here may be a dump or a render, and stay loose.
                let is_loose = self
                    .entry_of(&followed)
                    .is_some_and(|own| own.kind == EntryKind::Loose);
                let resources = builds(&followed).flat_map(|own| &own.resources);
                let reads_files = resources
                    .flat_map(|own| &own.releases)
                    .any(|own| own.files().next().is_some());
                if !is_loose || reads_files || builds(&followed).nth(1).is_some() {
                    self.reached
                        .extend(builds(&followed).flat_map(|own| own.inputs.clone()));
                    self.followed.push(followed);
                } else {
                    self.unfollowed
                        .extend(followed.into_iter().flat_map(|own| own.unfollowed));
                }
            }
        }
    }

    /// Without the entries that turned out to be part of another's cluster.
    pub(super) fn into_environments(mut self) -> Vec<Environment> {
        let may_reach = |own: &Followed| {
            self.entry_of(own)
                .is_some_and(|own| own.kind < EntryKind::Plain)
        };
        let clusters = self.followed.partition_point(may_reach);
        for position in (0..clusters).rev() {
            let own = &self.followed[position];
            let Some(file) = builds(own).next().and_then(defining_file) else {
                continue;
            };
            let mut others = (0..clusters).filter(|other| *other != position);
            let reaches =
                |other: usize| builds(&self.followed[other]).any(|b| b.inputs.contains(file));
            if !self.entry_of(own).is_some_and(Entry::is_named) && others.any(reaches) {
                self.followed[position].clear();
            }
        }
        let mut environments: Vec<_> = self.followed.into_iter().flatten().collect();
        environments.sort_by_key(|own| own.entry);
        environments
    }

    fn entry_of(&self, followed: &Followed) -> Option<&Entry> {
        self.entries.get(followed.first()?.entry)
    }

    /// Whether it still exists, and no build has taken it in.
    fn is_open(&self, entry: &Entry) -> bool {
        let (tree, folder) = (self.context.tree, &entry.recipe.folder);
        match tree.kustomization_in(folder).map(|path| tree.place(&path)) {
            _ if entry.is_named() => true,
            _ if entry.kind == EntryKind::Chart => {
                !self.reached.contains(&path::child(folder, METADATA))
            }
            Some(Place::File(real)) => !self.reached.contains(&real),
            Some(_) => true,
            None if matches!(entry.kind, EntryKind::Root | EntryKind::Plain) => false,
            None if self.reached.contains(folder) => false,
            None => !tree
                .list(folder)
                .keys()
                .any(|path| self.reached.contains(path)),
        }
    }
}

fn builds(followed: &Followed) -> impl Iterator<Item = &Build> {
    followed.iter().flat_map(|own| &own.builds)
}

/// The kustomization of an entry, or else its first file with a Flux Kustomization or an Application.
fn defining_file(build: &Build) -> Option<&str> {
    let mut appliers = build
        .resources
        .iter()
        .filter(|own| is_applier(&own.reference));
    let first = || appliers.find_map(|own| Some(own.origin.as_ref()?.file.path.as_str()));
    build.kustomization().or_else(first)
}
