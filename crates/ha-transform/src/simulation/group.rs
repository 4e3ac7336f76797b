//! The pods of one workload, as its plan leaves them.

use std::collections::HashMap;

use kustomize_krm::{Resource, ResourceRef, Value};

use super::cluster::{Cluster, Origin, is_extended};
use super::demand::{Admission, Demand};
use super::feasible_nodes::{FeasibleNodes, Pinning};
use super::neighbours::{PlacementRules, PlacementTerms};
use super::observed::{self, Observed};
use super::result::Verdict;
use super::rollout::Update;
use crate::inventory::{Delegate, Inventory};
use crate::kube::node::Taint;
use crate::kube::pod::PodSpec;
use crate::kube::{DaemonStrategy, WorkloadKind};
use crate::plan::{Intent, Plan};
use crate::policy::Policy;
use crate::report::{Basis, Role, Rule};
use crate::source::InResource;

/// A rollout takes time in the square of this.
const MOST_REPLICAS: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Controller {
    ReplicaSet,
    StatefulSet,
    DaemonSet,
    /// Or anything else whose pods run to an end.
    Job,
    /// One that is known only by its running pods.
    Operator,
    /// It is a bare Pod.
    None,
}

pub(super) struct Group<'m> {
    pub(super) resource: Resource<'m>,
    /// What to call it. Where pods run without their owner in the input, `resource` is one of them.
    pub(super) reference: ResourceRef,
    pub(super) controller: Controller,
    pub(super) count: u32,
    /// The count before the plan: its author's, or that of the running cluster.
    pub(super) authored: u32,
    pub(super) demand: Demand,
    pub(super) is_quorum: bool,
    /// The positions of the other groups of its set.
    pub(super) peers: Vec<usize>,
    /// Their pods.
    pub(super) peer_pods: u32,
    /// Whether its operator's budget never lets the last member of the set go.
    pub(super) keeps_last: bool,
    /// Whether its owner has declared that it may go down.
    pub(super) may_go_down: bool,
    /// What is not modelled about placing its pods.
    pub(super) placement_doubt: Option<String>,
    /// What else about it is not known.
    pub(super) general_doubt: Option<String>,
    /// Its pods in the running cluster.
    pub(super) observed: Option<Observed>,
    pub(super) tolerance: Tolerance,
    pub(super) feasible_nodes: FeasibleNodes,
    pub(super) priority_class: Option<String>,
    pub(super) priority: i64,
    pub(super) update: Update,
    pub(super) rules: PlacementRules,
    /// Positions in the fleet's budgets and quotas.
    pub(super) budgets: Vec<usize>,
    pub(super) quotas: Vec<usize>,
}

/// What follows from its tolerating Kubernetes' own taints.
#[derive(Default)]
pub(super) struct Tolerance {
    /// Whether it is a fault that a pod returns to a drained node.
    pub(super) of_cordon: bool,
    /// If a pod stays on a dead node for ever, what that comes to while others are left, and the remedy.
    pub(super) of_dead_node: Option<(Verdict, &'static str)>,
}

pub(super) struct Reader<'a, 'm> {
    pub(super) inventory: &'a Inventory<'m>,
    pub(super) policy: &'a Policy,
    pub(super) cluster: &'a Cluster,
    /// The position of each node, by name.
    pub(super) nodes: HashMap<&'a str, usize>,
    pub(super) admission: Admission<'a, 'm>,
}

/// A group with what it asks of its neighbours, or why it cannot be seen.
pub(super) type Read<'m> = Result<(Group<'m>, PlacementTerms), String>;

