//! The kinds of resource that are, or install, workloads.

use kustomize_krm::{Resource, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) enum WorkloadKind {
    #[default]
    Deployment,
    StatefulSet,
    /// Argo's, with a template of its own.
    #[serde(skip)]
    Rollout,
    /// Its operator runs the pods itself.
    #[serde(skip)]
    Custom,
}

impl WorkloadKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Deployment => "Deployment",
            Self::StatefulSet => "StatefulSet",
            Self::Rollout => "Rollout",
            Self::Custom => "custom resource",
        }
    }

    pub(crate) fn of(resource: Resource<'_>) -> Option<Self> {
        match (resource.group(), resource.kind()) {
            ("apps", "Deployment") => Some(Self::Deployment),
            ("apps", "StatefulSet") => Some(Self::StatefulSet),
            _ => (is_rollout(resource) && !has_workload_ref(resource)).then_some(Self::Rollout),
        }
    }
}

pub(crate) fn is_rollout(resource: Resource<'_>) -> bool {
    resource.kind() == "Rollout" && resource.group() == "argoproj.io"
}

pub(crate) fn has_workload_ref(resource: Resource<'_>) -> bool {
    is_rollout(resource) && resource.text(&["spec", "workloadRef", "name"]).is_some()
}

pub(crate) fn is_release(resource: Resource<'_>) -> bool {
    resource.kind() == "HelmRelease" && resource.group() == "helm.toolkit.fluxcd.io"
}

/// The entry of its `ownerReferences` that names its controller.
pub(crate) fn controller_of(resource: Resource<'_>) -> Option<Value> {
    let owners = resource.get(&["metadata", "ownerReferences"]);
    let is_controller = |owner: &&Value| owner.get("controller") == Some(&true.into());
    owners.items().iter().find(is_controller).cloned()
}
