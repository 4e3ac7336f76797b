use kustomize_krm::{Path, Resource, Severity, Value};

use super::{Check, Definition, Report, WorkloadContext};
use crate::inventory::{Autoscaler, AutoscalerKind, PodSet};
use crate::kube::{CPU, MEMORY, may_share_namespace, pod};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "An autoscaler cannot compute utilisation, because a container has no request",
    documentation: "\
Utilisation is a share of the request. If one container or native sidecar lacks it, the metric fails for the
whole pod. The autoscaler then never scales down, and scales up only by its other metrics.

A limit, the pod's own `resources`, a LimitRange or a VerticalPodAutoscaler in the input supplies a request. If
something else in your cluster does, say so with `cluster.requestFloor`. A container that a mesh injects is
seen only in a running cluster.",
    checks: &[Check::Workload(autoscaler_without_requests)],
};

/// A resource whose utilisation is measured.
struct Metric {
    resource: String,
    /// The only one that counts, if it is not the whole pod.
    container: Option<String>,
}

fn autoscaler_without_requests<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let workload = context.workload;
    let Some(autoscaler) = workload
        .autoscalers
        .first()
        .filter(|_| workload.declaration.shows_whole_pod())
    else {
        return Vec::new();
    };
    if context.plan.scale.is_zero() || !context.plan.pin.intents().is_empty() {
        return Vec::new();
    }
    let admitted = context
        .plan
        .subject
        .inventory
        .running
        .pods_of(workload.resource)
        .and_then(PodSet::newest);
    let pod = match admitted {
        Some(pod) => pod.get(&["spec"]),
        None => workload.resource.get(&["spec", "template", "spec"]),
    };
    let report = metrics(autoscaler).into_iter().find_map(|metric| {
        let container = lacking(&pod, &metric)?;
        (admitted.is_some() || !is_supplied(context, &metric.resource)).then_some(())?;
        let (resource, scaler) = (metric.resource, workload.name_for(autoscaler.resource));
        let own = workload
            .pod
            .running()
            .find(|(_, own)| own.name == container);
        let field = own.map_or(pod::spec_path(), |(field, _)| field.key("resources"));
        let message = format!(
            "`{container}` has no {resource} request, so {scaler} cannot compute utilisation"
        );
        let report = context.report(field, message).see(
            autoscaler.resource,
            &Path::new(["spec"]),
            format!("scales by {resource}"),
        );
        let containers = metric
            .container
            .map_or("every container", |_| "that container");
        Some(report.advise(format!(
            "give {containers} a {resource} request, or scale by `AverageValue`"
        )))
    });
    report.into_iter().collect()
}

fn metrics(autoscaler: &Autoscaler<'_>) -> Vec<Metric> {
    let spec = autoscaler.resource.get(&["spec"]);
    let metric = |resource: &str, container: Option<&str>| Metric {
        resource: resource.to_owned(),
        container: container.filter(|own| !own.is_empty()).map(str::to_owned),
    };
    let of_metric = |item: &Value| {
        let source = item.get("resource").or(item.get("containerResource"))?;
        source
            .at(["target", "averageUtilization"])
            .or(source.get("targetAverageUtilization"))?;
        let is_absolute = source
            .at(["target", "averageValue"])
            .is_some_and(|own| !own.is_blank());
        Some(metric(source.text("name")?, source.text("container"))).filter(|_| !is_absolute)
    };
    let of_trigger = |item: &Value| {
        let setting = |key| item.at(["metadata", key])?.as_text();
        let resource = item
            .text("type")
            .filter(|own| [CPU, MEMORY].contains(own))?;
        (setting("type").or(item.text("metricType")) == Some("Utilization"))
            .then(|| metric(resource, setting("containerName")))
    };
    match (autoscaler.kind, spec.list("metrics")) {
        (AutoscalerKind::Horizontal, []) => vec![metric(CPU, None)],
        (AutoscalerKind::Horizontal, all) => all.iter().filter_map(of_metric).collect(),
        (AutoscalerKind::Keda, _) => spec
            .list("triggers")
            .iter()
            .filter_map(of_trigger)
            .collect(),
        _ => Vec::new(),
    }
}

/// The name of a container that counts, and states neither a request nor a limit.
fn lacking<'p>(pod: &'p Value, metric: &Metric) -> Option<&'p str> {
    let states = |holder: &Value| {
        let amounts =
            ["requests", "limits"].map(|side| holder.at(["resources", side, &metric.resource]));
        amounts
            .into_iter()
            .flatten()
            .any(|own| own.as_text().is_some())
    };
    if metric.container.is_none() && states(pod) {
        return None;
    }
    let sidecars = pod
        .list("initContainers")
        .iter()
        .filter(|own| own.text("restartPolicy") == Some("Always"));
    let running = pod.list("containers").iter().chain(sidecars);
    let mut names = running
        .filter(|own| !states(own))
        .filter_map(|own| own.text("name"));
    names.find(|name| metric.container.as_ref().is_none_or(|only| only == name))
}

fn is_supplied(context: &WorkloadContext<'_, '_>, resource: &str) -> bool {
    let (workload, subject) = (context.workload, &context.plan.subject);
    let inventory = subject.inventory;
    let has_default = |range: Resource<'_>| {
        let limits = range.get(&["spec", "limits"]);
        let mut items = limits
            .items()
            .iter()
            .filter(|own| own.text("type") == Some("Container"));
        // The API server fills each of these in from another.
        items.any(|item| {
            ["defaultRequest", "default", "max", "min"]
                .iter()
                .any(|key| item.at([key, resource]).is_some())
        })
    };
    let mut ranges = inventory
        .all("", "LimitRange")
        .filter(|own| may_share_namespace(own.namespace(), workload.resource.namespace()));
    subject
        .settings
        .policy
        .request_floor()
        .get(resource)
        .is_some()
        || ranges.any(has_default)
        || workload.resizer.is_some()
}
