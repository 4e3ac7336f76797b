use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::inventory::Workload;
use crate::kube::pod::{self, SpreadConstraint};
use crate::plan::domains;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A spread constraint does not select its own workload's pods",
    documentation: "\
A constraint counts only the pods that its `labelSelector` matches, and one with no selector
counts none. It spreads nothing, and still turns off the scheduler's own spreading.

Give it the workload's selector. No second constraint is added on its key.",
    checks: &[Check::Workload(unmatched_spread)],
};

fn unmatched_spread<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let workload = context.workload;
    let reports = spread_constraints(workload).filter_map(|(field, constraint)| {
        let fault = match &constraint.label_selector {
            Some(selector) if workload.is_selected_by(selector) => return None,
            Some(selector) => format!("selects `{selector}`, which its pods do not have"),
            None => "has no `labelSelector`".to_owned(),
        };
        let message = format!(
            "its spread over {} {fault}, so it spreads nothing",
            domains(&constraint.topology_key)
        );
        let labels = Path::new(["spec", "template", "metadata", "labels"]);
        Some(
            context
                .report(field.key("labelSelector"), message)
                .see(workload.resource, &labels, "the labels of its pods")
                .advise(format!("select `{}`", workload.selector)),
        )
    });
    reports.collect()
}

/// The workload's topology spread constraints, each with its field.
pub(super) fn spread_constraints<'w>(
    workload: &'w Workload<'_>,
) -> impl Iterator<Item = (Path, &'w SpreadConstraint)> {
    let field = |index| {
        pod::spec_path()
            .key("topologySpreadConstraints")
            .index(index)
    };
    let constraints = workload.pod.topology_spread_constraints.iter().enumerate();
    constraints.map(move |(index, constraint)| (field(index), constraint))
}
