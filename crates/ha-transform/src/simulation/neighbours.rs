//! What pods ask of the pods around them: host ports, affinity and spread.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use kustomize_krm::Resource;

use super::cluster::{Cluster, Origin};
use super::group::{Controller, Group};
use super::placement::Domain;
use crate::inventory::Inventory;
use crate::kube::pod::{AffinityTerm, PodSpec, Strength};
use crate::kube::{Count, HOSTNAME, REVISION, ROLLOUT_REVISION, Selector, ZONE};
use crate::plan::{Intent, Plan, Taints};
use crate::policy::Method;

const FOLLOWS_PODS: &str = "its required pod affinity is not modelled";

/// For each topology key, each node's domain: the position of the first node that is in it.
#[derive(Default)]
pub(super) struct Topology(IndexMap<String, Vec<Option<usize>>>);

#[derive(Default)]
pub(super) struct PlacementRules {
    /// Both its own and those that other pods have against it.
    pub(super) aversions: Vec<PlacementRule>,
    pub(super) spreads: Vec<(PlacementRule, Skew)>,
}

pub(super) struct PlacementRule {
    /// A position in the topology.
    pub(super) key: usize,
    pub(super) strength: Strength,
    /// The groups whose pods count, each as often as it is listed.
    pub(super) against: Vec<usize>,
    pub(super) is_by_revision: bool,
    /// What it is to a person, such as "a host port".
    pub(super) name: &'static str,
}

#[derive(Clone, Copy)]
pub(super) struct Skew {
    pub(super) most: u32,
    pub(super) min_domains: u32,
    pub(super) honours_taints: bool,
    pub(super) honours_affinity: bool,
    /// The scheduler's own, for pods that have no constraint.
    pub(super) is_default: bool,
}

const BY_ONE: Skew = Skew {
    most: 1,
    min_domains: 1,
    honours_taints: false,
    honours_affinity: true,
    is_default: false,
};

/// A group's rules as its manifest states them, before they are related to other groups.
#[derive(Default)]
pub(super) struct PlacementTerms {
    all: Vec<PlacementTerm>,
    /// The pods that must be on its node.
    companions: Option<PlacementTerm>,
    host_ports: Vec<(u32, String)>,
    doubt: Option<&'static str>,
}

struct PlacementTerm {
    key: String,
    strength: Strength,
    selector: Selector,
    namespaces: Namespaces,
    is_by_revision: bool,
    /// Anti-affinity has none.
    skew: Option<Skew>,
}

enum Namespaces {
    Own,
    Listed(Vec<String>),
    All,
}

impl Namespaces {
    fn of(term: &AffinityTerm) -> Self {
        match (&term.namespace_selector, term.namespaces.as_slice()) {
            (Some(_), _) => Self::All,
            (None, []) => Self::Own,
            (None, listed) => Self::Listed(listed.to_vec()),
        }
    }
}

