//! Strategic merge and JSON patches, in each way that a kustomization can list and aim them.

use serde_json::{Value, json};

use super::layer::{Layer, Step, Workload};
use super::plain::LOCAL_DATABASE;
use super::{Draft, app, yaml};

const POD: &str = "/spec/template/spec";

pub(super) const STEPS: &[Step] = &[
    merge,
    merge,
    merge,
    merge,
    operations,
    operations,
    operations,
    without_kind,
    on_a_written_field,
    on_a_companion,
    on_every_budget,
    rename,
    delete_or_change_kind,
];

fn merge(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let patch = merge_patch(layer.draft, &workload);
    match layer.draft.rng.u32(..5) {
        0 => {
            let file = layer.file("patch", &patch);
            layer.push("patchesStrategicMerge", file);
        }
        1 | 2 => list(layer, json!({}), &patch),
        _ => {
            let target = target(layer.draft, &workload);
            list(layer, json!({"target": target}), &patch);
        }
    }
    Some(())
}

fn operations(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let patch = json_patch(layer.draft, &workload);
    if layer.draft.one_in(4) {
        let target =
            json!({"group": "apps", "version": "v1", "kind": workload.kind, "name": workload.app});
        let file = layer.file("patch", &patch);
        layer.push("patchesJson6902", json!({"target": target, "path": file}));
    } else {
        let target = target(layer.draft, &workload);
        list(layer, json!({"target": target}), &patch);
    }
    Some(())
}

/// It would also reach a new budget, which has its workload's name and labels.
fn without_kind(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick_where(|it| !it.has_namesake)?;
    let target = layer.draft.any([
        json!({"name": workload.app}),
        json!({"labelSelector": format!("workload={}", workload.app)}),
    ]);
    let patch = json_patch(layer.draft, &workload);
    list(layer, json!({"target": target}), &patch);
    Some(())
}

/// It fails if hardening changes the field, or takes it back.
fn on_a_written_field(layer: &mut Layer) -> Option<()> {
    let (workload, field) = pick_written_field(layer)?;
    let value = workload.manifest.pointer(field)?;
    let patch = layer.draft.any([
        json!([{"op": "test", "path": field, "value": value}]),
        json!([{"op": "replace", "path": field, "value": 4}]),
        json!([{"op": "remove", "path": field}]),
    ]);
    list(layer, json!({"target": workload.id()}), &patch);
    Some(())
}

/// A workload, and a number that it is known to have and that hardening writes too.
pub(super) fn pick_written_field(layer: &mut Layer) -> Option<(Workload, &'static str)> {
    let path = layer.draft.any([
        "/spec/replicas",
        "/spec/replicas",
        "/spec/template/spec/terminationGracePeriodSeconds",
    ]);
    let workload = layer.pick_where(|it| it.manifest.pointer(path).is_some())?;
    Some((workload, path))
}

/// A target that matches nothing is no error, so the companion need not be there.
fn on_a_companion(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let (key, value) = LOCAL_DATABASE;
    let (kind, path, value) = layer.draft.any([
        ("HorizontalPodAutoscaler", "/spec/minReplicas", json!(1)),
        ("HorizontalPodAutoscaler", "/spec/maxReplicas", json!(1)),
        ("Service", "/spec/selector", json!({"app": "other"})),
        ("ConfigMap", "/data", json!({key: value})),
    ]);
    let target = json!({"kind": kind, "name": format!("{}.*", workload.app)});
    list(layer, json!({"target": target}), &add(path, &value));
    Some(())
}

fn on_every_budget(layer: &mut Layer) -> Option<()> {
    let spec = json!({"minAvailable": "100%", "maxUnavailable": null});
    let kind = "PodDisruptionBudget";
    let patch =
        json!({"apiVersion": "policy/v1", "kind": kind, "metadata": {"name": "any"}, "spec": spec});
    list(layer, json!({"target": {"kind": kind}}), &patch);
    Some(())
}

fn rename(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick_where(|it| !it.has_copy)?;
    let name = layer.draft.unique(workload.app);
    let patch = json!([{"op": "replace", "path": "/metadata/name", "value": name}]);
    list(layer, json!({"target": workload.id()}), &patch);
    layer.copies_of(workload.app).next()?.name = name;
    Some(())
}

fn delete_or_change_kind(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick_where(|it| it.kind == "Deployment")?;
    if layer.draft.one_in(2) {
        let mut patch = header(&workload);
        patch["$patch"] = json!("delete");
        list(layer, json!({}), &patch);
    } else {
        let entry = json!({"target": workload.id(), "options": {"allowKindChange": true}});
        let patch = json!([{"op": "replace", "path": "/kind", "value": "StatefulSet"}]);
        list(layer, entry, &patch);
    }
    layer.retire(&workload);
    Some(())
}

