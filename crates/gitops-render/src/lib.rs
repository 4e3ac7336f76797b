//! Turns a GitOps repository into the resources that it deploys, each with the file that it came
//! from, and does so again with edits in place. It knows kustomize, Flux, Argo CD and Helm, and
//! nothing of what is then done with the resources.
//!
//! A [`Repository`] renders to [`Environment`]s: clusters, and roots that no cluster applies. A
//! [`Release`] is a chart with its values, and [`Charts`] finds the [`Chart`] that renders it.
//!
//! The default feature `system` adds `Checkout`, which reads a repository from disk and runs the
//! user's `kustomize`, `Helm`, which finds charts and runs their `helm`, and `Kubectl`, which lists
//! what a cluster runs. Without a program, as in an [`Assembly`], only steps that are known to be
//! harmless are carried out, and whatever another could reach is marked as in doubt.

mod allow_list;
mod assembly;
mod error;
mod file;
mod helm;
pub mod path;
mod rendering;
mod repository;
mod stream;
#[cfg(feature = "system")]
mod system;
mod text_file;
mod values;

pub use assembly::{Assembly, Layered};
pub use error::Error;
pub use file::{File, Origin};
pub use helm::{
    Chart, ChartRef, ChartSource, Charts, GitSource, Inflator, Layer, Parameter, PostRenderer,
    Release, Request, Revision, Schema, Task, Unavailable,
};
pub use rendering::{
    Applier, Build, Environment, Function, FunctionKind, LeftOut, Method, Omission, Rendered,
    Rendering, Root,
};
pub use repository::{Edits, Reach, Repository, Settings};
pub use stream::Stream;
#[cfg(feature = "system")]
pub use system::{Checkout, Helm, Kubectl, Listener, Listing, Options, Progress, Skipped};
pub use text_file::TextFile;
