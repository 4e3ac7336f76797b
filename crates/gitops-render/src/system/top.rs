//! Where a repository begins.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use kustomize_krm::Value;

use super::kustomize::{self, NAMES};
use crate::TextFile;

/// The top of a repository, and the folders in which to look for what builds its files.
pub(super) struct Extent {
    pub(super) top: PathBuf,
    pub(super) searched: Vec<PathBuf>,
}

impl Extent {
    /// That of the git repository which has the real paths. Without one, only they are searched, and
    /// the top is as high as their kustomizations and clusters need it.
    pub(super) fn around(given: &[PathBuf]) -> Self {
        let in_git = |path: &PathBuf| {
            let top = path.ancestors().find(|dir| dir.join(".git").exists());
            top.unwrap_or(path).to_owned()
        };
        let searched = Vec::from_iter(given.iter().map(in_git).collect::<BTreeSet<_>>());
        if let [only] = &searched[..]
            && only.join(".git").exists()
        {
            let top = only.clone();
            return Self { top, searched };
        }
        let mut needed: Vec<_> = searched.iter().map(|path| folder_of(path)).collect();
        let clusters = needed.iter().filter_map(|folder| {
            let mut near = folder.ancestors().take(3);
            Some(
                near.find(|own| own.ends_with("clusters"))?
                    .parent()?
                    .to_owned(),
            )
        });
        needed.extend(clusters.collect::<Vec<_>>());
        needed.extend(named_by_kustomizations(&searched));
        let shared = |a: PathBuf, b: PathBuf| {
            let mut above = a.ancestors();
            above
                .find(|own| b.starts_with(own))
                .unwrap_or(&a)
                .to_owned()
        };
        let top = needed.into_iter().reduce(shared).unwrap_or_default();
        Self { top, searched }
    }
}

fn folder_of(path: &Path) -> PathBuf {
    let parent = path.parent().filter(|_| !path.is_dir());
    parent.unwrap_or(path).to_owned()
}

/// The folders of the kustomizations in and above `paths`, and of all that those name.
fn named_by_kustomizations(paths: &[PathBuf]) -> HashSet<PathBuf> {
    let walk = |path| {
        ignore::WalkBuilder::new(path)
            .standard_filters(false)
            .build()
    };
    let below = paths.iter().flat_map(walk).flatten();
    let below = below.filter(|entry| NAMES.iter().any(|name| entry.file_name() == *name));
    let above = paths.iter().flat_map(|path| path.ancestors());
    let mut pending: Vec<_> = (below.map(|entry| folder_of(entry.path())))
        .chain(above.map(Path::to_owned))
        .collect();
    let (mut visited, mut named) = (HashSet::new(), HashSet::new());
    while let Some(folder) = pending.pop() {
        let read = |name| Value::parse(TextFile::read(&folder.join(name)).ok()?.source()).ok();
        let value = visited
            .insert(folder.clone())
            .then(|| NAMES.into_iter().find_map(read));
        let Some(value) = value.flatten() else {
            continue;
        };
        for entry in kustomize::named_in(value) {
            let path = lexically(&folder, &entry).filter(|path| path.exists());
            named.extend(path.as_deref().map(folder_of));
            pending.extend(path.filter(|path| path.is_dir()));
        }
        named.insert(folder);
    }
    named
}

/// A link or an absolute path does not make what it leads to a part of the repository.
fn lexically(folder: &Path, entry: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(entry).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(path)
}
