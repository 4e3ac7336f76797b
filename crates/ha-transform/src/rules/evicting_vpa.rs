use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A VerticalPodAutoscaler evicts a workload's only pod, or starts to evict once there \
              are two",
    documentation: "\
It resizes pods by evicting them, by default only from two replicas up. With `minReplicas: 1`
in its update policy it evicts a lone pod, and each resize is an outage. Raising a count from
one to two switches evictions on, which is an info.

Use `updateMode: Initial` or `Off`, or remove `minReplicas`.",
    checks: &[Check::Workload(evicting_vpa)],
};

fn evicting_vpa<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let floors = [
        context.workload.scale().floor.resolved(),
        context.plan.scale.floor.resolved(),
    ];
    let (Some(vpa), [Some(before), Some(after)]) = (context.workload.vertical_autoscaler, floors)
    else {
        return Vec::new();
    };
    let report =
        |field: Path, message| Report::new(vpa.resource, field, message).see_count(context);
    let (policy, workload) = (
        Path::new(["spec", "updatePolicy"]),
        context.workload.resource,
    );
    if after == 1 && vpa.evicts_from <= 1 {
        let message = format!("it evicts the only pod of {workload} to resize it");
        vec![
            report(policy.key("minReplicas"), message)
                .advise("use `updateMode: Initial`, or remove `minReplicas`"),
        ]
    } else if (before + 1..=after).contains(&vpa.evicts_from) {
        let message =
            format!("it starts to evict the pods of {workload} now that there are {after}");
        vec![
            report(policy, message)
                .advise("use `updateMode: Initial` if they should not be restarted")
                .severity(Severity::Info),
        ]
    } else {
        Vec::new()
    }
}
