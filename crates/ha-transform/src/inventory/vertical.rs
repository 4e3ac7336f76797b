//! VerticalPodAutoscalers, which evict pods to resize them.

use kustomize_krm::{Reference, Resource};

use super::{Catalog, Workload};

/// A VerticalPodAutoscaler in a mode that evicts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VerticalAutoscaler<'m> {
    pub(crate) resource: Resource<'m>,
    /// The fewest replicas at which it does.
    pub(crate) evicts_from: u32,
}

pub(super) fn relate<'m>(catalog: &Catalog<'m>, workloads: &mut [Workload<'m>]) {
    for resource in catalog.all("autoscaling.k8s.io", "VerticalPodAutoscaler") {
        let mode = resource.text(&["spec", "updatePolicy", "updateMode"]);
        let evicts = matches!(mode, None | Some("Auto" | "Recreate" | "InPlaceOrRecreate"));
        let evicts_from = resource
            .get(&["spec", "updatePolicy", "minReplicas"])
            .read()
            .unwrap_or(2);
        for position in catalog.resolve_workloads(resource, target(resource)) {
            let workload = &mut workloads[position];
            if mode != Some("Off") {
                workload.resizer = Some(resource);
            }
            if evicts {
                workload.vertical_autoscaler = Some(VerticalAutoscaler {
                    resource,
                    evicts_from,
                });
            }
        }
    }
}

pub(crate) fn target(autoscaler: Resource<'_>) -> Reference<'_> {
    let [kind, name] = ["kind", "name"].map(|key| {
        autoscaler
            .text(&["spec", "targetRef", key])
            .unwrap_or_default()
    });
    Reference::new(kind, autoscaler.namespace(), name)
}
