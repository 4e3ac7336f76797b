//! What a chart renders with some values.

use std::collections::{BTreeMap, BTreeSet};

use kustomize_krm::{Manifests, Source, Value, is_namespaced};

use crate::kube::{Label, Selector, WorkloadKind};

const RUN_PODS: [&str; 6] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "Job",
    "Rollout",
    "StatefulSet",
];
pub(super) const BUDGET: &str = "PodDisruptionBudget";
/// Each kind of autoscaler, with the key of its floor.
pub(super) const AUTOSCALERS: [(&str, &str); 2] = [
    ("HorizontalPodAutoscaler", "minReplicas"),
    ("ScaledObject", "minReplicaCount"),
];

#[derive(Default)]
pub(in crate::run) struct Render {
    /// Each with its namespace.
    pub(in crate::run) objects: Vec<Value>,
    /// Its Deployments, StatefulSets and Rollouts.
    pub(super) workloads: Vec<Id>,
    /// Those that give a key twice, which Helm lets pass and kustomize does not.
    pub(in crate::run) ambiguous: BTreeSet<Id>,
}

/// An object's kind, namespace and name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::run) struct Id([String; 3]);

impl Id {
    pub(super) fn of(object: &Value) -> Self {
        Self(Self::parts(object).map(str::to_owned))
    }

    fn parts(object: &Value) -> [&str; 3] {
        [
            text(object, &["kind"]),
            namespace_of(object),
            name_of(object),
        ]
    }

    pub(super) fn is(&self, object: &Value) -> bool {
        self.0 == Self::parts(object)
    }

    pub(super) fn name(&self) -> &str {
        &self.0[2]
    }
}

impl Render {
    pub(super) fn parse(text: &str, namespace: &str) -> Result<Self, String> {
        let manifests = Manifests::parse([Source::new(text)]);
        let manifests =
            manifests.map_err(|error| format!("its render is not YAML: {}", error.message))?;
        let mut render = Self::default();
        for resource in manifests.resources().filter(|own| !own.is_local_config()) {
            let mut object = resource.value();
            if is_namespaced(resource.kind()) && namespace_of(&object).is_empty() {
                object.set(["metadata", "namespace"], namespace.into());
            }
            render
                .workloads
                .extend(WorkloadKind::of(resource).map(|_| Id::of(&object)));
            render
                .ambiguous
                .extend(resource.check_unambiguous().err().map(|_| Id::of(&object)));
            sort_selector(&mut object);
            render.objects.push(object);
        }
        Ok(render)
    }

    pub(super) fn get(&self, id: &Id) -> Option<&Value> {
        self.objects.iter().find(|own| id.is(own))
    }

    pub(in crate::run) fn of_kind<'a>(
        &'a self,
        kinds: &'a [&str],
    ) -> impl Iterator<Item = &'a Value> {
        self.objects
            .iter()
            .filter(|own| kinds.contains(&text(own, &["kind"])))
    }

    pub(super) fn pod_runners(&self) -> impl Iterator<Item = &Value> {
        self.of_kind(&RUN_PODS)
    }

    pub(in crate::run) fn budgets_of<'a>(
        &'a self,
        workload: &'a Value,
    ) -> impl Iterator<Item = &'a Value> {
        self.of_kind(&[BUDGET])
            .filter(|own| protects(own, workload))
    }

    /// Each with the key of its floor.
    pub(super) fn autoscalers_of<'a>(
        &'a self,
        workload: &'a Value,
    ) -> impl Iterator<Item = (&'a Value, &'static str)> {
        self.objects.iter().filter_map(|own| {
            let (_, floor) = AUTOSCALERS
                .iter()
                .find(|(kind, _)| own.text("kind") == Some(kind))?;
            let target = own.at(["spec", "scaleTargetRef"])?;
            let named = [
                target.text("kind").unwrap_or("Deployment"),
                namespace_of(own),
                target.text("name")?,
            ];
            (named == Id::parts(workload)).then_some((own, *floor))
        })
    }

    /// The name of a container with no image, as a patch adds for one that the chart no longer has.
    pub(super) fn container_without_image(&self) -> Option<String> {
        let lists = self
            .pod_runners()
            .filter_map(|own| own.at(["spec", "template", "spec", "containers"]));
        let bare = lists
            .flat_map(Value::items)
            .find(|own| own.get("image").is_none())?;
        Some(text(bare, &["name"]).to_owned())
    }

    pub(super) fn is_autoscaled(&self, id: &Id) -> bool {
        self.get(id)
            .is_some_and(|own| self.autoscalers_of(own).next().is_some())
    }

    /// The fewest pods that a workload runs: its autoscaler's floor, or else its count.
    pub(super) fn floor_of(&self, id: &Id) -> Option<u32> {
        let workload = self.get(id)?;
        let stated = match self.autoscalers_of(workload).next() {
            Some((autoscaler, key)) => autoscaler.at(["spec", key]),
            None => workload.at(["spec", "replicas"]),
        };
        stated
            .and_then(Value::as_text)
            .map_or(Some(1), |own| own.parse().ok())
    }
}

