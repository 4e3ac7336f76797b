//! The nodes to rehearse on.

use std::collections::BTreeSet;

use kustomize_krm::{Error, Location, Manifests, Source};
use serde::Serialize;

use crate::inventory::{Inventory, OwnerKind, PodSet, Running};
use crate::kube::node::{self, Node};
use crate::kube::{CPU, MEMORY, MOST_NODES, PODS, Quantity, ZONE};
use crate::policy::Policy;

/// Where the nodes of a drill come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// A list of a real cluster's Nodes.
    Listed,
    /// The policy's `cluster.nodes`.
    Described,
    /// Nothing was given, so there are three in three zones, with room for anything.
    Assumed,
    /// Running pods name nodes that are not given, so it is not known where a new pod could go.
    Unlisted,
}

pub(super) struct Cluster {
    pub(super) nodes: Vec<Node>,
    pub(super) origin: Origin,
}

/// Every real node has these, and few descriptions bother with them.
const KUBELET_LABELS: [&str; 2] = ["kubernetes.io/os", "kubernetes.io/arch"];

impl Cluster {
    /// The Nodes of the input, or else those of the policy.
    pub(super) fn of(inventory: &Inventory<'_>, policy: &Policy) -> Self {
        let roomy = |number| {
            let mut node = Node::named(&format!("node-{number}"));
            node.labels
                .insert(ZONE.to_owned(), format!("zone-{number}"));
            node
        };
        let (nodes, origin) = match inventory.nodes(policy) {
            [] => ((1..=3).map(roomy).collect(), Origin::Assumed),
            nodes if inventory.listed_nodes.is_empty() => (nodes.to_vec(), Origin::Described),
            nodes => (nodes.to_vec(), Origin::Listed),
        };
        Self { nodes, origin }.holding(&inventory.running)
    }

    /// With each node that a pod runs on. A DaemonSet's pod outlives its node for a while, and counts for none.
    pub(super) fn holding(self, running: &Running<'_>) -> Self {
        let sets = running
            .sets
            .iter()
            .filter(|own| own.owner_kind != OwnerKind::DaemonSet);
        let used: BTreeSet<_> = sets
            .flat_map(PodSet::active)
            .filter_map(|own| own.node)
            .collect();
        let known: BTreeSet<_> = self.nodes.iter().map(|own| own.name.as_str()).collect();
        if used.is_empty() || (self.origin != Origin::Assumed && used.is_subset(&known)) {
            return self;
        }
        let mut nodes: Vec<_> = used.into_iter().map(Node::named).collect();
        if self.origin == Origin::Listed {
            nodes.retain(|own| !known.contains(own.name.as_str()));
            nodes.extend(self.nodes);
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            nodes,
            origin: Origin::Unlisted,
        }
    }

    /// From the output of `kubectl get nodes -o yaml`.
    pub(super) fn listed(source: Source<'_>) -> Result<Self, Error> {
        let mut location = Location::default();
        location.file = source.name().map(str::to_owned);
        let manifests = Manifests::parse([source])?;
        let nodes = manifests
            .resources()
            .filter(|resource| resource.kind() == "Node");
        let mut nodes = nodes.map(Node::read_sized).collect::<Result<Vec<_>, _>>()?;
        if nodes.is_empty() {
            return Err(Error::new(
                location,
                "no Node here; give the output of `kubectl get nodes -o yaml`",
            ));
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        let cluster = Self {
            nodes,
            origin: Origin::Listed,
        };
        cluster
            .check_size()
            .map_err(|error| Error::new(location, error.message))?;
        Ok(cluster)
    }

    pub(super) fn check_size(&self) -> Result<(), Error> {
        if self.nodes.len() > MOST_NODES {
            return Err(Error::new(
                Location::default(),
                format!("more than the limit of {MOST_NODES} nodes"),
            ));
        }
        Ok(())
    }

    /// Whether a pod's demand on this node label can be held against the nodes.
    pub(super) fn knows_label(&self, key: &str) -> bool {
        node::is_described(&self.nodes, key)
            || match self.origin {
                Origin::Listed => true,
                Origin::Described => !KUBELET_LABELS.iter().any(|label| key.ends_with(label)),
                Origin::Assumed | Origin::Unlisted => false,
            }
    }

    /// By node. `None` where there is no stated limit.
    pub(super) fn capacities(&self, resource: &str) -> Vec<Option<Quantity>> {
        let is_lacking = is_extended(resource) && self.knows_resource(resource);
        let unlisted = is_lacking.then(Quantity::default);
        let listed = self.nodes.iter().map(|node| node.allocatable.get(resource));
        listed.map(|amount| amount.or(unlisted)).collect()
    }

    /// Whether a node that does not list this extended resource is known to have none.
    pub(super) fn knows_resource(&self, resource: &str) -> bool {
        let is_listed = |node: &Node| node.allocatable.get(resource).is_some();
        self.origin == Origin::Listed || self.nodes.iter().any(is_listed)
    }

    pub(super) fn has_limits(&self) -> bool {
        self.nodes
            .iter()
            .any(|node| node.allocatable.iter().next().is_some())
    }
}

/// Whether only some nodes have this resource, as with a GPU.
pub(super) fn is_extended(resource: &str) -> bool {
    ![CPU, MEMORY, PODS, "ephemeral-storage"].contains(&resource)
}
