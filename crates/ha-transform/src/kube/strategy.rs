//! How a Deployment or a DaemonSet replaces its pods.

use std::fmt;

use kustomize_krm::Resource;
use serde::Deserialize;

use super::IntOrPercent;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Strategy {
    #[serde(rename = "type")]
    kind: Option<StrategyType>,
    pub(crate) rolling_update: Option<RollingUpdate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
enum StrategyType {
    #[serde(alias = "")]
    RollingUpdate,
    Recreate,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RollingUpdate {
    max_surge: Option<IntOrPercent>,
    max_unavailable: Option<IntOrPercent>,
}

impl Strategy {
    /// The rolling update with its defaults filled in, or `None` for `Recreate`.
    pub(crate) fn rolling(&self) -> Option<Rolling> {
        let stated = self.rolling_update.clone().unwrap_or_default();
        (self.kind != Some(StrategyType::Recreate)).then(|| Rolling {
            max_surge: stated.max_surge.unwrap_or(IntOrPercent::Percent(25)),
            max_unavailable: stated.max_unavailable.unwrap_or(IntOrPercent::Percent(25)),
        })
    }

    pub(crate) fn is_recreate(&self) -> bool {
        self.kind == Some(StrategyType::Recreate)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rolling {
    pub(crate) max_surge: IntOrPercent,
    pub(crate) max_unavailable: IntOrPercent,
}

impl Rolling {
    /// How many of `replicas` may be down at once. Surge rounds up and this rounds down, and if
    /// both come to zero the controller takes one pod down anyway.
    pub(crate) fn pods_down(&self, replicas: u32) -> Option<u32> {
        let down = self.max_unavailable.rounded_down(replicas)?;
        let surge = self.max_surge.rounded_up(replicas)?;
        Some(if surge == 0 { down.max(1) } else { down })
    }

    pub(crate) fn can_take_every_pod(&self, replicas: u32) -> bool {
        self.pods_down(replicas)
            .is_some_and(|down| down >= replicas)
    }

    /// The API rejects this.
    pub(crate) fn is_all_zero(&self) -> bool {
        self.max_surge.is_zero() && self.max_unavailable.is_zero()
    }
}

impl fmt::Display for Rolling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (surge, unavailable) = (&self.max_surge, &self.max_unavailable);
        write!(f, "maxSurge: {surge}, maxUnavailable: {unavailable}")
    }
}

pub(crate) enum DaemonStrategy {
    OnDelete,
    /// On each node the successor comes first.
    Surge,
    /// On this many nodes at once, the old pod goes first.
    Unavailable(IntOrPercent),
}

impl DaemonStrategy {
    pub(crate) fn of(daemon_set: Resource<'_>) -> Self {
        let amount = |key| {
            let keys = ["spec", "updateStrategy", "rollingUpdate", key];
            daemon_set.get(&keys).read::<IntOrPercent>().ok()
        };
        match daemon_set.text(&["spec", "updateStrategy", "type"]) {
            Some("OnDelete") => Self::OnDelete,
            _ if amount("maxSurge").is_some_and(|own| !own.is_zero()) => Self::Surge,
            _ => Self::Unavailable(amount("maxUnavailable").unwrap_or(IntOrPercent::Int(1))),
        }
    }

    /// Unlike a Deployment's, its percentage rounds up.
    pub(crate) fn can_take_every_pod(&self, pods: u32) -> bool {
        matches!(self, Self::Unavailable(amount) if amount.rounded_up(pods) >= Some(pods))
    }
}