impl<'m> Reader<'_, 'm> {
    pub(super) fn planned(&self, plan: &Plan<'_, 'm>) -> Read<'m> {
        let (workload, judgement) = (plan.subject.workload, &plan.subject.judgement);
        let running = &self.inventory.running;
        let set = running.pods_of(workload.resource);
        let present = set.map(|own| own.wanted).or(workload
            .present_count()
            .filter(|_| running.covers(workload.resource)));
        let count = present.map_or(plan.scale.floor.resolved(), |own| {
            Some(count_after(plan, own))
        });
        let count = count.ok_or("its count is not known; give it under `cluster.variables`")?;
        check_count(count.max(present.unwrap_or(0)))?;
        let controller = match workload.kind {
            WorkloadKind::StatefulSet | WorkloadKind::Custom => Controller::StatefulSet,
            WorkloadKind::Deployment | WorkloadKind::Rollout => Controller::ReplicaSet,
        };
        let manifest = workload.resource.get(&["spec", "template", "spec"]);
        let owners: Vec<_> = workload.identities().collect();
        let admitted = set.and_then(|own| observed::next_pod(own, &manifest));
        let (pod, manifest) = admitted
            .as_ref()
            .map_or((&workload.pod, &manifest), |(pod, manifest)| {
                (pod, manifest)
            });
        let mut group = self.group(workload.resource, &owners, controller, pod, manifest)?;
        group.count = count;
        group.authored = present
            .or(workload.scale().floor.resolved())
            .unwrap_or(count);
        group.is_quorum = judgement.votes(workload);
        let is_minded = !plan.subject.settings.ignores(Rule::ToleratesDrain);
        let is_a_fault = is_minded && plan.subject.is_replaced_elsewhere();
        group.tolerance = Tolerance {
            of_cordon: is_minded && pod.tolerates(&Taint::cordon()),
            of_dead_node: pod.remedy_for_endless_toleration().map(|remedy| {
                if is_a_fault {
                    (Verdict::Blocked, remedy)
                } else {
                    (Verdict::Ok, remedy)
                }
            }),
        };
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
        match set.filter(|own| !own.active().is_empty()) {
            Some(set) => self.bind_claims(&mut group, set, &workload.volumes),
            None => {
                group
                    .feasible_nodes
                    .bind_volumes(workload, &self.inventory.storage, self.cluster);
            }
        }
        if present.is_some() {
            self.observe(&mut group, set);
        }
        group.update = Update::planned(plan, count, &group.feasible_nodes);
        let doubt = if matches!(workload.delegate, Some(Delegate::Canary(_))) && present.is_none() {
            Some("Flagger runs its pods")
        } else if group.is_quorum && workload.service_mates > 0 {
            Some("other workloads behind its Service may be members too")
        } else {
            None
        };
        group.general_doubt = group.general_doubt.or(doubt.map(str::to_owned));
        let doubt = if group.feasible_nodes.pinning != Pinning::None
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
        group.placement_doubt = group.placement_doubt.or(doubt.map(str::to_owned));
        Ok((group, PlacementTerms::planned(plan, pod)))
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
            group.update = self.daemon_update(resource, &pod, group.count);
        }
        Ok((group, PlacementTerms::of(&pod, |_| None)))
    }

    pub(super) fn daemon_update(
        &self,
        resource: Resource<'m>,
        pod: &PodSpec,
        count: u32,
    ) -> Update {
        let strategy = DaemonStrategy::of(resource);
        let may_stop_all = strategy.can_take_every_pod(count) && !self.policy.skips(resource);
        let caller = may_stop_all
            .then(|| self.inventory.caller_of(resource, pod))
            .flatten();
        Update::of_daemon_set(&strategy, count, caller)
    }

    pub(super) fn group(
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
            reference: resource.reference(),
            general_doubt: None,
            observed: None,
            tolerance: Tolerance::default(),
            controller,
            count: 1,
            authored: 1,
            is_quorum: false,
            peers: Vec::new(),
            peer_pods: 0,
            keeps_last: false,
            may_go_down: false,
            placement_doubt: doubt,
            demand,
            feasible_nodes,
            priority: manifest
                .text("priority")
                .and_then(|own| own.parse().ok())
                .unwrap_or_else(|| self.priority(priority_class)),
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

pub(super) fn check_count(count: u32) -> Result<(), String> {
    if count > MOST_REPLICAS {
        return Err(format!(
            "it has more than the {MOST_REPLICAS} replicas that are rehearsed"
        ));
    }
    Ok(())
}

/// The count that the plan gives a workload with `present` pods, whatever its manifest's floor.
fn count_after(plan: &Plan<'_, '_>, present: u32) -> u32 {
    plan.intents().fold(present, |count, intent| match intent {
        Intent::SetReplicas(own) => own.resolved().unwrap_or(count),
        Intent::SetFloor(own) => count.max(own.resolved().unwrap_or(count)),
        _ => count,
    })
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
