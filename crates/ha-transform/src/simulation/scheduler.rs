//! Choosing a node for a pod, by the filters and scores of the default scheduler.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::cluster_state::{ClusterState, PendingReason, Shortage};
use super::feasible_nodes::Pinning;
use super::neighbours::{PlacementRule, Skew};
use super::placement::{Domain, Pod, Revision, Status};
use crate::kube::pod::Strength;
use crate::kube::{MEMORY, PODS};

const LABELS: &str = "its node selector or affinity";
const TAINT: &str = "a taint";
const DRAIN: &str = "the drain";
const VOLUME: &str = "its volume";

impl ClusterState<'_, '_> {
    pub(super) fn choose(&mut self, group: usize, pod: Pod) -> Option<usize> {
        let resources = self.placement.resources();
        let mut feasible = self.unbarred(group, pod);
        feasible.retain(|&node| resources.shortage(pod.size, node).is_none());
        if feasible.len() < 2 {
            return self.chance.choice(feasible);
        }
        let (spread, aversion) = (
            self.spread_scores(group, pod, &feasible),
            self.aversion_scores(group, pod, &feasible),
        );
        let scores = feasible.iter().enumerate().map(|(position, &node)| {
            let score = u32::from(self.fleet.groups[group].feasible_nodes.each[node].score);
            score
                + resources.load_score(pod.size, node)
                + 2 * spread[position]
                + 2 * aversion[position]
        });
        let scores: Vec<_> = scores.collect();
        let best = scores.iter().max()?;
        let tied = feasible
            .iter()
            .zip(&scores)
            .filter(|(_, score)| *score == best);
        self.chance
            .choice(tied.map(|(node, _)| *node).collect::<Vec<_>>())
    }

    /// Why these pods of a group are Pending.
    pub(super) fn pending(&self, group: usize, pending: &[Pod]) -> Option<PendingReason> {
        let resources = self.placement.resources();
        let shortages: Vec<_> = (pending.iter())
            .flat_map(|pod| {
                self.unbarred(group, *pod)
                    .into_iter()
                    .map(|node| (pod.size, node))
            })
            .filter_map(|(size, node)| Some((resources.shortage(size, node)?, node, size)))
            .collect();
        if let Some(((name, _), ..)) = shortages.first() {
            let ((_, free), node, size) = (shortages.iter())
                .filter(|((other, _), ..)| other == name)
                .max_by_key(|(shortage, node, _)| (shortage, node))?;
            let needed = resources.requested(*size, name);
            let (needed, free, node) = (
                needed.of(name),
                free.of(name),
                &self.fleet.cluster.nodes[*node].name,
            );
            let cause = match *name {
                PODS => "every node that suits it runs as many pods as it may".to_owned(),
                MEMORY => format!("needs {needed}, most free is {free} on {node}"),
                _ => format!("needs {needed} {name}, most free is {free} on {node}"),
            };
            return Some(PendingReason {
                shortage: Shortage::Capacity,
                cause,
            });
        }
        let mut tally = BTreeMap::<_, u32>::new();
        let barriers = self.barriers(group, *pending.first()?, self.all_nodes());
        for barrier in barriers.into_iter().flatten() {
            *tally.entry(barrier).or_default() += 1;
        }
        let is_crowded = tally
            .keys()
            .any(|barrier| ![LABELS, TAINT, DRAIN, VOLUME].contains(barrier));
        let parts: Vec<_> = tally
            .iter()
            .map(|(barrier, nodes)| format!("{barrier} rules out {nodes}"))
            .collect();
        let shortage = if is_crowded {
            Shortage::Distance
        } else {
            Shortage::Suitability
        };
        Some(PendingReason {
            shortage,
            cause: format!("no node suits it ({})", parts.join(", ")),
        })
    }

    fn all_nodes(&self) -> Range<usize> {
        0..self.fleet.cluster.nodes.len()
    }

    /// The nodes that only a lack of room could keep the pod from.
    fn unbarred(&self, group: usize, pod: Pod) -> Vec<usize> {
        // The pods of a DaemonSet are as many as the nodes, so each must look only at its own.
        let feasible_nodes = &self.fleet.groups[group].feasible_nodes;
        let among = match (feasible_nodes.pinning, pod.home) {
            (_, Some(home)) if feasible_nodes.reach.contains_key(&home) => self.all_nodes(),
            (Pinning::Zone | Pinning::Unenforced, _) | (_, None) => self.all_nodes(),
            (_, Some(home)) => home..home + 1,
        };
        let barriers = among.clone().zip(self.barriers(group, pod, among));
        let unbarred = barriers.filter(|(_, barrier)| barrier.is_none());
        unbarred.map(|(node, _)| node).collect()
    }

