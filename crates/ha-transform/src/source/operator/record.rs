//! What an earlier run wrote in a custom resource.

use kustomize_krm::{FieldError, Resource};

use crate::kube::{Limit, Selector, is_rollout};
use crate::policy::APPLIED;
use crate::record::{self, Draft, ManagedField, Recorded};
use crate::report::Part;

/// What the checksums in its record are relative to, as in a manifest.
pub(crate) fn record_selector(resource: Resource<'_>) -> Selector {
    let labels = resource.get(&["spec", "selector", "matchLabels"]).read();
    Selector::of_labels(labels.unwrap_or_default())
}

/// A budget's limit stays once its author has added to that budget, which is invalid without one.
pub(crate) fn open<'s>(
    resource: Resource<'_>,
    recorded: Recorded,
    selector: &'s Selector,
) -> Result<Draft<'s>, FieldError> {
    let value = resource.value();
    let is_adopted = |field: &ManagedField| match field {
        ManagedField::At(way, _) if field.part() == Some(Part::Budget) => {
            let budget = way.follow(&value).ok().and_then(|(own, _)| own);
            budget.is_some_and(|own| own.entries().any(|(key, _)| !Limit::KEYS.contains(&key)))
        }
        _ => false,
    };
    Draft::of(value.clone(), recorded, selector, &is_adopted)
}

/// Such a record has all that it takes to put the resource back, though the map is gone.
pub(super) fn was_written_by_a_map(resource: Resource<'_>) -> bool {
    let is_of_a_pod = |field: &ManagedField| !field.in_manifest().anchor().is_empty();
    resource.annotation(APPLIED).is_some()
        && !resource.group().ends_with(".k8s.io")
        && !is_rollout(resource)
        && !resource.has(&["spec", "scaleTargetRef"])
        && record::fields_of(&resource.value()).iter().any(is_of_a_pod)
}
