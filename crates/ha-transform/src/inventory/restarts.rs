//! What a change to the pod template does to a set whose majority must stay up.

use kustomize_krm::Path;

use super::Workload;
use crate::kube::{IntOrPercent, WorkloadKind, majority};
use crate::software::SIGNS;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Restarts {
    /// A person restarts each member.
    ByHand,
    /// Enough members are back before the next ones stop.
    Paced,
    /// Nothing tells when a member is back.
    Unprobed,
    /// The strategy in this field may stop a majority at once.
    Wholesale(Path),
}

impl Workload<'_> {
    /// Whether each pod goes before its successor comes, as is taken of an operator with no strategy.
    pub(crate) fn replaces_in_turn(&self) -> bool {
        match self.kind {
            WorkloadKind::StatefulSet => true,
            WorkloadKind::Custom => !self.resource.has(&["spec", "strategy"]),
            WorkloadKind::Deployment | WorkloadKind::Rollout => false,
        }
    }

    pub(crate) fn restarts(&self, members: u32) -> Restarts {
        // An exporter is Ready long before the member beside it.
        let mut containers = self.pod.running_containers().enumerate();
        let is_probed = containers.any(|(position, own)| {
            own.has_readiness_probe() && (position == 0 || !SIGNS.is_side_name(&own.name))
        });
        let (field, down) = if self.replaces_in_turn() {
            let keys = ["spec", "updateStrategy", "rollingUpdate", "maxUnavailable"];
            let limit = self.resource.get(&keys).read::<IntOrPercent>().ok();
            (
                Path::new(keys),
                limit.and_then(|limit| limit.rounded_down(members)),
            )
        } else {
            let rolling = self.strategy.rolling();
            (
                Path::new(["spec", "strategy"]),
                rolling.map_or(Some(members), |rolling| rolling.pods_down(members)),
            )
        };
        if self.resource.text(&["spec", "updateStrategy", "type"]) == Some("OnDelete") {
            Restarts::ByHand
        } else if !is_probed {
            Restarts::Unprobed
        } else if down > Some(members.saturating_sub(majority(members))) {
            Restarts::Wholesale(field)
        } else {
            Restarts::Paced
        }
    }
}
