//! A plan's counts, beside those that its workload has now.

use kustomize_krm::Path;

use crate::kube::Resources;
use crate::plan::{Intent, Plan};
use crate::record::Revision;
use crate::report::{self, Deployed, Replicas, WorkloadState};
use crate::write::Written;

pub(super) fn workload(
    plan: &Plan<'_, '_>,
    state: WorkloadState,
    requests: Option<Resources>,
) -> Deployed {
    let place = plan.subject.workload.declaration.place(Path::default());
    Deployed {
        build: None,
        subject: report::subject(&place.resource, place.workload.as_deref()),
        location: place.location,
        state,
        requests,
    }
}

/// A plan starts from what the author wrote, so what stands now shows only in what has to be written.
pub(super) fn state(plan: &Plan<'_, '_>, written: &Written<'_>) -> WorkloadState {
    let workload = plan.subject.workload;
    let planned = Replicas::of(&plan.scale);
    let count = |(_, revision): &(_, Revision)| {
        let is_count = workload.declaration.is_count(&revision.field)
            && workload.declaration.part_of(&revision.field).is_some();
        revision.from.as_ref().filter(|_| is_count)?.read().ok()
    };
    let changes_count = |intent: &Intent<'_>| {
        matches!(
            intent,
            Intent::SetReplicas(_) | Intent::SetFloor(_) | Intent::RemoveAutoscaler(_)
        )
    };
    let replicas = match written.revisions.iter().find_map(count) {
        Some(earlier) => Replicas {
            min: Some(earlier),
            max: (planned.max).map(|own| {
                if workload.autoscalers.is_empty() {
                    earlier
                } else {
                    own
                }
            }),
        },
        None if written.new.iter().any(changes_count) => Replicas::of(&workload.scale()),
        None => planned,
    };
    WorkloadState {
        role: plan.subject.judgement.role,
        replicas,
        planned,
    }
}
