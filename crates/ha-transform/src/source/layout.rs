//! What a repository adds to its rendered resources: their builds, and what cannot be written.

use std::collections::{BTreeMap, HashMap};

use gitops_render::Build;
use kustomize_krm::{Resource, ResourceRef};

use super::{Declaration, WriteBlocker, WriteBlockers};
use crate::report::Part;

/// A workload in one environment: its resource there, and its name if that declares several.
pub(crate) type Instance = (ResourceRef, Option<String>);

/// The parts of the pattern that have been found not to be writable.
pub(crate) type Blocked = BTreeMap<Instance, WriteBlockers>;

#[derive(Default)]
pub(crate) struct Layout<'m> {
    /// Those whose resources are judged.
    pub(crate) builds: Vec<&'m Build>,
    /// Why each Flux Kustomization or Application that was not followed was not. `None` if the
    /// resources are files that nothing builds, where nobody has tried.
    pub(crate) unfollowed: Option<&'m BTreeMap<ResourceRef, String>>,
    /// The Flux Kustomization that applies each resource.
    pub(crate) appliers: HashMap<Resource<'m>, &'m ResourceRef>,
    pub(crate) blocked: Option<&'m Blocked>,
    /// Resources that are judged, and are known beforehand not to be writable in these parts.
    pub(crate) unwritable: HashMap<Resource<'m>, (&'m [Part], WriteBlocker)>,
}

impl Layout<'_> {
    pub(crate) fn is_of_render(&self) -> bool {
        self.unfollowed.is_some()
    }

    pub(super) fn blockers(&self, declaration: Declaration<'_>) -> WriteBlockers {
        let found = self
            .blocked
            .and_then(|all| all.get(&declaration.instance()));
        let mut blockers = found.cloned().unwrap_or_default();
        if let Some((parts, blocker)) = self.unwritable.get(&declaration.written()) {
            blockers.extend(parts.iter().map(|part| (*part, blocker.clone())));
        }
        blockers
    }

    /// Whether any part is blocked for a workload that the resource declares.
    pub(super) fn blocks_any(&self, resource: Resource<'_>) -> bool {
        let first = (resource.reference(), None);
        let next = self.blocked.and_then(|all| all.range(&first..).next());
        next.is_some_and(|((own, _), _)| *own == first.0) || self.unwritable.contains_key(&resource)
    }
}
