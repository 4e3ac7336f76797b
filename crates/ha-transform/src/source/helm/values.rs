//! A release's values, merged as Flux and Helm merge them.

use kustomize_krm::{NameIndex, Reference, Resource, Source, Value};

use crate::kube::Limit;
use crate::policy::Policy;
use crate::policy::chart_map::{ChartBudget, Condition, Several, ValuePath, keys_of};
use crate::source::patch::{Field, UNSEEN};

#[derive(Debug, Default)]
pub(crate) struct Values(Value);

impl Values {
    /// Fails with what holds values that cannot be seen.
    pub(super) fn of(
        release: Resource<'_>,
        spec: &Value,
        names: &NameIndex<'_>,
    ) -> Result<Self, String> {
        let has = |key| {
            spec.at(["chart", "spec", key])
                .is_some_and(|files| !files.is_blank())
        };
        if has("valuesFiles") || has("valuesFile") {
            return Err("the chart's `valuesFiles`, which the input does not show".into());
        }
        let (mut layers, mut single) = (Vec::new(), Vec::new());
        let sources = spec.get("valuesFrom").unwrap_or(&Value::Null);
        if sources.as_text().is_some() {
            return Err("a `valuesFrom` that is not a list".into());
        }
        for source in sources.items() {
            if let Some(path) = source.text("targetPath") {
                single.push(path);
                continue;
            }
            let [kind, name] = ["kind", "name"].map(|key| source.text(key).unwrap_or_default());
            // What is read here may be quoted in a finding, or written into the release.
            if kind == "Secret" {
                return Err(format!(
                    "Secret {name}, and Secrets are never read for values"
                ));
            }
            let holders = names.resolve(release, Reference::new(kind, release.namespace(), name));
            let keys = ["data", source.text("valuesKey").unwrap_or("values.yaml")];
            let yaml = holders
                .first()
                .filter(|holder| !holder.has(&["sops"]))
                .and_then(|holder| holder.text(&keys));
            let layer = yaml.and_then(|yaml| Value::parse(Source::new(yaml)).ok());
            let layer = layer.filter(|layer| layer.is_blank() || layer.as_mapping().is_some());
            layers.push(
                layer.ok_or_else(|| format!("{kind} {name}, which the input does not show"))?,
            );
        }
        layers.extend(spec.get("values").cloned());
        let mut values = Value::mapping([]);
        for layer in layers.into_iter().filter(|layer| !layer.is_blank()) {
            values.merge(layer);
        }
        // These win even over the inline values.
        for path in single {
            values.set(target_keys(path).iter().map(String::as_str), UNSEEN.into());
        }
        Ok(Self(values))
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
fn target_keys(path: &str) -> Vec<String> {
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
pub(super) fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Literal(literal) => literal.as_bool() != Some(false) && literal.as_i64() != Some(0),
        Value::String(text) => !text.is_empty(),
        other => !other.is_blank(),
    }
}
