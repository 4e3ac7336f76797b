//! Workloads that are parts of one set, as a database's node pools in three zones are.

use kustomize_krm::Resource;

use super::{Catalog, Workload};
use crate::source::InResource;

/// The other workloads of the set.
#[derive(Default)]
pub(crate) struct Peers<'m> {
    /// Those that run any pods.
    pub(crate) workloads: Vec<Resource<'m>>,
    pub(crate) pods: u32,
}

pub(super) fn relate<'m>(catalog: &Catalog<'m>, workloads: &mut [Workload<'m>]) {
    for position in 0..workloads.len() {
        let own = &workloads[position];
        let Some(selector) = own.declaration.operated().and_then(InResource::peers) else {
            continue;
        };
        let mut peers = Peers::default();
        let others = catalog.pods.others(own.resource, selector).into_iter();
        for other in others.filter_map(|own| workloads.get(catalog.position(own.resource)?)) {
            if let Some(pods @ 1..) = other.scale().floor.resolved() {
                peers.workloads.push(other.resource);
                peers.pods = peers.pods.saturating_add(pods);
            }
        }
        workloads[position].peers = peers;
    }
}

impl Workload<'_> {
    /// Its own `pods` and those of its peers.
    pub(crate) fn members(&self, pods: u32) -> u32 {
        pods.saturating_add(self.peers.pods)
    }

    /// A fault of the set is reported once.
    pub(crate) fn is_first_of_its_set(&self) -> bool {
        self.peers
            .workloads
            .iter()
            .all(|other| *other > self.resource)
    }
}
