//! Each build of a Flux Kustomization against `flux build kustomization --dry-run`.

use std::collections::BTreeMap;

use gitops_render::{Checkout, Edits, Options, Reach, Repository, Settings};
use pretty_assertions::assert_eq;
use serde_yaml::Value;

use super::{BUDGET, layer};
use crate::support::{Sandbox, autoscaler, deployment};

const OWN: &str = "namespace: own\nnamePrefix: own-\nreplicas: [{name: web, count: 3}]\n\
                   images: [{name: example/app, newName: mirror/app, newTag: '1'}]\nresources: [web.yaml]\n";

fn repository(spec: &str) -> Sandbox {
    Sandbox::new()
        .with(".git/HEAD", "")
        .with("clusters/prod/apps.yaml", layer("apps", spec))
        .with("apps/web/kustomization.yaml", OWN)
        .with("apps/web/web.yaml", deployment("web"))
        .with("apps/web/unlisted.yaml", deployment("unlisted"))
        .with("apps/deep/er/hpa.yml", autoscaler("web", 2))
        .with(
            "apps/deep/config.json",
            r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}}"#,
        )
        .with("apps/deep/values.yaml", "replicas: 2\n")
        .with("apps/.sourceignore", "values.yaml\n")
        .with(
            "budget/kustomization.yaml",
            "kind: Component\nresources: [budget.yaml]",
        )
        .with("budget/budget.yaml", BUDGET)
}

/// By kind and name, without the labels by which Flux knows them.
fn objects(text: &str) -> BTreeMap<String, Value> {
    let keyed = yaml_layouts::read(text).into_iter().map(|mut own| {
        let metadata = own["metadata"].as_mapping_mut().unwrap();
        let labels = metadata
            .entry("labels".into())
            .or_insert(Value::Mapping(<_>::default()));
        (labels.as_mapping_mut().unwrap())
            .retain(|key, _| !key.as_str().unwrap().starts_with("kustomize.toolkit"));
        (
            format!("{:?} {:?}", own["kind"], own["metadata"]["name"]),
            own,
        )
    });
    keyed.collect()
}

#[track_caller]
fn assert_agrees(sandbox: &Sandbox) {
    let checkout = Checkout::open(&[sandbox.path("clusters/prod")], &Options::default()).unwrap();
    let settings = Settings {
        is_excluded: &|_| false,
        clusters: &BTreeMap::new(),
        sources: &BTreeMap::new(),
    };
    let rendering = checkout.render(&settings, Reach::Given, &Edits::new());
    let build = &rendering.environments[0].builds[1];
    assert!(
        build.failure.is_none() && !build.is_approximate,
        "{:?}",
        build.failure
    );
    let ours = kustomize_krm::concatenate(build.resources.iter().map(|own| &*own.text));

    let flux = format!(
        "flux build kustomization apps --dry-run --kustomization-file clusters/prod/apps.yaml --path {} --ignore-paths none",
        build.folder
    );
    let theirs = objects(&sandbox.run(&flux).ok());
    assert!(!theirs.is_empty());
    assert_eq!(
        objects(&ours),
        theirs,
        "{}",
        sandbox.read("clusters/prod/apps.yaml")
    );
}

#[test]
#[ignore = "needs flux and kustomize"]
fn the_controller_edits_a_kustomization_or_generates_one() {
    for more in [
        "",
        "targetNamespace: flux, namePrefix: flux-, nameSuffix: -x",
        "patches: [{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/replicas, value: 5}'}]",
        "images: [{name: example/app, newName: mirror/app, newTag: '2'}, {name: mirror/app, digest: 'sha256:ab'}]",
        "components: [UP/budget]",
        "components: [missing, UP/budget], ignoreMissingComponents: true",
        "components: [missing, UP/budget], ignoreMissingComponents: True",
        "commonMetadata: {labels: {team: a}, annotations: {note: b}}",
    ] {
        for (path, up) in [("apps/web", "../.."), ("apps", "..")] {
            assert_agrees(&repository(&format!(
                "path: ./{path}, {}",
                more.replace("UP", up)
            )));
        }
    }
}

#[test]
#[ignore = "needs flux and kustomize"]
fn variables_are_substituted_alike() {
    let forms = [
        "$A",
        "$${A}",
        "$$A",
        "${A}",
        "${UNSET}",
        "${EMPTY:=d}",
        "${UNSET:-d}",
        "${UNSET=d}",
        "${A:=d}",
        "${A:+d}",
        "${UNSET:=${A}-${UNSET:=x}}",
        "${A^}",
        "${A^^}",
        "${B,}",
        "${B,,}",
        "${#A}",
        "${A:1}",
        "${A:1:2}",
        "${A:9:2}",
        "${A/b/X}",
        "${A//b/X}",
        "${A/#a/X}",
        "${A/%c/X}",
        "${A//b/}",
        "${A#*b}",
        "${A##*b}",
        "${A%b*}",
        "${A%%b*}",
    ];
    let data = forms
        .iter()
        .zip(0..)
        .map(|(form, key)| format!("  k{key}: '<{form}>'\n"));
    let data: String = data.collect();
    let map = |name, metadata| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, {metadata}}}\ndata:\n{data}"
        )
    };
    let opt_out = "{kustomize.toolkit.fluxcd.io/substitute: disabled}";
    let maps = [
        map("'a-${A}'", String::new()),
        map("off", format!("annotations: {opt_out}")).replace("name: off", "name: kept"),
    ];
    for post_build in [
        "postBuild: {substitute: {A: abcbc, B: BIG, EMPTY: '', COUNT: '4'}}",
        "",
    ] {
        let sandbox = repository(&format!("path: ./plain, {post_build}"))
            .with("plain/maps.yaml", maps.join("---\n"))
            .with(
                "plain/web.yaml",
                deployment("web").replace("replicas: 1", "replicas: \"${COUNT}\""),
            );
        assert_agrees(&sandbox);
    }
}
