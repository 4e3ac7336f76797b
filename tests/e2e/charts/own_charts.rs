//! Charts that nothing in the repository installs, and those that kustomize inflates.

use pretty_assertions::assert_eq;

use super::*;

fn with_own_chart() -> Sandbox {
    let sandbox = with_charts();
    copy_chart(&sandbox, "plain", "deploy");
    sandbox
}

#[test]
#[ignore = "needs helm"]
fn a_chart_by_itself_gets_defaults_that_hold_under_any_release_name() {
    let sandbox = with_own_chart();
    let given = sandbox.files("charts");
    harden_in_place(&sandbox);
    assert!(
        sandbox
            .read("deploy/values.yaml")
            .contains("# How many pods run.\nreplicaCount: 2\n")
    );
    assert_sound(&sandbox, &template(&sandbox, "any-name ./deploy"));
    assert_eq!(sandbox.files("charts"), given);
}

#[test]
#[ignore = "needs helm"]
fn an_umbrella_takes_its_dependency_from_a_folder_beside_it() {
    let about = "{apiVersion: v2, name: umbrella, version: 0.0.0, dependencies: [{name: plain, version: 1.0.0, repository: 'file://../deploy'}]}";
    let sandbox = with_own_chart()
        .with("umbrella/Chart.yaml", about)
        .with("umbrella/values.yaml", "");
    let part = sandbox.files("deploy");
    harden_in_place(&sandbox);
    assert_eq!(sandbox.files("deploy"), part);
    copy_chart(&sandbox, "plain", "umbrella/charts/plain");
    assert_sound(&sandbox, &template(&sandbox, "shop ./umbrella"));
}

fn inflating(values: &str) -> Sandbox {
    let sandbox = with_charts()
        .with(
            "base/kustomization.yaml",
            format!("helmCharts:\n- name: plain\n  releaseName: shop\n  {values}\n"),
        )
        .with("base/values.yaml", "image: a\n");
    copy_chart(&sandbox, "plain", "base/charts/plain");
    sandbox
}

fn built(sandbox: &Sandbox, root: &str) -> String {
    let served = "--helm-api-versions policy/v1/PodDisruptionBudget";
    sandbox
        .run(&format!("kustomize build --enable-helm {served} {root}"))
        .ok()
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_entry_of_helm_charts_gets_its_values_where_they_win() {
    for (values, edited) in [
        ("namespace: shop", "kustomization.yaml"),
        ("valuesInline:\n    replicaCount: 1", "kustomization.yaml"),
        ("valuesFile: values.yaml", "values.yaml"),
        (
            "valuesFile: values.yaml\n  valuesInline: {image: b}",
            "kustomization.yaml",
        ),
        (
            "additionalValuesFiles: [values.yaml]\n  valuesInline: {replicaCount: 1}",
            "values.yaml",
        ),
    ] {
        let overlay = "resources: [../base]\nnamePrefix: prod-\nlabels: [{pairs: {tier: web}, includeSelectors: true}]\n";
        let sandbox = inflating(values).with("prod/kustomization.yaml", overlay);
        let before = sandbox.files("base");
        harden_in_place(&sandbox);
        let changed = sandbox
            .files("base")
            .into_iter()
            .filter(|(name, text)| before[name] != *text);
        assert_eq!(
            changed.map(|(name, _)| name).collect::<Vec<_>>(),
            [edited],
            "{values}"
        );
        assert_sound(&sandbox, &built(&sandbox, "prod"));
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_overlays_patch_of_what_a_chart_renders_is_judged() {
    let patch = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: shop-plain}, spec: {strategy: {type: Recreate}}}";
    let sandbox = with_overlay(&format!("patches: [{{patch: '{patch}'}}]"));
    let before = sandbox.files("base");
    sandbox
        .run("ha-transform render --in-place base prod")
        .says("its strategy is `Recreate`")
        .ok();
    assert_eq!(sandbox.files("base"), before);
}

fn with_overlay(more: &str) -> Sandbox {
    inflating("valuesFile: values.yaml").with(
        "prod/kustomization.yaml",
        format!("resources: [../base]\n{more}\n"),
    )
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_step_that_names_what_a_chart_renders_fails_no_build() {
    let copy = "{source: {kind: Service, name: shop-plain}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.name]}]}";
    for step in [
        "replicas: [{name: shop-plain, count: 3}]",
        &format!("replacements: [{copy}]"),
    ] {
        let sandbox = with_overlay(step);
        harden_in_place(&sandbox);
        assert_sound(&sandbox, &built(&sandbox, "prod"));
    }
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_count_that_the_build_sets_is_not_blamed_on_the_chart() {
    let sandbox = with_overlay("replicas: [{name: shop-plain, count: 1}]");
    let said = message(&sandbox.findings("base prod"), "held-workload");
    assert!(said.contains("its chart or its build"), "{said}");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_autoscaler_beside_a_chart_is_settled_in_one_run() {
    let autoscaler = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: shop}\n\
        spec:\n  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop-plain}\n  minReplicas: 1\n  maxReplicas: 4\n";
    let sandbox = inflating("valuesFile: values.yaml\nresources: [hpa.yaml]")
        .with("base/hpa.yaml", autoscaler);
    harden_in_place(&sandbox);
    assert!(sandbox.read("base/hpa.yaml").contains("minReplicas: 2"));
    let faults = faults(&sandbox, &built(&sandbox, "base"));
    assert!(
        matches!(&faults[..], [only] if only.contains("replicas-under-autoscaler")),
        "{faults:?}"
    );
}

#[test]
#[ignore = "needs helm"]
fn a_value_that_an_alias_passes_on_is_not_called_dead() {
    let sandbox = with_chart("replicas: 1", &workload("web", [COUNT, "", ""]));
    let found = findings(
        &sandbox,
        &release("own", "values: {all: &all {replicas: 3}, <<: *all}"),
        "--charts charts",
    );
    assert!(
        found.iter().any(|own| own["workload"] == "web")
            && found.iter().all(|own| own["rule"] != "unapplied-setting"),
        "{found:#?}"
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_entry_is_rendered_with_the_nulls_and_the_namespace_that_kustomize_gives_it() {
    let name = "{{ .Values.name | default \"nulled\" }}-{{ .Release.Namespace }}";
    for entry in [
        "valuesInline: {name: null}",
        "valuesInline: {name: null}, valuesMerge: replace",
        "namespace: own",
    ] {
        let sandbox = with_chart("name: default", &workload(name, ["", "", ""]))
            .with("kustomization.yaml", "resources: [base]\nnamespace: prod\n")
            .with(
                "base/kustomization.yaml",
                format!("helmCharts: [{{name: own, {entry}}}]\n"),
            );
        std::fs::rename(sandbox.path("charts"), sandbox.path("base/charts")).unwrap();
        let real = all_of("Deployment", &built(&sandbox, "."));
        let found = sandbox.findings(".");
        let own = found
            .iter()
            .find(|own| own["resource"]["kind"] == "HelmChart")
            .unwrap();
        assert_eq!(
            own["workload"].as_str(),
            real[0]["metadata"]["name"].as_str(),
            "{entry}"
        );
    }
}
