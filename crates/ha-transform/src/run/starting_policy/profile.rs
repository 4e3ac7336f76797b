//! What a starting policy needs to know of a workload, once its build is gone.

use std::collections::HashSet;

use kustomize_krm::Path;

use crate::kube::{HOSTNAME, Requirement};
use crate::plan::Plan;
use crate::policy;
use crate::record::ManagedField;
use crate::report::Basis;

pub(in crate::run) struct Profile {
    pub(super) kind: String,
    /// As it is written, and then as it is deployed.
    pub(super) names: Vec<String>,
    /// Likewise.
    pub(super) namespaces: Vec<String>,
    /// The name of the resource that installs its chart.
    pub(super) release: Option<String>,
    pub(in crate::run) file: Option<String>,
    /// If it is not under the given paths, it is only there for targets to keep clear of.
    pub(in crate::run) is_given: bool,
    /// That of its first container, with no tag.
    pub(super) image: String,
    pub(super) certainty: Certainty,
    /// The strongest evidence against a second copy, if that holds it.
    pub(super) hold_reason: Option<String>,
    /// Whether a Service brings it requests.
    pub(super) is_called: bool,
    /// What its pods demand of a node's labels.
    pub(super) node_requirements: Vec<Requirement>,
}

/// What its role rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Certainty {
    /// Evidence, or a person's word.
    Known,
    /// A guess, and it has the count that it should.
    Assumed,
    /// A guess, on which it would be raised.
    WouldBeRaised,
    /// A guess, on which an earlier run has raised it.
    WasRaised,
}

impl Profile {
    pub(in crate::run) fn of(plan: &Plan<'_, '_>) -> Self {
        let (subject, workload) = (&plan.subject, plan.subject.workload);
        let (resource, declaration) = (workload.resource, workload.declaration);
        let wanted = match subject.settings.exact_replicas() {
            Some(exact) => exact.resolved(),
            None => Some(subject.settings.min_replicas().value),
        };
        let floor = workload.scale().floor.resolved();
        let is_short = floor.is_some_and(|own| own > 0 && Some(own) < wanted);
        let certainty = match subject.judgement.basis {
            Basis::Declared | Basis::Inferred => Certainty::Known,
            Basis::Assumed if workload.set_aside.contains(&ManagedField::Replicas) => {
                Certainty::WasRaised
            }
            Basis::Assumed if is_short => Certainty::WouldBeRaised,
            Basis::Assumed => Certainty::Assumed,
        };
        let image = workload.pod.containers.first().map_or("", |own| &own.image);
        let mut node_requirements = workload.pod.node_terms().concat();
        node_requirements.retain(|own| own.key != HOSTNAME || !own.values.is_empty());
        Self {
            kind: resource.kind().to_owned(),
            names: policy::names(resource).map(str::to_owned).collect(),
            namespaces: policy::namespaces(resource).map(str::to_owned).collect(),
            release: (declaration.release_name()).map(|_| declaration.written().name().to_owned()),
            file: declaration.written().location(&Path::default()).file,
            is_given: true,
            image: without_tag(image).to_owned(),
            certainty,
            hold_reason: subject
                .judgement
                .hold_reasons()
                .next()
                .map(|own| own.fact.clone()),
            is_called: workload.is_called(),
            node_requirements,
        }
    }

    /// Whether the other is this workload in another build, or in a copy of its file.
    pub(super) fn is_same_application(&self, other: &Self) -> bool {
        let is_same_source =
            self.file == other.file && self.namespaces.first() == other.namespaces.first();
        (&self.kind, self.names.first()) == (&other.kind, other.names.first())
            && (is_same_source || self.image == other.image)
    }
}

pub(super) fn count_distinct(profiles: &[Profile]) -> usize {
    let each = profiles
        .iter()
        .filter(|own| own.is_given)
        .map(|own| (&own.file, &own.kind, own.names.first()));
    each.collect::<HashSet<_>>().len()
}

fn without_tag(image: &str) -> &str {
    let image = image.split('@').next().unwrap_or_default();
    match image.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => repository,
        _ => image,
    }
}