impl PlacementTerms {
    pub(super) fn of<'l>(pod: &PodSpec, label: impl Fn(&str) -> Option<&'l String>) -> Self {
        let new_term = |key: &String, strength, selector: &Selector, keys: &[String]| {
            let mut selector = selector.clone();
            selector.match_labels.extend(
                keys.iter()
                    .filter_map(|key| Some((key.clone(), label(key)?.clone()))),
            );
            let is_by_revision = keys
                .iter()
                .any(|key| key == REVISION || key == ROLLOUT_REVISION);
            PlacementTerm {
                key: key.clone(),
                strength,
                selector,
                namespaces: Namespaces::Own,
                is_by_revision,
                skew: None,
            }
        };
        let mut terms = Self {
            host_ports: pod.host_ports().collect(),
            ..Self::default()
        };
        let is_plain = |term: &AffinityTerm| {
            term.topology_key == HOSTNAME
                && term.namespace_selector.is_none()
                && term.match_label_keys.is_empty()
                && term.mismatch_label_keys.is_empty()
        };
        terms.companions = pod.only_affinity_term().filter(is_plain).and_then(|term| {
            Some(PlacementTerm {
                namespaces: Namespaces::of(&term),
                ..new_term(
                    &term.topology_key,
                    Strength::Hard,
                    term.label_selector.as_ref()?,
                    &[],
                )
            })
        });
        terms.doubt =
            (pod.follows_other_pods() && terms.companions.is_none()).then_some(FOLLOWS_PODS);
        for (strength, term) in pod.anti_affinity() {
            let Some(selector) = &term.label_selector else {
                continue;
            };
            let picks_namespaces = term
                .namespace_selector
                .as_ref()
                .is_some_and(|selector| !selector.is_blank());
            if strength == Strength::Hard
                && (picks_namespaces || !term.mismatch_label_keys.is_empty())
            {
                terms.doubt = Some(
                    "its anti-affinity by namespace labels or `mismatchLabelKeys` is not modelled",
                );
            }
            terms.all.push(PlacementTerm {
                namespaces: Namespaces::of(term),
                ..new_term(
                    &term.topology_key,
                    strength,
                    selector,
                    &term.match_label_keys,
                )
            });
        }
        for constraint in &pod.topology_spread_constraints {
            let Some(selector) = &constraint.label_selector else {
                continue;
            };
            let resolved =
                |count: &Option<Count>| count.as_ref().and_then(Count::resolved).unwrap_or(1);
            let skew = Some(Skew {
                most: resolved(&constraint.max_skew),
                min_domains: resolved(&constraint.min_domains),
                honours_taints: constraint.node_taints_policy == "Honor",
                honours_affinity: constraint.node_affinity_policy != "Ignore",
                is_default: false,
            });
            let keys = &constraint.match_label_keys;
            terms.all.push(PlacementTerm {
                skew,
                ..new_term(
                    &constraint.topology_key,
                    constraint.strength(),
                    selector,
                    keys,
                )
            });
        }
        terms
    }

    pub(super) fn planned(plan: &Plan<'_, '_>, pod: &PodSpec) -> Self {
        let workload = plan.subject.workload;
        let mut terms = Self::of(pod, |key| workload.labels.get(key));
        for intent in plan.intents() {
            let mut constraints = terms.all.iter_mut().filter(|term| term.skew.is_some());
            match intent {
                Intent::Spread(new) => terms.all.push(PlacementTerm {
                    key: new.key.to_owned(),
                    strength: new.strength,
                    selector: workload.selector.clone(),
                    namespaces: Namespaces::Own,
                    is_by_revision: new.revision_label.is_some(),
                    skew: (new.method == Method::Constraints).then_some(Skew {
                        honours_taints: new.taints == Taints::Honor,
                        ..BY_ONE
                    }),
                }),
                Intent::SetSpreadStrength(key, strength, taints) => {
                    if let Some(PlacementTerm {
                        strength: own,
                        skew: Some(skew),
                        ..
                    }) = constraints.find(|term| term.key == *key)
                    {
                        *own = *strength;
                        skew.honours_taints |= *taints == Taints::Honor;
                    }
                }
                Intent::SpreadByRevision(key, _) => constraints
                    .filter(|term| term.key == *key)
                    .for_each(|term| term.is_by_revision = true),
                _ => {}
            }
        }
        terms
    }
}

impl Topology {
    fn position(&mut self, key: &str, cluster: &Cluster) -> usize {
        self.0.get_index_of(key).unwrap_or_else(|| {
            let mut firsts = HashMap::new();
            let nodes = cluster.nodes.iter().enumerate();
            let domains = nodes
                .map(|(position, node)| Some(*firsts.entry(node.label(key)?).or_insert(position)));
            self.0.insert_full(key.to_owned(), domains.collect()).0
        })
    }

    /// By node.
    pub(super) fn domains(&self, key: usize) -> &[Option<usize>] {
        &self.0[key]
    }

    /// One for each key that the node has.
    pub(super) fn domains_of(&self, node: usize) -> impl Iterator<Item = Domain> {
        self.0.values().zip(0..).filter_map(move |(domains, key)| {
            domains[node].map(|first_node| Domain { key, first_node })
        })
    }
}

impl PlacementRules {
    /// Joins it to one that differs only in whom it is against: many may have one against this group.
    fn add_aversion(&mut self, like: &PlacementRule, against: &[usize]) {
        let kind = |rule: &PlacementRule| (rule.key, rule.strength, rule.is_by_revision, rule.name);
        match self
            .aversions
            .iter_mut()
            .find(|own| kind(own) == kind(like))
        {
            Some(own) => own.against.extend(against),
            None => self.aversions.push(PlacementRule {
                against: against.to_vec(),
                ..*like
            }),
        }
    }
}

