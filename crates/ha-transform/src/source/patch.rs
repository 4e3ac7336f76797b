//! What a patch in a release's post-renderer is about, and which fields it sets. Where the chart is not
//! rendered none is applied: it is enough to keep out of its way.

use kustomize_krm::{Manifests, Resource, Source, Value};

use crate::kube::Count;
use crate::policy::chart_map::keys_of;
use crate::policy::{GROUP, Target};
use crate::report::Part;

/// Stands for a value that cannot be seen. Like any variable, it may be anything.
pub(super) const UNSEEN: &str = "${?}";

const HARMLESS_IN_POD: [&str; 9] = [
    "automountServiceAccountToken",
    "dnsConfig",
    "dnsPolicy",
    "enableServiceLinks",
    "hostUsers",
    "imagePullSecrets",
    "nodeSelector",
    "priorityClassName",
    "securityContext",
];
/// An image is judged by the software that it names.
const HARMLESS_IN_CONTAINER: [&str; 8] = [
    "image",
    "imagePullPolicy",
    "livenessProbe",
    "name",
    "readinessProbe",
    "resources",
    "securityContext",
    "startupProbe",
];

#[derive(Debug)]
pub(crate) struct Patch {
    pub(super) target: Target,
    fields: Vec<Field>,
}

/// A null value removes the field.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(super) path: Vec<String>,
    pub(super) value: Value,
}

impl Patch {
    /// From an item of `patches`: a strategic merge or JSON patch as text, and perhaps a target.
    pub(super) fn read(item: &Value) -> Vec<Self> {
        let text = item.text("patch").unwrap_or_default();
        let target = item.get("target").map(Target::of_patch);
        if let Ok(Value::Sequence(operations)) = Value::parse(Source::new(text)) {
            return vec![Self {
                target: target.unwrap_or_default(),
                fields: operations.iter().filter_map(Field::of_operation).collect(),
            }];
        }
        let mut bodies: Vec<_> = Manifests::parse([Source::new(text)])
            .iter()
            .flat_map(Manifests::resources)
            .map(Resource::value)
            .collect();
        if bodies.is_empty() {
            bodies.extend(Value::parse(Source::new(text)));
        }
        let merge = |body: Value| {
            let own = || {
                let parts = [
                    ("kind", body.get("kind")),
                    ("name", body.at(["metadata", "name"])),
                ];
                Target::of_patch(&Value::mapping(
                    parts
                        .into_iter()
                        .filter_map(|(key, value)| Some((key, value?.clone()))),
                ))
            };
            let target = target.clone().unwrap_or_else(own);
            let mut fields = Field {
                path: Vec::new(),
                value: body,
            }
            .leaves();
            fields.retain(|field| {
                !field.is_under(&["metadata", "name"])
                    && !field.is_under(&["metadata", "namespace"])
            });
            Self { target, fields }
        };
        bodies.into_iter().map(merge).collect()
    }

    /// The parts of a workload's pattern that it sets or affects.
    pub(super) fn parts(&self) -> impl Iterator<Item = Part> {
        self.leaves().flat_map(|leaf| leaf.parts()).copied()
    }

    /// The parts whose own fields it sets.
    pub(super) fn set_parts(&self) -> impl Iterator<Item = Part> {
        self.leaves().filter_map(|leaf| match leaf.parts() {
            [only] if !leaf.is_under(&["metadata"]) => Some(*only),
            _ => None,
        })
    }

    /// The labels that it gives a workload's pods.
    pub(super) fn pod_labels(&self) -> impl Iterator<Item = (String, String)> {
        let labels = self
            .leaves()
            .filter(|leaf| leaf.is_under(&["spec", "template", "metadata", "labels"]));
        labels
            .filter_map(|leaf| Some((leaf.path.get(4)?.clone(), leaf.value.as_text()?.to_owned())))
    }

    pub(super) fn images(&self) -> impl Iterator<Item = String> {
        let images = self
            .leaves()
            .filter(|leaf| leaf.path.last().is_some_and(|key| key == "image"));
        images.filter_map(|leaf| leaf.value.as_text().map(str::to_owned))
    }

