use kustomize_krm::{Path, Resource, Severity};

use super::{Check, Definition, InputContext, Report};
use crate::inventory::Budget;
use crate::kube::may_share_namespace;
use crate::source::InResource;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A disruption budget selects the pods of more than one thing",
    documentation: "\
With a Job's pod among them, even a finished one, Kubernetes cannot count the expected pods and
allows no eviction. With an integer `minAvailable`, the other pods count as healthy and all the
real replicas may go.

Narrow the selector. `pod-template-hash` with the operator `Exists` leaves out everything but
Deployments. Helm's test pods are not counted, and its other hooks make this an info.",
    checks: &[Check::Input(budget_selects_others)],
};

fn budget_selects_others<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    input
        .inventory
        .budgets
        .iter()
        .filter_map(|budget| report(input, budget))
        .collect()
}

fn report<'m>(input: &InputContext<'_, 'm>, budget: &Budget<'m>) -> Option<Report<'m>> {
    let own = input.inventory.workloads_under(budget).next()?.resource;
    let declaration = |resource| input.inventory.sources.declaration(resource);
    // The node pools of a database are meant to share a budget.
    let is_a_pool = |resource| {
        declaration(resource)
            .operated()
            .is_some_and(InResource::replicates_data)
    };
    let is_one_database =
        |other: &Resource<'m>| other.kind() == own.kind() && is_a_pool(*other) && is_a_pool(own);
    if budget.is_operators || budget.selected.iter().all(is_one_database) {
        return None;
    }
    let hook = |resource: Resource<'m>| resource.annotation("helm.sh/hook");
    let others = budget.selected.iter().copied().filter(|other| {
        *other != own
            && may_share_namespace(own.namespace(), other.namespace())
            && other.kind() != "Canary"
    });
    let other = others
        .filter(|other| !hook(*other).is_some_and(|hook| hook.starts_with("test")))
        .min_by_key(|other| hook(*other).is_some())?;
    let has_scale = matches!(
        declaration(other).controller_kind(),
        "Deployment" | "StatefulSet" | "Rollout" | "ReplicaSet" | "ReplicationController"
    );
    let harm = match &budget.limit {
        Some(limit) if !has_scale && other.kind() != "Pod" && limit.needs_total() => {
            "so no eviction is allowed while one of those exists"
        }
        Some(limit) if has_scale && limit.needs_total() => "so one limit is pooled between them",
        _ => "which count as healthy, so all of its own may be evicted",
    };
    let message = format!("besides the pods of {own} it selects those of {other}, {harm}");
    let report = Report::new(budget.resource, Path::new(["spec", "selector"]), message)
        .see(other, &Path::new(["metadata", "name"]), "also selected")
        .advise("narrow the selector by a label that only one of them has");
    Some(if hook(other).is_some() {
        report.severity(Severity::Info)
    } else {
        report
    })
}