pub(super) fn relate<'m>(
    groups: &mut [Group<'m>],
    terms: Vec<PlacementTerms>,
    positions: &HashMap<Resource<'m>, usize>,
    inventory: &Inventory<'m>,
    cluster: &Cluster,
) -> Topology {
    let mut topology = Topology::default();
    let mut by_port = BTreeMap::<_, Vec<_>>::new();
    let rule = |key, strength, against, name| PlacementRule {
        key,
        strength,
        against,
        is_by_revision: false,
        name,
    };
    for (own, terms) in terms.into_iter().enumerate() {
        let unmet = (terms.companions)
            .filter(|term| !term.is_met_everywhere(own, groups, positions, inventory));
        let doubt = terms.doubt.or(unmet.map(|_| FOLLOWS_PODS));
        let group = &mut groups[own];
        group.placement_doubt = group.placement_doubt.take().or(doubt.map(str::to_owned));
        for port in terms.host_ports {
            by_port.entry(port).or_default().push(own);
        }
        if terms.all.iter().all(|term| term.skew.is_none())
            && group.controller != Controller::DaemonSet
        {
            for (key, most) in [(HOSTNAME, 3), (ZONE, 5)] {
                let own_revision = PlacementRule {
                    is_by_revision: true,
                    ..rule(
                        topology.position(key, cluster),
                        Strength::Soft,
                        vec![own],
                        "",
                    )
                };
                group.rules.spreads.push((
                    own_revision,
                    Skew {
                        most,
                        is_default: true,
                        ..BY_ONE
                    },
                ));
            }
        }
        for term in terms.all {
            let group = &mut groups[own];
            if term.strength == Strength::Hard && !cluster.knows_label(&term.key) {
                let is_assumed = cluster.origin != Origin::Described;
                group.placement_doubt.get_or_insert_with(|| {
                    format!(
                        "its pods must be apart by `{}`, which the {} nodes lack",
                        term.key,
                        if is_assumed { "assumed" } else { "described" }
                    )
                });
                continue;
            }
            let mut against = term.targets(group.resource, positions, inventory);
            // Another workload's pods never have this one's revision.
            let is_by_revision = term.is_by_revision && group.controller == Controller::ReplicaSet;
            against.retain(|&other| other == own || !is_by_revision);
            let name = term.skew.map_or("anti-affinity", |_| "hard spread");
            let rule = PlacementRule {
                is_by_revision,
                ..rule(
                    topology.position(&term.key, cluster),
                    term.strength,
                    against,
                    name,
                )
            };
            if let Some(skew) = term.skew {
                group.rules.spreads.push((rule, skew));
                continue;
            }
            for &other in rule.against.iter().filter(|&&other| other != own) {
                groups[other].rules.add_aversion(&rule, &[own]);
            }
            groups[own].rules.add_aversion(&rule, &rule.against);
        }
    }
    let host = topology.position(HOSTNAME, cluster);
    for users in by_port.into_values() {
        let rule = rule(host, Strength::Hard, users, "a host port");
        for &user in &rule.against {
            groups[user].rules.add_aversion(&rule, &rule.against);
        }
    }
    topology
}

impl PlacementTerm {
    /// Whether a DaemonSet has the pods that it asks for on each node that is open to its group.
    fn is_met_everywhere<'m>(
        &self,
        own: usize,
        groups: &[Group<'m>],
        positions: &HashMap<Resource<'m>, usize>,
        inventory: &Inventory<'m>,
    ) -> bool {
        let targets = self.targets(groups[own].resource, positions, inventory);
        let mut others = targets
            .into_iter()
            .filter(|other| *other != own)
            .map(|other| &groups[other]);
        others.any(|other| {
            let mut nodes = groups[own].feasible_nodes.open();
            other.controller == Controller::DaemonSet
                && nodes.all(|node| other.feasible_nodes.each[node].is_open())
        })
    }

    fn targets<'m>(
        &self,
        own: Resource<'m>,
        positions: &HashMap<Resource<'m>, usize>,
        inventory: &Inventory<'m>,
    ) -> Vec<usize> {
        let namespaces = match &self.namespaces {
            Namespaces::Own => vec![own.namespace()],
            Namespaces::Listed(names) => names.iter().map(|name| Some(name.as_str())).collect(),
            Namespaces::All => vec![None],
        };
        let selected = namespaces
            .into_iter()
            .flat_map(|namespace| inventory.pods.select(namespace, &self.selector));
        let mut targets: Vec<_> = selected
            .filter_map(|pods| positions.get(&pods.resource).copied())
            .collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}
