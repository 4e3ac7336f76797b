use kustomize_krm::{Path, Resource, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::inventory::brings_requests;
use crate::kube::{Selector, WorkloadKind};
use crate::software::{SIGNS, words};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A Service sends clients to pods that are not Ready",
    documentation: "\
With `publishNotReadyAddresses`, a pod gets requests from the moment that it has an address until it is gone, so
every restart refuses some. The field is for a headless Service, by which members find each other.

Remove it, and give the members a headless Service of their own. It is an info where the Service's name or its
ports suggest that only members use it. Nothing is said of a Service for one member.",
    checks: &[Check::Workload(unready_endpoints)],
};

const FIELD: [&str; 2] = ["spec", "publishNotReadyAddresses"];

fn unready_endpoints<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (workload, scale) = (context.workload, &context.plan.scale);
    // With no other pod to go to, requests fail either way.
    let surges = workload.kind != WorkloadKind::StatefulSet && context.plan.rolling().is_some();
    if scale.is_zero() || !(scale.may_run_several() || surges) {
        return Vec::new();
    }
    let is_for_one = |service: Resource<'_>| {
        Selector::of_labels(
            service
                .get(&["spec", "selector"])
                .read()
                .unwrap_or_default(),
        )
        .picks_members()
    };
    let services = workload.services.iter().copied().filter(|service| {
        service.text(&FIELD).is_some()
            && service.get(&FIELD).read() == Ok(true)
            && service.text(&["spec", "clusterIP"]) != Some("None")
            && !is_for_one(*service)
            && brings_requests(*service, &workload.pod)
    });
    let reports = services.map(|service| {
        let message = format!(
            "it publishes the pods of {} while they start and stop",
            workload.resource
        );
        let message = format!("{message}, so each restart refuses requests");
        let report = Report::new(service, Path::new(FIELD), message);
        if is_for_members(service) {
            report
                .advise(
                    "remove `publishNotReadyAddresses`, unless only the members use this Service",
                )
                .severity(Severity::Info)
        } else {
            report
                .advise("remove `publishNotReadyAddresses`, and keep it only on a headless Service")
        }
    });
    reports.collect()
}

fn is_for_members(service: Resource<'_>) -> bool {
    let is_it = |name: &str| {
        words(name)
            .iter()
            .any(|word| SIGNS.member_service_names.contains(word))
    };
    let ports = service.get(&["spec", "ports"]);
    let mut names = ports
        .items()
        .iter()
        .map(|port| port.text("name").unwrap_or_default());
    is_it(service.name().rsplit('-').next().unwrap_or_default())
        || (!ports.items().is_empty() && names.all(is_it))
}
