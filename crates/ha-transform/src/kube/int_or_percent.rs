//! Numbers of pods that may be percentages, and the limits of budgets.

use std::fmt;

use kustomize_krm::Value;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::count::{literal_number, mismatch, whole_number};

/// A number of pods, or a share of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IntOrPercent {
    /// This many.
    Int(u32),
    /// This many in a hundred.
    Percent(u32),
    /// Text such as `${name}`, which is substituted later.
    Variable(String),
}

impl IntOrPercent {
    pub(crate) fn rounded_up(&self, total: u32) -> Option<u32> {
        self.of(total, |hundredths| hundredths.div_ceil(100))
    }

    pub(crate) fn rounded_down(&self, total: u32) -> Option<u32> {
        self.of(total, |hundredths| hundredths / 100)
    }

    fn of(&self, total: u32, round: fn(u64) -> u64) -> Option<u32> {
        match self {
            Self::Int(pods) => Some(*pods),
            Self::Percent(percent) => round(u64::from(*percent) * u64::from(total))
                .try_into()
                .ok(),
            Self::Variable(_) => None,
        }
    }

    pub(crate) fn is_zero(&self) -> bool {
        matches!(self, Self::Int(0) | Self::Percent(0))
    }

    pub(crate) fn to_value(&self) -> Value {
        Value::plain(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for IntOrPercent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let amount = match &value {
            Value::String(text) if text.contains('$') => Some(Self::Variable(text.clone())),
            Value::String(text) => match text.strip_suffix('%') {
                Some(percent) => whole_number(percent).map(Self::Percent),
                None => whole_number(text).map(Self::Int),
            },
            other => literal_number(other).map(Self::Int),
        };
        amount.ok_or_else(|| mismatch::<D>("a whole number or a percentage", &value))
    }
}

impl Serialize for IntOrPercent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl fmt::Display for IntOrPercent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(pods) => pods.fmt(f),
            Self::Percent(percent) => write!(f, "{percent}%"),
            Self::Variable(text) => f.write_str(text),
        }
    }
}

/// What a PodDisruptionBudget demands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Limit {
    /// `maxUnavailable`
    MaxUnavailable(IntOrPercent),
    /// `minAvailable`
    MinAvailable(IntOrPercent),
}

impl Limit {
    pub(crate) const KEYS: [&str; 2] = ["maxUnavailable", "minAvailable"];

    /// Safe at any count: it equals `minAvailable: 1` at two replicas, and blocks nothing at one.
    pub(crate) const ONE_AT_A_TIME: Self = Self::MaxUnavailable(IntOrPercent::Int(1));

    /// From a budget's two fields. `maxUnavailable` wins if both are set.
    pub(crate) fn stated(
        max_unavailable: Option<IntOrPercent>,
        min_available: Option<IntOrPercent>,
    ) -> Option<Self> {
        (max_unavailable.map(Self::MaxUnavailable)).or(min_available.map(Self::MinAvailable))
    }

    /// How many of `pods` healthy pods may be evicted.
    pub(crate) fn evictions_allowed(&self, pods: u32) -> Option<u32> {
        Some(pods.saturating_sub(self.needed_of(pods)?))
    }

    /// How many of the `expected` pods must be healthy. Percentages round up in both forms.
    pub(crate) fn needed_of(&self, expected: u32) -> Option<u32> {
        let amount = self.amount().rounded_up(expected)?;
        Some(match self {
            Self::MaxUnavailable(_) => expected.saturating_sub(amount),
            Self::MinAvailable(_) => amount,
        })
    }

    /// Whether it protects none of several pods. One pod alone must be free to go.
    pub(crate) fn lets_all_go(&self, pods: u32) -> bool {
        pods > 1 && self.evictions_allowed(pods) == Some(pods)
    }

    /// Whether Kubernetes must know how many pods there should be, which it asks their controllers.
    pub(crate) fn needs_total(&self) -> bool {
        !matches!(self, Self::MinAvailable(IntOrPercent::Int(_)))
    }

    pub(crate) fn key(&self) -> &'static str {
        match self {
            Self::MaxUnavailable(_) => "maxUnavailable",
            Self::MinAvailable(_) => "minAvailable",
        }
    }

    pub(crate) fn amount(&self) -> &IntOrPercent {
        let (Self::MaxUnavailable(amount) | Self::MinAvailable(amount)) = self;
        amount
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.key(), self.amount())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn budget_percentages_round_as_a_real_control_plane_rounds_them() {
        for (percent, pods, allowed) in [(50, 1, 0), (50, 2, 1), (51, 2, 0), (66, 3, 1), (67, 3, 0)]
        {
            let limit = Limit::MinAvailable(IntOrPercent::Percent(percent));
            assert_eq!(
                limit.evictions_allowed(pods),
                Some(allowed),
                "{limit} of {pods}"
            );
        }
        for (percent, pods, allowed) in [(1, 1, 1), (25, 2, 1), (33, 3, 1), (34, 3, 2), (0, 3, 0)] {
            let limit = Limit::MaxUnavailable(IntOrPercent::Percent(percent));
            assert_eq!(
                limit.evictions_allowed(pods),
                Some(allowed),
                "{limit} of {pods}"
            );
        }
    }
}
