//! One kustomize build: a `stage` is a cleaned copy of all that it reads, which the user's
//! `program` builds unless the `cache` has the result.

mod cache;
mod entries;
mod offline;
mod orphans;
mod output;
mod program;
mod stage;

pub(super) use self::cache::{Cache, Digest};
pub(super) use self::entries::named_in;
pub(super) use self::output::Output;
pub(super) use self::program::Program;
pub(super) use self::stage::{Remotes, Stage};

pub(super) const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
