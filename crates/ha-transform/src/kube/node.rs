//! Nodes, and which of them a pod may run on.

use std::collections::BTreeSet;

use kustomize_krm::{Error, FieldError, Path, Resource, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pod::PodSpec;
use super::{HOSTNAME, Label, Labels, Requirement, Resources, ZONE, served};

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) labels: Labels,
    pub(crate) taints: Vec<Taint>,
    pub(crate) allocatable: Resources,
    /// What pods that are not in the input take.
    pub(crate) reserved: Resources,
}

/// As in a Node's `spec.taints`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Taint {
    pub(crate) key: String,
    #[serde(default)]
    value: String,
    pub(crate) effect: Effect,
    #[serde(default, rename = "timeAdded", skip_serializing)]
    #[schemars(skip)]
    _time_added: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub(crate) enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// The taint of a node that is cordoned.
pub(crate) const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";
pub(crate) const TOLERATE_LESS: &str = "tolerate only the taints that it needs, by their keys, and not `node.kubernetes.io/unschedulable`";
/// The taint of a node whose kubelet reports a fault.
pub(crate) const NOT_READY: &str = "node.kubernetes.io/not-ready";
/// The taint of a node whose kubelet does not answer, as when it has died.
pub(crate) const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
/// How long a pod stays on a node that is not ready or unreachable, unless it has a toleration of its own.
pub(crate) const DEFAULT_TOLERATION_SECONDS: u32 = 300;

impl Taint {
    fn new(key: &str, effect: Effect) -> Self {
        Self {
            key: key.to_owned(),
            value: String::new(),
            effect,
            _time_added: None,
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        let fields = [
            ("key", &*self.key),
            ("value", &self.value),
            ("effect", self.effect.name()),
        ];
        let stated = fields.into_iter().filter(|(_, text)| !text.is_empty());
        Value::mapping(stated.map(|(key, text)| (key, text.into())))
    }

    /// What a drain puts on its node first.
    pub(crate) fn cordon() -> Self {
        Self::new(UNSCHEDULABLE, Effect::NoSchedule)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Toleration {
    key: String,
    operator: String,
    value: String,
    effect: String,
    #[serde(rename = "tolerationSeconds")]
    seconds: Option<Value>,
}

impl Toleration {
    fn is_about(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == taint.effect.name())
            && (self.key.is_empty() || self.key == taint.key)
    }

    fn tolerates(&self, taint: &Taint) -> bool {
        self.is_about(taint) && (self.operator == "Exists" || self.value == taint.value)
    }
}

impl Effect {
    fn name(self) -> &'static str {
        match self {
            Self::NoSchedule => "NoSchedule",
            Self::PreferNoSchedule => "PreferNoSchedule",
            Self::NoExecute => "NoExecute",
        }
    }
}

impl PodSpec {
    pub(crate) fn tolerates(&self, taint: &Taint) -> bool {
        self.toleration_of(taint).is_some()
    }

    /// The position of the first that matches, which is the one that counts.
    pub(crate) fn toleration_of(&self, taint: &Taint) -> Option<usize> {
        self.tolerations.iter().position(|own| own.tolerates(taint))
    }

    /// Whether admission gives it the cluster's default time under the `NoExecute` taint of this key.
    pub(crate) fn gets_default_toleration(&self, key: &str) -> bool {
        let taint = Taint::new(key, Effect::NoExecute);
        !self.tolerations.iter().any(|own| own.is_about(&taint))
    }

    /// The position of the toleration that keeps it on a dead node for ever.
    pub(crate) fn endless_toleration(&self) -> Option<usize> {
        let position = self.toleration_of(&Taint::new(UNREACHABLE, Effect::NoExecute));
        position.filter(|&own| self.tolerations[own].seconds.is_none())
    }

