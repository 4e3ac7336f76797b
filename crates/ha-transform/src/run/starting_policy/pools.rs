//! A cluster's Nodes, as the few pools that a policy describes them by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use kustomize_krm::{Error, Manifests, Path, Resource, Value};

use super::Profile;
use crate::kube::node::{Node, Taint};
use crate::kube::{CPU, HOSTNAME, MEMORY, MOST_NODES, PODS, Requirement, Version, ZONE, pod};

/// The labels in which providers name a node's pool.
const POOL_LABELS: [&str; 5] = [
    "eks.amazonaws.com/nodegroup",
    "karpenter.sh/nodepool",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "doks.digitalocean.com/node-pool",
];
const ROLE: &str = "node-role.kubernetes.io/";
/// Taints that come and go with a node's state.
const PASSING_TAINTS: [&str; 5] = [
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "karpenter.sh/",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
];

#[derive(Debug)]
pub(super) struct Pools {
    /// `None` if no kubelet gives one that a policy accepts.
    pub(super) version: Option<Version>,
    pub(super) pools: Vec<Value>,
}

impl Pools {
    /// `None` if there is no Node.
    pub(super) fn of(listing: &Manifests<'_>, profiles: &[Profile]) -> Result<Option<Self>, Error> {
        let is_node = |own: &Resource<'_>| (own.api_version(), own.kind()) == ("v1", "Node");
        let resources = || listing.resources().filter(is_node);
        if let Some(last) = resources().nth(MOST_NODES) {
            let message = format!("more than the limit of {MOST_NODES} nodes");
            return Err(Error::new(last.location(&Path::default()), message));
        }
        let version = |own: Resource<'_>| {
            let text = own.text(&["status", "nodeInfo", "kubeletVersion"])?;
            Version::try_from(text.to_owned()).ok()
        };
        let demands: Vec<_> = profiles
            .iter()
            .flat_map(|own| &own.node_requirements)
            .collect();
        let mut alike = BTreeMap::<_, (Value, Vec<Node>)>::new();
        for node in resources().map(Node::read) {
            let node = node?;
            let traits = traits(&node, &demands);
            // Nodes of one type differ a little in memory.
            let gibibytes = node.allocatable.amount(MEMORY).units() >> 30;
            let key = (
                pool_name(&node).to_owned(),
                traits.to_flow_yaml(),
                gibibytes,
            );
            alike
                .entry(key)
                .or_insert((traits, Vec::new()))
                .1
                .push(node);
        }
        let (mut pools, mut taken) = (Vec::new(), HashMap::<_, u32>::new());
        for ((stem, ..), (traits, nodes)) in &alike {
            for (zones, count) in by_zone(nodes) {
                let turn = taken.entry(stem).or_default();
                *turn += 1;
                let name = if *turn == 1 {
                    stem.clone()
                } else {
                    format!("{stem}{turn}")
                };
                let mut pool = Value::mapping([("name", name.into()), ("count", count.into())]);
                if !zones.is_empty() {
                    pool.set(["zones"], zones.into());
                }
                let memory = nodes
                    .iter()
                    .filter_map(|own| own.allocatable.get(MEMORY))
                    .min();
                if let Some(memory) = memory {
                    pool.set([MEMORY], format!("{}Mi", memory.units() >> 20).into());
                }
                pool.merge(traits.clone());
                pools.push(pool);
            }
        }
        Ok((!pools.is_empty()).then(|| Self {
            version: resources().filter_map(version).min(),
            pools,
        }))
    }
}

fn pool_name(node: &Node) -> &str {
    let role = || node.labels.keys().find_map(|own| own.strip_prefix(ROLE));
    let named = POOL_LABELS.into_iter().find_map(|key| node.label(key));
    named
        .or_else(role)
        .filter(|own| !own.is_empty())
        .unwrap_or("node")
}

/// The fields of its pool, but for zones and memory. Of its labels only those count that some pod asks for.
fn traits(node: &Node, demands: &[&Requirement]) -> Value {
    let mut traits = Value::mapping([]);
    for (name, amount) in node.allocatable.iter() {
        let value = Value::plain(&amount.of(name));
        match name {
            CPU => traits.set([name], value),
            PODS => traits.set(
                [name],
                u32::try_from(amount.units()).unwrap_or(u32::MAX).into(),
            ),
            _ if pod::is_a_device(name) && amount.units() > 0 => {
                traits.set(["resources", name], value);
            }
            _ => {}
        }
    }
    let asked: BTreeSet<_> = (demands.iter())
        .filter(|own| match own.key.as_str() {
            HOSTNAME => node
                .label(HOSTNAME)
                .is_some_and(|name| own.values.iter().any(|own| own == name)),
            key => key != ZONE,
        })
        .map(|own| own.key.as_str())
        .collect();
    for (key, value) in asked
        .into_iter()
        .filter_map(|key| Some((key, node.label(key)?)))
    {
        traits.set(["labels", key], value.into());
    }
    let lasting = (node.taints.iter()).filter(|own| {
        !PASSING_TAINTS
            .iter()
            .any(|prefix| own.key.starts_with(prefix))
    });
    let taints: Vec<_> = lasting.map(Taint::to_value).collect();
    if !taints.is_empty() {
        traits.set(["taints"], taints.into());
    }
    traits
}

/// A pool's nodes take its zones in turn, so uneven zones each get a pool of their own.
fn by_zone(nodes: &[Node]) -> Vec<(Vec<Value>, u32)> {
    let mut counts = BTreeMap::<_, u32>::new();
    for node in nodes {
        *counts.entry(node.zone()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let is_even = counts
        .iter()
        .all(|(zone, count)| zone.is_some() && count + 1 >= counts[0].1);
    let groups = counts.chunks(if is_even { counts.len().max(1) } else { 1 });
    let pool = |group: &[(Option<&str>, u32)]| {
        let zones = group.iter().filter_map(|(zone, _)| zone.map(Value::from));
        (zones.collect(), group.iter().map(|(_, count)| count).sum())
    };
    groups.map(pool).collect()
}
