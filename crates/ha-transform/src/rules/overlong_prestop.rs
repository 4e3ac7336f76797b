use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::pod;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A preStop hook sleeps through the whole grace period",
    documentation: "\
The grace period includes the hook. When it runs out the container is killed, with no time to
shut down.

Make `terminationGracePeriodSeconds` longer than the sleep by as much as the application needs.",
    checks: &[Check::Workload(overlong_prestop)],
};

fn overlong_prestop<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let workload = context.workload;
    let is_rewritten = |name: &str| context.plan.new_sleep(name).is_some();
    let planned = context.plan.new_grace_period();
    let Some(grace) = planned.or(workload.pod.grace_period()) else {
        return Vec::new();
    };
    // An entry's grace period overwrites the workload's own.
    let shutdown = context.plan.subject.settings.shutdown();
    let setting = match planned.and(shutdown) {
        Some(own) if own.grace_period.is_named() => "`shutdown.gracePeriodSeconds` in its entry",
        _ => "`terminationGracePeriodSeconds`",
    };
    let reports = workload.pod.running().filter_map(|(field, container)| {
        let native = container
            .sleep_seconds()
            .and_then(|seconds| seconds.resolved());
        let sleep = container
            .any_sleep_seconds()
            .filter(|sleep| *sleep >= grace && *sleep > 0 && !is_rewritten(&container.name))?;
        let outcome = if native > Some(grace) {
            "the API rejects it"
        } else {
            "it is killed before it can shut down"
        };
        let message = format!(
            "`{}` sleeps {sleep} s of a grace period of {grace} s, so {outcome}",
            container.name
        );
        let report = context.report(field.key("lifecycle").key("preStop"), message);
        let grace_field = pod::spec_path().key("terminationGracePeriodSeconds");
        let report = match workload.pod.termination_grace_period_seconds {
            Some(_) => report.see(workload.resource, &grace_field, "the grace period"),
            None => report,
        };
        Some(report.advise(format!(
            "set {setting} to {}",
            sleep.saturating_add(pod::DEFAULT_GRACE_PERIOD)
        )))
    });
    reports.collect()
}
