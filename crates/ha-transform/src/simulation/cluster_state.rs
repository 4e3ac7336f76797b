//! One placement of the fleet's pods, and the steps that change it.

use std::cmp::Reverse;

use fastrand::Rng;

use super::Fleet;
use super::feasible_nodes::Pinning;
use super::group::Controller;
use super::placement::{Placement, Revision, Status};

/// Why a pod does not start.
#[derive(Clone, Debug)]
pub(super) struct PendingReason {
    pub(super) shortage: Shortage,
    pub(super) cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shortage {
    /// No node suits it, or the API never accepts it.
    Suitability,
    /// Other pods keep it off every node that suits it.
    Distance,
    Capacity,
    Quota,
}

impl Shortage {
    pub(super) fn remedy(self) -> &'static str {
        match self {
            Self::Suitability => {
                "give it another node that meets its selector, tolerations and volumes"
            }
            Self::Distance => "add a node, or make its anti-affinity or spread a preference",
            Self::Capacity => "add a node, or lower the requests",
            Self::Quota => "raise the quota, or lower the requests",
        }
    }
}

pub(super) struct ClusterState<'f, 'm> {
    pub(super) fleet: &'f Fleet<'f, 'm>,
    pub(super) placement: Placement<'f, 'm>,
    pub(super) cordoned: Option<usize>,
    /// The real scheduler breaks ties at random.
    pub(super) chance: Rng,
}

impl<'f, 'm> ClusterState<'f, 'm> {
    /// Places every pod that is not yet running, in an order that the seed decides. Gives what stops each group, if anything.
    pub(super) fn schedule_all(
        fleet: &'f Fleet<'f, 'm>,
        seed: u64,
    ) -> (Self, Vec<Option<PendingReason>>) {
        let mut placement = Placement::new(fleet);
        for (position, group) in fleet.groups.iter().enumerate() {
            let observed = group.observed.as_ref().map(|own| own.pods.as_slice());
            let is_pinned = group.feasible_nodes.pinning != Pinning::None;
            for &status in observed.unwrap_or_default() {
                placement.adopt(position, status, status.node().filter(|_| is_pinned));
            }
            let present = placement.pods(position).len();
            let shares_volumes = matches!(
                group.feasible_nodes.pinning,
                Pinning::Unenforced | Pinning::SharedNode
            );
            let home = placement
                .pods(position)
                .iter()
                .find_map(|own| own.home)
                .filter(|_| shares_volumes);
            let mut want = |home| placement.want(position, Revision::Old, home);
            match (group.controller, observed) {
                (Controller::DaemonSet, None) => {
                    group.feasible_nodes.open().map(Some).for_each(want);
                }
                _ => (0..group.count).skip(present).for_each(|_| want(home)),
            }
        }
        let mut queue: Vec<_> = (0..fleet.groups.len())
            .flat_map(|group| (0..placement.pods(group).len()).map(move |pod| (group, pod)))
            .collect();
        let mut state = Self {
            fleet,
            placement,
            cordoned: None,
            chance: Rng::with_seed(seed),
        };
        if seed > 0 {
            state.chance.shuffle(&mut queue);
        }
        // A higher priority gets its room by preemption. A DaemonSet has no choice of node, so
        // coming last, as a newly added one does, is its worst case.
        queue.sort_by_key(|&(group, _)| {
            let group = &fleet.groups[group];
            (
                Reverse(group.priority),
                group.controller == Controller::DaemonSet,
            )
        });
        for (group, pod) in queue {
            state.start_pod(group, pod);
        }
        let pending_reasons = (0..fleet.groups.len())
            .map(|group| state.start(group))
            .collect();
        (state, pending_reasons)
    }

    /// Plays a scenario, and puts everything back.
    pub(super) fn trial<T>(&mut self, play: impl FnOnce(&mut Self) -> T) -> T {
        self.placement.mark();
        let result = play(self);
        self.placement.roll_back();
        self.cordoned = None;
        result
    }

    pub(super) fn ready(&self, group: usize) -> u32 {
        let ready = self.placement.pods(group).len() - self.placement.unready(group).len();
        ready.try_into().unwrap_or(u32::MAX)
    }

    /// The node of each Ready pod.
    pub(super) fn nodes_of(&self, group: usize) -> impl Iterator<Item = usize> {
        let ready = self
            .placement
            .pods(group)
            .iter()
            .filter(|pod| pod.is_ready());
        ready.filter_map(|pod| pod.node())
    }

    /// Starts what it can of the group's pods.
    pub(super) fn start(&mut self, group: usize) -> Option<PendingReason> {
        let mut waiting = Vec::new();
        let mut unready = self.placement.unready(group).to_vec();
        unready.retain(|&own| {
            matches!(
                self.placement.pods(group)[own].status,
                Status::Wanted | Status::Pending
            )
        });
        for position in unready {
            // What has just failed would fail again.
            if waiting.last() != Some(&self.placement.pods(group)[position])
                && !self.start_pod(group, position)
            {
                waiting.push(self.placement.pods(group)[position]);
                waiting.dedup();
            }
        }
        match waiting.iter().find(|pod| pod.status == Status::Wanted) {
            Some(_) => self.refusal(group),
            None => self.pending(group, &waiting),
        }
    }

    fn start_pod(&mut self, group: usize, position: usize) -> bool {
        let pod = |state: &Self| state.placement.pods(group)[position];
        if pod(self).status == Status::Wanted && self.refusal(group).is_none() {
            self.placement.set(group, position, Status::Pending);
        }
        if pod(self).status == Status::Pending
            && let Some(node) = self.choose(group, pod(self))
        {
            self.placement.set(group, position, Status::Ready(node));
            let sharing_volumes = match self.fleet.groups[group].feasible_nodes.pinning {
                Pinning::None => 0..0,
                Pinning::Zone | Pinning::Node => position..position + 1,
                Pinning::Unenforced | Pinning::SharedNode => 0..self.placement.pods(group).len(),
            };
            for position in sharing_volumes {
                self.placement.settle(group, position, node);
            }
        }
        pod(self).node().is_some()
    }

    fn refusal(&self, group: usize) -> Option<PendingReason> {
        let group = &self.fleet.groups[group];
        let by_quota = || {
            group.quotas.iter().find_map(|&quota| {
                self.fleet.quotas[quota].refusal(self.placement.charged(quota), group)
            })
        };
        let pending = |shortage| move |cause| PendingReason { shortage, cause };
        group
            .demand
            .refusal
            .clone()
            .map(pending(Shortage::Suitability))
            .or_else(|| by_quota().map(pending(Shortage::Quota)))
    }
}
