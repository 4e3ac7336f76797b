//! What the policy's entries are held against, which for a repository is all of its builds.

use std::collections::BTreeSet;

use crate::inventory::{Inventory, Uninspected, Unreadable, Workload};
use crate::policy::Policy;

/// What the entries of one policy have met. It grows with the workloads, and not with the entries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matches {
    /// The positions of those that match something.
    pub(super) entries: BTreeSet<usize>,
    /// Of all that an entry could have matched.
    pub(super) names: Vec<String>,
}

impl Matches {
    pub(crate) fn new(inventory: &Inventory<'_>, policy: &Policy) -> Self {
        if policy.entries().is_empty() {
            return Self::default();
        }
        let unreadable = inventory.unreadable.iter().map(Unreadable::resource);
        // A `skip` for these says that they are known, and lets a drill go on without them.
        let hidden = (inventory.uninspected.iter())
            .filter(|(resource, kind)| *kind != Uninspected::NoReplicas && policy.skips(*resource));
        let others = unreadable.chain(hidden.map(|(resource, _)| *resource));
        let workloads = inventory.workloads.iter();
        let entries = (workloads.clone().flat_map(|own| own.entries(policy)))
            .chain(others.clone().flat_map(|own| policy.entries_for(own)));
        let all = workloads.flat_map(Workload::identities).chain(others);
        Self {
            entries: entries.map(|(position, _)| position).collect(),
            names: all.map(|resource| resource.name().to_owned()).collect(),
        }
    }

    /// Adds what the same policy has met in another build.
    #[expect(
        dead_code,
        reason = "each build of a repository still judges the entries"
    )]
    pub(crate) fn extend(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.names.extend(other.names);
    }
}
