//! One source of settings (the defaults, a workload's annotations or an entry), and how sources
//! merge.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use kustomize_krm::{FieldError, Path, Value};
use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::date::LastDay;
use super::spec::RuleLevel;
use super::toggle::{Toggle, merge, on};
use crate::kube::node::DEFAULT_TOLERATION_SECONDS;
use crate::kube::pod::Strength;
use crate::kube::{Count, IntOrPercent, Limit, Rolling};
use crate::report::Rule;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) role: Option<DeclaredRole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) until: Option<LastDay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) replicas: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) assume_stateless: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) min_replicas: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) budget: Option<Toggle<Budget>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) spread: Option<Toggle<Spread>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rollout: Option<Toggle<Rollout>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) shutdown: Option<Toggle<Shutdown>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failover: Option<Toggle<Failover>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) rules: BTreeMap<Rule, RuleLevel>,
}

/// What the workload is. Only a role lifts a hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DeclaredRole {
    Auto,
    Service,
    Controller,
    Quorum,
    Singleton,
    Hold,
    Skip,
}

/// A disruption budget: one of the two limits.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Budget {
    /// Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_unavailable: Option<IntOrPercent>,
    /// Used only where it is sure to allow an eviction.
    #[serde(skip_serializing_if = "Option::is_none")]
    min_available: Option<IntOrPercent>,
}

/// How the pods are kept apart.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Spread {
    /// Default: soft.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) hostname: Option<Level>,
    /// Unset: a preferred anti-affinity, which is safe on nodes with no zone label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) zone: Option<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) method: Option<Method>,
}

impl DeclaredRole {
    /// Whether it says how many copies may run, and not only to leave a workload be.
    pub(crate) fn declares_copies(self) -> bool {
        matches!(self, Self::Service | Self::Controller | Self::Singleton)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(remote = "Self", rename_all = "lowercase")]
pub(super) enum Level {
    Soft,
    Hard,
    False,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Method {
    #[default]
    Constraints,
    AntiAffinity,
}

/// A Deployment's rolling update.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Rollout {
    /// Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_surge: Option<IntOrPercent>,
    /// Default: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_unavailable: Option<IntOrPercent>,
}

/// A delay before the pods behind a Service stop.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Shutdown {
    /// Default: 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sleep_seconds: Option<NonZeroU32>,
    /// Unset: the pod's own grace period plus the sleep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) grace_period_seconds: Option<NonZeroU32>,
}

/// Replacing the pods of a lost node sooner than after 300 seconds. It is off unless set.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Failover {
    /// From when the node is marked as lost. Default: 60.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = DEFAULT_TOLERATION_SECONDS))]
    after_seconds: Option<u32>,
}

impl Layer {
    /// Whether it sets the level of some rules, and says nothing of how a workload is to run.
    pub(super) fn has_only_rules(&self) -> bool {
        let Self {
            role: None,
            reason: _,
            until: _,
            replicas: None,
            assume_stateless: None,
            min_replicas: None,
            budget: None,
            spread: None,
            rollout: None,
            shutdown: None,
            failover: None,
            rules,
        } = self
        else {
            return false;
        };
        !rules.is_empty()
    }

    /// Field by field, `stronger` wins.
    pub(super) fn under(mut self, stronger: &Self) -> Self {
        self.rules.extend(&stronger.rules);
        let raised = |count: Count| match (count.fixed(), stronger.min_replicas) {
            (Some(exact), Some(minimum)) => Count::Fixed(exact.max(minimum.get())),
            _ => count,
        };
        Self {
            role: stronger.role.or(self.role),
            reason: stronger.reason.clone().or(self.reason),
            until: stronger.until.or(self.until),
            replicas: stronger.replicas.clone().or(self.replicas.map(raised)),
            assume_stateless: stronger.assume_stateless.or(self.assume_stateless),
            min_replicas: stronger.min_replicas.or(self.min_replicas),
            budget: merge(self.budget, stronger.budget.clone(), |weak, strong| {
                if strong.limit().is_some() {
                    strong
                } else {
                    weak
                }
            }),
            spread: merge(self.spread, stronger.spread.clone(), |weak, strong| {
                Spread {
                    hostname: strong.hostname.or(weak.hostname),
                    zone: strong.zone.or(weak.zone),
                    method: strong.method.or(weak.method),
                }
            }),
            rollout: merge(self.rollout, stronger.rollout.clone(), |weak, strong| {
                Rollout {
                    max_surge: strong.max_surge.or(weak.max_surge),
                    max_unavailable: strong.max_unavailable.or(weak.max_unavailable),
                }
            }),
            shutdown: merge(self.shutdown, stronger.shutdown.clone(), |weak, strong| {
                Shutdown {
                    sleep_seconds: strong.sleep_seconds.or(weak.sleep_seconds),
                    grace_period_seconds: strong.grace_period_seconds.or(weak.grace_period_seconds),
                }
            }),
            failover: merge(self.failover, stronger.failover.clone(), |weak, strong| {
                Failover {
                    after_seconds: strong.after_seconds.or(weak.after_seconds),
                }
            }),
            rules: self.rules,
        }
    }

