//! Counts that Flux substitutes.
//!
//! Such a count is judged as the variable that it is, with the cluster's value: a budget must then
//! suit any value, and the advice is to set the variable.

use std::collections::{BTreeMap, HashSet};

use gitops_render::{Environment, Rendered};
use kustomize_krm::{Source, Value};

use crate::kube::Variable;
use crate::policy::{APPLIED, GENERATED_FOR};

/// The variables that are whole numbers, and the same in each build that has them.
pub(super) fn counts_of(environment: &Environment) -> BTreeMap<String, String> {
    let (mut counts, mut mixed) = (BTreeMap::new(), HashSet::new());
    for (name, value) in environment.builds.iter().flat_map(|build| &build.variables) {
        if counts.entry(name).or_insert(value) != &value {
            mixed.insert(name);
        }
    }
    let counts = (counts.into_iter())
        .filter(|(name, value)| !mixed.contains(name) && value.parse::<u32>().is_ok());
    counts
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// The resource with its counts as they were before substitution, where `counts` explains them.
pub(super) fn restore(resource: &Rendered, counts: &BTreeMap<String, String>) -> Option<Value> {
    let is_data =
        ["ConfigMap", "Secret", "CustomResourceDefinition"].contains(&&*resource.reference.kind);
    let template = resource.template.as_deref().filter(|_| !is_data)?;
    let [value, template] =
        [&*resource.text, template].map(|text| Value::parse(Source::new(text)).ok());
    let (mut value, template) = (value?, template?);
    let has_counts = restore_in(value.get_mut("spec")?, template.get("spec")?, counts);
    // The record has such a count too, and a generated resource names its workload as that is written.
    let marks = [has_counts.then_some(APPLIED), Some(GENERATED_FOR)]
        .into_iter()
        .flatten();
    let marks = marks.map(|key| ["metadata", "annotations", key]);
    let marks: Vec<_> = marks
        .filter_map(|keys| Some((keys, template.at(keys)?)))
        .collect();
    let is_restored = has_counts || !marks.is_empty();
    for (keys, mark) in marks {
        value.set(keys, mark.clone());
    }
    is_restored.then_some(value)
}

fn restore_in(value: &mut Value, template: &Value, counts: &BTreeMap<String, String>) -> bool {
    let mut has_changed = false;
    for (key, written) in template.entries() {
        let Some(own) = value.get_mut(key) else {
            continue;
        };
        let is_count = key.to_lowercase().contains("replica") || ["min", "max"].contains(&key);
        let variable = written
            .as_text()
            .filter(|_| is_count)
            .and_then(Variable::parse);
        let meant =
            variable.and_then(|own| counts.get(own.name).map(String::as_str).or(own.default));
        if meant.is_some() && meant == own.as_text() {
            *own = written.clone();
            has_changed = true;
        } else {
            has_changed |= restore_in(own, written, counts);
        }
    }
    has_changed
}
