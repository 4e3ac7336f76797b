//! The manifests of the resources that a run generates.

use kustomize_krm::{Resource, Value};

use crate::inventory::Workload;
use crate::kube::network_policy::Direction;
use crate::plan::{NewBudget, PeerPolicy};
use crate::policy::GENERATED_FOR;
use crate::record::{Draft, ManagedField};

pub(super) fn budget(workload: &Workload<'_>, budget: &NewBudget) -> Value {
    let spec = [
        Some((budget.limit.key(), budget.limit.amount().to_value())),
        budget
            .evicts_unhealthy
            .then(|| ("unhealthyPodEvictionPolicy", "AlwaysAllow".into())),
        Some(("selector", budget.selector.to_value())),
    ];
    let existing = workload
        .generated_budget
        .as_ref()
        .map(|budget| budget.resource);
    let head = head(
        workload,
        ["policy/v1", "PodDisruptionBudget"],
        &workload.budget_name,
        existing,
    );
    marked(
        workload,
        head,
        ManagedField::BudgetSpec,
        Value::mapping(spec.into_iter().flatten()),
    )
}

pub(super) fn peer_policy(workload: &Workload<'_>, policy: &PeerPolicy) -> Value {
    marked(
        workload,
        peer_head(workload, workload.peer_policy),
        ManagedField::PeerSpec,
        peer_spec(policy),
    )
}

/// The peer policy on one line, for a person to add as their own.
pub(crate) fn peer_policy_by_hand(workload: &Workload<'_>, policy: &PeerPolicy) -> String {
    let mut manifest = peer_head(workload, None);
    manifest.set(["spec"], peer_spec(policy));
    serde_json::to_string(&manifest).unwrap_or_default()
}

fn peer_head(workload: &Workload<'_>, existing: Option<Resource<'_>>) -> Value {
    head(
        workload,
        ["networking.k8s.io/v1", "NetworkPolicy"],
        &workload.peer_policy_name,
        existing,
    )
}

fn peer_spec(policy: &PeerPolicy) -> Value {
    let ports = policy.ports.iter().map(|port| {
        Value::mapping([
            ("port", port.number.into()),
            ("protocol", port.protocol.as_str().into()),
        ])
    });
    let ports = Value::Sequence(ports.collect());
    let members = Value::from(vec![Value::mapping([(
        "podSelector",
        policy.selector.to_value(),
    )])]);
    let rules = policy.directions.iter().map(|direction| {
        let (key, peers) = match direction {
            Direction::Ingress => ("ingress", "from"),
            Direction::Egress => ("egress", "to"),
        };
        (
            key,
            vec![Value::mapping([
                (peers, members.clone()),
                ("ports", ports.clone()),
            ])]
            .into(),
        )
    });
    let types = policy
        .directions
        .iter()
        .map(|direction| direction.to_string().into());
    let head = [
        ("podSelector", policy.selector.to_value()),
        ("policyTypes", Value::Sequence(types.collect())),
    ];
    Value::mapping(head.into_iter().chain(rules))
}

/// It has the workload's labels, so that whatever applies by label takes it along. An `existing`
/// resource keeps all that people and tools have added outside its `spec`.
fn head(
    workload: &Workload<'_>,
    [api_version, kind]: [&str; 2],
    name: &str,
    existing: Option<Resource<'_>>,
) -> Value {
    // A kustomization's namespace is not written down, but a release's target is.
    let is_at_home = workload.resource.namespace() == workload.declaration.written().namespace();
    let holder = if is_at_home {
        workload.declaration.written()
    } else {
        workload.resource
    };
    let namespace = holder
        .stated_namespace()
        .map(|namespace| ("namespace", namespace.into()));
    let fresh = || {
        let metadata = [("name", name.into())].into_iter().chain(namespace);
        Value::mapping([
            ("apiVersion", api_version.into()),
            ("kind", kind.into()),
            ("metadata", Value::mapping(metadata)),
        ])
    };
    let mut head = existing.map_or_else(fresh, Resource::value);
    if let Some(entries) = head.as_mapping_mut() {
        entries.remove("spec");
    }
    // A label that a build adds is that build's to give or withhold.
    let written = workload.declaration.written();
    let is_own = |key| {
        written
            .origin()
            .is_none_or(|own| own.has(&["metadata", "labels", key]))
    };
    let labels = written.get(&["metadata", "labels"]);
    for (key, value) in labels.entries().filter(|(key, _)| is_own(key)) {
        head.set(["metadata", "labels", key], value.clone());
    }
    head
}

fn marked(workload: &Workload<'_>, head: Value, field: ManagedField, spec: Value) -> Value {
    let mark = earlier_mark(workload, &head).unwrap_or_else(|| workload.owner_mark());
    let mut draft = Draft::new(head, &workload.selector);
    draft.annotate(GENERATED_FOR, mark);
    draft.set(field, Some(spec));
    draft.into_value()
}

/// A finished build has given both names its prefix, and the mark none. That makes nothing stale.
fn earlier_mark(workload: &Workload<'_>, head: &Value) -> Option<String> {
    let mark = head
        .at(["metadata", "annotations", GENERATED_FOR])?
        .as_text()?;
    let (kind, name) = mark.rsplit_once('/')?;
    let present = workload.owner_mark();
    let (present_kind, present_name) = present.rsplit_once('/')?;
    let (prefix, suffix) = present_name.split_once(name)?;
    let own = head.at(["metadata", "name"])?.as_text()?;
    let is_finished = workload.resource.previous_names().next().is_none();
    (is_finished && kind == present_kind && own.starts_with(prefix) && own.ends_with(suffix))
        .then(|| mark.to_owned())
}
