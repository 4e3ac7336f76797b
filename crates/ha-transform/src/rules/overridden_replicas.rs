use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "A workload's count differs from the one declared for it",
    documentation: "\
An entry's `replicas`, or the annotation `ha-transform.dev/replicas`, is exact and can lower a
count.

The fix sets `replicas`, or the minimum of the workload's autoscaler.",
    checks: &[Check::Workload(overridden_replicas)],
};

fn overridden_replicas<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let settings = &context.plan.subject.settings;
    let Some(declared) = settings.exact_replicas() else {
        return Vec::new();
    };
    context.report_on(&context.plan[Part::Replicas], || {
        let reason = settings.reason().map(|reason| format!(" ({reason})"));
        let (scale, reason) = (context.workload.scale(), reason.unwrap_or_default());
        context.report_count(format!(
            "it runs {scale}, and {declared} is declared for it{reason}"
        ))
    })
}
