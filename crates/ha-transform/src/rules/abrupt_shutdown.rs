use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::inventory::InjectedProxy;
use crate::kube::pod::{self, Container};
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "Pods stop while their Service still sends them requests",
    documentation: "\
A pod is told to stop at the same moment that its endpoint starts to be removed, and proxies
take seconds to follow. Requests sent in between fail.

The fix adds a native `preStop` sleep to each container that has no hook, and lengthens the
grace period by as much. The native sleep needs no `sleep` program in the image.

It is an info, with no fix, where a service mesh's injected proxy may exit before the sleep has
ended, and where a sleep that you chose is too short for a cloud load balancer.",
    checks: &[
        Check::Workload(abrupt_shutdown),
        Check::Workload(insufficient_sleep),
    ],
};

/// The seconds that the application is to have the network after its sleep.
const TIME_TO_STOP: u32 = 10;

fn abrupt_shutdown<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    context.report_on(&context.plan[Part::Shutdown], || {
        let message = match context.workload.services.first() {
            Some(service) => format!("its pods may stop while {service} still sends them requests"),
            None => "its pods do not stop as the policy asks".to_owned(),
        };
        context.report(pod::spec_path().key("containers"), message)
    })
}

fn insufficient_sleep<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let workload = context.workload;
    let sleep_of = |own: &Container| {
        let planned = context.plan.new_sleep(&own.name);
        planned.or_else(|| own.any_sleep_seconds())
    };
    let sleeps = || workload.pod.containers.iter().filter_map(sleep_of);
    let Some((shortest, sleep)) = sleeps().min().zip(sleeps().max()) else {
        return Vec::new();
    };
    let report = |message| {
        let report = context.report(pod::spec_path().key("containers"), message);
        report.severity(Severity::Info)
    };
    let proxy = InjectedProxy::of(workload, context.plan.subject.inventory);
    let proxy = proxy.filter(|proxy| proxy.exits_after < sleep).map(|proxy| {
        report(format!(
            "unless it is a native sidecar, {}'s proxy exits first, {} s into a sleep of {sleep} s",
            proxy.mesh(),
            proxy.exits_after
        ))
        .advise(format!("give its pods the annotation `{}`", proxy.annotation(sleep.saturating_add(TIME_TO_STOP))))
    });
    let balancer = workload
        .routing
        .load_balancer
        .filter(|(own, _)| own.delay() > shortest);
    let balancer = balancer.map(|(balancer, router)| {
let delay = balancer.delay();
let is_the_policys = |own: &Container| sleep_of(own) == Some(shortest) && context.plan.new_sleep(&own.name).is_some();
let step = if workload.pod.containers.iter().any(is_the_policys) {
format!("set `shutdown.sleepSeconds` to {delay} for it in the policy")
} else {
format!("sleep {delay} s in its preStop hook, and add {} s to `terminationGracePeriodSeconds`", delay - shortest)
};
report(format!(
            "{balancer} may go on sending requests after its sleep of {shortest} s"
        ))
        .see(
            router,
            &Path::new(["metadata", "name"]),
            "has pods as its targets",
        )
        .advise(step)
    });
    proxy.into_iter().chain(balancer).collect()
}
