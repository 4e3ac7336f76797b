//! A policy to start from, made of what a repository and its cluster show.

mod guesses;
mod pools;
mod profile;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use kustomize_krm::{Manifests, Source, Value};

use self::guesses::Guess;
use self::pools::Pools;
pub(super) use self::profile::Profile;
use crate::policy::{API_VERSION, KIND};
use crate::report::Error;

/// What a repository shows.
#[derive(Default)]
pub(super) struct Survey {
    /// Each workload of each build.
    pub(super) profiles: Vec<Profile>,
    pub(super) not_inspected: usize,
    /// The files of the policies that it has already.
    pub(super) policies: Vec<String>,
    /// Folders that look like tests or examples, and that nothing else uses.
    pub(super) fixtures: BTreeSet<String>,
    /// The entry folders of clusters, by name.
    pub(super) clusters: BTreeMap<String, String>,
}

/// What [`Transformer::starting_policy`](crate::Transformer::starting_policy) gives. It prints as a
/// `HighAvailability` with comments.
#[derive(Debug)]
#[non_exhaustive]
pub struct StartingPolicy {
    /// How many workloads it was made from.
    pub workloads: usize,
    /// How many of its entries ask a question.
    pub questions: usize,
    /// How many resources run or deploy pods that were not looked at.
    pub not_inspected: usize,
    /// The files of the policies that the repository has already, which win for their own builds.
    pub other_policies: Vec<String>,
    /// The folders that it excludes, since they look like tests or examples.
    pub fixtures: BTreeSet<String>,
    guesses: Vec<Guess>,
    pools: Option<Pools>,
    clusters: BTreeMap<String, String>,
}

impl StartingPolicy {
    pub(super) fn new(survey: Survey, nodes: Option<Source<'_>>) -> Result<Self, Error> {
        let nodes = Manifests::parse(nodes).map_err(Error::Input)?;
        let guesses = guesses::among(&survey.profiles);
        Ok(Self {
            workloads: profile::count_distinct(&survey.profiles),
            questions: guesses.len(),
            not_inspected: survey.not_inspected,
            other_policies: survey.policies,
            guesses,
            pools: Pools::of(&nodes, &survey.profiles).map_err(Error::Input)?,
            fixtures: survey.fixtures,
            clusters: survey.clusters,
        })
    }

    fn write_workloads(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.guesses.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "\n  # Nothing shows whether these can run two copies, so each keeps its count.\n  \
             # Where the answer is yes, change `hold` to `service`.\n  workloads:"
        )?;
        for guess in &self.guesses {
            for comment in &guess.comments {
                writeln!(f, "  # {}", on_one_line(comment))?;
            }
            writeln!(
                f,
                "  - target: {}\n    role: hold",
                guess.target.to_flow_yaml()
            )?;
        }
        Ok(())
    }

    fn write_cluster(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Pools { version, pools }) = &self.pools else {
            return Ok(());
        };
        writeln!(f, "\n  cluster:")?;
        if let Some(version) = version {
            writeln!(
                f,
                "    # That of the oldest kubelet. Fields that it lacks are not written.\n    \
                 kubernetesVersion: \"{version}\""
            )?;
        }
        writeln!(
            f,
            "    # As they are now. Where a pool scales itself, give the count that it may grow to.\n    nodes:"
        )?;
        (pools.iter()).try_for_each(|own| writeln!(f, "    - {}", own.to_flow_yaml()))
    }

    fn write_repository(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = |text: &str| Value::from(text).to_flow_yaml();
        if !self.fixtures.is_empty() || !self.clusters.is_empty() {
            writeln!(f, "\n  repository:")?;
        }
        if !self.clusters.is_empty() {
            writeln!(
                f,
                "    # The folders that Flux or Argo CD deploy a cluster from.\n    clusters:"
            )?;
        }
        for (name, folder) in &self.clusters {
            writeln!(f, "      {}: {}", scalar(name), scalar(folder))?;
        }
        if !self.fixtures.is_empty() {
            writeln!(
                f,
                "    # These look like tests or examples, and are neither checked nor edited. Take out any that\n    \
                 # you deploy.\n    exclude:"
            )?;
        }
        (self.fixtures.iter())
            .try_for_each(|own| writeln!(f, "    - {}", scalar(&globset::escape(own))))
    }
}

impl fmt::Display for StartingPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "apiVersion: {API_VERSION}\nkind: {KIND}\nmetadata:\n  name: ha\n  annotations:\n    \
             config.kubernetes.io/local-config: \"true\"\n    \
             # With this, a kustomization can list the file under `transformers`.\n    \
             config.kubernetes.io/function: \"exec: {{path: ha-transform}}\"\nspec:\n  defaults:\n    \
             # Add a replica only where the manifests show that a second copy is safe.\n    \
             assumeStateless: false"
        )?;
        self.write_workloads(f)?;
        self.write_cluster(f)?;
        self.write_repository(f)
    }
}

/// A line break in a name would end the comment.
fn on_one_line(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        match character {
            ' '..='~' => line.push(character),
            _ => line.extend(character.escape_default()),
        }
    }
    line
}
