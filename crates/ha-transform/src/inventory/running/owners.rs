//! The owner of each running pod.

use std::iter::successors;

use kustomize_krm::{Reference, Resource, ResourceRef};

use crate::inventory::{Catalog, Workload, owned};
use crate::kube::controller_of;

/// Owners may refer to each other in a circle.
const LONGEST_CHAIN: usize = 6;

/// What would replace a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OwnerKind {
    /// One of the inventory's.
    Workload,
    /// Another of Kubernetes' own controllers that keeps a count.
    Replicated,
    DaemonSet,
    /// Or anything else whose pods run to an end.
    Job,
    Operator,
    /// It is a static pod.
    Kubelet,
    Nobody,
}

pub(super) struct Owner<'m> {
    /// `None` if it is not in the input.
    pub(super) resource: Option<Resource<'m>>,
    pub(super) reference: ResourceRef,
    pub(super) runs_as: OwnerKind,
}

pub(super) struct Finder<'a, 'm> {
    catalog: &'a Catalog<'m>,
    workloads: &'a [Workload<'m>],
    /// The workloads of custom resources, which are matched by selector: no pod names one as owner.
    operated: Vec<&'a Workload<'m>>,
}

impl<'m> Owner<'m> {
    fn of(resource: Resource<'m>, runs_as: OwnerKind) -> Self {
        Self {
            resource: Some(resource),
            reference: resource.reference(),
            runs_as,
        }
    }
}

impl<'a, 'm> Finder<'a, 'm> {
    pub(super) fn new(catalog: &'a Catalog<'m>, workloads: &'a [Workload<'m>]) -> Self {
        let operated = workloads
            .iter()
            .filter(|own| own.declaration.operated().is_some());
        Self {
            catalog,
            workloads,
            operated: operated.collect(),
        }
    }

    pub(super) fn owner_of(&self, pod: Resource<'m>) -> Owner<'m> {
        let above = |own: &Owner<'m>| self.controller(own.resource?);
        let mut chain: Vec<_> = successors(self.controller(pod), above)
            .take(LONGEST_CHAIN)
            .collect();
        let mut positions = chain
            .iter()
            .filter_map(|own| self.catalog.position(own.resource?));
        let is_its = |own: &&Workload<'m>| {
            own.resource.namespace() == pod.namespace()
                && own
                    .selector
                    .matches(|key| pod.text(&["metadata", "labels", key]).into())
        };
        let runs_to_an_end = matches!(
            pod.text(&["spec", "restartPolicy"]),
            Some("Never" | "OnFailure")
        );
        let workload = positions.next().map(|own| &self.workloads[own]);
        let operated = || {
            self.operated
                .iter()
                .copied()
                .find(is_its)
                .filter(|_| !runs_to_an_end)
        };
        if let Some(workload) = workload.or_else(operated) {
            return Owner::of(workload.resource, OwnerKind::Workload);
        }
        // The last of Kubernetes' own, as a CronJob is for its Jobs.
        chain.truncate(
            chain
                .iter()
                .take_while(|own| own.runs_as != OwnerKind::Operator)
                .count()
                .max(1),
        );
        match chain.pop() {
            Some(owner) if owner.runs_as == OwnerKind::Operator && runs_to_an_end => Owner {
                runs_as: OwnerKind::Job,
                ..owner
            },
            Some(owner) => owner,
            None => Owner::of(pod, OwnerKind::Nobody),
        }
    }

    fn controller(&self, resource: Resource<'m>) -> Option<Owner<'m>> {
        let entry = controller_of(resource)?;
        let (kind, name) = entry.text("kind").zip(entry.text("name"))?;
        let find = |(kind, name)| {
            let reference = Reference::new(kind, resource.namespace(), name);
            self.catalog
                .names
                .resolve(resource, reference)
                .first()
                .copied()
        };
        let behind = owned::behind_replica_set(resource, kind, name);
        let found = find((kind, name)).or_else(|| find(behind?));
        let (kind, name) = behind.unwrap_or((kind, name));

        let mut reference = ResourceRef::default();
        reference.api_version = match behind {
            Some(("Rollout", _)) => "argoproj.io/v1alpha1",
            _ => entry.text("apiVersion").unwrap_or_default(),
        }
        .into();
        reference.namespace = resource.namespace().map(str::to_owned);
        (reference.kind, reference.name) = (kind.to_owned(), name.to_owned());
        let reference = found.map_or(reference, Resource::reference);
        let runs_as = match reference.kind.as_str() {
            "Rollout" if behind.is_some() => OwnerKind::Replicated,
            _ if reference.api_version.contains('.') => OwnerKind::Operator,
            "DaemonSet" => OwnerKind::DaemonSet,
            "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
                OwnerKind::Replicated
            }
            "Job" | "CronJob" => OwnerKind::Job,
            "Node" => OwnerKind::Kubelet,
            _ => OwnerKind::Operator,
        };
        Some(Owner {
            resource: found,
            reference,
            runs_as,
        })
    }
}
