//! Chart maps: made by experiment, and used without the chart.

use std::path::Path;

use pretty_assertions::assert_eq;
use serde_json::Value;

use super::{COUNT, copy_chart, deploy, faults, workload};
use crate::support::{Sandbox, all_of, assert_expected, budgets, policy, read};

fn with_chart() -> Sandbox {
    let sandbox = Sandbox::new();
    copy_chart(&sandbox, "quirky", "chart");
    sandbox
}

fn with_map() -> Sandbox {
    with_chart().with("map.yaml", read("tests/charts/quirky.map.yaml"))
}

fn release(chart: &str, version: &str, spec: &str) -> String {
    super::release(&format!("{chart}, version: '{version}'"), spec)
}

#[test]
#[ignore = "needs helm"]
fn chart_map_finds_what_each_value_does_and_says_what_it_could_not() {
    let finished = with_chart().run("ha-transform chart-map chart");
    let finished = finished
        .says("trying replicas")
        .says("RELEASE-quirky-api: no value for strategy, lifecycle, gracePeriod, tolerations;");
    assert_expected(
        "tests/charts/quirky.map.yaml",
        &finished.says("no effect from exporter.replicas").ok(),
    );
}

#[test]
#[ignore = "needs helm"]
fn chart_map_takes_values_and_no_name_is_a_command() {
    let sandbox = with_chart().with("on.yaml", "exporter: {enabled: true}");
    std::fs::rename(sandbox.path("chart"), sandbox.path("$(touch${IFS}made);")).unwrap();
    let map = sandbox
        .run("ha-transform chart-map $(touch${IFS}made); --values on.yaml")
        .ok();
    assert!(
        map.contains("    when:\n    - value: exporter.enabled\n    role: hold"),
        "{map}"
    );
    assert!(!sandbox.path("made").exists());
    sandbox
        .run("ha-transform chart-map on.yaml")
        .exits(2)
        .says("cannot use the chart on.yaml");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn what_a_hardened_release_deploys_has_nothing_left_to_fix() {
    let own_patch = "postRenderers: [{kustomize: {patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /metadata/labels, value: {team: a}}'}]}}]";
    for spec in [
        "",
        "targetNamespace: store",
        "releaseName: quirky-one",
        "values: {api: {autoscaling: {enabled: true}}}",
        "values: {operator: {enabled: false}}",
        own_patch,
    ] {
        let (sandbox, before) = (with_map(), release("quirky", "1.x", spec));
        assert_ne!(
            faults(&sandbox, &deploy(&sandbox, "chart", &before)),
            [""; 0],
            "{spec}"
        );
        let hardened = sandbox.pipe(before, "ha-transform --config map.yaml").ok();
        assert_eq!(
            faults(&sandbox, &deploy(&sandbox, "chart", &hardened)),
            [""; 0],
            "{hardened}"
        );
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn persistence_holds_its_workload_and_a_singleton_is_pinned() {
    let sandbox = with_map().with(
        "ha.yaml",
        policy("workloads: [{target: {release: shop, name: .*-operator}, role: singleton}]"),
    );
    let before = release(
        "quirky",
        "1.4.0",
        "values: {api: {persistence: {enabled: true}}}",
    );
    let hardened = sandbox
        .pipe(before, "ha-transform -c map.yaml -c ha.yaml")
        .says("held-workload")
        .ok();
    let deployed = all_of("Deployment", &deploy(&sandbox, "chart", &hardened));
    assert_eq!(
        deployed
            .iter()
            .map(|deployment| &deployment["spec"]["replicas"])
            .collect::<Vec<_>>(),
        [1, 1]
    );
    assert_eq!(deployed[1]["spec"]["strategy"]["type"], "Recreate");
}

/// The folder has one for each chart, with its versions unpacked inside and perhaps a `values.yaml`.
#[test]
#[ignore = "needs helm, kustomize and other projects' charts"]
fn the_built_in_maps_hold_on_the_real_charts() {
    let folder = std::env::var_os("HA_TRANSFORM_CHARTS")
        .expect("set HA_TRANSFORM_CHARTS to a folder of charts");
    let inside = |folder: &Path| {
        std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
    };
    let mut charts: Vec<_> = inside(Path::new(&folder))
        .flat_map(|chart| inside(&chart))
        .filter(|path| path.join("Chart.yaml").is_file())
        .collect();
    charts.sort();
    assert!(!charts.is_empty());
    let mut all_faults = Vec::new();
    for chart in charts {
        let yaml = |path: &Path| {
            serde_yaml::from_str::<Value>(&std::fs::read_to_string(path).unwrap_or("{}".into()))
                .unwrap()
        };
        let (about, values) = (
            yaml(&chart.join("Chart.yaml")),
            yaml(&chart.with_file_name("values.yaml")),
        );
        let [name, version] = ["name", "version"].map(|key| about[key].as_str().unwrap());
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink(&chart, sandbox.path("chart")).unwrap();
        let before = release(
            name,
            version,
            &format!("targetNamespace: apps\n  values: {values}"),
        );
        let hardened = sandbox.pipe(&before, "ha-transform");
        assert!(
            !hardened.stderr.contains("chart-map"),
            "{}",
            hardened.stderr
        );
        let (was, deployed) = (
            faults(&sandbox, &deploy(&sandbox, "chart", &before)),
            deploy(&sandbox, "chart", &hardened.ok()),
        );
        let counts = all_of("Deployment", &deployed)
            .into_iter()
            .map(|deployment| deployment["spec"]["replicas"].as_u64().unwrap_or(1));
        let left = faults(&sandbox, &deployed);
        println!(
            "| {name} | {version} | {:?} | {} | {} | {} |",
            counts.collect::<Vec<_>>(),
            budgets(&deployed).len(),
            was.len(),
            left.len()
        );
        all_faults.extend(
            left.into_iter()
                .map(|fault| format!("{name} {version}: {fault}")),
        );
    }
    assert_eq!(all_faults, [""; 0]);
}

#[test]
#[ignore = "needs helm"]
fn chart_map_takes_an_empty_bound_from_the_render() {
    let sandbox = Sandbox::copy_of("tests/charts/quirky");
    sandbox.edit("values.yaml", "minReplicas: 1", "minReplicas: null");
    sandbox.edit(
        "templates/api.yaml",
        "autoscaling.minReplicas",
        "autoscaling.minReplicas | default 2",
    );
    let map = sandbox.run("ha-transform chart-map .").ok();
    assert!(map.contains("minReplicas: 2"), "{map}");
}

#[test]
#[ignore = "needs helm"]
fn chart_map_notices_a_value_that_changes_the_selector() {
    let template = workload("web", [COUNT, "", ""]).replace(
        "{app: web}",
        "{app: '{{ .Values.appLabelOverride | default \"web\" }}'}",
    );
    let sandbox = super::with_chart(
        "replicas: 1\npodLabels: {}\n# appLabelOverride: dns\n",
        &template,
    );
    sandbox.write(
        "map.yaml",
        sandbox.run("ha-transform chart-map charts/own").ok(),
    );
    assert!(
        sandbox
            .read("map.yaml")
            .contains("renamedBy:\n  - appLabelOverride\n  workloads")
    );
    let renamed = release("own", "1.0.0", "values: {appLabelOverride: dns}");
    let output = sandbox
        .pipe(renamed, "ha-transform -c map.yaml")
        .says("untrusted-chart-map")
        .ok();
    assert!(
        output.contains("replicas: 2") && budgets(&output).is_empty(),
        "{output}"
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_map_keeps_how_its_chart_wants_a_strategy_and_serves_the_clusters_budget_api() {
    let sandbox = super::with_charts().with(
        "named.yaml",
        "workloads: {web: {containers: {app: {image: example/web}}}}",
    );
    for (chart, version, values) in [
        ("named", "2.0.0", sandbox.read("named.yaml")),
        ("plain", "1.0.0", "image: a".into()),
    ] {
        sandbox.write("values.yaml", &values);
        sandbox.write(
            "map.yaml",
            sandbox
                .run(&format!(
                    "ha-transform chart-map charts/{chart} -f values.yaml"
                ))
                .ok(),
        );
        let before = release(chart, version, &format!("values: {{{values}}}"));
        let hardened = sandbox.pipe(before, "ha-transform -c map.yaml").ok();
        super::assert_sound(
            &sandbox,
            &deploy(&sandbox, &format!("charts/{chart}"), &hardened),
        );
        assert!(!hardened.contains("postRenderers"), "{hardened}");
    }
}
