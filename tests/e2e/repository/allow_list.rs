//! The steps that are carried out without kustomize, against the real one.

use std::collections::BTreeMap;
use std::sync::Arc;

use gitops_render::{Assembly, Edits, File, Layered, Reach, Repository, Settings};
use ha_transform::{Build, Source, Transformer};
use pretty_assertions::assert_eq;
use serde_yaml::Value;

use super::{BUDGET, RECREATE, patching};
use crate::support::{Sandbox, deployment};

/// With every field that a step reaches, and no reference by name.
fn manifests() -> String {
    let selector = "{matchLabels: {app: a}}";
    let term = format!("{{topologyKey: z, labelSelector: {selector}}}");
    let terms = format!(
        "{{requiredDuringSchedulingIgnoredDuringExecution: [{term}], preferredDuringSchedulingIgnoredDuringExecution: [{{podAffinityTerm: {term}}}]}}"
    );
    let template = format!(
        "{{spec: {{initContainers: [{{image: 'host:5000/a@sha256:ab'}}], containers: [{{image: 'example/app:1'}}, {{image: example/apple}}], \
         topologySpreadConstraints: [{term}, {{topologyKey: none}}], affinity: {{podAffinity: {terms}, podAntiAffinity: {terms}}}}}}}"
    );
    let peers = format!("[{{podSelector: {selector}}}, {{podSelector: {{}}}}]");
    let specs = [
        ("apps/v1", "Deployment", format!("{{template: {template}}}")),
        (
            "apps/v1",
            "StatefulSet",
            format!(
                "{{selector: {selector}, template: {template}, volumeClaimTemplates: [{{spec: {{}}}}]}}"
            ),
        ),
        ("apps/v1", "DaemonSet", format!("{{template: {template}}}")),
        ("batch/v1", "Job", format!("{{template: {template}}}")),
        (
            "batch/v1",
            "CronJob",
            format!("{{jobTemplate: {{spec: {{template: {template}}}}}}}"),
        ),
        (
            "argoproj.io/v1alpha1",
            "Rollout",
            format!("{{selector: {selector}, template: {template}}}"),
        ),
        ("v1", "Service", "{type: ClusterIP}".into()),
        ("v1", "Namespace", "{}".into()),
        ("storage.k8s.io/v1", "StorageClass", "{}".into()),
        (
            "networking.k8s.io/v1",
            "NetworkPolicy",
            format!(
                "{{podSelector: {selector}, ingress: [{{from: {peers}}}], egress: [{{to: {peers}}}]}}"
            ),
        ),
    ];
    let objects = specs.map(|(version, kind, spec)| {
        format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: a}}\nspec: {spec}\n")
    });
    format!("{}---\n{BUDGET}\n", objects.join("---\n"))
}

/// By kind, without what a finished build no longer has.
fn objects(text: &str) -> BTreeMap<String, Value> {
    let keyed = yaml_layouts::read(text).into_iter().map(|mut own| {
        let metadata = own["metadata"].as_mapping_mut().unwrap();
        let annotations = metadata
            .entry("annotations".into())
            .or_insert(Value::Mapping(<_>::default()));
        (annotations.as_mapping_mut().unwrap())
            .retain(|key, _| !key.as_str().unwrap().starts_with("internal."));
        (own["kind"].as_str().unwrap().to_owned(), own)
    });
    keyed.collect()
}

/// The text of the build, and the kinds that are in doubt. `steps` are innermost first.
fn assembled(steps: &[&str]) -> (String, Vec<String>) {
    let read = |step: &&str| {
        Arc::new((
            "k".into(),
            kustomize_krm::Value::parse(Source::new(*step)).unwrap(),
        ))
    };
    let file = Layered {
        file: Arc::new(File::new("all.yaml", manifests())),
        kustomizations: steps.iter().map(read).collect(),
    };
    let mut assembly = Assembly::default();
    assembly.add_root("root".into(), vec![file], &[]);
    let settings = Settings {
        is_excluded: &|_| false,
        clusters: &BTreeMap::new(),
        sources: &BTreeMap::new(),
    };
    let rendering = assembly.render(&settings, Reach::Given, &Edits::new());
    let resources = &rendering.environments[0].builds[0].resources;
    let doubted = resources.iter().filter(|own| own.doubt.is_some());
    (
        kustomize_krm::concatenate(resources.iter().map(|own| &*own.text)),
        doubted.map(|own| own.reference.kind.clone()).collect(),
    )
}

