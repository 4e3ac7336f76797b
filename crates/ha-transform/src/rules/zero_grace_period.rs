use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::{WorkloadKind, pod};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A StatefulSet's pods have a grace period of 0",
    documentation: "\
The API server then removes a pod at once, without waiting for its kubelet. Its successor starts with the same name
and volume while it may still run, and it is killed with no time to write its data out.

Remove `terminationGracePeriodSeconds`, or set it to what the software needs to stop.",
    checks: &[Check::Workload(zero_grace_period)],
};

fn zero_grace_period<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (workload, plan) = (context.workload, context.plan);
    if workload.kind != WorkloadKind::StatefulSet
        || workload.pod.grace_period() != Some(0)
        || plan.scale.is_zero()
        || plan.new_grace_period().is_some()
    {
        return Vec::new();
    }
    let message =
        "with a grace period of 0 each deletion is a forced one, so two copies of a member can run";
    let report = context.report(
        pod::spec_path().key("terminationGracePeriodSeconds"),
        message,
    );
    vec![report.advise(
        "remove `terminationGracePeriodSeconds`, or set it to the time that the pod needs to stop",
    )]
}
