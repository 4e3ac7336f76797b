//! A workload before any decision, and the limits that several decisions share.

use kustomize_krm::Resource;

use super::{Decided, Decision};
use crate::inventory::{Access, Delegate, Inventory, Storage, Workload};
use crate::kube::node::{self, Node};
use crate::kube::{Feature, WorkloadKind};
use crate::policy::Settings;
use crate::policy::resource_map::Writable;
use crate::report::{Part, Role, Rule};
use crate::role::RoleJudgement;
use crate::source::WriteBlocker;

pub(crate) struct Subject<'a, 'm> {
    pub(crate) workload: &'a Workload<'m>,
    pub(crate) inventory: &'a Inventory<'m>,
    pub(crate) settings: Settings<'a>,
    pub(crate) judgement: RoleJudgement<'m>,
    /// Those that its pods may run on, if the policy describes any. A plan goes by no others, so that
    /// it is the same for manifests and for the cluster that runs them.
    pub(super) nodes: Option<Vec<&'a Node>>,
    /// Why there is no capacity for a surge pod.
    pub(crate) no_surge_capacity: Option<&'a str>,
}

impl<'m> Subject<'_, 'm> {
    /// What was decided, unless one of the parts that it writes is blocked.
    pub(super) fn unless_blocked(&self, parts: &[Part], decided: Decided<'m>) -> Decision<'m> {
        let (Ok(decision) | Err(decision)) = decided;
        let blockers = &self.workload.blockers;
        let blocker = parts.iter().find_map(|part| blockers.get(part));
        let Some(blocker) = blocker.filter(|_| !matches!(decision, Decision::Leave(_))) else {
            return decision;
        };
        // The plan's own obstacle says more than a refusal to write.
        if let (Decision::Blocked(_), WriteBlocker::Refused { .. }) = (&decision, blocker) {
            return decision;
        }
        // A patched count can be judged, and other patched parts cannot.
        let is_known_count = parts.contains(&Part::Replicas) && blockers.len() < Part::ALL.len();
        let remedy = if is_known_count {
            Some(blocker.remedy_for_count())
        } else {
            blocker.remedy()
        };
        match remedy {
            Some(remedy) => Decision::blocked(blocker.to_string(), remedy),
            None => Decision::leave(blocker.to_string()),
        }
    }

    /// Replicas, rollout and shutdown are only for workloads whose copies may multiply.
    pub(super) fn require_scalable(&self) -> Result<(), Decision<'m>> {
        let reason = match self.judgement.role {
            Role::Skip => "it is skipped",
            Role::Singleton => "it is a singleton",
            Role::Hold => "it is held",
            Role::Quorum => "it is a quorum",
            _ if self.workload.scale().is_zero() => "it is scaled to zero",
            Role::Service | Role::Controller => return Ok(()),
        };
        Err(Decision::leave(reason))
    }

    /// A budget and spread also suit a held workload that its author runs several of, unless its
    /// pods cannot leave their node: an evicted one would never be Ready again, and the drain
    /// would wait for it for ever.
    pub(super) fn require_movable(&self) -> Result<(), Decision<'m>> {
        let is_held = self.judgement.role == Role::Hold;
        let floor = self.workload.scale().floor.resolved();
        match self.judgement.role {
            Role::Quorum if floor.is_some_and(|members| members < 3) => {
                return Err(Decision::leave(
                    "with fewer than three members it has none to spare",
                ));
            }
            Role::Quorum => {}
            Role::Hold if floor >= Some(2) => {}
            _ => self.require_scalable()?,
        }
        if self.described_node_count() == Some(1) {
            return Err(Decision::leave(
                "only one of the described nodes can run its pods",
            ));
        }
        if let Some(Delegate::Canary(_)) = self.workload.delegate {
            return Err(Decision::leave("Flagger runs its pods under other labels"));
        }
        if self.judgement.leader_only().is_some() && is_held {
            return Err(Decision::leave(
                "only its leader is ever Ready, so a budget would block every drain",
            ));
        }
        if let Some((_, node)) = self.workload.pod.only_node() {
            return Err(Decision::leave(format!(
                "its pods are tied to the node `{node}`"
            )));
        }
        let ties = self
            .workload
            .volumes
            .iter()
            .find(|volume| match &volume.storage {
                Storage::HostPath(_) => is_held && volume.is_writable,
                other if other.access() == Some(Access::Unknown) => is_held,
                other => other.access() == Some(Access::OneNode),
            });
        match ties {
            Some(volume) => Err(Decision::leave(format!(
                "its pods share {}, and may have to share a node",
                volume.storage
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn require_field(&self, what: Writable) -> Result<(), Decision<'m>> {
        if !self.workload.declaration.has_field(what) {
            return Err(Decision::leave("that is left to its operator"));
        }
        Ok(())
    }

    /// Ignoring a rule stops its fix, and the decisions that follow must know that.
    pub(super) fn require_rule(&self, rule: Rule) -> Result<(), Decision<'m>> {
        if self.settings.ignores(rule) {
            return Err(Decision::leave(format!("`{rule}` is ignored")));
        }
        Ok(())
    }

    /// Whether the rule is ignored neither for the workload nor on the other resource.
    pub(super) fn enforces(&self, rule: Rule, other: Resource<'_>) -> bool {
        !self.settings.ignores(rule) && !self.settings.policy.ignores_on(rule, other)
    }

    /// Whether a pod on a lost node should have a successor on another, without waiting for a person.
    pub(crate) fn is_replaced_elsewhere(&self) -> bool {
        self.workload.kind != WorkloadKind::StatefulSet
            && self.require_scalable().is_ok()
            && self.workload.pod.only_node().is_none()
    }

    /// Whether or not its pods may run on them.
    pub(crate) fn all_nodes(&self) -> &[Node] {
        self.inventory.nodes(self.settings.policy)
    }

    /// Those that its pods may run on, if any are described or listed.
    pub(crate) fn usable_nodes(&self) -> Option<Vec<&Node>> {
        let all = Some(self.all_nodes()).filter(|own| !own.is_empty())?;
        Some(node::eligible(all, &self.workload.pod))
    }

    /// `None` if they are not known, or seem not to cover this workload.
    pub(crate) fn usable_node_count(&self) -> Option<u32> {
        count_of(&self.usable_nodes()?)
    }

    /// The same, of the nodes that the policy describes.
    pub(super) fn described_node_count(&self) -> Option<u32> {
        count_of(self.nodes.as_ref()?)
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.settings.policy.version().has(feature)
    }
}

fn count_of(nodes: &[&Node]) -> Option<u32> {
    u32::try_from(nodes.len()).ok().filter(|count| *count > 0)
}
