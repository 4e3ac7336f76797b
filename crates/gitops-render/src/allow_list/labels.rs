//! `labels`, `commonLabels` and `commonAnnotations`, at the fields of kustomize's default
//! configuration.

use kustomize_krm::Value;

use self::Missing::{Create, Skip};
use super::{Kustomization, Object};
use crate::values::is_true;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Missing {
    Create,
    Skip,
}

/// Kinds, and a path with `/` between its keys that passes through any lists.
type Field = (&'static [&'static str], &'static str, Missing);

const REPLICATED: &[&str] = &["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"];
const SPREAD: &[&str] = &["Deployment", "StatefulSet"];

/// The metadata of templates.
const TEMPLATES: [Field; 4] = [
    (REPLICATED, "spec/template/metadata", Create),
    (
        &["Job", "ReplicationController"],
        "spec/template/metadata",
        Create,
    ),
    (&["CronJob"], "spec/jobTemplate/metadata", Create),
    (
        &["CronJob"],
        "spec/jobTemplate/spec/template/metadata",
        Create,
    ),
];

const SELECTORS: [Field; 12] = [
    (
        &["Service", "ReplicationController"],
        "spec/selector",
        Create,
    ),
    (REPLICATED, "spec/selector/matchLabels", Create),
    (
        &["Job", "PodDisruptionBudget"],
        "spec/selector/matchLabels",
        Skip,
    ),
    (
        &["CronJob"],
        "spec/jobTemplate/spec/selector/matchLabels",
        Skip,
    ),
    (&["NetworkPolicy"], "spec/podSelector/matchLabels", Skip),
    (
        &["NetworkPolicy"],
        "spec/ingress/from/podSelector/matchLabels",
        Skip,
    ),
    (
        &["NetworkPolicy"],
        "spec/egress/to/podSelector/matchLabels",
        Skip,
    ),
    (
        SPREAD,
        "spec/template/spec/topologySpreadConstraints/labelSelector/matchLabels",
        Skip,
    ),
    (
        SPREAD,
        "spec/template/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels",
        Skip,
    ),
    (
        SPREAD,
        "spec/template/spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
        Skip,
    ),
    (
        SPREAD,
        "spec/template/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels",
        Skip,
    ),
    (
        SPREAD,
        "spec/template/spec/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
        Skip,
    ),
];

/// Whether no entry names fields of its own.
pub(super) fn are_plain(kustomization: &Value) -> bool {
    let mut entries = kustomization.list("labels").iter();
    entries.all(|entry| entry.get("fields").is_none_or(Value::is_blank))
}

pub(super) fn apply(kustomization: &Kustomization<'_>, object: &mut Object) {
    for entry in kustomization.value.list("labels") {
        let is_on = |key| is_true(entry, key);
        let pairs = entry.get("pairs").unwrap_or(&Value::Null);
        let replaces = |(key, new)| {
            let own = object.value.at(["metadata", "labels", key]);
            own.is_some_and(|own| own != new)
        };
        // kustomize keeps one value for all the places where an earlier step has put a label, so
        // this may change selectors after all.
        if !is_on("includeSelectors") && pairs.entries().any(replaces) {
            object.doubt(kustomization.name);
        }
        put(&mut object.value, &["metadata", "labels"], Create, pairs);
        if is_on("includeTemplates") || is_on("includeSelectors") {
            put_in_templates(&mut object.value, "labels", pairs);
        }
        if is_on("includeSelectors") {
            put_in_selectors(&mut object.value, pairs);
        }
    }
    let object = &mut object.value;
    if let Some(pairs) = kustomization.value.get("commonLabels") {
        put(object, &["metadata", "labels"], Create, pairs);
        put_in_templates(object, "labels", pairs);
        put_in_selectors(object, pairs);
    }
    if let Some(pairs) = kustomization.value.get("commonAnnotations") {
        put(object, &["metadata", "annotations"], Create, pairs);
        put_in_templates(object, "annotations", pairs);
    }
}

fn put_in_templates(object: &mut Value, map: &str, pairs: &Value) {
    for (mut keys, missing) in fields_of(object, &TEMPLATES) {
        keys.push(map);
        put(object, &keys, missing, pairs);
    }
    let claims = object.at(["spec", "volumeClaimTemplates"]);
    if map == "labels" && claims.is_some_and(|claims| !claims.is_blank()) {
        let keys = ["spec", "volumeClaimTemplates", "metadata", map];
        put(object, &keys, Create, pairs);
    }
}

fn put_in_selectors(object: &mut Value, pairs: &Value) {
    for (keys, missing) in fields_of(object, &SELECTORS) {
        put(object, &keys, missing, pairs);
    }
}

fn fields_of<'k>(object: &Value, fields: &[Field]) -> Vec<(Vec<&'k str>, Missing)> {
    let kind = object.text("kind").unwrap_or_default();
    let own = fields.iter().filter(|(kinds, ..)| kinds.contains(&kind));
    own.map(|(_, path, missing)| (path.split('/').collect(), *missing))
        .collect()
}

fn put(value: &mut Value, keys: &[&str], missing: Missing, pairs: &Value) {
    if pairs.is_blank() || (*value == Value::Null && missing == Skip) {
        return;
    }
    match (value, keys) {
        (Value::Sequence(items), _) => {
            for item in items {
                put(item, keys, missing, pairs);
            }
        }
        (value, []) => value.merge(pairs.clone()),
        (value, [key, rest @ ..]) => {
            if missing == Create && value.get(key).is_none() {
                value.set([*key], Value::Null);
            }
            if let Some(child) = value.get_mut(key) {
                put(child, rest, missing, pairs);
            }
        }
    }
}
