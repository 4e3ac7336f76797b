//! Write KRM functions for kustomize and kpt that change only the bytes they mean to.
//!
//! [`Manifests`] reads a ResourceList, a multi-document stream, `kind: List` wrappers or JSON.
//! Take the [`Value`] of a [`Resource`], change it, and hand it back: the difference is spliced
//! into the original text and checked by reading it again. The answer has the form of the input.
//!
//! ```
//! use kustomize_krm::{Manifests, Source, Value};
//!
//! let input = "\
//! apiVersion: apps/v1
//! kind: Deployment
//! metadata: {name: web}
//! spec:
//!     replicas: 1  # see the capacity plan
//! ";
//! let manifests = Manifests::parse([Source::new(input)])?;
//! let mut edits = Vec::new();
//! for resource in manifests.resources().filter(|r| r.kind() == "Deployment") {
//!     let mut value = resource.value();
//!     if let Some(replicas) = value.get_mut("spec").and_then(|spec| spec.get_mut("replicas")) {
//!         *replicas = Value::from(3);
//!     }
//!     edits.push(resource.replace(value)?);
//! }
//! let output = manifests.render(edits, [])?;
//! assert_eq!(output, [input.replace("replicas: 1", "replicas: 3")]);
//! # Ok::<(), kustomize_krm::Error>(())
//! ```
//!
//! [`function::run`] is the rest of a program: it reads the config and the items, writes the answer
//! and gives the exit code.
//!
//! Scalars, duplicate keys and merge keys are read as Kubernetes reads them. Input is refused
//! past 256 MiB a source, 128 levels of nesting, or 16 MiB of text repeated through aliases.

mod edit;
mod error;
pub mod function;
mod item;
mod manifests;
mod names;
mod orchestrator;
mod packages;
mod path;
mod render;
mod resource;
mod results;
mod stream;
mod value;
mod yaml;

pub use edit::{Edit, locate, rewrite};
pub use error::{Error, Location};
pub use manifests::{Manifests, Source};
pub use names::{NameIndex, Reference};
pub use packages::Packages;
pub use path::Path;
pub use resource::{Resource, ResourceRef, is_namespaced};
pub use results::{FunctionResult, Severity};
pub use stream::concatenate;
pub use value::{Entries, FieldError, Literal, Mapping, Value, near_miss};
