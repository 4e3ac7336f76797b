//! The manifests of a release as they are judged.
//!
//! A chart may elect a leader, or add a budget, only for several replicas. So they are those of the
//! count that is planned, with the author's own count put back for the plan to change.

use kustomize_krm::Value;

use super::render::{Id, Render, namespace_of};
use super::study::{NO_NAMESPACE, Study, Subject};
use crate::kube::{Limit, Variable};
use crate::policy::ROLE;
use crate::policy::chart_map::{ChartField, ValuePath};

/// Their text, and for each workload its position there and those of what comes with it.
pub(super) fn of(study: &Study<'_>) -> (String, Vec<Vec<usize>>) {
    let render = study.scaled.as_ref().unwrap_or(&study.base);
    let (mut objects, mut all_positions) = (render.objects.clone(), Vec::new());
    let position = |object: &Value| {
        render
            .objects
            .iter()
            .position(|own| std::ptr::eq(own, object))
    };
    for subject in &study.subjects {
        let Some((workload, own)) = render
            .get(&subject.id)
            .and_then(|own| Some((own, position(own)?)))
        else {
            all_positions.push(Vec::new());
            continue;
        };
        let mut positions = vec![own];
        restore(
            &mut objects[own],
            "replicas",
            subject.map.values.get(&ChartField::Replicas),
            study,
        );
        let is_pinned = study
            .renderer
            .stated
            .singletons
            .iter()
            .any(|own| own == subject.id.name());
        let pin = is_pinned.then(|| (ROLE, "singleton".into()));
        for (key, value) in study.annotations.iter().cloned().chain(pin) {
            objects[own].set(["metadata", "annotations", key], value);
        }
        for (own, key) in render
            .autoscalers_of(workload)
            .filter_map(|(own, key)| Some((position(own)?, key)))
        {
            restore(
                &mut objects[own],
                key,
                subject.map.floor_value().as_ref(),
                study,
            );
            positions.push(own);
        }
        for own in render.budgets_of(workload).filter_map(position) {
            if study.base.get(&Id::of(&objects[own])).is_none() {
                make_harmless_at_one(&mut objects[own], subject, render);
            }
            positions.push(own);
        }
        all_positions.push(positions);
    }
    let document = |mut object: Value| {
        let is_unstated = !study.has_namespace && namespace_of(&object) == NO_NAMESPACE;
        let metadata = object.get_mut("metadata").and_then(Value::as_mapping_mut);
        if let Some(metadata) = metadata.filter(|_| is_unstated) {
            metadata.remove("namespace");
        }
        object.to_yaml() + "\n"
    };
    let documents: Vec<_> = objects.into_iter().map(document).collect();
    (documents.join("---\n"), all_positions)
}

/// Gives a count in the object's `spec` what the author has in the `value` for it.
fn restore(object: &mut Value, key: &str, value: Option<&ValuePath>, study: &Study<'_>) {
    let user = study.renderer.user_values();
    let variable = value
        .and_then(|own| own.get(&user))
        .filter(|own| own.as_text().and_then(Variable::parse).is_some());
    let Some(before) = study.base.get(&Id::of(object)).filter(|_| value.is_some()) else {
        return;
    };
    let count = variable.or(before.at(["spec", key]));
    object.set(["spec", key], count.cloned().unwrap_or_default());
}

/// A budget that comes with the count is not there at one replica, and so blocks nothing then.
fn make_harmless_at_one(budget: &mut Value, subject: &Subject, render: &Render) {
    let limit = super::counts::limit_of(budget).zip(render.floor_of(&subject.id));
    if limit.is_some_and(|(limit, pods)| limit.evictions_allowed(pods) == Some(1)) {
        budget.set(["spec", "minAvailable"], Value::Null);
        budget.set(
            ["spec", Limit::ONE_AT_A_TIME.key()],
            Limit::ONE_AT_A_TIME.amount().to_value(),
        );
    }
}
