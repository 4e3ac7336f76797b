//! What touches the disk, or runs a program.
//!
//! `survey` finds the roots and the `entries`, and `search` chooses among them. `follow` goes from
//! an entry through `flux` and `argo`, and `builder` makes each build with `kustomize`.
//! `helm` finds and renders the charts that the builds name.

mod argo;
mod builder;
mod cache;
mod checkout;
mod entries;
mod flux;
mod follow;
mod given;
mod helm;
mod kubectl;
mod kustomize;
mod local_chart;
mod memo;
mod objects;
mod options;
mod process;
mod progress;
pub(crate) mod readers;
mod recipe;
mod remotes;
mod search;
mod survey;
mod text_file;
mod top;
mod tree;

pub use self::checkout::Checkout;
pub use self::given::Skipped;
pub use self::helm::Helm;
pub use self::kubectl::{Kubectl, Listing};
pub use self::options::Options;
pub use self::progress::{Listener, Progress};
