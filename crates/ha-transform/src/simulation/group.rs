//! The pods of one workload, as its plan leaves them.

use std::collections::HashMap;

use kustomize_krm::{Resource, Value};

use super::cluster::{Cluster, Origin, is_extended};
use super::demand::{Admission, Demand};
use super::feasible_nodes::{FeasibleNodes, Pinning};
use super::neighbours::{PlacementRules, PlacementTerms};
use super::rollout::Update;
use crate::inventory::{Delegate, Inventory};
use crate::kube::WorkloadKind;
use crate::kube::pod::PodSpec;
use crate::plan::Plan;
use crate::report::{Basis, Role};
use crate::source::InResource;

/// A rollout takes time in the square of this.
const MOST_REPLICAS: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Controller {
    ReplicaSet,
    StatefulSet,
    DaemonSet,
    /// It is a bare Pod.
    None,
}

pub(crate) struct Group<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) controller: Controller,
    pub(crate) count: u32,
    /// The count that its author gave it.
    pub(crate) authored: u32,
    pub(crate) demand: Demand,
    pub(crate) is_quorum: bool,
    /// The positions of the other groups of its set.
    pub(super) peers: Vec<usize>,
    /// Their pods.
    pub(super) peer_pods: u32,
    /// Whether its operator's budget never lets the last member of the set go.
    pub(super) keeps_last: bool,
    /// Whether its owner has declared that it may go down.
    pub(crate) may_go_down: bool,
    /// What about it is not modelled.
    pub(crate) doubt: Option<String>,
    pub(crate) feasible_nodes: FeasibleNodes,
    pub(super) priority_class: Option<String>,
    pub(super) priority: i64,
    pub(super) update: Update,
    pub(super) rules: PlacementRules,
    /// Positions in the fleet's budgets and quotas.
    pub(super) budgets: Vec<usize>,
    pub(super) quotas: Vec<usize>,
}

pub(super) struct Reader<'a, 'm> {
    pub(super) inventory: &'a Inventory<'m>,
    pub(super) cluster: &'a Cluster,
    pub(super) admission: Admission<'a, 'm>,
}

/// A group with what it asks of its neighbours, or why it cannot be seen.
type Read<'m> = Result<(Group<'m>, PlacementTerms), String>;

