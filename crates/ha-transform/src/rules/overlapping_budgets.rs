use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::may_share_namespace;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "Two disruption budgets select the same pods",
    documentation: "\
The API refuses to evict a pod that has more than one budget, and `kubectl drain` gives up at
once.

Keep one, or narrow their selectors.",
    checks: &[Check::Workload(overlapping_budgets)],
};

fn overlapping_budgets<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let budgets: Vec<_> = context
        .plan
        .subject
        .inventory
        .budgets_of(context.workload)
        .collect();
    // Budgets for single members of a StatefulSet may each be for another.
    let whole = budgets
        .iter()
        .filter(|budget| !budget.is_for_some_members());
    let overlap = whole.map(|budget| budget.resource).find_map(|first| {
        let mut others = budgets.iter().map(|budget| budget.resource);
        others
            .find(|other| {
                *other != first && may_share_namespace(first.namespace(), other.namespace())
            })
            .map(|other| (first, other))
    });
    let report = overlap.map(|(first, second)| {
        let selector = Path::new(["spec", "selector"]);
        let is_operators = |resource| {
            budgets
                .iter()
                .any(|own| own.is_operators && own.resource == resource)
        };
        if let Some(own) = [first, second].into_iter().find(|own| !is_operators(*own))
            && (is_operators(first) || is_operators(second))
        {
            let message = format!(
                "it selects the pods of {}, which have their operator's own budget, so the API \
                 refuses to evict them",
                context.workload.resource
            );
            return Report::new(own, selector, message).advise("remove it");
        }
        let message = format!(
            "it and {first} both select the pods of {}, so the API refuses to evict them",
            context.workload.resource
        );
        Report::new(second, selector.clone(), message)
            .see(first, &selector, "the other budget")
            .advise("keep one of the two")
    });
    report.into_iter().collect()
}
