use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report};
use crate::inventory::{Budget, Delegate, Uninspected, Workload};
use crate::kube::{Selector, may_share_namespace};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A disruption budget selects no pods in the input",
    documentation: "\
It protects nothing, unless its pods come from elsewhere, such as an operator. It is a warning
when a workload in the input is plainly the one that was meant.

A budget matches the labels of the pod template, not those of the workload. Under Flagger it
must select the `-primary` pods.",
    checks: &[Check::Input(unmatched_budget)],
};

fn unmatched_budget<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    input
        .inventory
        .budgets
        .iter()
        .filter_map(|budget| report(input, budget))
        .collect()
}

fn report<'m>(input: &InputContext<'_, 'm>, budget: &Budget<'m>) -> Option<Report<'m>> {
    let report =
        |message: String| Report::new(budget.resource, Path::new(["spec", "selector"]), message);
    if let [only] = budget.selected[..]
        && let Some(Delegate::Canary(canary)) =
            input.inventory.workloads_under(budget).next()?.delegate
    {
        let message = format!("it selects only the pods of {only}, which Flagger scales to zero");
        let report = report(message).see(
            canary,
            &Path::new(["spec", "targetRef"]),
            "runs them as a primary",
        );
        return Some(
            report
                .advise("add `-primary` to the label's value")
                .severity(Severity::Warning),
        );
    }
    // They may be the pods of a DaemonSet or a Job, by a label that their template lacks.
    let running = &input.inventory.running;
    let has_pods = running
        .status_of(budget.resource)
        .is_some_and(|own| running.under(own).next().is_some());
    (budget.selected.is_empty() && !has_pods).then_some(())?;
    let Some(selector) = &budget.selector else {
        return Some(
            report("it has no selector, so it selects no pods".into())
                .advise("give it the `selector` of the workload that it is to protect")
                .severity(Severity::Warning),
        );
    };
    let message = format!("`{selector}` selects no pods in the input");
    let mut workloads = input.inventory.workloads.iter();
    // It may select them by a label whose value is not known, or in the operator's namespace.
    let may_select = |own: &Workload<'_>| {
        own.declaration
            .operated()
            .is_some_and(|operated| operated.may_run_in(budget.resource.namespace()))
            && own.is_selected_by(selector)
    };
    if workloads.clone().any(may_select) {
        return None;
    }
    let mut hidden = input
        .uninspected(Uninspected::Custom)
        .chain(input.uninspected(Uninspected::Chart));
    Some(
        match workloads.find(|workload| is_meant(workload, budget, selector)) {
            Some(meant) => report(message)
                .see(
                    meant.resource,
                    &Path::new(["spec", "template", "metadata", "labels"]),
                    format!("the pod labels of {}", meant.resource),
                )
                .advise(format!(
                    "select `{}`, in the namespace of {}",
                    meant.selector, meant.resource
                ))
                .severity(Severity::Warning),
            None if hidden.any(|resource| {
                may_share_namespace(resource.namespace(), budget.resource.namespace())
            }) =>
            {
                return None;
            }
            None => report(message).advise("remove it, unless something else makes those pods"),
        },
    )
}

/// Whether the budget was probably meant for `workload`: it has the budget's name, has the labels on
/// itself instead of on its pods, or is selected but for its namespace.
fn is_meant(workload: &Workload<'_>, budget: &Budget<'_>, selector: &Selector) -> bool {
    let (resource, name) = (workload.resource, budget.resource.name());
    let is_namesake = resource.name() == name.trim_end_matches("-pdb");
    if !may_share_namespace(resource.namespace(), budget.resource.namespace()) {
        return is_namesake && workload.is_selected_by(selector);
    }
    if workload.declaration.operated().is_some() {
        return is_namesake
            && !workload.is_selected_by(selector)
            && workload
                .selector
                .match_labels
                .keys()
                .any(|key| selector.mentions(key));
    }
    is_namesake || selector.matches(|key| resource.text(&["metadata", "labels", key]).into())
}
