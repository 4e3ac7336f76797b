//! What a policy says about the repository that it is for.

use std::collections::BTreeMap;

use kustomize_krm::{FieldError, Path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::glob::Glob;

/// The repository that the commands on folders work in. Paths are from its top.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Repository {
    /// Files and folders that are neither judged nor edited.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exclude: Vec<Glob>,
    /// The entry folders of clusters, by name, where they cannot be found.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) clusters: BTreeMap<String, String>,
    /// Sources that are this repository, each with the folder that is its root. The key is
    /// `KIND/NAMESPACE/NAME` for Flux, and the `repoURL` for Argo CD.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) sources: BTreeMap<String, String>,
}

impl Repository {
    pub(crate) fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|glob| glob.matches(path))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.exclude.is_empty() && self.clusters.is_empty() && self.sources.is_empty()
    }

    pub(crate) fn then(mut self, later: Self) -> Self {
        self.exclude.extend(later.exclude);
        self.clusters.extend(later.clusters);
        self.sources.extend(later.sources);
        self
    }

    pub(super) fn validate(&self) -> Result<(), FieldError> {
        let field = |list, key| Path::new(["spec", "repository", list, key]);
        let is_source = |key: &str| key.contains(':') || key.split('/').count() == 3;
        if let Some(key) = self.sources.keys().find(|key| !is_source(key)) {
            let message = "expected `KIND/NAMESPACE/NAME`, or the URL of a git repository";
            return Err(FieldError::new(field("sources", key), message));
        }
        for (list, folders) in [("clusters", &self.clusters), ("sources", &self.sources)] {
            let leaves = |folder: &str| folder.split('/').any(|part| part == "..");
            if let Some((key, _)) = folders.iter().find(|(_, folder)| leaves(folder)) {
                let message = "expected a folder inside the repository, from its top";
                return Err(FieldError::new(field(list, key), message));
            }
        }
        Ok(())
    }
}