impl<'m> Reader<'_, 'm> {
    pub(super) fn planned(&self, plan: &Plan<'_, 'm>) -> Read<'m> {
        let (workload, judgement) = (plan.subject.workload, &plan.subject.judgement);
        let count = plan.scale.floor.resolved();
        let count = count.ok_or("its count is not known; give it under `cluster.variables`")?;
        if count > MOST_REPLICAS {
            return Err(format!(
                "it has more than the {MOST_REPLICAS} replicas that are rehearsed"
            ));
        }
        let controller = match workload.kind {
            WorkloadKind::StatefulSet | WorkloadKind::Custom => Controller::StatefulSet,
            WorkloadKind::Deployment | WorkloadKind::Rollout => Controller::ReplicaSet,
        };
        let manifest = workload.resource.get(&["spec", "template", "spec"]);
        let owners: Vec<_> = workload.identities().collect();
        let mut group = self.group(
            workload.resource,
            &owners,
            controller,
            &workload.pod,
            &manifest,
        )?;
        group.count = count;
        group.authored = workload.scale().floor.resolved().unwrap_or(count);
        group.is_quorum = judgement.role == Role::Quorum;
        group.keeps_last = workload
            .declaration
            .operated()
            .is_some_and(InResource::budget_keeps_last);
        group.may_go_down = (judgement.basis == Basis::Declared
            && matches!(judgement.role, Role::Singleton | Role::Skip))
            || (count == 1
                && plan
                    .subject
                    .settings
                    .exact_replicas()
                    .is_some_and(|exact| exact.resolved() == Some(1)));
        group
            .feasible_nodes
            .bind_volumes(workload, &self.inventory.storage, self.cluster);
        group.update = Update::planned(plan, count, &group.feasible_nodes);
        let doubt = if matches!(workload.delegate, Some(Delegate::Canary(_))) {
            Some("Flagger runs its pods")
        } else if group.is_quorum && workload.service_mates > 0 {
            Some("other workloads behind its Service may be members too")
        } else if group.feasible_nodes.pinning != Pinning::None
            && workload
                .volumes
                .iter()
                .any(|volume| volume.is_shared_with_others)
        {
            Some("another workload uses its claim, so they may have to share a node")
        } else if count > 1 && group.feasible_nodes.pinning == Pinning::Unenforced {
            Some("its pods share a volume that one node can attach, which the scheduler ignores")
        } else {
            None
        };
        group.doubt = group.doubt.or(doubt.map(str::to_owned));
        Ok((group, PlacementTerms::planned(plan)))
    }

    /// A DaemonSet or a bare Pod.
    pub(super) fn unplanned(&self, resource: Resource<'m>) -> Read<'m> {
        let (controller, manifest) = match resource.kind() {
            "Pod" => (Controller::None, resource.get(&["spec"])),
            _ => (
                Controller::DaemonSet,
                resource.get(&["spec", "template", "spec"]),
            ),
        };
        let pod: PodSpec = manifest
            .read()
            .map_err(|error| format!("it cannot be read: {error}"))?;
        let mut group = self.group(resource, &[resource], controller, &pod, &manifest)?;
        if controller == Controller::DaemonSet {
            group.count = group.feasible_nodes.open().map(|_| 1).sum();
            group.authored = group.count;
            group.update = Update::of_daemon_set(resource);
        }
        Ok((group, PlacementTerms::of(&pod, |_| None)))
    }

    fn group(
        &self,
        resource: Resource<'m>,
        owners: &[Resource<'m>],
        controller: Controller,
        pod: &PodSpec,
        manifest: &Value,
    ) -> Result<Group<'m>, String> {
        let demand = self.admission.demand(owners, manifest)?;
        let feasible_nodes = FeasibleNodes::new(pod, manifest, controller, self.cluster);
        let priority_class = manifest
            .text("priorityClassName")
            .filter(|name| !name.is_empty());
        let is_unknown = |name| is_extended(name) && !self.cluster.knows_resource(name);
        let extended = demand.requests.iter().find(|(name, _)| is_unknown(name));
        let doubt = match (extended, self.cluster.origin) {
            (Some((name, _)), Origin::Described) => Some(format!(
                "it requests `{name}`, which takes `resources` on the described nodes, or `--nodes`"
            )),
            (_, Origin::Assumed) if feasible_nodes.open().next().is_none() => {
                Some("it asks for particular nodes, and none are given".into())
            }
            _ => unmodelled(pod, manifest).map(|field| format!("its {field} is not modelled")),
        };
        Ok(Group {
            resource,
            controller,
            count: 1,
            authored: 1,
            is_quorum: false,
            peers: Vec::new(),
            peer_pods: 0,
            keeps_last: false,
            may_go_down: false,
            doubt,
            demand,
            feasible_nodes,
            priority: self.priority(priority_class),
            priority_class: priority_class.map(str::to_owned),
            update: Update::ByHand,
            rules: PlacementRules::default(),
            budgets: Vec::new(),
            quotas: Vec::new(),
        })
    }

    /// A class that is not in the input is taken to rank just above having none.
    fn priority(&self, name: Option<&str>) -> i64 {
        let mut classes = self.inventory.all("scheduling.k8s.io", "PriorityClass");
        let value = |class: Resource<'_>| class.get(&["value"]).read().ok();
        match name {
            Some("system-node-critical") => 2_000_001_000,
            Some("system-cluster-critical") => 2_000_000_000,
            Some(name) => classes
                .find(|class| class.name() == name)
                .and_then(value)
                .unwrap_or(1),
            None => classes
                .find(|class| class.text(&["globalDefault"]) == Some("true"))
                .and_then(value)
                .unwrap_or(0),
        }
    }
}

pub(super) fn relate_peers<'m>(
    groups: &mut [Group<'m>],
    positions: &HashMap<Resource<'m>, usize>,
    inventory: &Inventory<'m>,
) {
    for workload in inventory.workloads.iter().filter(|own| own.peers.pods > 0) {
        let position = |resource| positions.get(resource).copied();
        let peers: Vec<_> = workload
            .peers
            .workloads
            .iter()
            .filter_map(position)
            .collect();
        let pods = peers.iter().map(|&other| groups[other].count).sum();
        if let Some(own) = position(&workload.resource) {
            (groups[own].peers, groups[own].peer_pods) = (peers, pods);
        }
    }
}

fn unmodelled(pod: &PodSpec, manifest: &Value) -> Option<&'static str> {
    let has = |key| manifest.get(key).is_some_and(|value| !value.is_blank());
    let scheduler = manifest.text("schedulerName").unwrap_or_default();
    let fields = [
        (pod.compares_node_labels(), "node affinity by `Gt` or `Lt`"),
        (!["", "default-scheduler"].contains(&scheduler), "scheduler"),
        (has("schedulingGates"), "scheduling gate"),
        (has("resourceClaims"), "resource claim"),
    ];
    fields
        .into_iter()
        .find_map(|(is_used, field)| is_used.then_some(field))
}
