//! What a base holds: a workload, and the objects around it.

use std::env;

use serde_json::{Value, json};

use super::layer::{Layer, Workload};
use super::{Draft, plain, yaml};
use crate::support::run_in;

pub(super) fn add(layer: &mut Layer, app: &'static str, namespace: Option<&str>) {
    let kind = if layer.draft.one_in(8) {
        "StatefulSet"
    } else {
        "Deployment"
    };
    let mut workload = Workload {
        app,
        kind,
        name: app.to_owned(),
        namespace: namespace.map(str::to_owned),
        manifest: Value::Null,
        generator: None,
        has_namesake: false,
        has_copy: false,
    };
    workload.manifest = manifest(layer.draft, &workload);
    let mut others = companions(layer.draft, &mut workload);
    others.extend(settings(layer, &mut workload));

    // An earlier run goes through the pipe, so that a seed does not depend on the code under test.
    let was_hardened = layer.draft.was_hardened;
    let mut documents = vec![yaml(&workload.manifest)];
    for other in &others {
        if was_hardened || layer.draft.one_in(2) {
            documents.push(yaml(other));
        } else {
            layer.add_resource(other);
        }
    }
    let mut text = documents.join("---\n");
    if was_hardened {
        text = run_in(&env::temp_dir(), "ha-transform", text.as_bytes()).ok();
    }
    let objects = yaml_layouts::read(&text);
    workload.manifest = serde_json::to_value(&objects[0]).unwrap();
    workload.has_namesake |= was_hardened;

    let file = format!("{app}.yaml");
    layer.write(&file, text);
    layer.push("resources", json!(file));
    layer.workloads.push(workload);
}

pub(super) fn image(app: &str) -> String {
    format!("example.com/{app}")
}

pub(super) fn sidecar(name: &str) -> Value {
    json!({"name": name, "image": "example.com/helper:1"})
}

pub(super) fn claim_volume() -> Value {
    json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}})
}

pub(super) fn spread(app: &str) -> Value {
    json!({
        "topologyKey": "kubernetes.io/hostname",
        "maxSkew": 2,
        "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": {"app": app}},
    })
}

pub(super) fn service(workload: &Workload, name: &str) -> Value {
    let spec = json!({"selector": {"app": workload.app}, "ports": [{"port": 8080}]});
    object("v1", "Service", workload, name, &spec)
}

pub(super) fn autoscaler(workload: &Workload, name: &str) -> Value {
    let spec = json!({
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": workload.kind, "name": workload.name},
        "minReplicas": 1,
        "maxReplicas": 6,
    });
    let kind = "HorizontalPodAutoscaler";
    object("autoscaling/v2", kind, workload, name, &spec)
}

pub(super) fn budget(workload: &Workload, name: &str) -> Value {
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": workload.app}}});
    object("policy/v1", "PodDisruptionBudget", workload, name, &spec)
}

/// Its pods have the workload's labels.
pub(super) fn job(workload: &Workload, name: &str) -> Value {
    let spec = json!({"template": {
        "metadata": {"labels": {"app": workload.app}},
        "spec": {"restartPolicy": "Never", "containers": [sidecar("task")]},
    }});
    object("batch/v1", "Job", workload, name, &spec)
}

fn object(api_version: &str, kind: &str, workload: &Workload, name: &str, spec: &Value) -> Value {
    let mut metadata = workload.metadata(name);
    metadata["labels"] = json!({"app": workload.app});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

fn manifest(draft: &mut Draft, workload: &Workload) -> Value {
    let app = workload.app;
    let mut container = json!({
        "name": "app",
        "image": format!("{}:1", image(app)),
        "readinessProbe": {"tcpSocket": {"port": 8080}},
    });
    let mut pod = json!({});
    let mut spec = json!({"selector": {"matchLabels": {"app": app}}});
    if let Some(count) = draft.any([None, Some(1), Some(1), Some(1), Some(2), Some(5)]) {
        spec["replicas"] = json!(count);
    }
    match draft.rng.u32(..20) {
        0 | 1 => {
            pod["volumes"] = json!([claim_volume()]);
            container["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
        }
        2 => container["image"] = json!(draft.any(["postgres:16", "redis:7"])),
        3 if workload.kind == "Deployment" => spec["strategy"] = json!({"type": "Recreate"}),
        4 => container["args"] = json!(["--leader-elect=true"]),
        5 => pod["topologySpreadConstraints"] = json!([spread(app)]),
        6 | 7 => pod["terminationGracePeriodSeconds"] = json!(20),
        _ => {}
    }
    pod["containers"] = if draft.one_in(4) {
        json!([container, sidecar("helper")])
    } else {
        json!([container])
    };
    spec["template"] = json!({"metadata": {"labels": {"app": app}}, "spec": pod});
    if workload.kind == "StatefulSet" {
        spec["serviceName"] = json!(app);
    }

    let mut manifest = object("apps/v1", workload.kind, workload, app, &spec);
    manifest["metadata"]["labels"]["workload"] = json!(app);
    manifest["metadata"]["annotations"] = json!({"owner": app});
    manifest
}

fn companions(draft: &mut Draft, workload: &mut Workload) -> Vec<Value> {
    let app = workload.app;
    let name = draft.any([app.to_owned(), format!("{app}-main")]);
    let mut objects = Vec::new();
    if !draft.one_in(4) {
        objects.push(service(workload, &name));
    }
    if draft.one_in(5) {
        let spec = workload.manifest["spec"].as_object_mut().unwrap();
        spec.remove("replicas");
        objects.push(autoscaler(workload, &name));
    }
    if draft.one_in(7) {
        objects.push(budget(workload, &name));
    }
    workload.has_namesake = name == app && !objects.is_empty();
    if draft.one_in(8) {
        objects.push(job(workload, &format!("{app}-setup")));
    }
    objects
}

/// Gives some workloads variables from a ConfigMap or a Secret. Returns one that is not generated.
fn settings(layer: &mut Layer, workload: &mut Workload) -> Option<Value> {
    let name = format!("{}-settings", workload.app);
    let (reference, generator) = match layer.draft.rng.u32(..8) {
        0 | 1 => ("configMapRef", Some("configMapGenerator")),
        2 => ("secretRef", Some("secretGenerator")),
        3 => ("configMapRef", None),
        _ => return None,
    };
    workload.manifest["spec"]["template"]["spec"]["containers"][0]["envFrom"] =
        json!([{reference: {"name": name}}]);

    let metadata = workload.metadata(&name);
    let Some(field) = generator else {
        let data = json!({"LOG_LEVEL": "info"});
        return Some(
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}),
        );
    };
    let is_harmful = layer.draft.one_in(8);
    let entry = plain::with_data(layer, metadata.clone(), is_harmful);
    layer.push(field, entry);
    workload.generator = Some((field, metadata));
    None
}
