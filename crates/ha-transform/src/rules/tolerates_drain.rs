use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::node::{TOLERATE_LESS, Taint};
use crate::kube::pod;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A workload tolerates a cordon, or a dead node for ever",
    documentation: "\
A toleration with no key matches the taints that Kubernetes itself sets. With `NoSchedule` among its effects, an
evicted pod may be put straight back on the node that is being drained. With `NoExecute` and no `tolerationSeconds`,
a pod on a dead node is never replaced.

Tolerate only the taints that it needs, by their keys. Staying on a dead node is an info for what must not run twice, and for a
StatefulSet, whose pod waits for its node in any case. Where this rule is ignored the drill accepts both.",
    checks: &[Check::Workload(tolerates_drain)],
};

fn tolerates_drain<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    const RETURNS: &str = "an evicted pod may return to the node that is being drained";
    const STAYS: &str = "a pod on a dead node is never replaced";
    if context.plan.scale.is_zero() {
        return Vec::new();
    }
    let pod = &context.workload.pod;
    let (cordon, endless) = (
        pod.toleration_of(&Taint::cordon()),
        pod.endless_toleration(),
    );
    let (position, message) = match (cordon, endless) {
        (Some(position), Some(_)) => (
            position,
            format!("it tolerates a cordon and a lost node, so {RETURNS}, and {STAYS}"),
        ),
        (Some(position), None) => (position, format!("it tolerates a cordon, so {RETURNS}")),
        (None, Some(position)) => (
            position,
            format!("it tolerates a lost node for ever, so {STAYS}"),
        ),
        (None, None) => return Vec::new(),
    };
    let report = context.report(pod::spec_path().key("tolerations").index(position), message);
    let step = pod.remedy_for_endless_toleration().unwrap_or(TOLERATE_LESS);
    vec![match cordon {
        Some(_) => report.advise(TOLERATE_LESS),
        None if context.plan.subject.is_replaced_elsewhere() => report.advise(step),
        None => report
            .advise(format!("{step}, unless it is meant to wait for its node"))
            .severity(Severity::Info),
    }]
}
