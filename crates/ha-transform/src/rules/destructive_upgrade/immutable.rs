//! Changes that the API rejects, and that people then force by deleting the object.
//! No value is quoted, since one may be a Secret's.

use kustomize_krm::{Path, Resource, Severity, Value};

use crate::inventory::Upgrade;
use crate::kube::{Quantity, Selector};
use crate::rules::{InputContext, Report};

/// What a missing field stands for.
#[derive(Clone, Copy)]
enum Missing {
    Empty,
    Default(&'static str),
    /// The cluster fills it in, so nothing can be said.
    Assigned,
}

const FIELDS: &[(&str, &[&str], Missing)] = &[
    ("Deployment", &["spec", "selector"], Missing::Empty),
    ("DaemonSet", &["spec", "selector"], Missing::Empty),
    ("StatefulSet", &["spec", "selector"], Missing::Empty),
    ("StatefulSet", &["spec", "serviceName"], Missing::Empty),
    (
        "StatefulSet",
        &["spec", "podManagementPolicy"],
        Missing::Default("OrderedReady"),
    ),
    (
        "StatefulSet",
        &["spec", "volumeClaimTemplates"],
        Missing::Empty,
    ),
    (
        "PersistentVolumeClaim",
        &["spec", "accessModes"],
        Missing::Empty,
    ),
    (
        "PersistentVolumeClaim",
        &["spec", "storageClassName"],
        Missing::Assigned,
    ),
    (
        "PersistentVolumeClaim",
        &["spec", "volumeName"],
        Missing::Assigned,
    ),
    (
        "PersistentVolumeClaim",
        &["spec", "volumeMode"],
        Missing::Default("Filesystem"),
    ),
    (
        "PersistentVolume",
        &["spec", "csi", "volumeHandle"],
        Missing::Empty,
    ),
    (
        "PersistentVolume",
        &["spec", "hostPath", "path"],
        Missing::Empty,
    ),
    (
        "PersistentVolume",
        &["spec", "local", "path"],
        Missing::Empty,
    ),
    ("PersistentVolume", &["spec", "nfs", "path"], Missing::Empty),
    (
        "PersistentVolume",
        &["spec", "nfs", "server"],
        Missing::Empty,
    ),
    ("StorageClass", &["provisioner"], Missing::Empty),
    ("StorageClass", &["parameters"], Missing::Empty),
    (
        "StorageClass",
        &["reclaimPolicy"],
        Missing::Default("Delete"),
    ),
    (
        "StorageClass",
        &["volumeBindingMode"],
        Missing::Default("Immediate"),
    ),
    ("Service", &["spec", "clusterIP"], Missing::Assigned),
    ("RoleBinding", &["roleRef", "name"], Missing::Empty),
    ("ClusterRoleBinding", &["roleRef", "name"], Missing::Empty),
    ("Secret", &["type"], Missing::Default("Opaque")),
];
const SIZE: [&str; 4] = ["spec", "resources", "requests", "storage"];

pub(super) fn immutable_fields<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let Some(Upgrade { live, next }) = input.upgrade else {
        return Vec::new();
    };
    let lasting = next
        .resources
        .iter()
        .filter(|new| new.annotation("helm.sh/hook").is_none());
    let pairs = lasting.filter_map(|&new| Some((live.counterpart(new)?, new)));
    let reports = pairs.flat_map(|(old, new)| {
        changes(old, new).into_iter().map(move |(keys, fault)| {
            let field = Path::new(keys.iter().copied());
            Report::new(
                new,
                field.clone(),
                format!("`{field}` {fault}, so the API rejects the upgrade"),
            )
            .see(old, &field, "what is live")
            .advise("keep the live value; forcing the change deletes the object first")
            .severity(Severity::Warning)
        })
    });
    reports.collect()
}

fn changes(old: Resource<'_>, new: Resource<'_>) -> Vec<(&'static [&'static str], &'static str)> {
    let is_changed = |keys: &[&str], missing| {
        let [old, new] =
            [old, new].map(
                |resource| match (normalized(resource.get(keys), keys), missing) {
                    (value, Missing::Default(default)) if value.is_blank() => Some(default.into()),
                    (value, Missing::Assigned) if value.is_blank() => None,
                    (value, _) => Some(if value.is_blank() { Value::Null } else { value }),
                },
            );
        old.zip(new).is_some_and(|(old, new)| old != new)
    };
    let is_immutable = old.get(&["immutable"]).read() == Ok(true);
    let frozen: [&'static [&'static str]; 3] = [&["data"], &["binaryData"], &["stringData"]];
    let frozen = frozen
        .into_iter()
        .filter(|_| is_immutable && !new.has(&["sops"]))
        .map(|keys| (keys, Missing::Assigned));
    let listed = FIELDS
        .iter()
        .filter(|(kind, ..)| *kind == new.kind())
        .map(|&(_, keys, missing)| (keys, missing));
    let differing = listed
        .chain(frozen)
        .filter(|(keys, missing)| is_changed(keys, *missing));
    let mut changes: Vec<_> = differing
        .map(|(keys, _)| (keys, "cannot be changed"))
        .collect();

    let [was, is] = [old, new].map(|claim| claim.get(&SIZE).read::<Quantity>().ok());
    if new.kind() == "PersistentVolumeClaim" && is.is_some() && is < was {
        changes.push((&SIZE, "cannot shrink"));
    }
    if is_immutable && new.get(&["immutable"]).read() != Ok(true) && !new.has(&["sops"]) {
        changes.push((&["immutable"], "cannot be changed"));
    }
    let is_headless = |service: Resource<'_>| service.text(&["spec", "clusterIP"]) == Some("None");
    let was_assigned =
        !old.has(&["spec", "clusterIP"]) && old.text(&["spec", "type"]) != Some("ExternalName");
    if new.kind() == "Service" && is_headless(new) && was_assigned {
        changes.push((&["spec", "clusterIP"], "cannot be changed"));
    }
    changes
}

/// The value without the differences that the API ignores: spelling, and its own defaults.
fn normalized(value: Value, keys: &[&str]) -> Value {
    let of_template = |template: &Value| {
        let at = |keys: &[&str]| {
            template
                .at(keys.iter().copied())
                .cloned()
                .unwrap_or_default()
        };
        let size = format!("{:?}", at(&SIZE).read::<Quantity>().ok());
        let stated = |keys: &[&str]| Some(at(keys)).filter(|value| !value.is_blank());
        Value::from(vec![
            at(&["metadata", "name"]),
            stated(&["metadata", "labels"]).unwrap_or_default(),
            stated(&["metadata", "annotations"]).unwrap_or_default(),
            stated(&["spec", "selector"]).unwrap_or_default(),
            stated(&["spec", "volumeMode"]).unwrap_or("Filesystem".into()),
            at(&["spec", "accessModes"]),
            at(&["spec", "storageClassName"]),
            size.into(),
        ])
    };
    match keys.last() {
        Some(&"selector") => value
            .read::<Selector>()
            .map_or(value, |selector| selector.to_value()),
        Some(&"volumeClaimTemplates") => {
            Value::Sequence(value.items().iter().map(of_template).collect())
        }
        _ => value,
    }
}
