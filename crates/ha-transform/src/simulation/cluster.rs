//! The nodes to rehearse on.

use kustomize_krm::{Error, Location, Manifests, Resource, Source};
use serde::{Deserialize, Serialize};

use crate::kube::node::{self, Node, Taint};
use crate::kube::{CPU, HOSTNAME, Labels, MEMORY, MOST_NODES, PODS, Quantity, Resources, ZONE};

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
}

pub(crate) struct Cluster {
    pub(crate) nodes: Vec<Node>,
    pub(crate) origin: Origin,
}

/// Every real node has these, and few descriptions bother with them.
const KUBELET_LABELS: [&str; 2] = ["kubernetes.io/os", "kubernetes.io/arch"];

impl Cluster {
    pub(crate) fn described(nodes: &[Node]) -> Self {
        if !nodes.is_empty() {
            return Self {
                nodes: nodes.to_vec(),
                origin: Origin::Described,
            };
        }
        let roomy = |number| {
            let name = format!("node-{number}");
            let labels = Labels::from_iter([
                (HOSTNAME.to_owned(), name.clone()),
                (ZONE.to_owned(), format!("zone-{number}")),
            ]);
            Node {
                name,
                labels,
                ..Node::default()
            }
        };
        Self {
            nodes: (1..=3).map(roomy).collect(),
            origin: Origin::Assumed,
        }
    }

    /// From the output of `kubectl get nodes -o yaml`.
    pub(crate) fn listed(source: Source<'_>) -> Result<Self, Error> {
        let mut location = Location::default();
        location.file = source.name().map(str::to_owned);
        let manifests = Manifests::parse([source])?;
        let nodes = manifests
            .resources()
            .filter(|resource| resource.kind() == "Node");
        let mut nodes = nodes.map(read_node).collect::<Result<Vec<_>, _>>()?;
        if nodes.is_empty() {
            return Err(Error::new(
                location,
                "no Node here; give the output of `kubectl get nodes -o yaml`",
            ));
        }
        if nodes.len() > MOST_NODES {
            return Err(Error::new(
                location,
                format!("more than the limit of {MOST_NODES} nodes"),
            ));
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self {
            nodes,
            origin: Origin::Listed,
        })
    }

    /// Whether a pod's demand on this node label can be held against the nodes.
    pub(super) fn knows_label(&self, key: &str) -> bool {
        node::is_described(&self.nodes, key)
            || match self.origin {
                Origin::Listed => true,
                Origin::Described => !KUBELET_LABELS.iter().any(|label| key.ends_with(label)),
                Origin::Assumed => false,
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

    pub(crate) fn has_limits(&self) -> bool {
        self.nodes
            .iter()
            .any(|node| node.allocatable.iter().next().is_some())
    }
}

/// Whether only some nodes have this resource, as with a GPU.
pub(super) fn is_extended(resource: &str) -> bool {
    ![CPU, MEMORY, PODS, "ephemeral-storage"].contains(&resource)
}

fn read_node(resource: Resource<'_>) -> Result<Node, Error> {
    #[derive(Deserialize)]
    struct Manifest {
        #[serde(default)]
        spec: Spec,
        status: Status,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Spec {
        taints: Vec<Taint>,
        unschedulable: bool,
    }
    #[derive(Deserialize)]
    struct Status {
        allocatable: Resources,
    }
    let Manifest { mut spec, status } = resource
        .value()
        .read()
        .map_err(|error| resource.locate(&error))?;
    spec.taints.extend(spec.unschedulable.then(Taint::cordon));
    let mut labels: Labels = resource
        .get(&["metadata", "labels"])
        .read()
        .unwrap_or_default();
    labels
        .entry(HOSTNAME.to_owned())
        .or_insert_with(|| resource.name().to_owned());
    Ok(Node {
        name: resource.name().to_owned(),
        labels,
        taints: spec.taints,
        allocatable: status.allocatable,
        reserved: Resources::default(),
    })
}
