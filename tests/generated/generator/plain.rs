//! The steps that most repositories stop at: names, labels, images, counts and generators.

use serde_json::{Value, json};

use super::app;
use super::layer::{Layer, Step, Workload};

/// A setting that keeps data in the pod, so that a second copy is unsafe.
pub(super) const LOCAL_DATABASE: (&str, &str) = ("DATABASE_URL", "sqlite:///app.db");

pub(super) const STEPS: &[Step] = &[
    namespace,
    namespace,
    prefix_or_suffix,
    prefix_or_suffix,
    labels,
    labels,
    annotations,
    images,
    replicas,
    merged_settings,
    generator,
    companion,
];

fn namespace(layer: &mut Layer) -> Option<()> {
    (!layer.keeps_namespaces).then(|| {
        let name = layer.draft.unique("team");
        layer.set("namespace", json!(name));
    })
}

fn prefix_or_suffix(layer: &mut Layer) -> Option<()> {
    let word = layer.draft.unique("eu");
    if layer.draft.one_in(3) {
        layer.set("nameSuffix", json!(format!("-{word}")));
    } else {
        layer.set("namePrefix", json!(format!("{word}-")));
    }
    Some(())
}

fn labels(layer: &mut Layer) -> Option<()> {
    // Overwriting `app` gives every workload the same selector.
    let key = layer
        .draft
        .any(["env", "env", "tier", "tier", "tier", "app"]);
    let pairs = json!({key: layer.draft.unique("group")});
    match layer.draft.rng.u32(..4) {
        0 => layer.set("commonLabels", pairs),
        1 => layer.push("labels", json!({"pairs": pairs, "includeSelectors": true})),
        2 if key != "app" => {
            layer.push("labels", json!({"pairs": pairs, "includeTemplates": true}));
        }
        _ => layer.push("labels", json!({"pairs": pairs})),
    }
    Some(())
}

fn annotations(layer: &mut Layer) -> Option<()> {
    let annotations = if layer.draft.one_in(4) {
        json!({"ha-transform.dev/role": layer.draft.any(["hold", "skip"])})
    } else {
        json!({"example.com/contact": "platform"})
    };
    layer.set("commonAnnotations", annotations);
    Some(())
}

fn images(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let entry = image_entry(layer, &workload);
    layer.push("images", entry);
    Some(())
}

pub(super) fn image_entry(layer: &mut Layer, workload: &Workload) -> Value {
    let name = app::image(workload.app);
    layer.draft.any([
        json!({"name": name, "newTag": "2"}),
        json!({"name": name, "newName": format!("mirror.{name}")}),
        json!({"name": name, "newName": "postgres", "newTag": "16"}),
    ])
}

fn replicas(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let count = layer.draft.any([0, 1, 1, 2, 3, 6]);
    layer.push("replicas", json!({"name": workload.name, "count": count}));
    Some(())
}

fn merged_settings(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick_where(|it| it.generator.is_some() && !it.has_copy)?;
    let (field, mut entry) = workload.generator?;
    entry["behavior"] = json!(layer.draft.any(["merge", "merge", "replace"]));
    let is_harmful = layer.draft.one_in(2);
    let entry = with_data(layer, entry, is_harmful);
    layer.push(field, entry);
    Some(())
}

fn generator(layer: &mut Layer) -> Option<()> {
    let field = layer.draft.any(["configMapGenerator", "secretGenerator"]);
    let entry = json!({"name": layer.draft.unique("extra")});
    let entry = with_data(layer, entry, false);
    layer.push(field, entry);
    if layer.draft.one_in(3) {
        layer.set("generatorOptions", json!({"disableNameSuffixHash": true}));
    }
    Some(())
}

/// Gives a generator's entry one setting, as a literal, an env file or a file of its own.
pub(super) fn with_data(layer: &mut Layer, mut entry: Value, is_harmful: bool) -> Value {
    let (key, value) = if is_harmful {
        LOCAL_DATABASE
    } else {
        ("LOG_LEVEL", "debug")
    };
    let file = layer.draft.unique("settings");
    match layer.draft.rng.u32(..3) {
        0 => entry["literals"] = json!([format!("{key}={value}")]),
        1 => {
            layer.write(&file, format!("{key}={value}\n"));
            entry["envs"] = json!([file]);
        }
        _ => {
            layer.write(&file, value.to_owned());
            entry["files"] = json!([format!("{key}={file}")]);
        }
    }
    entry
}

/// An object that bears on a workload, and that the workload's own file knows nothing of.
fn companion(layer: &mut Layer) -> Option<()> {
    let workload = layer.pick()?;
    let name = if workload.has_namesake {
        layer.draft.unique(workload.app)
    } else {
        workload.name.clone()
    };
    let object = match layer.draft.rng.u32(..5) {
        0 | 1 => app::budget(&workload, &name),
        2 => app::autoscaler(&workload, &name),
        3 => app::service(&workload, &name),
        _ => app::job(&workload, &name),
    };
    layer.add_resource(&object);
    for copy in layer.copies_of(workload.app) {
        copy.has_namesake = true;
    }
    Some(())
}
