//! Changes as data. They say what is wanted; `write` knows where in a manifest that goes.

use std::fmt;

use kustomize_krm::Resource;

use crate::kube::network_policy::{Direction, Port};
use crate::kube::pod::Strength;
use crate::kube::{Count, HOSTNAME, IntOrPercent, Limit, Rolling, Selector, ZONE};
use crate::policy::Method;
use crate::report::Change;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Intent<'m> {
    SetReplicas(Count),
    /// Of the workload's autoscaler.
    SetFloor(Count),
    RemoveAutoscaler(Resource<'m>),
    Recreate,
    /// Marks the workload as a singleton for later runs.
    Pin,
    Spread(NewSpread),
    /// Of the author's constraint on this topology key.
    SetSpreadStrength(&'static str, Strength, Taints),
    /// Makes the author's constraint on this topology key count one value of this label at a time.
    SpreadByRevision(String, &'static str),
    Roll(Rolling),
    /// Sets `maxUnavailable` alone, and leaves `maxSurge` as it is.
    FreePods(IntOrPercent),
    Sleep {
        container: String,
        seconds: u32,
    },
    SetGracePeriod(u32),
    /// Lets its pods stay only this long under the `NoExecute` taint of this key.
    Tolerate {
        taint: &'static str,
        seconds: u32,
    },
    GenerateBudget(NewBudget),
    /// Of the author's budget.
    SetLimit(Resource<'m>, Limit),
    RemoveBudget(Resource<'m>),
    AdmitPeers(PeerPolicy),
}

impl Intent<'_> {
    /// The library's public form of this intent.
    pub(crate) fn change(&self) -> Change {
        match self {
            Self::SetReplicas(count) => Change::SetReplicas {
                replicas: count.resolved(),
            },
            Self::SetFloor(count) => Change::SetMinReplicas {
                replicas: count.resolved(),
            },
            Self::RemoveAutoscaler(resource) | Self::RemoveBudget(resource) => Change::Remove {
                resource: resource.reference().into(),
            },
            Self::Recreate => Change::UseRecreate,
            Self::Pin => Change::MarkSingleton,
            Self::Spread(spread) => {
                let (topology_key, strength) = (spread.key.to_owned(), spread.strength);
                match spread.method {
                    Method::Constraints => Change::AddSpreadConstraint {
                        topology_key,
                        strength,
                    },
                    Method::AntiAffinity => Change::AddAntiAffinity {
                        topology_key,
                        strength,
                    },
                }
            }
            Self::SetSpreadStrength(key, strength, _) => Change::SetSpreadStrength {
                topology_key: (*key).to_owned(),
                strength: *strength,
            },
            Self::SpreadByRevision(key, _) => Change::AddMatchLabelKeys {
                topology_key: key.clone(),
            },
            Self::Roll(rolling) => Change::SetRollingUpdate {
                max_surge: Some(rolling.max_surge.clone()),
                max_unavailable: rolling.max_unavailable.clone(),
            },
            Self::FreePods(amount) => Change::SetRollingUpdate {
                max_surge: None,
                max_unavailable: amount.clone(),
            },
            Self::Sleep { container, seconds } => Change::SetPreStopSleep {
                container: container.clone(),
                seconds: *seconds,
            },
            Self::SetGracePeriod(seconds) => Change::SetGracePeriod { seconds: *seconds },
            Self::Tolerate { taint, seconds } => Change::AddToleration {
                key: (*taint).to_owned(),
                seconds: *seconds,
            },
            Self::GenerateBudget(budget) => Change::AddBudget {
                limit: budget.limit.clone(),
            },
            Self::SetLimit(budget, limit) => Change::SetBudgetLimit {
                resource: budget.reference().into(),
                limit: limit.clone(),
            },
            Self::AdmitPeers(_) => Change::AddPeerPolicy,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NewSpread {
    pub(crate) key: &'static str,
    pub(crate) strength: Strength,
    pub(crate) method: Method,
    pub(crate) revision_label: Option<&'static str>,
    pub(crate) taints: Taints,
}

/// A constraint's `nodeTaintsPolicy`. With `Honor`, a cordoned node does not count as a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Taints {
    Honor,
    Unstated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NewBudget {
    pub(crate) selector: Selector,
    pub(crate) limit: Limit,
    pub(crate) evicts_unhealthy: bool,
}

/// A NetworkPolicy from a workload's pods to themselves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PeerPolicy {
    pub(crate) selector: Selector,
    pub(crate) ports: Vec<Port>,
    pub(crate) directions: Vec<Direction>,
}

pub(crate) fn domains(topology_key: &str) -> &str {
    match topology_key {
        HOSTNAME => "nodes",
        ZONE => "zones",
        other => other,
    }
}

/// An imperative: "set replicas to 2".
impl fmt::Display for Intent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adjective = |strength| match strength {
            Strength::Soft => "soft",
            Strength::Hard => "hard",
        };
        match self {
            Self::SetReplicas(count) => write!(f, "set replicas to {count}"),
            Self::SetFloor(count) => write!(f, "set the autoscaler's floor to {count}"),
            Self::RemoveAutoscaler(resource) | Self::RemoveBudget(resource) => {
                write!(f, "remove {resource}")
            }
            Self::Recreate => f.write_str("set the strategy to Recreate"),
            Self::Pin => f.write_str("annotate it as a singleton"),
            Self::Spread(NewSpread {
                key,
                strength,
                method,
                ..
            }) => {
                let means = match method {
                    Method::Constraints => "spread",
                    Method::AntiAffinity => "anti-affinity",
                };
                write!(
                    f,
                    "add {} {means} over {}",
                    adjective(*strength),
                    domains(key)
                )
            }
            Self::SetSpreadStrength(key, strength, _) => {
                write!(
                    f,
                    "make the spread over {} {}",
                    domains(key),
                    adjective(*strength)
                )
            }
            Self::SpreadByRevision(key, _) => {
                write!(f, "add matchLabelKeys to the spread over {}", domains(key))
            }
            Self::Roll(rolling) => write!(f, "roll with {rolling}"),
            Self::FreePods(amount) => write!(f, "roll with maxUnavailable: {amount}"),
            Self::Sleep { container, seconds } => {
                write!(f, "sleep {seconds} s before `{container}` stops")
            }
            Self::SetGracePeriod(seconds) => write!(f, "set the grace period to {seconds} s"),
            Self::Tolerate { taint, seconds } => {
                let state = taint.rsplit('/').next().unwrap_or(taint);
                write!(f, "leave a node that is {state} after {seconds} s")
            }
            Self::GenerateBudget(budget) => write!(f, "add a budget of {}", budget.limit),
            Self::AdmitPeers(_) => {
                f.write_str("add a NetworkPolicy that admits its members to each other")
            }
            Self::SetLimit(budget, limit) => write!(f, "set {budget} to {limit}"),
        }
    }
}
