//! Draining a node and losing some, and what a scenario comes to.

use std::fmt;

use serde::Serialize;

use super::cluster_state::{ClusterState, PendingReason, Shortage};
use super::group::{Controller, Group};
use super::placement::Status;
use crate::kube::majority;

/// What becomes of a workload in a scenario. Later ones are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// It stays up, and nothing waits for ever.
    Ok,
    /// That depends on something that is not modelled, or not in the input.
    Unknown,
    /// For a time none of its pods is Ready.
    Outage,
    /// For a time fewer than a majority of its members are Ready.
    QuorumLost,
    /// The drain or the rollout never ends.
    Blocked,
    /// Some of its pods never start.
    Unschedulable,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Unknown => "unknown",
            Self::Outage => "outage",
            Self::QuorumLost => "quorum-lost",
            Self::Blocked => "blocked",
            Self::Unschedulable => "unschedulable",
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct GroupResult {
    pub(crate) verdict: Verdict,
    /// What goes wrong or, with `ok`, what is short of ideal.
    pub(crate) cause: Option<String>,
    /// What a pod lacked, if that is the cause.
    pub(crate) shortage: Option<Shortage>,
    /// Whether it ends well only because a new pod finds room.
    pub(crate) takes_room: bool,
}

impl GroupResult {
    pub(super) const FINE: Self = Self {
        verdict: Verdict::Ok,
        cause: None,
        shortage: None,
        takes_room: false,
    };

    pub(super) fn new(verdict: Verdict, cause: impl Into<String>) -> Self {
        Self {
            verdict,
            cause: Some(cause.into()),
            ..Self::FINE
        }
    }

    pub(super) fn stopped_by(verdict: Verdict, lead: &str, pending: &PendingReason) -> Self {
        Self {
            shortage: Some(pending.shortage),
            ..Self::new(verdict, format!("{lead}: {}", pending.cause))
        }
    }

    /// Of a group whose set is down to `ready` pods for a time, because `what` happens.
    pub(super) fn at_worst(group: &Group<'_>, ready: u32, what: &str) -> Self {
        match group.count + group.peer_pods {
            _ if group.count == 0 => Self::FINE,
            1 if ready == 0 => Self::new(Verdict::Outage, format!("{what} its only pod")),
            count if group.is_quorum && ready < majority(count) => Self::new(
                Verdict::QuorumLost,
                format!("{what} {} of its {count} members", count - ready),
            ),
            _ if ready == 0 => Self::new(Verdict::Outage, format!("{what} all its Ready pods")),
            _ => Self::FINE,
        }
    }
}

impl ClusterState<'_, '_> {
    /// The groups with a pod on each node. DaemonSets come and go with their nodes.
    pub(super) fn residents(&self) -> Vec<Vec<usize>> {
        let mut residents = vec![Vec::new(); self.fleet.cluster.nodes.len()];
        for (position, group) in self.fleet.groups.iter().enumerate() {
            for node in self
                .nodes_of(position)
                .filter(|_| group.controller != Controller::DaemonSet)
            {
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

    pub(super) fn lose(&self, group: usize, is_lost: impl Fn(usize) -> bool) -> GroupResult {
        let peers = self.fleet.groups[group].peers.iter();
        let left = (self
            .nodes_of(group)
            .chain(peers.flat_map(|&other| self.nodes_of(other))))
        .filter(|&node| !is_lost(node))
        .map(|_| 1)
        .sum();
        GroupResult::at_worst(&self.fleet.groups[group], left, "it takes")
    }

    /// As `kubectl drain` does: every eviction at once, and those refused again and again.
    pub(super) fn drain(&mut self, node: usize, residents: &[usize]) -> Vec<GroupResult> {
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
        let mut fewest = vec![u32::MAX; residents.len()];
        let (mut pending_reasons, mut waited) =
            (vec![None; residents.len()], vec![false; residents.len()]);
        loop {
            let before = left.len();
            left.retain(|&(resident, pod)| {
                let is_refused = self.refusal_to_evict(residents[resident]).is_some();
                if !is_refused {
                    self.placement.set(residents[resident], pod, Status::Wanted);
                    let group = residents[resident];
                    fewest[resident] =
                        fewest[resident].min(self.ready(group) + self.ready_peers(group));
                }
                waited[resident] |= is_refused;
                is_refused
            });
            if left.len() == before {
                break;
            }
            self.chance.shuffle(&mut order);
            for &resident in &order {
                pending_reasons[resident] = self.start(residents[resident]);
            }
        }
        let result = |(resident, &group): (usize, &usize)| {
            let is_stuck = left.iter().any(|(stuck, _)| *stuck == resident);
            let result =
                GroupResult::at_worst(&self.fleet.groups[group], fewest[resident], "it evicts");
            // Under a shared budget it may be another group's pod that holds up this one's.
            let groups = &self.fleet.groups;
            let sharing = (0..residents.len()).filter(|&other| {
                is_stuck && groups[residents[other]].budgets == groups[group].budgets
            });
            let pending = [resident]
                .into_iter()
                .chain(sharing)
                .find_map(|own| pending_reasons[own].as_ref());
            match (self.refusal_to_evict(group).filter(|_| is_stuck), pending) {
                (Some(refusal), Some(pending)) => GroupResult::stopped_by(
                    Verdict::Blocked,
                    &format!("{refusal}, and a replacement is Pending"),
                    pending,
                ),
                (Some(refusal), None) => GroupResult::new(Verdict::Blocked, refusal),
                (None, Some(pending)) => {
                    let lead = result
                        .cause
                        .map_or("a replacement waits for the node".to_owned(), |cause| {
                            format!("{cause}, and the replacement waits for the node")
                        });
                    GroupResult::new(result.verdict, format!("{lead}: {}", pending.cause))
                }
                (None, None) => GroupResult {
                    takes_room: waited[resident],
                    ..result
                },
            }
        };
        residents.iter().enumerate().map(result).collect()
    }
}
