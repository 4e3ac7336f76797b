//! Replacing a group's pods, step by step as its controller does.

use kustomize_krm::Resource;

use super::cluster_state::{ClusterState, PendingReason, Shortage};
use super::feasible_nodes::{FeasibleNodes, Pinning};
use super::group::Controller;
use super::placement::{Pod, Revision, Status};
use super::result::{Disruption, GroupResult, Verdict};
use crate::inventory::Restarts;
use crate::kube::DaemonStrategy;
use crate::plan::Plan;
use crate::report::Role;

/// The API rejects `rollingUpdate` beside `Recreate`.
const RECREATE: &str = "use `Recreate` as its `strategy.type`, with no `rollingUpdate`";

pub(super) enum Update {
    /// Its operator replaces its pods, or nothing does.
    NotRehearsed,
    /// Nothing is replaced until a person deletes it.
    ByHand,
    Rolling {
        surge: u32,
        down: u32,
    },
    Recreate,
    /// Each pod goes before its successor comes.
    OneByOne,
    /// On each node of a DaemonSet, the successor comes first.
    Beside,
    /// The outcome does not depend on where the pods are.
    Decided(GroupResult),
}

impl Update {
    pub(super) fn planned(plan: &Plan<'_, '_>, count: u32, feasible_nodes: &FeasibleNodes) -> Self {
        let (workload, judgement) = (plan.subject.workload, &plan.subject.judgement);
        let decided = |verdict, cause: &str, remedy| {
            Self::Decided(GroupResult::new(verdict, cause).advise(remedy))
        };
        let unknown = |cause: &str| Self::Decided(GroupResult::new(Verdict::Unknown, cause));
        match workload.restarts(count) {
            Restarts::ByHand => return Self::ByHand,
            _ if judgement.role != Role::Quorum || count < 2 => {}
            Restarts::Unprobed => {
                return decided(
                    Verdict::QuorumLost,
                    "with no readiness probe, the next member stops before the last is back",
                    "add a `readinessProbe` that passes once the member has caught up",
                );
            }
            Restarts::Wholesale(_) => {
                return decided(
                    Verdict::QuorumLost,
                    "its strategy may stop a majority at once",
                    if workload.strategy.is_recreate() {
                        "use `RollingUpdate` as its `strategy.type`, with `maxUnavailable: 1`"
                    } else {
                        "set `maxUnavailable: 1`"
                    },
                );
            }
            Restarts::Paced => {}
        }
        if workload.replaces_in_turn() {
            return Self::OneByOne;
        }
        if workload.rollout().is_some() {
            return unknown("an Argo Rollout's strategy is not modelled");
        }
        let Some(rolling) = plan.rolling() else {
            return Self::Recreate;
        };
        match rolling
            .max_surge
            .rounded_up(count)
            .zip(rolling.pods_down(count))
        {
            None => unknown("a variable controls its rollout"),
            Some((_, 0)) if judgement.leader_only().is_some() => decided(
                Verdict::Blocked,
                "only its leader is ever Ready, and the old pod waits for a new one",
                RECREATE,
            ),
            Some((_, 0))
                if feasible_nodes.pinning == Pinning::Unenforced
                    && feasible_nodes.open().nth(1).is_some() =>
            {
                decided(
                    Verdict::Blocked,
                    "on another node the new pod waits for the volume that the old one holds",
                    RECREATE,
                )
            }
            Some((surge, down)) => Self::Rolling { surge, down },
        }
    }

    /// `caller` is a Service that brings its pods requests.
    pub(super) fn of_daemon_set(
        strategy: &DaemonStrategy,
        pods: u32,
        caller: Option<Resource<'_>>,
    ) -> Self {
        match (strategy, caller) {
            (DaemonStrategy::OnDelete, _) => Self::ByHand,
            (DaemonStrategy::Surge, _) => Self::Beside,
            (_, Some(service)) if strategy.can_take_every_pod(pods) => Self::Decided(
                GroupResult::new(
                    Verdict::Outage,
                    format!("it stops all its pods at once, which leaves {service} with none"),
                )
                .advise("set `maxUnavailable: 1` and run it on several nodes, or set `maxSurge: 1` and `maxUnavailable: 0`"),
            ),
            (DaemonStrategy::Unavailable(_), _) => Self::OneByOne,
        }
    }
}

/// How a rollout went.
struct RolloutResult {
    fewest_ready: u32,
    /// What still stops a pod at the end.
    pending: Option<PendingReason>,
    /// Whether a new pod got its place only once an old one had gone.
    reuses_room: bool,
}