    /// How to let a pod leave a dead node, if it would stay there for ever.
    pub(crate) fn remedy_for_endless_toleration(&self) -> Option<&'static str> {
        let toleration = self.tolerations.get(self.endless_toleration()?)?;
        Some(if toleration.key.is_empty() {
            // With no key, the seconds would also evict it from nodes that are tainted on purpose.
            "tolerate only the taints that it needs, by their keys"
        } else if toleration.effect.is_empty() {
            // The API accepts the seconds only with this effect.
            "add `tolerationSeconds` and `effect: NoExecute`"
        } else {
            "add `tolerationSeconds`"
        })
    }
}

impl Node {
    /// One of which only the name is known.
    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            labels: Labels::from_iter([(HOSTNAME.to_owned(), name.to_owned())]),
            ..Self::default()
        }
    }

    pub(crate) fn read(resource: Resource<'_>) -> Result<Self, Error> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Manifest {
            metadata: Metadata,
            spec: Spec,
            status: Status,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Metadata {
            labels: Labels,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Spec {
            taints: Vec<Taint>,
            unschedulable: bool,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Status {
            allocatable: Resources,
        }

        let Manifest {
            metadata,
            spec,
            status,
        } = resource
            .value()
            .read()
            .map_err(|error| resource.locate(&error))?;
        let mut node = Self::named(resource.name());
        node.labels.extend(metadata.labels);
        node.allocatable = status.allocatable;
        node.taints = spec.taints;
        // Controllers add these taints a moment later.
        node.taints.extend(spec.unschedulable.then(Taint::cordon));
        let ready = served::condition(resource, "Ready");
        let lost = ready.and_then(|own| match own.text("status")? {
            "False" => Some(NOT_READY),
            "Unknown" => Some(UNREACHABLE),
            _ => None,
        });
        node.taints
            .extend(lost.map(|key| Taint::new(key, Effect::NoSchedule)));
        Ok(node)
    }

    /// As [`read`](Self::read), but `status.allocatable` is required.
    pub(crate) fn read_sized(resource: Resource<'_>) -> Result<Self, Error> {
        if !resource.has(&["status", "allocatable"]) {
            let fault = FieldError::new(Path::new(["status"]), "missing field `allocatable`");
            return Err(resource.locate(&fault));
        }
        Self::read(resource)
    }

    pub(crate) fn has_taint(&self, key: &str) -> bool {
        self.taints.iter().any(|own| own.key == key)
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub(crate) fn zone(&self) -> Option<&str> {
        self.label(ZONE)
    }

    /// Whether it meets all the requirements of any one term.
    pub(crate) fn meets(&self, terms: &[Vec<Requirement>]) -> bool {
        let meets = |requirement: &Requirement| {
            // A demand for a node by name stands as one for its hostname, which may differ.
            let is_named = requirement.key == HOSTNAME && requirement.values.contains(&self.name);
            requirement.admits(if is_named {
                Label::Is(&self.name)
            } else {
                self.label(&requirement.key).into()
            })
        };
        terms.iter().any(|term| term.iter().all(meets))
    }
}

/// A description is never complete, so a demand on a label that no node has is taken to be met.
pub(crate) fn eligible<'n>(nodes: &'n [Node], pod: &PodSpec) -> Vec<&'n Node> {
    let mut terms = pod.node_terms();
    for term in &mut terms {
        term.retain(|requirement| is_described(nodes, &requirement.key));
    }
    let is_tolerated =
        |taint: &Taint| taint.effect == Effect::PreferNoSchedule || pod.tolerates(taint);
    nodes
        .iter()
        .filter(|node| node.meets(&terms) && node.taints.iter().all(is_tolerated))
        .collect()
}

pub(crate) fn is_described(nodes: &[Node], label: &str) -> bool {
    nodes.iter().any(|node| node.labels.contains_key(label))
}

/// Whether every node has a zone, and they have more than one between them.
pub(crate) fn span_zones<'n>(nodes: impl IntoIterator<Item = &'n Node>) -> bool {
    let zones: Option<BTreeSet<_>> = nodes.into_iter().map(Node::zone).collect();
    zones.is_some_and(|zones| zones.len() > 1)
}
