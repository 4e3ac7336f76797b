//! A release's values, as a chart's templates would take them.

use kustomize_krm::Value;

use crate::kube::Limit;
use crate::policy::Policy;
use crate::policy::chart_map::{ChartBudget, Condition, Several, ValuePath, keys_of};
use crate::source::patch::Field;

#[derive(Debug, Default)]
pub(crate) struct Values(Value);

impl Values {
    pub(super) fn new(merged: Value) -> Self {
        Self(merged)
    }

    /// `None` if it is missing or null.
    pub(crate) fn get(&self, path: &ValuePath) -> Option<&Value> {
        self.0
            .at(path.keys())
            .filter(|value| **value != Value::Null)
    }

    pub(super) fn switch_on(&self, budget: &ChartBudget) -> bool {
        let own = |key: &str| self.get(&budget.value.as_ref()?.join(key));
        match &budget.switch {
            Some(switch) => own(switch).map_or(budget.default.enabled, is_truthy),
            None => {
                budget.default.enabled || Limit::KEYS.into_iter().filter_map(own).any(is_truthy)
            }
        }
    }

    /// Whether the chart renders its budget once the workload has several replicas.
    pub(super) fn render_for_several(&self, budget: &ChartBudget) -> bool {
        budget.several == Several::Suffice || self.switch_on(budget)
    }

    pub(super) fn leaves(&self) -> Vec<Field> {
        Field {
            path: Vec::new(),
            value: self.0.clone(),
        }
        .leaves()
    }

    /// `None` if that depends on a variable.
    pub(super) fn meet(&self, condition: &Condition, policy: &Policy) -> Option<bool> {
        let value = match self.get(&condition.value).unwrap_or(&condition.default) {
            Value::String(text) if text.starts_with("${") => &Value::plain(policy.value_of(text)?),
            value => value,
        };
        let passes = match (&condition.contains, condition.among.as_slice()) {
            (Some(part), _) => serde_json::to_string(value).is_ok_and(|text| text.contains(part)),
            (None, []) => is_truthy(value),
            (None, among) => among.iter().any(|one| value.as_text() == Some(one)),
        };
        Some(passes != condition.not)
    }
}

/// The keys of a `targetPath`, as `helm --set` reads them, up to the first item of a list.
pub(super) fn target_keys(path: &str) -> Vec<String> {
    let path = path
        .split('[')
        .next()
        .unwrap_or_default()
        .replace("\\.", "\0");
    keys_of(&path, '.')
        .map(|key| key.replace('\0', "."))
        .collect()
}

/// As a template's `if` takes it.
pub(crate) fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Literal(literal) => literal.as_bool() != Some(false) && literal.as_i64() != Some(0),
        Value::String(text) => !text.is_empty(),
        other => !other.is_blank(),
    }
}
