//! The manifests that stand for a workload of a custom resource.
//!
//! The workload has the resource's own type and name, so that targets, autoscalers and messages know
//! it by those, and the `spec` of a Deployment.

use kustomize_krm::Value;

use super::claims::Claim;
use super::outline::Outline;
use crate::kube::pod::Strength;
use crate::kube::{Limit, Selector};
use crate::policy::resource_map::{Field, SecondCopy, Writable};

const CONTAINERS: [&str; 4] = ["spec", "template", "spec", "containers"];
const LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];

/// `head` is the type and the metadata of the resource.
pub(super) fn workload(head: &Value, outline: &Outline) -> Value {
    let mut manifest = head.clone();
    manifest.set(["metadata", "name"], name(head, outline).into());
    for (field, value) in &outline.values {
        let is_elsewhere = match field {
            Field::Replicas => outline.has_autoscaler(),
            Field::MinReplicas
            | Field::MaxReplicas
            | Field::Resources
            | Field::Ports
            | Field::Budget => true,
            _ => false,
        };
        if !is_elsewhere {
            manifest.set(field.keys(), as_count(*field, value));
        }
    }
    manifest.set(["spec", "selector"], outline.selector.to_value());
    for (key, value) in &outline.labels {
        manifest.set(
            LABELS.into_iter().chain([key.as_str()]),
            value.as_str().into(),
        );
    }
    let stated = manifest
        .at(CONTAINERS)
        .map(Value::items)
        .unwrap_or_default();
    let containers = if outline.has_template() {
        stated.to_vec()
    } else {
        containers(stated, outline)
    };
    manifest.set(CONTAINERS, completed(containers, outline));
    add_own_placement(&mut manifest, outline);
    if !outline.claims.is_empty() {
        let templates = outline.claims.iter().map(Claim::template).collect();
        manifest.set(["spec", "volumeClaimTemplates"], Value::Sequence(templates));
    }
    manifest
}

fn name(head: &Value, outline: &Outline) -> String {
    let own = head.at(["metadata", "name"]).and_then(Value::as_text);
    let parts = [own, outline.name.as_deref()].into_iter().flatten();
    parts.collect::<Vec<_>>().join("/")
}

/// A count in an annotation is a string.
fn as_count(field: Field, value: &Value) -> Value {
    match (field, value) {
        (Field::Replicas | Field::MinReplicas | Field::MaxReplicas, Value::String(text)) => {
            Value::plain(text)
        }
        _ => value.clone(),
    }
}

/// The operator's own, and what the author's others take of a node.
fn containers(stated: &[Value], outline: &Outline) -> Vec<Value> {
    let stated_apart = |field| outline.values.get(&field).cloned().unwrap_or_default();
    let own = Value::mapping([
        ("resources", stated_apart(Field::Resources)),
        ("ports", stated_apart(Field::Ports)),
    ]);
    let is_own = |container: &Value| {
        let lookup = outline.map.fields.get(&Field::Resources);
        (lookup.zip(container.text("name"))).is_some_and(|(own, name)| own.passes_through(name))
    };
    let others = stated.iter().filter(|own| !is_own(own)).map(|container| {
        let kept = ["ports", "resources", "volumeMounts"].into_iter();
        Value::mapping(kept.filter_map(|key| Some((key, container.get(key)?.clone()))))
    });
    [own].into_iter().chain(others).collect()
}

/// An operator names and probes them, unless it runs a template just as it is written.
fn completed(mut containers: Vec<Value>, outline: &Outline) -> Value {
    let is_completed = !outline.has_template() || outline.map.copy == Some(SecondCopy::Stateless);
    for (position, container) in containers.iter_mut().enumerate() {
        if container.get("name").is_none() && !outline.can_write(Writable::Shutdown) {
            container.set(["name"], format!("container-{position}").into());
        }
        if is_completed && container.get("readinessProbe").is_none() {
            container.set(["readinessProbe"], Value::mapping([]));
        }
    }
    containers.into()
}

