use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::{HOSTNAME, pod};
use crate::plan::Intent;
use crate::policy::resource_map::Writable;
use crate::report::{Part, Role};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "Nothing keeps a workload's pods on different nodes or zones",
    documentation: "\
The scheduler's own spreading is weak, and on unevenly loaded nodes it puts the replicas
together.

The fix adds a topology spread constraint over nodes with `ScheduleAnyway`, and a preferred pod
anti-affinity over zones, or what the policy's `spread` asks for.
Your own constraint or anti-affinity on a topology key counts for that key.

It is an info where a custom resource has no field that is safe to write, since its operator's own
settings may keep the pods apart.",
    checks: &[Check::Workload(missing_spread)],
};

fn missing_spread<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (decision, subject) = (&context.plan[Part::Spread], &context.plan.subject);
    context.report_on(decision, || {
        let is_about_nodes = |intent: &Intent<'_>| match intent {
            Intent::Spread(spread) => spread.key == HOSTNAME,
            _ => false,
        };
        let is_by_default = (subject.settings.spread()).is_some_and(|own| !own.is_declared());
        let is_unfixed = decision.intents().is_empty();
        let message =
            if context.pending(decision).any(is_about_nodes) || (is_unfixed && is_by_default) {
                "its pods may all be placed on one node"
            } else {
                "its pods are not spread as the policy asks"
            };
        let report = context.report(pod::spec_path(), message);
        if is_by_default
            && !context
                .workload
                .declaration
                .has_field(Writable::AntiAffinity)
        {
            report.severity(Severity::Info)
        } else if subject.judgement.role == Role::Quorum {
            report.note("this changes the pod template, so the members restart one by one")
        } else {
            report
        }
    })
}
