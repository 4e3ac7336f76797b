//! The resources that a render came from, as they are written.

use std::collections::HashMap;

use gitops_render::{File, Origin};
use kustomize_krm::{Manifests, Resource};

/// Some files, parsed.
pub(super) struct Originals<'f>(HashMap<&'f str, Manifests<'f>>);

/// The resources of each.
pub(super) struct Index<'o>(HashMap<&'o str, Vec<Resource<'o>>>);

impl<'f> Originals<'f> {
    pub(super) fn of(origins: impl Iterator<Item = &'f Origin>) -> Self {
        let files: HashMap<_, &File> = origins
            .map(|own| (own.file.path.as_str(), &*own.file))
            .collect();
        let parse =
            |(path, file): (_, &'f File)| Some((path, Manifests::parse([file.source()]).ok()?));
        Self(files.into_iter().filter_map(parse).collect())
    }

    pub(super) fn file(&self, path: &str) -> Option<&Manifests<'f>> {
        self.0.get(path)
    }

    pub(super) fn index(&self) -> Index<'_> {
        let files = self.0.iter();
        Index(
            files
                .map(|(path, all)| (*path, all.resources().collect()))
                .collect(),
        )
    }
}

impl<'o> Index<'o> {
    pub(super) fn get(&self, origin: Option<&Origin>) -> Option<Resource<'o>> {
        let origin = origin?;
        self.0
            .get(origin.file.path.as_str())?
            .get(origin.index)
            .copied()
    }
}
