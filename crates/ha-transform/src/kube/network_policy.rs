//! Whether NetworkPolicies let the pods of one workload reach each other.

use std::fmt;

use kustomize_krm::Value;
use serde::Deserialize;

use super::Selector;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Ingress,
    Egress,
}

/// Policies add up, so the greatest of their answers holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passage {
    Closed,
    Unknown,
    Open,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Port {
    pub(crate) number: u32,
    pub(crate) protocol: String,
    pub(crate) name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub(crate) pod_selector: Selector,
    policy_types: Vec<String>,
    ingress: Vec<Rule>,
    egress: Vec<Rule>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Rule {
    #[serde(alias = "to")]
    from: Vec<Peer>,
    ports: Vec<PortRange>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Peer {
    pod_selector: Option<Selector>,
    namespace_selector: Option<Selector>,
    ip_block: Option<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PortRange {
    protocol: String,
    port: String,
    end_port: Option<u32>,
}

/// The pods at both ends.
pub(crate) trait Members {
    fn are_selected_by(&self, selector: &Selector) -> Passage;
    fn namespace_is_selected_by(&self, selector: &Selector) -> Passage;
}

impl From<bool> for Passage {
    fn from(is_open: bool) -> Self {
        if is_open { Self::Open } else { Self::Closed }
    }
}

impl Port {
    pub(crate) fn new(number: u32, protocol: &str, name: &str) -> Self {
        Self {
            number,
            protocol: or_tcp(protocol).to_owned(),
            name: name.to_owned(),
        }
    }
}

pub(super) fn or_tcp(protocol: &str) -> &str {
    if protocol.is_empty() { "TCP" } else { protocol }
}

impl Spec {
    /// Whether the pods that it selects may then use only what some policy admits.
    pub(crate) fn restricts(&self, direction: Direction) -> bool {
        match direction {
            _ if !self.policy_types.is_empty() => {
                self.policy_types.contains(&direction.to_string())
            }
            Direction::Ingress => true,
            Direction::Egress => !self.egress.is_empty(),
        }
    }

    /// With no `port`, whether it admits them on any.
    pub(crate) fn admits(
        &self,
        direction: Direction,
        members: &impl Members,
        port: Option<&Port>,
    ) -> Passage {
        let rules = match direction {
            Direction::Ingress => &self.ingress,
            Direction::Egress => &self.egress,
        };
        let passages = rules.iter().map(|rule| {
            let peers = rule.from.iter().map(|peer| peer.admits(members)).max();
            let ports = rule
                .ports
                .iter()
                .filter_map(|range| Some(range.admits(port?)))
                .max();
            // An empty list admits everything.
            peers
                .unwrap_or(Passage::Open)
                .min(ports.unwrap_or(Passage::Open))
        });
        passages.max().unwrap_or(Passage::Closed)
    }
}

impl Peer {
    fn admits(&self, members: &impl Members) -> Passage {
        // Blocks are for addresses outside the cluster, so only the whole of them surely has pods.
        if let Some(block) = &self.ip_block {
            let is_everything = block.text("cidr").is_some_and(|cidr| cidr.ends_with("/0"));
            return match block.get("except") {
                Some(except) if is_everything && !except.is_blank() => Passage::Unknown,
                _ => is_everything.into(),
            };
        }
        let pods = self
            .pod_selector
            .as_ref()
            .map(|selector| members.are_selected_by(selector));
        let namespace = self
            .namespace_selector
            .as_ref()
            .map(|selector| members.namespace_is_selected_by(selector));
        pods.into_iter()
            .chain(namespace)
            .min()
            .unwrap_or(Passage::Closed)
    }
}

impl PortRange {
    fn admits(&self, port: &Port) -> Passage {
        match self.port.parse::<u32>() {
            _ if or_tcp(&self.protocol) != port.protocol => Passage::Closed,
            Ok(first) => (first..=self.end_port.unwrap_or(first))
                .contains(&port.number)
                .into(),
            Err(_) if self.port.contains('$') => Passage::Unknown,
            Err(_) => (self.port.is_empty() || self.port == port.name).into(),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
