//! Autoscalers and budgets that an environment may have, though its render does not. Without them it
//! would be given a count under the one, and a second of the other.

use std::collections::{BTreeMap, HashSet};

use gitops_render::{Build, Environment, Rendered, Rendering};
use kustomize_krm::{ResourceRef, Source};

use super::view::{Document, RUN_PODS};

const KINDS: [&str; 3] = [
    "HorizontalPodAutoscaler",
    "PodDisruptionBudget",
    "ScaledObject",
];

/// Each with the namespace that it is applied to.
#[derive(Clone, Default)]
pub(super) struct Strays<'r>(BTreeMap<ResourceRef, &'r Rendered>);

impl<'r> Strays<'r> {
    /// Those that an Application puts in a namespace where its own environment runs nothing.
    /// Applications in several folders may well be for one cluster.
    pub(super) fn of_applications(rendering: &'r Rendering) -> Self {
        let mut strays = Self::default();
        for environment in &rendering.environments {
            let builds = || environment.builds.iter();
            let running = builds().flat_map(|build| of_kinds(build, &RUN_PODS));
            let occupied: HashSet<_> = running.map(|(own, _)| own.namespace).collect();
            let applied = builds().filter(|own| own.applier.is_some() && !own.is_by_flux());
            let all = applied.flat_map(|build| of_kinds(build, &KINDS));
            strays.0.extend(
                all.filter(|(own, _)| {
                    own.namespace.is_some() && !occupied.contains(&own.namespace)
                }),
            );
        }
        strays
    }

    /// Adds those of the environment's failed builds, as they are written, and drops those that it has.
    pub(super) fn for_one(&self, environment: &'r Environment, documents: &[Document]) -> Self {
        let mut strays = self.clone();
        let builds = environment.builds.iter();
        for build in builds.filter(|own| own.failure.is_some()) {
            strays.0.extend(of_kinds(build, &KINDS));
        }
        for document in documents {
            strays.0.remove(&document.rendered.reference);
        }
        strays
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        self.0.iter().map(|(reference, resource)| {
            let source = Source::new(&*resource.text);
            (reference.namespace.iter()).fold(source, Source::in_namespace)
        })
    }
}

fn of_kinds<'b>(
    build: &'b Build,
    kinds: &'b [&str],
) -> impl Iterator<Item = (ResourceRef, &'b Rendered)> {
    let resources = build.resources.iter();
    let chosen = resources.filter(|own| kinds.contains(&own.reference.kind.as_str()));
    chosen.map(|own| {
        let mut reference = own.reference.clone();
        reference.namespace = reference.namespace.or(build.default_namespace.clone());
        (reference, own)
    })
}