    /// Refuses what the API would reject, or what could only do harm.
    pub(super) fn validate(&self, path: Path) -> Result<(), FieldError> {
        let limit = NonZeroU32::new(1_000_000);
        let problems = [
            ("replicas", self.replicas.as_ref().and_then(count_problem)),
            (
                "minReplicas",
                (self.min_replicas > limit).then(|| "this is more than any cluster holds".into()),
            ),
            ("budget", on(self.budget.as_ref()).and_then(Budget::problem)),
            (
                "rollout",
                on(self.rollout.as_ref()).and_then(Rollout::problem),
            ),
            (
                "shutdown",
                on(self.shutdown.as_ref()).and_then(Shutdown::problem),
            ),
            (
                "failover",
                on(self.failover.as_ref()).and_then(Failover::problem),
            ),
        ];
        match problems
            .into_iter()
            .find_map(|(key, problem)| Some((key, problem?)))
        {
            Some((key, problem)) => Err(FieldError::new(path.key(key), problem)),
            None => Ok(()),
        }
    }
}

pub(super) fn count_problem(count: &Count) -> Option<String> {
    (count.fixed() == Some(0))
        .then(|| "expected 1 or more; switch a workload off in its manifest".into())
}

fn amount_problem(amount: &IntOrPercent) -> Option<String> {
    match amount {
        IntOrPercent::Percent(101..) => Some(format!("{amount} is more than 100%")),
        IntOrPercent::Variable(_) => Some(format!(
            "`{amount}` cannot be checked; only `replicas` may be a variable"
        )),
        IntOrPercent::Int(_) | IntOrPercent::Percent(_) => None,
    }
}

impl Budget {
    pub(super) fn limit(&self) -> Option<Limit> {
        Limit::stated(self.max_unavailable.clone(), self.min_available.clone())
    }

    fn problem(&self) -> Option<String> {
        match self.limit()? {
            _ if self.max_unavailable.is_some() && self.min_available.is_some() => {
                Some("set `maxUnavailable` or `minAvailable`, not both".into())
            }
            Limit::MaxUnavailable(amount) if amount.is_zero() => Some(format!(
                "`maxUnavailable: {amount}` would block every node drain"
            )),
            limit => amount_problem(limit.amount()),
        }
    }
}

/// Takes any spelling of `false`, such as `off`.
impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match Value::plain(&text).read() {
            Ok(Some(false)) => Ok(Self::False),
            _ => Self::deserialize(text.into_deserializer()),
        }
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.strength() {
            Some(strength) => strength.serialize(serializer),
            None => serializer.serialize_bool(false),
        }
    }
}

impl Level {
    pub(super) fn strength(self) -> Option<Strength> {
        match self {
            Self::Soft => Some(Strength::Soft),
            Self::Hard => Some(Strength::Hard),
            Self::False => None,
        }
    }
}

impl Rollout {
    pub(super) fn is_stated(&self) -> bool {
        self.max_surge.is_some() || self.max_unavailable.is_some()
    }

    pub(super) fn rolling(&self) -> Rolling {
        Rolling {
            max_surge: self.max_surge.clone().unwrap_or(IntOrPercent::Int(1)),
            max_unavailable: self.max_unavailable.clone().unwrap_or(IntOrPercent::Int(0)),
        }
    }

    fn problem(&self) -> Option<String> {
        let rolling = self.rolling();
        let surge =
            Some(&rolling.max_surge).filter(|surge| matches!(surge, IntOrPercent::Variable(_)));
        (rolling
            .is_all_zero()
            .then(|| "`maxSurge` and `maxUnavailable` cannot both be 0".into()))
        .or_else(|| amount_problem(&rolling.max_unavailable))
        .or_else(|| surge.and_then(amount_problem))
    }
}

impl Shutdown {
    pub(super) fn sleep(&self) -> u32 {
        self.sleep_seconds.map_or(10, NonZeroU32::get)
    }

    fn problem(&self) -> Option<String> {
        let (sleep, grace) = (self.sleep(), self.grace_period_seconds?.get());
        (grace <= sleep).then(|| {
            format!("a grace period of {grace} s leaves no time to stop after a sleep of {sleep} s")
        })
    }
}

impl Failover {
    pub(super) fn seconds(&self) -> u32 {
        self.after_seconds.unwrap_or(60)
    }

    fn problem(&self) -> Option<String> {
        let seconds = self.seconds();
        (seconds > DEFAULT_TOLERATION_SECONDS).then(|| {
            format!("{seconds} s is slower than Kubernetes' own {DEFAULT_TOLERATION_SECONDS} s")
        })
    }
}
