//! A chart that Argo CD, kustomize or Helm itself installs, with where its values are.

use std::sync::Arc;

use kustomize_krm::Value;

use super::{ChartRef, Inflator, NoFiles, Parameter, Schema, releases_of};
use crate::File;

/// A chart with its values. Flux's HelmReleases are not read as these, since their charts and values
/// are in other objects of their cluster.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Release {
    /// What it installs.
    pub chart: ChartRef,
    /// `None` if whoever installs the chart chooses it.
    pub name: Option<String>,
    /// Likewise.
    pub namespace: Option<String>,
    /// Lowest first.
    pub layers: Vec<Layer>,
    /// What is set over them all.
    pub parameters: Vec<Parameter>,
    /// Among an Application's `sources`, the `chart` or else the `path` of its own.
    pub source: Option<String>,
    /// What it states that its cluster runs.
    pub kube_version: Option<String>,
    /// What it states that its cluster serves.
    pub api_versions: Vec<String>,
    /// Whether its values are checked.
    pub schema: Schema,
    /// The build that its manifests go through.
    pub inflator: Option<Arc<dyn Inflator>>,
}

/// Some of a release's values.
#[derive(Clone, Debug)]
pub enum Layer {
    /// The `values.yaml` of a chart in the repository.
    Defaults(Arc<File>),
    /// Another file of the repository.
    File(Arc<File>),
    /// The `valuesInline` of a kustomization, in the entry of `helmCharts` at this position.
    Inline(Arc<File>, usize),
    /// The Application's `valuesObject`.
    ValuesObject,
    /// The Application's `values`, which is text.
    ValuesText,
    /// A file of the chart.
    InChart {
        /// From the chart's folder.
        path: String,
        /// Whether it may be missing.
        is_optional: bool,
    },
    /// Values that are not to be edited.
    Fixed {
        /// The values.
        values: Value,
        /// What holds them.
        holder: String,
    },
    /// What holds values that cannot be seen.
    Unseen(String),
}

impl Release {
    /// The name that Helm renders with where none is given.
    pub const UNNAMED: &str = "release-name";

    /// Those of an Argo CD Application, as far as it shows them without its repository.
    pub fn all_of(application: &Value) -> Vec<Self> {
        releases_of(application, &NoFiles)
    }

    /// The files of the repository that it reads values from.
    pub fn files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.layers.iter().filter_map(|layer| match layer {
            Layer::Defaults(file) | Layer::File(file) | Layer::Inline(file, _) => Some(file),
            _ => None,
        })
    }
}
