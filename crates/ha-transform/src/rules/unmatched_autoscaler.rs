use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::{AutoscalerKind, StrayAutoscaler};
use crate::kube::may_share_namespace;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "An autoscaler's target does not exist",
    documentation: "\
It scales nothing, and the workload that it was meant for stays at its own count, which is usually one.
That workload is not given `replicas`, which would hide the fault. An `apiVersion` with the wrong group
has the same effect.

It is an info where no workload in its namespace has a similar name, since the target may be applied apart.
Nothing is said where a chart or an operator may make the target.",
    checks: &[Check::Input(missing_target), Check::Workload(wrong_group)],
};

fn missing_target<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let report = |&StrayAutoscaler {
                      resource,
                      target: (kind, name),
                      meant,
                  }: &StrayAutoscaler<'m>| {
        let is_running = input.inventory.running.covers(resource);
        let message = format!("its target, the {kind} `{name}`, is not in the input");
        let report =
            |message| Report::new(resource, Path::new(["spec", "scaleTargetRef"]), message);
        let is_near =
            meant.is_some_and(|own| may_share_namespace(own.namespace(), resource.namespace()));
        let report = match meant {
            Some(meant) => report(format!("{message}, and {meant} has no autoscaler"))
                .see(meant, &Path::new(["metadata", "name"]), "probably meant")
                .advise(match meant.namespace().filter(|_| !is_near) {
                    Some(namespace) => {
                        format!("move it to the namespace `{namespace}`, if that is meant")
                    }
                    None => format!("point it at the {} `{}`", meant.kind(), meant.name()),
                }),
            None if is_running => report(message).advise("correct it or remove it"),
            None => report(message)
                .advise("correct it or remove it, unless its target is applied apart"),
        };
        if is_near || is_running {
            report
        } else {
            report.severity(Severity::Info)
        }
    };
    input
        .inventory
        .stray_autoscalers
        .iter()
        .map(report)
        .collect()
}

/// The autoscaler looks its target up in the group of `apiVersion`, and ignores the version.
fn wrong_group<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let workload = context.workload;
    let target = workload.rollout().unwrap_or(workload.resource);
    let keys = ["spec", "scaleTargetRef", "apiVersion"];
    let all = workload
        .autoscalers
        .iter()
        .filter(|own| own.kind == AutoscalerKind::Horizontal);
    let reports = all.filter_map(|own| {
        let stated = own.resource.text(&keys)?;
        let group = stated.split_once('/').map_or("", |(group, _)| group);
        let is_for_it =
            own.resource.text(&["spec", "scaleTargetRef", "kind"]) == Some(target.kind());
        (is_for_it && group != target.group() && !stated.contains('$')).then(|| {
            let message = format!(
                "`{stated}` has no {}, so it does not find {target}",
                target.kind()
            );
            Report::new(own.resource, Path::new(keys), message)
                .advise(format!("use `{}`", target.api_version()))
        })
    });
    reports.collect()
}
