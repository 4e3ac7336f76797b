//! Turns a GitOps repository into the resources that it deploys, each with the file that it came
//! from, and does so again with edits in place. It knows kustomize, Flux, Argo CD and Helm, and
//! nothing of what is then done with the resources.
//!
//! A [`Repository`] renders to [`Environment`]s: clusters, and roots that no cluster applies. A
//! [`Chart`] is anything that renders as a Helm chart does.
//!
//! The default feature `system` adds `Checkout`, which reads a repository from disk and runs the
//! user's `kustomize`, and `HelmChart`, which runs their `helm`. Without a program, as in an
//! [`Assembly`], only steps that are known to be harmless are carried out, and whatever another
//! could reach is marked as in doubt.

mod allow_list;
mod assembly;
mod chart;
mod error;
mod file;
pub mod path;
mod rendering;
mod repository;
mod stream;
#[cfg(feature = "system")]
mod system;
mod text_file;

pub use assembly::{Assembly, Layered};
pub use chart::Chart;
pub use error::Error;
pub use file::{File, Origin};
pub use rendering::{
    Applier, Build, Environment, Function, FunctionKind, LeftOut, Method, Omission, Rendered,
    Rendering, Root,
};
pub use repository::{Edits, Reach, Repository, Settings};
pub use stream::Stream;
#[cfg(feature = "system")]
pub use system::{Checkout, HelmChart, Options, Progress, Skipped};
pub use text_file::TextFile;