impl ClusterState<'_, '_> {
    /// With `rivals`, other pods are Pending and would compete for the room that an old pod leaves.
    pub(super) fn roll(&mut self, position: usize, rivals: Option<Resource<'_>>) -> GroupResult {
        let group = &self.fleet.groups[position];
        // A group that is already down is reported under `Event::Fit`.
        let is_down = group.observed.is_some() && self.ready(position) == 0;
        let rollout = match group.update {
            _ if group.count == 0 => return GroupResult::FINE,
            Update::ByHand | Update::NotRehearsed => return GroupResult::FINE,
            Update::Decided(ref result) => return result.clone(),
            Update::Rolling { surge, down } => self.roll_gradually(position, surge, down),
            Update::Recreate => self.roll_gradually(position, 0, group.count),
            Update::OneByOne => self.roll_one_by_one(position),
            Update::Beside => self.roll_beside(position),
        };
        let result = match group.controller {
            // It serves each node apart, and is expected to pause there.
            Controller::DaemonSet => GroupResult::FINE,
            _ if is_down => GroupResult::FINE,
            _ => GroupResult::at_worst(
                group,
                rollout.fewest_ready + self.ready_peers(position),
                Disruption::Rollout,
            ),
        };
        match (rollout.pending, rivals) {
            (Some(pending), _) => {
                GroupResult::stopped_by(Verdict::Blocked, "a new pod cannot start", &pending)
                    .advise(match group.update {
                        _ if pending.shortage == Shortage::Suitability => pending.shortage.remedy(),
                        Update::Rolling { .. } => "set `maxUnavailable: 1`, or leave a place for one more pod",
                        // The API lets a DaemonSet have only one of the two above zero.
                        Update::Beside => "set `maxSurge: 0` and `maxUnavailable: 1`, or leave a place for one more pod",
                        // The old pod has gone first already.
                        _ => pending.shortage.remedy(),
                    })
            }
            (None, Some(rival)) if rollout.reuses_room && result.verdict == Verdict::Ok => {
                GroupResult::new(
                    Verdict::Unknown,
                    format!("a Pending pod of {rival} may take the room that an old pod leaves"),
                )
            }
            (None, _) => GroupResult {
                takes_room: !rollout.reuses_room,
                ..result
            },
        }
    }

    fn roll_gradually(&mut self, group: usize, surge: u32, down: u32) -> RolloutResult {
        let wanted = self.fleet.groups[group].count;
        let (must_stay, home) = (
            wanted.saturating_sub(down),
            self.placement.pods(group).first().and_then(|pod| pod.home),
        );
        let mut rollout = RolloutResult {
            fewest_ready: self.ready(group),
            pending: None,
            reuses_room: surge == 0,
        };
        loop {
            let before = self.placement.pods(group).to_vec();
            let (all, new) = (self.tally(group, |_| true), self.tally(group, is_new));
            let more = (wanted - new).min(wanted.saturating_add(surge).saturating_sub(all));
            for _ in 0..more {
                self.placement.want(group, Revision::New, home);
            }
            // The controller scales down without waiting for the pods that it has just asked for.
            let (mut ready, waiting) = (
                self.ready(group),
                self.tally(group, |pod| is_new(pod) && !pod.is_ready()),
            );
            rollout.pending = self.start(group);
            rollout.reuses_room |= rollout.pending.is_some();
            for _ in 0..(all + more).saturating_sub(must_stay + waiting) {
                let Some(old) = self.next_to_go(group) else {
                    break;
                };
                if self.placement.pods(group)[old].is_ready() {
                    if ready <= must_stay {
                        break;
                    }
                    ready -= 1;
                }
                self.placement.remove(group, old);
            }
            rollout.fewest_ready = rollout.fewest_ready.min(ready);
            if self.placement.pods(group) == before {
                return rollout;
            }
        }
    }

    /// A pod that is not Ready, or else one on the node that has the most of them.
    fn next_to_go(&mut self, group: usize) -> Option<usize> {
        let mut sharing = vec![0; self.fleet.cluster.nodes.len()];
        self.nodes_of(group).for_each(|node| sharing[node] += 1);
        let old = self
            .placement
            .pods(group)
            .iter()
            .enumerate()
            .filter(|(_, pod)| !is_new(pod));
        let ranks = old.map(|(position, pod)| {
            (
                pod.node()
                    .filter(|_| pod.is_ready())
                    .map_or(u32::MAX, |node| sharing[node]),
                self.chance.u32(..),
                position,
            )
        });
        ranks.max().map(|(.., position)| position)
    }

    fn roll_one_by_one(&mut self, group: usize) -> RolloutResult {
        let mut rollout = RolloutResult {
            fewest_ready: self.ready(group),
            pending: self.start(group),
            reuses_room: true,
        };
        for pod in (0..self.placement.pods(group).len()).rev() {
            if rollout.pending.is_none() {
                self.placement.set(group, pod, Status::Wanted);
                rollout.fewest_ready = rollout.fewest_ready.min(self.ready(group));
                rollout.pending = self.start(group);
            }
        }
        rollout
    }

    fn roll_beside(&mut self, group: usize) -> RolloutResult {
        for old in self.placement.pods(group).to_vec() {
            self.placement.want(group, Revision::New, old.home);
        }
        RolloutResult {
            fewest_ready: self.ready(group),
            pending: self.start(group),
            reuses_room: false,
        }
    }

    fn tally(&self, group: usize, is_counted: impl Fn(&Pod) -> bool) -> u32 {
        self.placement
            .pods(group)
            .iter()
            .map(|pod| u32::from(is_counted(pod)))
            .sum()
    }
}

fn is_new(pod: &Pod) -> bool {
    pod.revision == Revision::New
}
