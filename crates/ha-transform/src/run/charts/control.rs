//! A value that may set something, and what it is given to show whether it does.

use kustomize_krm::{Source, Value};

use super::renderer::Changes;
use crate::kube::{IntOrPercent, Limit};
use crate::policy::chart_map::{ChartBudget, ChartField, ValuePath};
use crate::report::Part;
use crate::write::budget_entries;

/// What a value may set, and where it is.
#[derive(Clone, Debug)]
pub(super) enum Control {
    Field(ChartField, ValuePath),
    /// A strategy in several values.
    Apart {
        kind: Option<ValuePath>,
        surge: ValuePath,
        unavailable: ValuePath,
    },
    Floor(ValuePath),
    Budget(ChartBudget),
}

impl Control {
    pub(super) fn path(&self) -> ValuePath {
        match self {
            Self::Field(_, path) | Self::Floor(path) | Self::Apart { surge: path, .. } => {
                path.clone()
            }
            Self::Budget(budget) => budget.value.clone().unwrap_or_default(),
        }
    }

    pub(super) fn part(&self) -> Option<Part> {
        match self {
            Self::Field(field, _) => field.part(),
            Self::Apart { .. } => Some(Part::Rollout),
            Self::Floor(_) => Some(Part::Replicas),
            Self::Budget(_) => Some(Part::Budget),
        }
    }

    /// What sets it to something with this number in it.
    pub(super) fn changes(&self, mark: u32) -> Changes {
        match self {
            Self::Field(field, path) => vec![(path.clone(), sample(*field, mark))],
            Self::Floor(path) => vec![(path.clone(), mark.into())],
            Self::Apart {
                kind,
                surge,
                unavailable,
            } => {
                let amounts = [
                    (surge.clone(), mark.into()),
                    (unavailable.clone(), mark.saturating_add(1).into()),
                ];
                let kind = kind.iter().map(|own| (own.clone(), "RollingUpdate".into()));
                kind.chain(amounts).collect()
            }
            Self::Budget(budget) => {
                let limit = Limit::MaxUnavailable(IntOrPercent::Int(mark));
                let entries = budget_entries(budget, &limit, Some("AlwaysAllow"));
                let entries = entries
                    .into_iter()
                    .map(|(key, value)| (self.path().join(key), value));
                // A null takes a value out, wherever that is from.
                entries
                    .map(|(path, value)| (path, value.unwrap_or_default()))
                    .collect()
            }
        }
    }
}

fn sample(field: ChartField, mark: u32) -> Value {
    let template = match field {
        ChartField::Strategy => {
            "{type: RollingUpdate, rollingUpdate: {maxSurge: %, maxUnavailable: %%}}"
        }
        ChartField::Spread => {
            "[{topologyKey: probe%, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {a: b}}}]"
        }
        ChartField::AntiAffinity => {
            "{preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: probe%, labelSelector: {matchLabels: {a: b}}}}]}"
        }
        ChartField::Lifecycle => "{preStop: {sleep: {seconds: %}}}",
        ChartField::NodeSelector | ChartField::PodLabels => "{probe%: probe%}",
        ChartField::NodeAffinity => {
            "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: probe%, operator: Exists}]}]}}"
        }
        ChartField::Tolerations => "[{key: probe%, operator: Exists}]",
        ChartField::Volumes => "[{name: probe%, emptyDir: {}}]",
        _ => "%",
    };
    let yaml = template
        .replace("%%", &mark.saturating_add(1).to_string())
        .replace('%', &mark.to_string());
    Value::parse(Source::new(yaml)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_count_can_be_a_mark() {
        assert_eq!(sample(ChartField::Replicas, u32::MAX), u32::MAX.into());
    }
}