fn really_built(inner: &str, outer: &str) -> BTreeMap<String, Value> {
    let sandbox = Sandbox::new()
        .with("inner/all.yaml", manifests())
        .with(
            "inner/kustomization.yaml",
            format!("resources: [all.yaml]\n{inner}"),
        )
        .with("kustomization.yaml", format!("resources: [inner]\n{outer}"));
    objects(&sandbox.run("kustomize build .").ok())
}

#[test]
#[ignore = "needs kustomize"]
fn each_allowed_step_gives_what_kustomize_gives() {
    let steps = [
        "namespace: shop",
        "namePrefix: p-\nnameSuffix: -s",
        "commonLabels: {app: b, team: c}",
        "labels: [{pairs: {a: b}}, {pairs: {c: d}, includeTemplates: true}, {pairs: {e: f}, includeSelectors: true}]",
        "labels: [{pairs: {g: h}, includeTemplates: yes}, {pairs: {i: j}, includeSelectors: True}]",
        "commonAnnotations: {note: a}",
        "replicas: [{name: a, count: 4}]",
        "images: [{name: example/app, newName: next}, {name: next, digest: 'sha256:cd'}, {name: 'host:5000/a', newTag: '2'}]",
        "generatorOptions: {disableNameSuffixHash: true}\nconfigMapGenerator: [{name: c, literals: ['a=b=c', 'd=\"e\"']}]",
    ];
    for (step, other) in steps.iter().zip(steps.iter().cycle().skip(1)) {
        for [inner, outer] in [[step, other], [&steps[1], step]] {
            let (ours, doubted) = assembled(&[inner, outer]);
            assert_eq!(doubted, [""; 0]);
            assert_eq!(
                objects(&ours),
                really_built(inner, outer),
                "{inner}\n{outer}"
            );
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn whatever_another_step_changes_is_in_doubt() {
    let label = "patch: '- {op: add, path: /metadata/labels, value: {a: b}}'";
    for (step, is_narrow) in [
        (patching(RECREATE), true),
        ("patchesStrategicMerge: ['{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort}}']".into(), true),
        ("replacements: [{source: {kind: Job}, targets: [{select: {kind: Service}, fieldPaths: [spec.type]}]}]".into(), true),
        (format!("patches: [{{target: {{kind: '.*Set'}}, {label}}}]"), false),
        (format!("patches: [{{target: {{name: a}}, {label}}}]"), false),
        ("labels: [{pairs: {a: b}, fields: [{path: spec/x, create: true}]}]".into(), false),
        ("labels: [{pairs: {a: b}, includeSelectors: true}, {pairs: {a: c}}]".into(), false),
        ("images: [{name: 'example/.*', newTag: '2'}]".into(), false),
        ("transformers: ['{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: t}, suffix: x, fieldSpecs: [{path: metadata/name}]}']".into(), false),
    ] {
        let (ours, doubted) = assembled(&["namePrefix: p-", &step]);
        let (ours, real) = (objects(&ours), really_built("namePrefix: p-", &step));
        let changed: Vec<_> = real.keys().filter(|kind| ours[*kind] != real[*kind]).collect();
        assert!(!changed.is_empty() && changed.iter().all(|kind| doubted.contains(kind)), "{step}: {changed:?}");
        assert_eq!(doubted.len() < 3, is_narrow, "{step}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn what_the_build_api_writes_builds_and_passes() {
    let overlay = "namePrefix: p-\ncommonLabels: {team: a}\n".to_owned()
        + &patching(RECREATE).replace("Deployment}", "Deployment, name: db}");
    let texts = ["web", "db"].map(deployment);
    let mut build = Build::new("prod");
    for (name, text) in ["web.yaml", "db.yaml"].into_iter().zip(&texts) {
        build.add(
            Source::named(name, text),
            vec![Source::named("kustomization.yaml", &overlay)],
        );
    }
    let output = Transformer::new()
        .transform_builds(&[build])
        .unwrap()
        .output;
    assert_eq!(output["db.yaml"], texts[1]);

    let sandbox = Sandbox::new().with(
        "kustomization.yaml",
        format!("resources: [web.yaml, db.yaml]\n{overlay}"),
    );
    for (name, text) in &output {
        sandbox.write(name, text);
    }
    let rules: Vec<_> = sandbox
        .findings(".")
        .iter()
        .map(|own| own["rule"].clone())
        .collect();
    // The patch could have changed the labels of the pods of `db`, so no budget was written.
    assert_eq!(rules, ["held-workload", "missing-budget"]);
}
