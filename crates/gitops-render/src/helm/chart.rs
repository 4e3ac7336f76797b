//! A Helm chart, for code that experiments with one and runs no program itself.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use kustomize_krm::Value;

use super::ChartRef;

/// One piece of work for [`Charts::side_by_side`].
pub type Task<'t> = Box<dyn FnOnce() + Send + 't>;

/// Where charts come from.
pub trait Charts: Debug + Send + Sync + RefUnwindSafe {
    /// The chart, with its dependencies.
    ///
    /// # Errors
    /// If it is not at hand, or cannot be read.
    fn find(&self, reference: &ChartRef) -> Result<Arc<dyn Chart>, Unavailable>;

    /// Runs tasks that find or render charts, as many at once as suits the machine.
    fn side_by_side(&self, tasks: Vec<Task<'_>>) {
        for task in tasks {
            task();
        }
    }
}

/// Why a chart cannot be rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unavailable {
    /// It would have to be fetched.
    #[error("it is not at hand")]
    Missing,
    /// It is there, but this dependency would have to be fetched.
    #[error("its dependency `{0}` is not at hand")]
    MissingDependency(String),
    /// There is no Helm to render it.
    #[error("there is no `helm` on the PATH")]
    NoHelm,
    /// Fetching or reading it failed with this message.
    #[error("{0}")]
    Failed(String),
}

/// A chart that can be rendered with any values.
pub trait Chart: Send + Sync {
    /// Its `Chart.yaml`.
    fn metadata(&self) -> &Value;

    /// Its `values.yaml`.
    fn defaults(&self) -> &Value;

    /// The values of its subcharts, each under its key.
    fn defaults_of_subcharts(&self) -> &Value;

    /// The text of one of its files.
    fn file(&self, path: &str) -> Option<&str>;

    /// The texts of its own templates.
    fn templates(&self) -> Vec<&str>;

    /// Whether a template, its own or a subchart's, has this text.
    fn mentions(&self, text: &str) -> bool;

    /// The manifests, without hooks and CustomResourceDefinitions.
    ///
    /// # Errors
    /// With the program's message, if the chart refuses the values, takes too long or prints too much.
    fn render(&self, request: &Request) -> Result<Arc<str>, String>;
}

/// All that decides what a chart renders.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The release's name.
    pub release: String,
    /// Its namespace.
    pub namespace: String,
    /// What takes the place of the chart's `values.yaml`.
    pub defaults: Option<Value>,
    /// The values that are laid over that.
    pub values: Value,
    /// What is set over those.
    pub parameters: Vec<Parameter>,
    /// That of the cluster. Unset, it is Helm's default.
    pub kube_version: Option<String>,
    /// What the cluster serves besides Kubernetes' own kinds.
    pub api_versions: Vec<String>,
    /// Whether the values must fit the chart's schema.
    pub schema: Schema,
    /// What the render then goes through, in order.
    pub post_renderers: Vec<PostRenderer>,
    /// A request with another number is rendered anew, which shows what a chart makes at random.
    pub attempt: u8,
}

/// Whether a render checks the values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Schema {
    /// As Helm does.
    #[default]
    Checked,
    /// Not at all.
    Skipped,
}

/// An argument of `helm --set`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Keys joined with dots.
    pub name: String,
    /// As it is written.
    pub value: String,
    /// Whether it is one of `--set-string`.
    pub is_text: bool,
}

/// A step after Helm.
#[derive(Clone, Debug)]
pub enum PostRenderer {
    /// The `kustomize` of a HelmRelease's post-renderer.
    Kustomize(Value),
    /// The build whose kustomization lists the chart.
    Build(Arc<dyn Inflator>),
}

/// A kustomize build with a place for one chart's manifests.
pub trait Inflator: Debug + Send + Sync {
    /// Changes whenever what it does may change.
    fn fingerprint(&self) -> String;

    /// What the build makes of them.
    ///
    /// # Errors
    /// With kustomize's message.
    fn build(&self, manifests: &str) -> Result<String, String>;
}
