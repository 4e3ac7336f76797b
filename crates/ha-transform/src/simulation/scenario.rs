//! Draining a node, and losing some.

use super::cluster::Origin;
use super::cluster_state::{ClusterState, PendingReason, Shortage};
use super::group::Controller;
use super::placement::{Pod, Status};
use super::result::{Disruption, GroupResult, Verdict};
use crate::kube::node::{NOT_READY, TOLERATE_LESS, UNREACHABLE};

/// What a drain has done to one group.
#[derive(Clone, Default)]
struct Progress {
    /// The fewest Ready pods of its set, once it has lost one.
    fewest: Option<u32>,
    has_waited: bool,
    /// Those that are evicted, and whose replacements have yet to be tried.
    evicted: Vec<Pod>,
    /// What stops its replacements.
    pending: Option<PendingReason>,
    /// The position of a pod that could not be evicted in the end.
    held: Option<usize>,
}

pub(super) struct Drain {
    /// With the position of each group.
    pub(super) results: Vec<(usize, GroupResult)>,
    /// Whether an eviction had to wait, while not every replacement found a place.
    pub(super) depends_on_order: bool,
}

impl ClusterState<'_, '_> {
    /// The group and position of each pod that no node takes now, and that would not mind a cordon.
    pub(super) fn waiting_despite_cordons(&mut self) -> Vec<(usize, usize)> {
        let groups = self.fleet.groups.iter().enumerate();
        let mut waiting = Vec::new();
        for (group, _) in groups.filter(|(_, own)| own.tolerance.of_cordon) {
            for (position, pod) in self.placement.pods(group).to_vec().into_iter().enumerate() {
                if pod.status == Status::Unscheduled && self.choose(group, pod).is_none() {
                    waiting.push((group, position));
                }
            }
        }
        waiting
    }

    /// The groups with a pod on each node. DaemonSets come and go with their nodes.
    pub(super) fn residents(&self) -> Vec<Vec<usize>> {
        let mut residents = vec![Vec::new(); self.fleet.cluster.nodes.len()];
        for (position, group) in self.fleet.groups.iter().enumerate() {
            let pods = self
                .placement
                .pods(position)
                .iter()
                .filter(|_| group.controller != Controller::DaemonSet);
            for node in pods.filter_map(|pod| pod.node()) {
                if residents[node].last() != Some(&position) {
                    residents[node].push(position);
                }
            }
        }
        residents
    }

    pub(super) fn ready_peers(&self, group: usize) -> u32 {
        let peers = self.fleet.groups[group].peers.iter();
        peers.map(|&other| self.ready(other)).sum()
    }

    pub(super) fn lose(&self, position: usize, is_lost: impl Fn(usize) -> bool) -> GroupResult {
        let group = &self.fleet.groups[position];
        if !self.nodes_of(position).any(&is_lost) {
            return GroupResult::FINE;
        }
        let of_peers = group.peers.iter().flat_map(|&other| self.nodes_of(other));
        let left = self
            .nodes_of(position)
            .chain(of_peers)
            .filter(|&node| !is_lost(node));
        let result = GroupResult::at_worst(group, left.map(|_| 1).sum(), Disruption::Loss);
        let Some((verdict, remedy)) = group.tolerance.of_dead_node else {
            return result;
        };
        let mut result =
            result.and("a pod there is never replaced, since it tolerates a dead node for ever");
        if result.verdict == Verdict::Ok && verdict != Verdict::Ok {
            result.verdict = verdict;
            result = result.advise(remedy);
        }
        result
    }

    /// As `kubectl drain` does: every eviction at once, and those refused again and again.
    pub(super) fn drain(
        &mut self,
        node: usize,
        residents: &[usize],
        waiting: &[(usize, usize)],
    ) -> Drain {
        self.cordoned = Some(node);
        let mut left = Vec::new();
        for (resident, &group) in residents.iter().enumerate() {
            let pods = self.placement.pods(group).iter().enumerate();
            left.extend(
                pods.filter(|(_, pod)| pod.node() == Some(node))
                    .map(|(pod, _)| (resident, pod)),
            );
        }
        self.chance.shuffle(&mut left);

        let mut order: Vec<_> = (0..residents.len()).collect();
        let mut by_resident = vec![Progress::default(); residents.len()];
        loop {
            let before = left.len();
            left.retain(|&(resident, pod)| {
                !self.evict(residents[resident], pod, &mut by_resident[resident])
            });
            if left.len() == before {
                break;
            }
            self.chance.shuffle(&mut order);
            for &resident in &order {
                let evicted = std::mem::take(&mut by_resident[resident].evicted);
                by_resident[resident].pending = self.replace(residents[resident], &evicted, node);
            }
        }
        for (resident, pod) in left {
            by_resident[resident].held = Some(pod);
        }
        let results = residents
            .iter()
            .enumerate()
            .map(|(own, &group)| (group, self.conclude(node, own, residents, &by_resident)));
        let mut results: Vec<_> = results.collect();
        for &(group, pod) in waiting {
            if self.choose(group, self.placement.pods(group)[pod]) == Some(node) {
                let cause = "a Pending pod tolerates the cordon and takes the place that is freed, so the node is not empty";
                results.push((
                    group,
                    GroupResult::new(Verdict::Blocked, cause).advise(TOLERATE_LESS),
                ));
            }
        }
        Drain {
            results,
            depends_on_order: by_resident.iter().any(|own| own.has_waited)
                && by_resident.iter().any(|own| own.pending.is_some()),
        }
    }