/// Whichever way the operator keeps the pods apart, anti-affinity stands for it.
fn add_own_placement(manifest: &mut Value, outline: &Outline) {
    let members = outline
        .peers
        .as_ref()
        .unwrap_or(&outline.selector)
        .to_value();
    for (key, strength) in outline.map.spread.levels() {
        let term = Value::mapping([
            ("topologyKey", key.into()),
            ("labelSelector", members.clone()),
        ]);
        let (list, item) = match strength {
            Strength::Hard => ("requiredDuringSchedulingIgnoredDuringExecution", term),
            Strength::Soft => (
                "preferredDuringSchedulingIgnoredDuringExecution",
                Value::mapping([("podAffinityTerm", term)]),
            ),
        };
        let keys = [Field::PodAntiAffinity.keys(), vec![list]].concat();
        let stated = manifest.at(keys.iter().copied()).map(Value::items);
        let terms = [stated.unwrap_or_default(), &[item]].concat();
        manifest.set(keys, terms.into());
    }
    let keys = Field::TopologySpreadConstraints.keys();
    let stated = manifest.at(keys.iter().copied()).map(Value::items);
    if let Some(stated) = stated.filter(|_| outline.map.fills_selectors == Some(true)) {
        let filled = stated.iter().cloned().map(|mut constraint| {
            if constraint.get("labelSelector").is_none_or(Value::is_blank) {
                constraint.set(["labelSelector"], outline.selector.to_value());
            }
            constraint
        });
        let filled = Value::Sequence(filled.collect());
        manifest.set(keys, filled);
    }
}

fn beside(head: &Value, [api_version, kind]: [&str; 2], name: &str, spec: Value) -> Value {
    let mut manifest = Value::mapping([("apiVersion", api_version.into()), ("kind", kind.into())]);
    manifest.set(
        ["metadata"],
        head.get("metadata").cloned().unwrap_or_default(),
    );
    manifest.set(["metadata", "name"], name.into());
    manifest.set(["spec"], spec);
    manifest
}

/// For the autoscaler that is built into the resource.
pub(super) fn autoscaler(head: &Value, outline: &Outline) -> Option<Value> {
    outline.has_autoscaler().then_some(())?;
    let name = name(head, outline);
    let target = Value::mapping([
        ("kind", head.get("kind")?.clone()),
        ("name", name.as_str().into()),
    ]);
    let bounds = [
        ("minReplicas", Field::MinReplicas),
        ("maxReplicas", Field::MaxReplicas),
    ];
    let bounds = (bounds.into_iter())
        .filter_map(|(key, field)| Some((key, as_count(field, outline.values.get(&field)?))));
    let spec = Value::mapping(bounds.chain([("scaleTargetRef", target)]));
    Some(beside(
        head,
        ["autoscaling/v2", "HorizontalPodAutoscaler"],
        &name,
        spec,
    ))
}

/// For the operator's own budget, unless that is switched off.
pub(super) fn budget(head: &Value, outline: &Outline) -> Option<Value> {
    let stated = outline.values.get(&Field::Budget).unwrap_or(&Value::Null);
    let limits = (Limit::KEYS.into_iter())
        .filter_map(|key| Some((key, stated.get(key).filter(|own| !own.is_blank())?.clone())));
    let mut spec = Value::mapping(limits);
    if spec.is_blank() {
        let limit = outline.map.budget.as_ref()?.limit()?;
        spec.set([limit.key()], limit.amount().to_value());
    }
    let selector = outline
        .shared_budget()
        .unwrap_or_else(|| outline.selector.clone());
    spec.set(["selector"], selector.to_value());
    let name = name(head, outline).replace('/', "-");
    Some(beside(
        head,
        ["policy/v1", "PodDisruptionBudget"],
        &name,
        spec,
    ))
}

impl Outline {
    /// The selector of the operator's budget, unless that is for this workload alone.
    pub(super) fn shared_budget(&self) -> Option<Selector> {
        let stated = self
            .values
            .get(&Field::Budget)
            .and_then(|own| own.get("selector"));
        stated
            .and_then(|own| own.read().ok()?)
            .or(self.budget_selector.clone())
    }
}
