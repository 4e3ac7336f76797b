use kustomize_krm::{Path, Resource, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::WorkloadKind;
use crate::software::{Process, SoftwareClass, probe_needing_peers};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A quorum cannot start once all its members are down",
    documentation: "\
Its members are Ready only together. With `podManagementPolicy: OrderedReady`, the default, the second is not
started until the first is Ready. Without `publishNotReadyAddresses` on their headless Service, none has a name until
it is Ready. A set that grew one member at a time runs well, until a power cut.

Use `Parallel` and publish the names, or probe only the member itself. This is known of the usual readiness and
startup probes of etcd, ZooKeeper, Consul, NATS, RabbitMQ, CockroachDB, Elasticsearch, Kafka, Redpanda and Typesense.",
    checks: &[Check::Workload(quorum_cold_start)],
};

const PUBLISHES: [&str; 2] = ["spec", "publishNotReadyAddresses"];

fn quorum_cold_start<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (workload, subject) = (context.workload, &context.plan.subject);
    if workload.kind != WorkloadKind::StatefulSet
        || !context.plan.scale.always_runs_several()
        || !workload.declaration.shows_whole_pod()
    {
        return Vec::new();
    }
    let mut voters = subject
        .judgement
        .software
        .iter()
        .filter(|(_, own)| own.class == SoftwareClass::Quorum);
    let found = voters.find_map(|(position, software)| {
        let process = subject.inventory.processes(workload).nth(*position)?;
        let pod = workload.resource.get(&["spec", "template", "spec"]);
        let (key, source) = probe_needing_peers(&process, &pod, *position)?;
        Some((
            &software.name,
            process.field.clone().key(key),
            source,
            process,
        ))
    });
    let Some((name, probe, source, process)) = found else {
        return Vec::new();
    };
    let explained = |report: Report<'m>| {
        report
            .see(workload.resource, &probe, "needs the other members")
            .note(format!("see {source}"))
    };
    let lead = format!(
        "no member of {} ({name}) is Ready without the others",
        workload.resource
    );

    let is_ordered = workload
        .resource
        .text(&["spec", "podManagementPolicy"])
        .is_none_or(|own| ["", "OrderedReady"].contains(&own));
    let ordered = is_ordered.then(|| {
        let message = format!("{lead}, and `OrderedReady` starts the second only once the first is");
        context.report(Path::new(["spec", "podManagementPolicy"]), message)
            .advise("set `podManagementPolicy: Parallel`")
            .note("the field is immutable: delete a running StatefulSet with `--cascade=orphan` first")
    });
    let nameless = unpublished(context).map(|service| {
        let message = format!("{lead}, and this Service gives none a name until it is");
        let report = Report::new(service, Path::new(PUBLISHES), message);
        if uses_names_of(&process, service) {
            report.advise("set `publishNotReadyAddresses: true`")
        } else {
            report
                .advise(
                    "set `publishNotReadyAddresses: true`, unless they find each other otherwise",
                )
                .severity(Severity::Info)
        }
    });
    ordered.into_iter().chain(nameless).map(explained).collect()
}

/// The Service that gives the members their names, unless that or another publishes them all.
fn unpublished<'m>(context: &WorkloadContext<'_, 'm>) -> Option<Resource<'m>> {
    let workload = context.workload;
    let name = workload.resource.text(&["spec", "serviceName"])?;
    let mut services = workload.services.iter().copied();
    services
        .clone()
        .all(|own| own.get(&PUBLISHES).read() != Ok(true))
        .then_some(())?;
    services.find(|own| own.name() == name || own.previous_names().any(|old| old == name))
}

fn uses_names_of(process: &Process<'_>, service: Resource<'_>) -> bool {
    let domain = format!(".{}", service.name());
    let words = process.words.iter().map(|own| own.text.as_str());
    let values = process.variables.iter().filter_map(|own| own.value.seen());
    let mut texts = words
        .chain(values)
        .chain(process.files.iter().map(|own| own.text()));
    texts.any(|own| own.contains(&domain))
}
