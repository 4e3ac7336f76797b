//! One kustomize build: a `stage` is a cleaned copy of all that it reads, which the user's
//! `program` builds unless the `runner` has the result.

mod entries;
mod inflation;
mod offline;
mod orphans;
mod output;
mod program;
mod runner;
mod stage;

pub(super) use self::entries::named_in;
use self::output::Output;
use self::program::Program;
pub(super) use self::runner::Runner;
pub(super) use self::stage::{Remotes, Stage};

pub(super) const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
