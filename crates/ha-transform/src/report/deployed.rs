//! A workload as one build deploys it.

use kustomize_krm::Location;

use super::{Replicas, Role};
use crate::kube::Resources;

/// A workload's role and counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkloadState {
    /// Its role.
    pub role: Role,
    /// Its replicas as the input stands, with whatever an earlier run wrote.
    pub replicas: Replicas,
    /// Its replicas after a transform.
    pub planned: Replicas,
}

/// Unlike an explanation, it is never merged with its like in another build.
#[derive(Clone, Debug)]
pub(crate) struct Deployed {
    pub(crate) build: Option<String>,
    pub(crate) subject: String,
    pub(crate) location: Location,
    pub(crate) state: WorkloadState,
    /// Those of one pod, if they are known.
    pub(crate) requests: Option<Resources>,
}

impl WorkloadState {
    /// How many a transform adds.
    pub(crate) fn pending_replicas(self) -> u32 {
        let counts = self.planned.min.zip(self.replicas.min);
        counts.map_or(0, |(planned, now)| planned.saturating_sub(now))
    }
}