    fn leaves(&self) -> impl Iterator<Item = Field> {
        self.fields.iter().flat_map(|field| field.clone().leaves())
    }

    /// The count that it gives a workload, which is only one of those that the file may run at.
    pub(super) fn replicas(&self) -> Option<Count> {
        let field = self
            .fields
            .iter()
            .rfind(|field| field.path == ["spec", "replicas"])?;
        field
            .value
            .read::<Count>()
            .ok()
            .or(Count::parse(UNSEEN))
            .map(Count::under_setter)
    }
}

impl Field {
    fn of_operation(operation: &Value) -> Option<Self> {
        let keys = keys_of(operation.text("path")?, '/').skip(1);
        let value = match operation.text("op")? {
            "remove" => Value::Null,
            _ => operation.get("value").cloned().unwrap_or(UNSEEN.into()),
        };
        let path = keys.map(|key| key.replace("~1", "/").replace("~0", "~"));
        Some(Self {
            path: path.collect(),
            value,
        })
    }

    /// Mappings and containers merge, and anything else is replaced whole.
    pub(super) fn leaves(self) -> Vec<Self> {
        let children: Vec<_> = match self.value {
            Value::Mapping(entries) if !entries.is_empty() => entries.into_entries().collect(),
            Value::Sequence(items)
                if self
                    .path
                    .ends_with(&["spec", "containers"].map(String::from)) =>
            {
                items
                    .into_iter()
                    .map(|item| ("-".to_owned(), item))
                    .collect()
            }
            _ => return vec![self],
        };
        let child = |(key, value)| Self {
            path: [&self.path[..], &[key]].concat(),
            value,
        };
        children
            .into_iter()
            .map(child)
            .flat_map(Self::leaves)
            .collect()
    }

    pub(super) fn is_under(&self, keys: &[&str]) -> bool {
        self.path.len() >= keys.len() && self.path.iter().zip(keys).all(|(own, key)| own == key)
    }

    /// The parts that setting it affects. A field that is not known to be harmless may change
    /// the workload's role, and so affects all.
    fn parts(&self) -> &'static [Part] {
        let path: Vec<_> = self.path.iter().map(String::as_str).collect();
        match path[..] {
            ["metadata", "annotations", key] if key.starts_with(GROUP) => &Part::ALL,
            ["spec", "strategy", "type"] if self.value == "Recreate".into() => &Part::ALL,
            ["apiVersion" | "kind"]
            | ["metadata", "labels" | "annotations", ..]
            | [
                "spec",
                "minReadySeconds" | "progressDeadlineSeconds" | "revisionHistoryLimit",
            ]
            | ["spec", "template", "metadata", ..] => &[],
            ["metadata", "name" | "namespace"] => &[Part::Budget],
            ["spec", "replicas"] => &[Part::Replicas],
            ["spec", "selector", ..] => &[Part::Spread, Part::Budget],
            ["spec", "strategy", ..] => &[Part::Rollout],
            ["spec", "template", "spec", ref in_pod @ ..] => parts_of_pod(in_pod),
            _ => &Part::ALL,
        }
    }
}

fn parts_of_pod(path: &[&str]) -> &'static [Part] {
    match path {
        [key, ..] if HARMLESS_IN_POD.contains(key) => &[],
        ["containers", _, key, ..] if HARMLESS_IN_CONTAINER.contains(key) => &[],
        ["affinity", "nodeAffinity" | "podAffinity", ..] => &[],
        [
            "affinity",
            "podAntiAffinity",
            "preferredDuringSchedulingIgnoredDuringExecution",
            ..,
        ]
        | ["topologySpreadConstraints", ..] => &[Part::Spread],
        ["affinity", ..] => &[Part::Replicas, Part::Spread, Part::Rollout],
        ["containers", _, "lifecycle", ..] | ["terminationGracePeriodSeconds"] => &[Part::Shutdown],
        ["tolerations", ..] => &[Part::Failover],
        _ => &Part::ALL,
    }
}
