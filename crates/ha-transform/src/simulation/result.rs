//! What a scenario comes to for one workload.

use std::fmt;

use serde::Serialize;

use super::cluster_state::{PendingReason, Shortage};
use super::group::{Controller, Group};
use super::rollout::Update;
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
    /// The node is never empty, the rollout never ends, or a lost pod is never replaced.
    Blocked,
    /// Some of its pods never start.
    Unschedulable,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub(super) struct GroupResult {
    pub(super) verdict: Verdict,
    /// What goes wrong or, with `ok`, what is short of ideal.
    pub(super) cause: Option<String>,
    pub(super) remedy: Option<&'static str>,
    /// What a pod lacked, if that is the cause.
    pub(super) shortage: Option<Shortage>,
    /// Whether it ends well only because a new pod finds room.
    pub(super) takes_room: bool,
}

/// What takes a group's pods down.
#[derive(Clone, Copy)]
pub(super) enum Disruption {
    Drain,
    Loss,
    Rollout,
}

impl GroupResult {
    pub(super) const FINE: Self = Self {
        verdict: Verdict::Ok,
        cause: None,
        remedy: None,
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

    pub(super) fn advise(self, remedy: &'static str) -> Self {
        Self {
            remedy: Some(remedy),
            ..self
        }
    }

    pub(super) fn stopped_by(verdict: Verdict, lead: &str, pending: &PendingReason) -> Self {
        Self {
            shortage: Some(pending.shortage),
            ..Self::new(verdict, format!("{lead}: {}", pending.cause))
                .advise(pending.shortage.remedy())
        }
    }

    /// Of a group whose set is down to `ready` pods for a time.
    pub(super) fn at_worst(group: &Group<'_>, ready: u32, disruption: Disruption) -> Self {
        let (what, remedy) = match disruption {
            Disruption::Drain => (
                "it evicts",
                if group.budgets.is_empty() {
                    "give it a PodDisruptionBudget with `maxUnavailable: 1`"
                } else {
                    "use `maxUnavailable: 1` as its budget's only limit"
                },
            ),
            Disruption::Loss => (
                "it takes",
                "spread its pods over more nodes and zones, and keep them all Ready",
            ),
            Disruption::Rollout => (
                "it stops",
                match group.update {
                    Update::Recreate => {
                        "use `RollingUpdate` as its `strategy.type`, with `maxSurge: 1` and `maxUnavailable: 0`"
                    }
                    // A StatefulSet has no `maxSurge`.
                    Update::OneByOne => "get its other pods Ready first",
                    _ => "roll with `maxSurge: 1` and `maxUnavailable: 0`, and keep its pods Ready",
                },
            ),
        };
        let (verdict, lost, remedy) = match group.count + group.peer_pods {
            _ if group.count == 0 => return Self::FINE,
            _ if group.controller == Controller::Job => {
                return Self::new(Verdict::Ok, "its work is cut short");
            }
            1 if ready == 0 => (
                Verdict::Outage,
                "its only pod".to_owned(),
                "run two replicas if that is safe, or accept this with `role: singleton` or `replicas: 1` in the policy",
            ),
            count if group.is_quorum && ready < majority(count) => {
                let remedy = if count < 3 {
                    "run three members"
                } else {
                    remedy
                };
                (
                    Verdict::QuorumLost,
                    format!("{} of its {count} members", count - ready),
                    remedy,
                )
            }
            _ if ready == 0 => (Verdict::Outage, "all its Ready pods".to_owned(), remedy),
            _ => return Self::FINE,
        };
        Self::new(verdict, format!("{what} {lost}")).advise(remedy)
    }

    /// With more to its cause.
    pub(super) fn and(self, more: &str) -> Self {
        let cause = self
            .cause
            .map_or(more.to_owned(), |cause| format!("{cause}, and {more}"));
        Self {
            cause: Some(cause),
            ..self
        }
    }
}
