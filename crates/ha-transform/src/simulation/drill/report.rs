//! What a drill gives back.

use std::fmt;

use kustomize_krm::ResourceRef;
use serde::Serialize;

use super::{Origin, Verdict};
use crate::kube::node::{NOT_READY, Node, UNREACHABLE, UNSCHEDULABLE};
use crate::kube::{CPU, MEMORY, Quantity, Resources};
use crate::report::ClusterKind;
use crate::simulation::Fleet;
use crate::simulation::rehearsal::Load;

/// The result of a drill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// In a repository, the root or cluster that was rehearsed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    /// By scenario and subject. A workload has one for each subject that affects its pods.
    pub outcomes: Vec<Outcome>,
    /// Whether any outcome [is a failure](Outcome::is_failure), or there was nothing to rehearse.
    pub failed: bool,
    /// Whether it fails because the input is empty, or only points at what is deployed.
    pub nothing_checked: bool,
    /// The folder of each build that failed, with why. Any of them fails the drill.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_builds: Vec<String>,
    /// Whether the manifests were rehearsed unchanged, and not as the policy would leave them.
    pub as_written: bool,
    /// What the scenarios start from.
    pub start: Start,
    /// What runs or deploys pods that were not rehearsed.
    pub not_inspected: Vec<ResourceRef>,
    /// The kinds that could not be listed in the cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlisted: Vec<ClusterKind>,
    /// How many disruption budgets the input has.
    pub budgets: usize,
    /// Where the nodes come from.
    pub origin: Origin,
    /// What is requested of each node with every pod placed that can be.
    pub nodes: Vec<NodeLoad>,
    /// What all the pods request, placed or not.
    pub demand: Demand,
    /// The Flux Kustomizations that would never become ready, causes before effects.
    pub blocked_layers: Vec<BlockedLayer>,
}

/// Where the pods are before anything happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Start {
    /// Wherever the drill places them, on empty nodes.
    Empty,
    /// Where they are in the running cluster that the input is from.
    Running,
}

/// What happens to the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Scenario {
    /// Everything is applied.
    Fit,
    /// One node is drained.
    Drain,
    /// One node dies.
    NodeLoss,
    /// All the nodes of one zone die.
    ZoneLoss,
    /// One workload's pods are replaced.
    Rollout,
}

/// What becomes of one workload in one scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The scenario.
    pub scenario: Scenario,
    /// The node, zone or workload that the scenario is about, or `cluster`.
    pub subject: String,
    /// The workload.
    pub resource: ResourceRef,
    /// Its worst result in any placement that was tried.
    pub verdict: Verdict,
    /// Why. With [`Verdict::Ok`] it may tell of a replacement that has to wait.
    pub cause: Option<String>,
    /// What a person can do about it, if that is known.
    pub remedy: Option<String>,
    /// Whether the policy, or the setup, declares that this may happen.
    pub accepted: bool,
}

/// CPU and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Amounts<T = u64> {
    /// Thousandths of a core.
    pub cpu_millis: T,
    /// Bytes.
    pub memory_bytes: T,
}

/// One node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeLoad {
    /// Its name.
    pub name: String,
    /// Its zone.
    pub zone: Option<String>,
    /// By its pods and its `reserved`.
    pub requested: Amounts,
    /// As far as it is stated.
    pub allocatable: Amounts<Option<u64>>,
    /// Whether it is cordoned already.
    pub cordoned: bool,
    /// Whether it is Ready, as any is that is only described.
    pub ready: bool,
    /// Its pods, by workload. Unless they are running, they are those of one of the placements tried.
    pub pods: Vec<NodePods>,
}

/// The pods that one workload has on a node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodePods {
    /// The workload.
    pub resource: ResourceRef,
    /// How many there are.
    pub count: u32,
    /// How many of them are Ready.
    pub ready: u32,
}

/// What the pods request. The two parts overlap where an added replica has a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Demand {
    /// All of it.
    pub total: Amounts,
    /// By the replicas that the policy adds.
    pub added_replicas: Amounts,
    /// Above what the containers ask for, because of a VPA's `minAllowed` or `requestFloor`.
    pub request_floors: Amounts,
}

/// A Flux Kustomization that would wait for ever.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BlockedLayer {
    /// The Kustomization.
    pub resource: ResourceRef,
    /// The workload or layer that it waits for.
    pub waits_for: ResourceRef,
    /// What makes it wait.
    pub through: Tie,
}

/// A field that makes a Flux Kustomization wait. It prints as the field is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Tie {
    /// For all that it applies.
    Wait,
    /// For what it lists.
    HealthChecks,
    /// For another Kustomization.
    DependsOn,
}

impl fmt::Display for Tie {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Outcome {
    /// Whether it is neither `ok` nor accepted.
    pub fn is_failure(&self) -> bool {
        self.verdict != Verdict::Ok && !self.accepted
    }
}

impl Amounts {
    pub(super) fn of(resources: &Resources) -> Self {
        Self {
            cpu_millis: resources.amount(CPU).thousandths(),
            memory_bytes: resources.amount(MEMORY).units(),
        }
    }
}

impl NodeLoad {
    pub(super) fn new(node: &Node, load: &Load, fleet: &Fleet<'_, '_>) -> Self {
        let pods = load.pods.iter().map(|(&group, &(count, ready))| NodePods {
            resource: fleet.groups[group].reference.clone(),
            count,
            ready,
        });
        Self {
            cordoned: node.has_taint(UNSCHEDULABLE),
            ready: !node.has_taint(NOT_READY) && !node.has_taint(UNREACHABLE),
            pods: pods.collect(),
            name: node.name.clone(),
            zone: node.zone().map(str::to_owned),
            requested: Amounts::of(&load.requested),
            allocatable: Amounts {
                cpu_millis: node.allocatable.get(CPU).map(Quantity::thousandths),
                memory_bytes: node.allocatable.get(MEMORY).map(Quantity::units),
            },
        }
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