    /// For each of these nodes, what rules it out besides a lack of room.
    fn barriers(
        &self,
        position: usize,
        pod: Pod,
        among: Range<usize>,
    ) -> Vec<Option<&'static str>> {
        let rules = &self.fleet.groups[position].rules;
        let mut barriers = self.own_barriers(position, pod, among.clone());
        let mut bar = |rule: &PlacementRule, is_barred: &dyn Fn(Option<usize>) -> bool| {
            let domains = &self.fleet.topology.domains(rule.key)[among.clone()];
            for (barrier, &domain) in barriers.iter_mut().zip(domains) {
                *barrier = barrier.or_else(|| is_barred(domain).then_some(rule.name));
            }
        };
        let is_hard = |rule: &PlacementRule| rule.strength == Strength::Hard;
        for rule in rules.aversions.iter().filter(|rule| is_hard(rule)) {
            if among.len() == 1 {
                bar(rule, &|domain| {
                    domain.is_some_and(|own| self.is_taken(own, rule, pod))
                });
            } else {
                let counts = self.counts(rule, pod);
                bar(rule, &|domain| {
                    domain.is_some_and(|own| counts[own] > Some(0))
                });
            }
        }
        for (rule, skew) in rules.spreads.iter().filter(|(rule, _)| is_hard(rule)) {
            let counts = self.spread_counts(position, rule, *skew, pod);
            let has_enough = counts.iter().flatten().map(|_| 1).sum::<u32>() >= skew.min_domains;
            let fewest = counts
                .iter()
                .flatten()
                .min()
                .filter(|_| has_enough)
                .unwrap_or(&0);
            let own = u32::from(rule.against.contains(&position));
            bar(rule, &|domain| {
                domain.is_none_or(|domain| counts[domain].unwrap_or(0) + own > fewest + skew.most)
            });
        }
        barriers
    }

    /// Those that do not depend on where other pods run.
    fn own_barriers(
        &self,
        position: usize,
        pod: Pod,
        among: Range<usize>,
    ) -> Vec<Option<&'static str>> {
        let (group, nodes) = (&self.fleet.groups[position], &self.fleet.cluster.nodes);
        let reach = pod
            .home
            .and_then(|home| group.feasible_nodes.reach.get(&home));
        let is_near_home = |node: usize| match (group.feasible_nodes.pinning, pod.home) {
            _ if reach.is_some() => reach.is_some_and(|own| own[node]),
            (Pinning::Zone | Pinning::Unenforced, Some(home)) => {
                nodes[node].zone() == nodes[home].zone()
            }
            (_, home) => home.is_none_or(|home| home == node),
        };
        let volumes_in_use = LazyCell::new(|| {
            let mut in_use = vec![0_usize; nodes.len()];
            let pods = self.placement.pods(position).iter();
            pods.filter_map(|other| other.home)
                .for_each(|home| in_use[home] += 1);
            in_use
        });
        let has_volume = |node: usize, volumes: u16| {
            volumes == u16::MAX || pod.home.is_some() || volumes_in_use[node] < volumes.into()
        };
        let barrier = |node: usize| match group.feasible_nodes.each[node] {
            fit if !fit.is_selected => Some(LABELS),
            fit if !fit.is_tolerated => Some(TAINT),
            _ if self.is_cordoned_for(position, node) => Some(DRAIN),
            fit if !is_near_home(node) || !has_volume(node, fit.volumes) => Some(VOLUME),
            _ => None,
        };
        among.map(barrier).collect()
    }

    /// Whether a pod that the rule is about runs in the domain of `first_node`.
    fn is_taken(&self, first_node: usize, rule: &PlacementRule, pod: Pod) -> bool {
        let (key, against) = (rule.key, &rule.against);
        let domain = Domain { key, first_node };
        [Revision::Old, Revision::New]
            .into_iter()
            .filter(|revision| !rule.is_by_revision || *revision == pod.revision)
            .any(|revision| {
                (against.iter()).any(|&other| self.placement.has_pod_in(domain, other, revision))
            })
    }

    fn is_cordoned_for(&self, group: usize, node: usize) -> bool {
        self.cordoned == Some(node) && !self.fleet.groups[group].feasible_nodes.tolerates_cordon
    }

    /// As [`counts`](Self::counts), of the nodes that a constraint spreads the group over, and without Terminating pods.
    fn spread_counts(
        &self,
        group: usize,
        rule: &PlacementRule,
        skew: Skew,
        pod: Pod,
    ) -> Vec<Option<u32>> {
        let fits = &self.fleet.groups[group].feasible_nodes.each;
        let is_staying = |other: &Pod| !matches!(other.status, Status::Terminating(_));
        self.counts_of(rule, pod, is_staying, |node| {
            (fits[node].is_selected || !skew.honours_affinity)
                && (!skew.honours_taints
                    || (fits[node].is_tolerated && !self.is_cordoned_for(group, node)))
        })
    }

    /// The pods that a rule is about in each domain.
    fn counts(&self, rule: &PlacementRule, pod: Pod) -> Vec<Option<u32>> {
        self.counts_of(rule, pod, |_| true, |_| true)
    }

    fn counts_of(
        &self,
        rule: &PlacementRule,
        pod: Pod,
        counts_pod: impl Fn(&Pod) -> bool,
        counts_node: impl Fn(usize) -> bool,
    ) -> Vec<Option<u32>> {
        let domains = self.fleet.topology.domains(rule.key);
        let domain = |node: usize| domains[node].filter(|_| counts_node(node));
        let mut counts = vec![None; domains.len()];
        for domain in (0..counts.len()).filter_map(domain) {
            counts[domain] = Some(0);
        }
        let others = rule
            .against
            .iter()
            .flat_map(|&other| self.placement.pods(other))
            .filter(|other| counts_pod(other));
        let others = others.filter(|other| !rule.is_by_revision || other.revision == pod.revision);
        for domain in others.filter_map(|other| domain(other.node()?)) {
            counts[domain] = counts[domain].map(|count| count + 1);
        }
        counts
    }

    fn spread_scores(&self, group: usize, pod: Pod, feasible: &[usize]) -> Vec<u32> {
        let spreads = &self.fleet.groups[group].rules.spreads;
        // A node that lacks the key of any explicit constraint scores nothing on all of them.
        let mut crowding = vec![Some(0); feasible.len()];
        for (rule, skew) in spreads
            .iter()
            .filter(|(rule, _)| rule.strength == Strength::Soft)
        {
            let counts = self.spread_counts(group, rule, *skew, pod);
            let by_node = self.fleet.topology.domains(rule.key);
            let domains: Vec<_> = feasible.iter().map(|&node| by_node[node]).collect();
            let mut is_open = vec![0; counts.len()];
            domains
                .iter()
                .flatten()
                .for_each(|&domain| is_open[domain] = 1);
            let weight = hundred_logs(is_open.iter().sum::<u64>() + 2);
            for (total, domain) in crowding.iter_mut().zip(domains) {
                let own = domain.map(|domain| {
                    u64::from(counts[domain].unwrap_or(0)) * weight
                        + u64::from(skew.most.saturating_sub(1)) * 100
                });
                *total = total
                    .zip(own.or(skew.is_default.then_some(0)))
                    .map(|(total, own)| total + own);
            }
        }
        let rounded = || {
            crowding
                .iter()
                .map(|total| total.map(|total| (total + 50) / 100))
        };
        let (least, most) = (
            rounded().flatten().min().unwrap_or(0),
            rounded().flatten().max().unwrap_or(0),
        );
        rounded()
            .map(|total| total.map_or(0, |total| percent(most + least - total, most)))
            .collect()
    }

    fn aversion_scores(&self, group: usize, pod: Pod, feasible: &[usize]) -> Vec<u32> {
        let mut crowding = vec![0; feasible.len()];
        for rule in self.fleet.groups[group]
            .rules
            .aversions
            .iter()
            .filter(|rule| rule.strength == Strength::Soft)
        {
            let counts = self.counts(rule, pod);
            let domains = self.fleet.topology.domains(rule.key);
            for (total, &node) in crowding.iter_mut().zip(feasible) {
                *total += domains[node]
                    .and_then(|domain| counts[domain])
                    .map_or(0, u64::from);
            }
        }
        let (least, most) = (
            crowding.iter().min().unwrap_or(&0),
            crowding.iter().max().unwrap_or(&0),
        );
        crowding
            .iter()
            .map(|total| percent(most - total, most - least))
            .collect()
    }
}

/// A hundred times the natural logarithm, in whole numbers so that every platform agrees.
fn hundred_logs(number: u64) -> u64 {
    let sixteenths = u128::from(number.min(255)).pow(16).ilog2();
    u64::from(sixteenths) * 433 / 100
}

fn percent(part: u64, whole: u64) -> u32 {
    (part * 100)
        .checked_div(whole)
        .and_then(|share| share.try_into().ok())
        .unwrap_or(100)
}
