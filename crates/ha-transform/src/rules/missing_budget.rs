use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::plan::Intent;
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "No disruption budget protects a workload's pods",
    documentation: "\
Without a PodDisruptionBudget, draining a node that has both replicas, or two nodes at once,
evicts them all.

The fix adds a budget that selects this workload's pods and no others. If other pods have the
very same labels it cannot; give them a label of their own.",
    checks: &[Check::Workload(missing_budget)],
};

fn missing_budget<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = context.report_on(&context.plan[Part::Budget], || {
        match context.plan[Part::Budget].intents() {
            [Intent::SetLimit(budget, _)] => {
                let message = format!(
                    "its limit does not suit {} at {}",
                    context.workload.resource, context.plan.scale
                );
                Report::new(*budget, Path::new(["spec"]), message)
            }
            _ => context.report(
                Path::new(["spec", "selector"]),
                "no disruption budget keeps a drain from evicting all its pods at once",
            ),
        }
    });
    let wanted = context
        .plan
        .subject
        .settings
        .budget()
        .map(|budget| budget.value);
    match wanted.filter(|wanted| !context.plan.subject.suits(wanted, &context.plan.scale)) {
        Some(wanted) => {
            let note = format!(
                "the policy's `{wanted}` is not used, because it could block a drain or lose a \
                 quorum"
            );
            reports
                .into_iter()
                .map(|report| report.note(&note))
                .collect()
        }
        None => reports,
    }
}
