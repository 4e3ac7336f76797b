//! A selector for one workload's pods and no others.
//!
//! A budget that also selects a Job's pod allows no eviction at all, and one that selects another
//! workload's pods lets all of this one's go.

use kustomize_krm::Resource;

use crate::inventory::{PodGroup, PodIndex, Workload};
use crate::kube::{Label, Operator, POD_NAME, Requirement, Selector, WorkloadKind};

/// Fails with a resource whose pods cannot be told from the workload's.
pub(super) fn narrow<'m>(
    workload: &Workload<'m>,
    pods: &PodIndex<'m>,
) -> Result<Selector, Resource<'m>> {
    let mut selector = workload.selector.clone();
    if !workload.declaration.is_built_with_its_neighbours() {
        // Common labels extend `matchLabels`, and never reach a chart's or an operator's pods.
        // Nor are its hooks seen.
        let labels = selector
            .match_labels
            .drain(..)
            .map(|(key, value)| Requirement::new(&key, Operator::In, [value.as_str()]));
        let own_kind =
            label_of_kind(workload).map(|key| Requirement::new(key, Operator::Exists, []));
        selector
            .match_expressions
            .splice(0..0, labels.chain(own_kind));
    }
    let selected = pods.select(workload.resource.namespace(), &workload.selector);
    let is_own = |group: &&PodGroup<'_>| group.resource == workload.resource;
    let own = selected.iter().copied().find(is_own);
    for other in selected.into_iter().filter(|group| !is_own(group)) {
        if selector.matches(|key| other.label(key)) {
            let requirement = distinction(workload, own, other).ok_or(other.resource)?;
            selector.match_expressions.push(requirement);
        }
    }
    Ok(selector)
}

/// A label that the workload's controller gives all its pods, and that a Job's pods lack.
fn label_of_kind(workload: &Workload<'_>) -> Option<&'static str> {
    (workload.kind != WorkloadKind::Custom).then(|| workload.revision_label().unwrap_or(POD_NAME))
}

fn distinction(
    workload: &Workload<'_>,
    own: Option<&PodGroup<'_>>,
    other: &PodGroup<'_>,
) -> Option<Requirement> {
    if let Some(own_kind) = label_of_kind(workload).filter(|key| other.label(key) == Label::Absent)
    {
        return Some(Requirement::new(own_kind, Operator::Exists, []));
    }
    // A budget outlives a rollout, and must go on selecting the old pods during one.
    let lasts = |key: &&String| {
        !["version", "chart", "revision", "hash"]
            .iter()
            .any(|word| key.contains(word))
    };
    let mut keys: Vec<_> = workload.labels.keys().chain(other.labels.keys()).collect();
    // What a post-renderer gives its pods may change without the chart's.
    keys.retain(|key| own.is_none_or(|own| own.labels.get(*key) == workload.labels.get(*key)));
    // A label that the controller generates is on every pod, though the template does not show it.
    keys.retain(|key| own.is_none_or(|own| !matches!(own.label(key), Label::Generated { .. })));
    keys.sort_by_key(|key| (!lasts(key), *key));
    keys.into_iter().find_map(
        |key| match (workload.labels.get(key), other.labels.get(key)) {
            (Some(_), None) => Some(Requirement::new(key, Operator::Exists, [])),
            (None, Some(_)) => Some(Requirement::new(key, Operator::DoesNotExist, [])),
            (Some(own), Some(theirs)) if own != theirs => {
                Some(Requirement::new(key, Operator::In, [own.as_str()]))
            }
            _ => None,
        },
    )
}
