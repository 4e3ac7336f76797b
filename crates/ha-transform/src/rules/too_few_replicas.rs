use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "A workload that could run several copies runs fewer than the minimum",
    documentation: "\
With one replica, every node drain and every lost node is an outage.

The fix raises `replicas`, or the minimum of the workload's autoscaler, to the policy's
`minReplicas`. It is not made where a variable or a kpt setter controls the count, or where the
autoscaler's maximum is in the way; change those yourself. If a variable is set in the cluster, give
its value in `cluster.variables`.",
    checks: &[Check::Workload(too_few_replicas)],
};

fn too_few_replicas<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let settings = &context.plan.subject.settings;
    if settings.exact_replicas().is_some() {
        return Vec::new();
    }
    context.report_on(&context.plan[Part::Replicas], || {
        let (scale, minimum) = (context.workload.scale(), settings.min_replicas().value);
        let mut report =
            context.report_count(format!("it runs {scale}, and the minimum is {minimum}"));
        let software = context.plan.subject.judgement.software.iter();
        report
            .notes
            .extend(software.filter_map(|(_, software)| software.caveat.clone()));
        report
    })
}
