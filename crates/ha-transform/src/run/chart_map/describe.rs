//! What the experiments showed of one workload, as an item of its chart's map.

use std::collections::BTreeMap;

use kustomize_krm::{FieldError, Value};

use super::discovery::{Discovered, Discovery};
use super::prober;
use crate::policy::chart_map::{ChartField, MappedRole, Traffic, WorkloadMap};
use crate::report::Role;
use crate::run::charts::{Render, name_of, selects, text};

/// The workload's map, still with the names that it was rendered with.
pub(super) fn workload(
    plain: &Value,
    discovery: &Discovery,
    found: &Discovered,
) -> Result<WorkloadMap, FieldError> {
    let name = name_of(plain);
    let scaled = prober::workload(&discovery.scaled, name).unwrap_or(plain);
    let selector = plain
        .at(["spec", "selector", "matchLabels"])
        .unwrap_or(&Value::Null);
    let explanation = found.explanation.as_ref();
    let role = explanation.and_then(|own| mapped_role(own.role));
    let containers = plain.at(["spec", "template", "spec", "containers"]);
    let companions = found
        .companion
        .iter()
        .map(|key| (key.clone().into(), true.into()));
    Ok(WorkloadMap {
        name: name.to_owned(),
        kind: plain.get("kind").unwrap_or(&Value::Null).read()?,
        selector: selector.read()?,
        labels: lasting_labels(plain, selector).read()?,
        when: found.when.clone(),
        role,
        because: role.and_then(|_| explanation?.evidence.first().cloned()),
        hold_if: found.hold_if.clone(),
        serves: traffic(&discovery.scaled, scaled),
        containers: containers
            .into_iter()
            .flat_map(Value::items)
            .map(container)
            .collect(),
        defaults: defaults(plain, scaled),
        companions: companions.collect(),
        ..found.map.clone()
    })
}

fn mapped_role(role: Role) -> Option<MappedRole> {
    match role {
        Role::Service => Some(MappedRole::Service),
        Role::Controller => Some(MappedRole::Controller),
        Role::Quorum => Some(MappedRole::Quorum),
        Role::Hold | Role::Singleton => Some(MappedRole::Hold),
        Role::Skip => None,
    }
}

/// Its own count, and the rest as it is rendered at two replicas.
fn defaults(plain: &Value, scaled: &Value) -> BTreeMap<ChartField, Value> {
    let fields = ChartField::written().chain([ChartField::HostNetwork]);
    let all = fields.map(|field| match field {
        ChartField::Replicas => (field, plain),
        _ => (field, scaled),
    });
    let stated = all.filter_map(|(field, workload)| Some((field, read(field, workload)?.clone())));
    let stated = stated.filter(|(_, value)| !value.is_blank() && *value != false.into());
    // A map that lacks these was made before anything was written there, and says nothing of them.
    let no_tolerations = (ChartField::Tolerations, Value::Sequence(Vec::new()));
    [no_tolerations].into_iter().chain(stated).collect()
}

/// The field in a rendered workload. `Lifecycle` is that of the first container.
pub(super) fn read(field: ChartField, workload: &Value) -> Option<&Value> {
    let value = workload.at(field.keys())?;
    match field {
        ChartField::Lifecycle => value.items().first()?.get("lifecycle"),
        _ => Some(value),
    }
}

/// Those of its pods that are neither in the selector nor change with each version.
fn lasting_labels(workload: &Value, selector: &Value) -> Value {
    let labels = workload
        .at(["spec", "template", "metadata", "labels"])
        .and_then(Value::as_mapping)
        .into_iter()
        .flatten();
    let is_lasting = |key: &str| {
        selector.get(key).is_none()
            && !["version", "chart", "managed-by"]
                .iter()
                .any(|word| key.ends_with(word))
    };
    Value::mapping(
        labels
            .filter(|(key, _)| is_lasting(key))
            .map(|(key, value)| (key, value.clone())),
    )
}

/// Only what affects availability, and does not change with each version.
fn container(rendered: &Value) -> Value {
    let image = text(rendered, &["image"]);
    let image = image
        .split('@')
        .next()
        .and_then(|image| image.rsplit('/').next()?.split(':').next())
        .unwrap_or(image);
    let declared = rendered.list("ports").iter();
    let host_ports = declared.filter_map(|port| port.get("hostPort"));
    let ports = Value::Sequence(
        host_ports
            .map(|number| Value::mapping([("hostPort", number.clone())]))
            .collect(),
    );
    let mut container = without_blanks([
        ("name", text(rendered, &["name"]).into()),
        ("image", image.into()),
        ("ports", ports),
    ]);
    if rendered
        .get("readinessProbe")
        .is_some_and(|probe| !probe.is_blank())
    {
        container.set(["readinessProbe"], Value::mapping([]));
    }
    container
}

fn traffic(render: &Render, workload: &Value) -> Option<Traffic> {
    let is_its_own = |service: &&Value| {
        let labels = service
            .at(["spec", "selector"])
            .filter(|own| !own.is_blank());
        labels.is_some_and(|own| selects(&Value::mapping([("matchLabels", own.clone())]), workload))
    };
    let services: Vec<_> = render
        .of_kind(&["Service"])
        .filter(is_its_own)
        .map(name_of)
        .collect();
    let webhooks = render.of_kind(&[
        "ValidatingWebhookConfiguration",
        "MutatingWebhookConfiguration",
    ]);
    let webhooks = webhooks.flat_map(|configuration| configuration.list("webhooks"));
    let called = webhooks
        .filter(|webhook| text(webhook, &["failurePolicy"]) != "Ignore")
        .map(|webhook| text(webhook, &["clientConfig", "service", "name"]));
    let mut called = called.chain(
        render
            .of_kind(&["APIService"])
            .map(|api| text(api, &["spec", "service", "name"])),
    );
    (!services.is_empty()).then(|| {
        if called.any(|service| services.contains(&service)) {
            Traffic::Webhook
        } else {
            Traffic::Service
        }
    })
}

fn without_blanks<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    Value::mapping(entries.into_iter().filter(|(_, value)| !value.is_blank()))
}
