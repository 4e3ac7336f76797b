//! Which nodes a group's pods may run on, and how the scheduler scores each, whatever else runs there.

use std::collections::HashMap;

use kustomize_krm::{Resource, Value};

use super::cluster::{Cluster, Origin};
use super::group::Controller;
use crate::inventory::{Access, StorageIndex, Workload};
use crate::kube::node::{Effect, Node, Taint};
use crate::kube::pod::{self, PodSpec};
use crate::kube::{Requirement, ZONE};

#[derive(Clone, Copy)]
pub(super) struct NodeFit {
    /// Whether it meets the node selector and affinity.
    pub(super) is_selected: bool,
    pub(super) is_tolerated: bool,
    /// How many of the pods it has volumes for.
    pub(super) volumes: u16,
    /// The scheduler's points for preferred node affinity and for taints.
    pub(super) score: u16,
}

impl NodeFit {
    pub(super) fn is_open(self) -> bool {
        self.is_selected && self.is_tolerated && self.volumes > 0
    }
}

/// What keeps a pod near where it first ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pinning {
    None,
    /// Each pod has a network volume, which is taken to be zonal.
    Zone,
    /// All pods share such a volume. Only one node can attach it, but the scheduler does not know.
    Unenforced,
    Node,
    /// All pods share a volume on one node's disk.
    SharedNode,
}

pub(super) struct FeasibleNodes {
    /// In the order of the nodes.
    pub(super) each: Vec<NodeFit>,
    pub(super) tolerates_cordon: bool,
    pub(super) pinning: Pinning,
    /// In a running cluster, by the node of a pod, which nodes its volumes can go to.
    pub(super) reach: HashMap<usize, Vec<bool>>,
    /// Whether all its pods are in one zone, though the nodes here do not know which that is.
    pub(super) shares_unknown_zone: bool,
}

impl FeasibleNodes {
    pub(super) fn new(
        pod: &PodSpec,
        manifest: &Value,
        controller: Controller,
        cluster: &Cluster,
    ) -> Self {
        let is_daemon = controller == Controller::DaemonSet;
        // A pod that names its node never meets the scheduler.
        let is_bound = pod
            .only_node()
            .is_some_and(|(field, _)| field == "nodeName");
        let tolerates = |taint: &Taint| {
            pod.tolerates(taint)
                || (is_daemon && taint.key.starts_with("node.kubernetes.io/"))
                || (is_bound && taint.effect != Effect::NoExecute)
        };
        let terms = knowable(pod.node_terms(), cluster);
        let preferences = preferences(manifest);
        let preference = |node: &Node| -> u16 {
            let met = preferences
                .iter()
                .filter(|(_, term)| node.meets(std::slice::from_ref(term)));
            met.fold(0, |sum, (weight, _)| sum.saturating_add((*weight).into()))
        };
        let strongest = cluster
            .nodes
            .iter()
            .map(preference)
            .max()
            .unwrap_or(0)
            .max(1);
        let fit = |node: &Node| {
            let (soft, hard): (Vec<_>, Vec<_>) =
                (node.taints.iter().filter(|taint| !tolerates(taint)))
                    .partition(|taint| taint.effect == Effect::PreferNoSchedule);
            NodeFit {
                is_selected: node.meets(&terms),
                is_tolerated: hard.is_empty(),
                volumes: u16::MAX,
                score: u16::try_from(u32::from(preference(node)) * 200 / u32::from(strongest))
                    .unwrap_or(200)
                    + if soft.is_empty() { 300 } else { 0 },
            }
        };
        Self {
            each: cluster.nodes.iter().map(fit).collect(),
            reach: HashMap::new(),
            tolerates_cordon: tolerates(&Taint::cordon()),
            shares_unknown_zone: cluster.origin == Origin::Assumed
                && pod.only_value(ZONE).is_some(),
            pinning: if is_daemon {
                Pinning::Node
            } else {
                Pinning::None
            },
        }
    }

    /// The positions of the nodes that its pods may run on.
    pub(super) fn open(&self) -> impl Iterator<Item = usize> {
        self.each
            .iter()
            .enumerate()
            .filter_map(|(node, fit)| fit.is_open().then_some(node))
    }

    pub(super) fn bind_volumes(
        &mut self,
        workload: &Workload<'_>,
        storage: &StorageIndex<'_>,
        cluster: &Cluster,
    ) {
        for volume in workload
            .volumes
            .iter()
            .filter(|volume| volume.storage.access() == Some(Access::OneNode))
        {
            let claim = volume.claim.map(Resource::value).unwrap_or_default();
            self.pinning = self.pinning.max(
                storage
                    .node_local(&claim)
                    .map_or(Pinning::Unenforced, |_| Pinning::SharedNode),
            );
            self.require(&storage.existing_volumes(&claim), u16::MAX, cluster);
        }
        // An operator's sets often have more members than there are assumed nodes, and a real zone
        // would have another node for one of them.
        let is_zoned =
            cluster.origin != Origin::Assumed || workload.declaration.operated().is_none();
        let movable = if is_zoned {
            Pinning::Zone
        } else {
            Pinning::None
        };
        for template in workload
            .resource
            .get(&["spec", "volumeClaimTemplates"])
            .items()
        {
            self.pinning = self.pinning.max(
                storage
                    .node_local(template)
                    .map_or(movable, |_| Pinning::Node),
            );
            self.require(&storage.existing_volumes(template), 1, cluster);
        }
    }

    /// Where volumes are not made on demand, a node takes only as many pods as it has them for.
    fn require(&mut self, volumes: &[Resource<'_>], pods_each: u16, cluster: &Cluster) {
        let terms = |volume: &Resource<'_>| knowable(volume_terms(*volume), cluster);
        let volumes: Vec<_> = volumes.iter().map(terms).collect();
        let is_placed = |terms: &Vec<_>| cluster.nodes.iter().any(|node| node.meets(terms));
        if !volumes.iter().any(is_placed) {
            return;
        }
        for (fit, node) in self.each.iter_mut().zip(&cluster.nodes) {
            let here = volumes.iter().filter(|terms| node.meets(terms));
            fit.volumes = fit
                .volumes
                .min(here.fold(0, |pods: u16, _| pods.saturating_add(pods_each)));
        }
    }
}

/// The node affinity of a persistent volume.
pub(super) fn volume_terms(volume: Resource<'_>) -> Vec<Vec<Requirement>> {
    let terms = volume.get(&["spec", "nodeAffinity", "required", "nodeSelectorTerms"]);
    pod::node_terms(terms.items())
}

/// Without the requirements that cannot be checked against these nodes.
fn knowable(mut terms: Vec<Vec<Requirement>>, cluster: &Cluster) -> Vec<Vec<Requirement>> {
    for term in &mut terms {
        // The names of assumed zones are made up, and no pod can ask for one.
        let is_made_up = |key: &str| cluster.origin == Origin::Assumed && key == ZONE;
        term.retain(|own| cluster.knows_label(&own.key) && !is_made_up(own.key.as_str()));
    }
    terms
}

/// Each term of preferred node affinity, with its weight.
fn preferences(pod: &Value) -> Vec<(u8, Vec<Requirement>)> {
    let keys = [
        "affinity",
        "nodeAffinity",
        "preferredDuringSchedulingIgnoredDuringExecution",
    ];
    let items = pod.at(keys);
    let read = |item: &Value| {
        let term = pod::node_terms(std::slice::from_ref(item.get("preference")?)).pop()?;
        Some((item.get("weight")?.read().ok()?, term))
    };
    items
        .into_iter()
        .flat_map(Value::items)
        .filter_map(read)
        .collect()
}