/// What has the pod template in its `spec`. For a CronJob that is the template of its Jobs.
pub(super) fn with_template(object: &Value) -> &Value {
    object.at(["spec", "jobTemplate"]).unwrap_or(object)
}

pub(in crate::run) fn protects(budget: &Value, workload: &Value) -> bool {
    let selector = budget
        .at(["spec", "selector"])
        .filter(|own| **own != Value::Null);
    namespace_of(budget) == namespace_of(workload)
        && selector.is_some_and(|own| selects(own, workload))
}

/// Whether a label selector picks the object's pods.
pub(in crate::run) fn selects(selector: &Value, object: &Value) -> bool {
    let labels = with_template(object).at(["spec", "template", "metadata", "labels"]);
    let label = |key: &str| {
        labels
            .and_then(|own| own.text(key))
            .map_or(Label::Absent, Label::Is)
    };
    selector
        .read::<Selector>()
        .is_ok_and(|own| own.matches(label))
}

/// The ways to the fields in which two values differ. A blank field is as good as none.
pub(in crate::run) fn differences(a: &Value, b: &Value) -> BTreeSet<String> {
    fn add(a: &Value, b: &Value, way: &str, all: &mut BTreeSet<String>) {
        let is_mapping = |own: &Value| own.is_blank() || own.as_mapping().is_some();
        if a == b || is_respelled(a, b) {
        } else if is_mapping(a) && is_mapping(b) {
            let keys: BTreeSet<_> = a.entries().chain(b.entries()).map(|(key, _)| key).collect();
            for key in keys {
                let [a, b] = [a, b].map(|own| own.get(key).unwrap_or(&Value::Null));
                add(a, b, &format!("{way}/{key}"), all);
            }
        } else if !a.items().is_empty() && a.items().len() == b.items().len() {
            let pairs = a.items().iter().zip(b.items()).enumerate();
            pairs.for_each(|(index, (a, b))| add(a, b, &format!("{way}/{index}"), all));
        } else {
            all.insert(way.to_owned());
        }
    }
    let mut all = BTreeSet::new();
    add(a, b, "", &mut all);
    all
}

/// Whether they differ only as kustomize may write the same.
fn is_respelled(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.trim_end() == b.trim_end(),
        (Value::Literal(_), Value::Literal(_)) => {
            let [a, b] = [a, b].map(|own| serde_json::to_value(own).unwrap_or_default());
            a == b || (a.is_number() && a.as_f64() == b.as_f64())
        }
        _ => a.is_blank() && b.is_blank(),
    }
}

/// A post-renderer sorts them, and what is written from a selector must not depend on having one.
fn sort_selector(workload: &mut Value) {
    const LABELS: [&str; 3] = ["spec", "selector", "matchLabels"];
    if let Some(labels) = workload.at(LABELS).and_then(Value::as_mapping) {
        let sorted: BTreeMap<_, _> = labels.iter().map(|(key, own)| (key, own.clone())).collect();
        let sorted = Value::mapping(sorted);
        workload.set(LABELS, sorted);
    }
}

/// Empty if it is missing.
pub(in crate::run) fn text<'v>(value: &'v Value, keys: &[&str]) -> &'v str {
    value
        .at(keys.iter().copied())
        .and_then(Value::as_text)
        .unwrap_or_default()
}

pub(in crate::run) fn name_of(object: &Value) -> &str {
    text(object, &["metadata", "name"])
}

pub(super) fn namespace_of(object: &Value) -> &str {
    text(object, &["metadata", "namespace"])
}
