//! Where the volumes of running pods let their replacements go.

use kustomize_krm::{Reference, Resource};

use super::feasible_nodes::{Pinning, volume_terms};
use super::group::{Group, Reader};
use crate::inventory::{Access, PodSet, SharedVolume};

impl<'m> Reader<'_, 'm> {
    /// `shared` are the volumes of the group's template.
    pub(super) fn bind_claims(
        &self,
        group: &mut Group<'m>,
        set: &PodSet<'m>,
        shared: &[SharedVolume<'m>],
    ) {
        let (nodes, reach) = (&self.cluster.nodes, &mut group.feasible_nodes.reach);
        for pod in set.active() {
            let Some(&home) = pod.node.and_then(|own| self.nodes.get(own)) else {
                continue;
            };
            let volumes = pod.resource.get(&["spec", "volumes"]);
            let claims = (volumes.items().iter())
                .filter_map(|own| own.get("persistentVolumeClaim")?.text("claimName"));
            for name in claims {
                let terms = self.volume_of(pod.resource, name).map(volume_terms);
                if terms.is_none() {
                    group.placement_doubt.get_or_insert_with(|| {
                        format!("the volume of its claim `{name}` is not in the input")
                    });
                }
                let open = reach.entry(home).or_insert_with(|| vec![true; nodes.len()]);
                for (is_open, node) in open.iter_mut().zip(nodes) {
                    *is_open &= terms
                        .as_ref()
                        .map_or(node.zone() == nodes[home].zone(), |own| node.meets(own));
                }
            }
        }
        let narrowest = reach
            .values()
            .map(|own| own.iter().filter(|own| **own).count())
            .min();
        let is_shared = shared
            .iter()
            .any(|own| own.storage.access() == Some(Access::OneNode));
        group.feasible_nodes.pinning = match narrowest.filter(|own| *own < nodes.len()) {
            Some(0 | 1) if is_shared => Pinning::SharedNode,
            _ if is_shared => Pinning::Unenforced,
            Some(0 | 1) => Pinning::Node,
            Some(_) => Pinning::Zone,
            None => Pinning::None,
        };
    }

    fn volume_of(&self, pod: Resource<'m>, claim: &str) -> Option<Resource<'m>> {
        let reference = Reference::new("PersistentVolumeClaim", pod.namespace(), claim);
        let claim = *self.inventory.names.resolve(pod, reference).first()?;
        self.inventory.storage.bound_to(claim)
    }
}
