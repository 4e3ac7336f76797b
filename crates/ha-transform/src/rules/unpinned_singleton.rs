use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext, commands};
use crate::plan::Intent;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "Two copies of a declared singleton could run",
    documentation: "\
A second replica, a surge pod or an autoscaler can each start a copy beside the first.

The fix sets one replica and `Recreate`, removes the autoscaler and any generated budget, and
annotates the workload so that later runs keep it so. Server-side apply rejects the switch to
`Recreate` on a live Deployment, and the finding gives the one-time patch for that. `Recreate`
does not keep two pods apart during a drain; a StatefulSet of one does.",
    checks: &[Check::Workload(unpinned_singleton)],
};

fn unpinned_singleton<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    context.report_on(&context.plan.pin, || {
        let message = "it is declared a singleton, but two copies of it could run";
        let report = context.report(Path::new(["spec"]), message);
        if !context
            .pending(&context.plan.pin)
            .any(|intent| *intent == Intent::Recreate)
        {
            return report;
        }
        report
            .note(commands::before_recreate(context.workload.resource))
            .note(
                "Recreate keeps two pods apart in a rollout but not during a drain; a StatefulSet \
                 of one does both",
            )
    })
}