    /// Gives whether the API lets it.
    fn evict(&mut self, group: usize, pod: usize, progress: &mut Progress) -> bool {
        if self.refusal_to_evict(group, pod).is_some() {
            progress.has_waited = true;
            return false;
        }
        let evicted = self.placement.pods(group)[pod];
        progress.evicted.push(evicted);
        self.placement.set(group, pod, Status::Wanted);
        if evicted.is_ready() {
            let ready = self.ready(group) + self.ready_peers(group);
            progress.fewest = Some(progress.fewest.map_or(ready, |own| own.min(ready)));
        }
        true
    }

    /// A ReplicaSet does not wait for the evicted pods to go, so they count against their node at
    /// first. Only a pod that tolerates the cordon would notice.
    fn replace(&mut self, position: usize, evicted: &[Pod], node: usize) -> Option<PendingReason> {
        let (group, count) = (
            &self.fleet.groups[position],
            self.placement.pods(position).len(),
        );
        if group.controller == Controller::ReplicaSet && group.tolerance.of_cordon {
            for &pod in evicted {
                self.placement.add_terminating(position, pod, node);
            }
            self.start(position);
            for _ in evicted {
                self.placement.remove(position, count);
            }
        }
        self.start(position)
    }

    fn conclude(
        &self,
        node: usize,
        resident: usize,
        residents: &[usize],
        by_resident: &[Progress],
    ) -> GroupResult {
        let (position, progress, groups) = (
            residents[resident],
            &by_resident[resident],
            &self.fleet.groups,
        );
        let group = &groups[position];
        if let Some(refusal) = progress
            .held
            .and_then(|pod| self.refusal_to_evict(position, pod))
        {
            // Under a shared budget it may be another group's pod that holds up this one's.
            let sharing = (0..residents.len())
                .filter(|&other| groups[residents[other]].budgets == group.budgets);
            let pending = [resident]
                .into_iter()
                .chain(sharing)
                .find_map(|own| by_resident[own].pending.as_ref());
            return match (pending, &refusal.cause) {
                (Some(pending), Some(cause)) if !group.budgets.is_empty() => {
                    GroupResult::stopped_by(
                        refusal.verdict,
                        &format!("{cause}, and a replacement is Pending"),
                        pending,
                    )
                }
                _ => refusal,
            };
        }
        if let Some(result) = self.without_kubelet(node) {
            return result;
        }
        let result = progress.fewest.map_or(GroupResult::FINE, |own| {
            GroupResult::at_worst(group, own, Disruption::Drain)
        });
        if group.tolerance.of_cordon && self.nodes_of(position).any(|own| own == node) {
            let result = result.and(
                "a replacement tolerates the cordon and may return, and then the node is not empty",
            );
            return GroupResult {
                verdict: Verdict::Blocked,
                ..result
            }
            .advise(TOLERATE_LESS);
        }
        let result = GroupResult {
            takes_room: progress.has_waited,
            ..result
        };
        let pending = progress.pending.as_ref();
        let Some(pending) = pending.filter(|_| self.fleet.cluster.origin != Origin::Unlisted)
        else {
            return result;
        };
        if (result.verdict, pending.shortage) == (Verdict::Ok, Shortage::Capacity)
            && let Some(doubt) = self.fleet.preemption_doubt(group)
        {
            return GroupResult::new(Verdict::Unknown, doubt);
        }
        let which = if result.cause.is_some() { "the" } else { "a" };
        result.and(&format!(
            "{which} replacement waits for the node: {}",
            pending.cause
        ))
    }

    /// Only its kubelet can confirm that an evicted pod has gone, and the drain waits for that.
    pub(super) fn without_kubelet(&self, node: usize) -> Option<GroupResult> {
        let node = &self.fleet.cluster.nodes[node];
        let result = if node.has_taint(UNREACHABLE) {
            GroupResult::new(
                Verdict::Blocked,
                "the node does not answer, so its pods never finish terminating",
            )
        } else if node.has_taint(NOT_READY) {
            GroupResult::new(
                Verdict::Unknown,
                "the node is not Ready, so its pods may never finish terminating",
            )
        } else {
            return None;
        };
        Some(result.advise("repair the node, or make sure that it is off and delete it"))
    }
}
