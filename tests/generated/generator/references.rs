//! Steps that copy a value from one object to another, and the options that only a root may have.

use serde_json::{Value, json};

use super::layer::{Layer, Step};
use super::patches::pick_written_field;

pub(super) const STEPS: &[Step] = &[replacements];

/// A var cannot be taken in twice, and the rest act on the whole build.
pub(super) const ROOT_STEPS: &[Step] = &[vars, vars, sort_options, build_metadata, schema];

fn replacements(layer: &mut Layer) -> Option<()> {
    let replacement = replacement(layer)?;
    let entry = if layer.draft.one_in(3) {
        json!({"path": layer.file("replacement", &replacement)})
    } else {
        replacement
    };
    layer.push("replacements", entry);
    Some(())
}

pub(super) fn replacement(layer: &mut Layer) -> Option<Value> {
    if layer.draft.one_in(2) {
        from_a_workload(layer)
    } else {
        into_a_workload(layer)
    }
}

fn from_a_workload(layer: &mut Layer) -> Option<Value> {
    let (workload, path) = pick_written_field(layer)?;
    let mut source = workload.id();
    source["fieldPath"] = json!(dotted(path));
    let select = add_config_map(layer, "unset");
    Some(json!({"source": source, "targets": [{"select": select, "fieldPaths": ["data.value"]}]}))
}

fn into_a_workload(layer: &mut Layer) -> Option<Value> {
    let workload = layer.pick_where(|it| it.kind == "Deployment")?;
    let (path, value) = layer.draft.any([
        ("spec.template.metadata.annotations.region", "eu"),
        ("spec.template.spec.serviceAccountName", "runner"),
        ("spec.replicas", "1"),
        ("spec.strategy.type", "Recreate"),
        ("spec.template.spec.containers.0.image", "postgres:16"),
    ]);
    let mut source = add_config_map(layer, value);
    source["fieldPath"] = json!("data.value");
    // With no kind it would also reach a new budget.
    let select = if !workload.has_namesake && layer.draft.one_in(2) {
        json!({"name": workload.app})
    } else {
        workload.id()
    };
    let target = json!({"select": select, "fieldPaths": [path], "options": {"create": true}});
    Some(json!({"source": source, "targets": [target]}))
}

fn vars(layer: &mut Layer) -> Option<()> {
    let (workload, path) = match pick_written_field(layer) {
        Some(written) => written,
        None => (layer.pick()?, "/metadata/name"),
    };
    let mut object = workload.id();
    object["apiVersion"] = json!("apps/v1");
    let var = json!({"name": "COPIED", "objref": object, "fieldref": {"fieldPath": dotted(path)}});
    layer.push("vars", var);

    add_config_map(layer, "is $(COPIED)");
    let configuration = json!({"varReference": [{"kind": "ConfigMap", "path": "data/value"}]});
    let file = layer.file("configuration", &configuration);
    layer.push("configurations", file);
    Some(())
}

fn sort_options(layer: &mut Layer) -> Option<()> {
    let order = layer.draft.any(["fifo", "legacy"]);
    layer.set("sortOptions", json!({"order": order}));
    Some(())
}

fn build_metadata(layer: &mut Layer) -> Option<()> {
    let options = [
        "originAnnotations",
        "transformerAnnotations",
        "managedByLabel",
    ];
    let option = layer.draft.any(options);
    layer.push("buildMetadata", json!(option));
    Some(())
}

/// Under `openapi` it takes the built-in schema's place, so a merge replaces lists whole.
fn schema(layer: &mut Layer) -> Option<()> {
    let definitions = json!({"example.v1.Widget": {"type": "object"}});
    if layer.draft.one_in(2) {
        layer.write(
            "schema.json",
            json!({"definitions": definitions}).to_string(),
        );
        layer.set("openapi", json!({"path": "schema.json"}));
    } else {
        layer.write("schema.json", definitions.to_string());
        layer.push("crds", json!("schema.json"));
    }
    Some(())
}

/// Adds a ConfigMap with `value` at `data.value`, and returns what selects it.
fn add_config_map(layer: &mut Layer, value: &str) -> Value {
    let name = layer.draft.unique("values");
    layer.add_resource(&json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name},
        "data": {"value": value},
    }));
    json!({"kind": "ConfigMap", "name": name})
}

fn dotted(pointer: &str) -> String {
    pointer[1..].replace('/', ".")
}
