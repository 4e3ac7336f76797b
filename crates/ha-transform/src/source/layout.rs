//! What a repository adds to its rendered resources: their builds, and what cannot be written.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gitops_render::{Build, Release};
use kustomize_krm::{Resource, ResourceRef};

use super::{Declaration, WriteBlocker, WriteBlockers};
use crate::report::Part;

/// A workload in one environment: its resource there, and its name if that declares several.
pub(crate) type Instance = (ResourceRef, Option<String>);

/// What has been found not to be writable.
#[derive(Clone, Default)]
pub(crate) struct Blocked {
    pub(crate) parts: BTreeMap<Instance, WriteBlockers>,
    /// The resources in which an earlier run wrote one of those parts.
    pub(crate) recorded: BTreeSet<ResourceRef>,
}

#[derive(Default)]
pub(crate) struct Layout<'m> {
    /// The builds whose resources are judged.
    pub(crate) builds: Vec<&'m Build>,
    /// Whether the resources are a render, and not files that nothing builds. In a render every Flux
    /// Kustomization and Application has been followed, unless it is listed here with why not.
    pub(crate) is_of_render: bool,
    pub(crate) unfollowed: Option<&'m BTreeMap<ResourceRef, String>>,
    /// The Flux Kustomization that applies each resource.
    pub(crate) appliers: HashMap<Resource<'m>, &'m ResourceRef>,
    /// The charts that a resource installs, unless it is a HelmRelease.
    pub(crate) releases: HashMap<Resource<'m>, &'m [Release]>,
    pub(crate) blocked: Option<&'m Blocked>,
    /// Resources that are judged, and are known beforehand not to be writable in these parts.
    pub(crate) unwritable: HashMap<Resource<'m>, (&'m [Part], WriteBlocker)>,
}

impl Layout<'_> {
    pub(super) fn blockers(&self, declaration: Declaration<'_>) -> WriteBlockers {
        let found = self
            .blocked
            .and_then(|all| all.parts.get(&declaration.instance()));
        let mut blockers = found.cloned().unwrap_or_default();
        if let Some((parts, blocker)) = self.unwritable.get(&declaration.written()) {
            blockers.extend(parts.iter().map(|part| (*part, blocker.clone())));
        }
        blockers
    }

    /// Whether the part is blocked for any workload that the resource declares.
    pub(super) fn blocks(&self, resource: Resource<'_>, part: Part) -> bool {
        let first = (resource.reference(), None);
        let found = self
            .blocked
            .into_iter()
            .flat_map(|all| all.parts.range(&first..));
        let mut own = found.take_while(|((other, _), _)| *other == first.0);
        own.any(|(_, blockers)| blockers.contains_key(&part))
            || self
                .unwritable
                .get(&resource)
                .is_some_and(|(parts, _)| parts.contains(&part))
    }

    /// Whether any of what an earlier run wrote for the resource's releases cannot be changed.
    pub(super) fn blocks_record(&self, resource: Resource<'_>) -> bool {
        self.blocked
            .is_some_and(|own| own.recorded.contains(&resource.reference()))
            || self.unwritable.contains_key(&resource)
    }
}