/// It is the same whatever it is applied to, so several roots can share it.
pub(super) fn sidecar_for_all(layer: &mut Layer) {
    let patch = add(&format!("{POD}/containers/-"), &app::sidecar("logging"));
    let entry = json!({"target": {"kind": "Deployment"}, "patch": yaml(&patch)});
    layer.push("patches", entry);
}

/// Adds `entry` to `patches`, with the patch inline or in a file.
fn list(layer: &mut Layer, mut entry: Value, patch: &Value) {
    if layer.draft.one_in(2) {
        entry["patch"] = json!(yaml(patch));
    } else {
        entry["path"] = layer.file("patch", patch);
    }
    layer.push("patches", entry);
}

pub(super) fn target(draft: &mut Draft, workload: &Workload) -> Value {
    let Workload { app, kind, .. } = workload;
    draft.any([
        workload.id(),
        json!({"kind": kind, "name": app}),
        json!({"kind": kind, "name": format!(".*{app}.*")}),
        json!({"kind": kind, "labelSelector": format!("workload={app}")}),
        json!({"annotationSelector": format!("owner={app}")}),
    ])
}

fn header(workload: &Workload) -> Value {
    let metadata = workload.metadata(&workload.name);
    json!({"apiVersion": "apps/v1", "kind": workload.kind, "metadata": metadata})
}

pub(super) fn merge_patch(draft: &mut Draft, workload: &Workload) -> Value {
    let pod = |spec: Value| json!({"template": {"spec": spec}});
    let container =
        |field: &str, value: Value| pod(json!({"containers": [{"name": "app", field: value}]}));
    let (key, value) = LOCAL_DATABASE;
    let choices = [
        container("resources", json!({"requests": {"cpu": "100m"}})),
        container("env", json!([{"name": "REGION", "value": "eu"}])),
        pod(json!({"priorityClassName": "high"})),
        pod(json!({"containers": [app::sidecar(&draft.unique("helper"))]})),
        json!({"template": {"metadata": {"labels": {"track": "stable"}}}}),
        json!({"replicas": draft.any([1, 3, 6])}),
        pod(json!({"terminationGracePeriodSeconds": draft.any([5, 60])})),
        pod(json!({"topologySpreadConstraints": [app::spread(workload.app)]})),
        container("lifecycle", exec_hook()),
        container("ports", json!([{"containerPort": 80, "hostPort": 80}])),
        container("env", json!([{"name": key, "value": value}])),
        pod(json!({"volumes": [app::claim_volume()]})),
        pod(json!({"nodeSelector": {"kubernetes.io/hostname": "node-1"}})),
        match workload.kind {
            "Deployment" => json!({"strategy": {"type": "Recreate"}}),
            _ => json!({"updateStrategy": {"type": "OnDelete"}}),
        },
    ];
    let mut patch = header(workload);
    patch["spec"] = draft.any(choices);
    patch
}

pub(super) fn json_patch(draft: &mut Draft, workload: &Workload) -> Value {
    let pod = |path: &str, value: Value| add(&format!("{POD}/{path}"), &value);
    let apart = json!({"requiredDuringSchedulingIgnoredDuringExecution": [{
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {"app": workload.app}},
    }]});
    let choices = [
        pod("containers/0/resources", json!({"limits": {"cpu": "1"}})),
        pod("containers/0/args", json!(["--verbose"])),
        pod("containers/-", app::sidecar(&draft.unique("helper"))),
        pod("containers/0", app::sidecar(&draft.unique("helper"))),
        add("/metadata/labels/reviewed", &json!("often")),
        add("/metadata/annotations", &json!({"owner": workload.app})),
        add("/spec/replicas", &json!(draft.any([0, 1, 4]))),
        pod("affinity", json!({"podAntiAffinity": apart})),
        pod("containers/0/lifecycle", exec_hook()),
        pod("containers/0/args", json!(["--leader-elect=false"])),
        pod("containers/0/image", json!("mysql:8")),
        pod("volumes", json!([app::claim_volume()])),
        match workload.kind {
            "Deployment" => add("/spec/strategy", &json!({"type": "Recreate"})),
            _ => add("/spec/podManagementPolicy", &json!("Parallel")),
        },
    ];
    draft.any(choices)
}

fn add(path: &str, value: &Value) -> Value {
    json!([{"op": "add", "path": path, "value": value}])
}

fn exec_hook() -> Value {
    json!({"preStop": {"exec": {"command": ["/bin/drain"]}}})
}
