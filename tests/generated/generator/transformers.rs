//! kustomize's built-in plugins, configured as objects: inline, in a file or in a folder.

use serde_json::{Value, json};

use super::layer::{Layer, Step};
use super::{patches, plain, references, yaml};

pub(super) const STEPS: &[Step] = &[
    patch,
    patch,
    image,
    replicas,
    labels,
    annotations,
    replacement,
    generator,
];

fn patch(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let patch = if layer.draft.one_in(2) {
        patches::merge_patch(layer.draft, &workload)
    } else {
        patches::json_patch(layer.draft, &workload)
    };
    let target = patches::target(layer.draft, &workload);
    let config = json!({"target": target, "patch": yaml(&patch)});
    list(layer, "transformers", "PatchTransformer", config);
    Some(())
}

fn image(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let config = json!({"imageTag": plain::image_entry(layer, &workload)});
    list(layer, "transformers", "ImageTagTransformer", config);
    Some(())
}

fn replicas(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let config = json!({
        "replica": {"name": workload.name, "count": layer.draft.any([1, 5])},
        "fieldSpecs": [{"kind": workload.kind, "path": "spec/replicas", "create": true}],
    });
    list(layer, "transformers", "ReplicaCountTransformer", config);
    Some(())
}

/// Unlike `labels`, it leaves the selectors of budgets and spread behind.
fn labels(layer: &mut Layer) -> Option<()> {
    let key = layer.draft.any(["app", "release"]);
    let config = json!({
        "labels": {key: layer.draft.unique("group")},
        "fieldSpecs": [
            {"kind": "Deployment", "path": "spec/selector/matchLabels"},
            {"kind": "Deployment", "path": "spec/template/metadata/labels"},
            {"kind": "Service", "path": "spec/selector"},
        ],
    });
    list(layer, "transformers", "LabelTransformer", config);
    Some(())
}

fn annotations(layer: &mut Layer) -> Option<()> {
    let annotations = layer.draft.any([
        json!({"example.com/audited": "often"}),
        json!({"ha-transform.dev/role": "hold"}),
    ]);
    let config = json!({
        "annotations": annotations,
        "fieldSpecs": [{"kind": "Deployment", "path": "metadata/annotations", "create": true}],
    });
    list(layer, "transformers", "AnnotationsTransformer", config);
    Some(())
}

fn replacement(layer: &mut Layer) -> Option<()> {
    let config = json!({"replacements": [references::replacement(layer)?]});
    list(layer, "transformers", "ReplacementTransformer", config);
    Some(())
}

fn generator(layer: &mut Layer) -> Option<()> {
    let kind = layer.draft.any(["ConfigMapGenerator", "SecretGenerator"]);
    list(
        layer,
        "generators",
        kind,
        json!({"literals": ["MODE=fast"]}),
    );
    Some(())
}

fn list(layer: &mut Layer, field: &str, kind: &str, mut config: Value) {
    let name = layer.draft.unique("plugin");
    config["apiVersion"] = json!("builtin");
    config["kind"] = json!(kind);
    config["metadata"] = json!({"name": name});
    let entry = match layer.draft.rng.u32(..4) {
        0 => json!(yaml(&config)),
        1 => {
            let kustomization = yaml(&json!({"resources": ["config.yaml"]}));
            layer.write(&format!("{name}/kustomization.yaml"), kustomization);
            layer.write(&format!("{name}/config.yaml"), yaml(&config));
            json!(name)
        }
        _ => layer.file("plugin", &config),
    };
    layer.push(field, entry);
}
