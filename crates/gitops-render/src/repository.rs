//! What a caller may ask of a repository.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{ChartRef, Environment, File, GitSource, Rendering};

/// By path, the new text of each file that changes or is created, and `None` for one that goes.
pub type Edits = BTreeMap<String, Option<String>>;

/// A repository, with some paths in it that the user has given.
pub trait Repository {
    /// Finds what is deployed from the given paths, and renders it with `edits` in place.
    fn render(&self, settings: &Settings<'_>, reach: Reach, edits: &Edits) -> Rendering;

    /// Renders these environments again, in order, with other `edits` in place.
    fn render_again(
        &self,
        settings: &Settings<'_>,
        environments: &[&Environment],
        edits: &Edits,
    ) -> Vec<Environment>;

    /// The paths that were given.
    fn given_paths(&self) -> &[String] {
        &[]
    }

    /// The manifests that the paths stand for. Those that are hidden or ignored are not among them.
    fn given_files(&self) -> &[Arc<File>];

    /// Whether a file or folder is under the paths, and is neither hidden nor ignored.
    fn is_given(&self, path: &str) -> bool {
        self.file(path).is_some()
    }

    /// A file as it is without any edits. `None` if it is missing, or is not text.
    fn file(&self, path: &str) -> Option<Arc<File>>;

    /// The YAML and JSON files directly in a folder, whether or not they are ignored. Outside a git
    /// repository, a folder above the given paths has none.
    fn files_in(&self, _folder: &str) -> Vec<Arc<File>> {
        Vec::new()
    }

    /// Says what may read a file of values besides the [releases](crate::Rendered::releases) that list it.
    fn other_reader(&self, _settings: &Settings<'_>, _path: &str) -> Option<String> {
        None
    }

    /// The chart in a git repository, if that is this one.
    fn own_chart(&self, _settings: &Settings<'_>, _source: &GitSource) -> Option<ChartRef> {
        None
    }
}

/// What cannot be told from a repository's files.
#[derive(Clone, Copy)]
pub struct Settings<'s> {
    /// Whether nothing is to be built from a path.
    pub is_excluded: &'s (dyn Fn(&str) -> bool + Sync),
    /// The entry folders of clusters, by name.
    pub clusters: &'s BTreeMap<String, String>,
    /// The folder that is the root of each source which is this repository. The key is
    /// `KIND/NAMESPACE/NAME` for Flux, and the `repoURL` for Argo CD.
    pub sources: &'s BTreeMap<String, String>,
}

/// How much of a repository is rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Enough to tell how each given file is deployed. Where the clusters under the given paths
    /// apply them all, no other is followed.
    Given,
    /// Everything that takes in a given file.
    AllUsers,
    /// That, and every cluster.
    AllClusters,
}
