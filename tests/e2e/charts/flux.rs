//! HelmReleases: what is written, where, and what is seen of them.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::*;

const SOURCES: &str = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: more, namespace: flux}\n\
                       data: {values.yaml: 'persistence: {enabled: true}'}\n";

#[test]
#[ignore = "needs helm"]
fn each_part_goes_into_the_charts_own_value() {
    for spec in [
        "interval: 1h",
        "targetNamespace: store",
        "values: {autoscaling: {enabled: true}}",
    ] {
        let (sandbox, before) = (with_charts(), release("plain", spec));
        assert_ne!(
            faults(&sandbox, &deploy(&sandbox, "charts/plain", &before)),
            [""; 0]
        );
        let hardened = harden(&sandbox, &before);
        assert_sound(&sandbox, &deploy(&sandbox, "charts/plain", &hardened));
        assert!(
            !hardened.contains("postRenderers") && budgets(&hardened).is_empty(),
            "{hardened}"
        );
    }
}

#[test]
#[ignore = "needs helm 3"]
fn helm_3_gives_the_same_result() {
    let (sandbox, before) = (with_charts(), release("plain", "interval: 1h"));
    let script = format!(
        "mkdir bin; ln -s \"$(command -v helm3)\" bin/helm; PATH=$PWD/bin:$PATH; helm version --short >&2; {PIPE} <in.yaml"
    );
    let sandbox = sandbox.with("in.yaml", &before);
    assert_eq!(
        sandbox.shell(&script).says("v3.").ok(),
        sandbox.pipe(&before, PIPE).ok()
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn what_has_no_value_goes_into_a_post_renderer_and_a_budget_beside() {
    let sandbox = with_chart("replicas: 1", &workload("web", [COUNT, "", ""]));
    let hardened = harden(&sandbox, &release("own", "interval: 1h"));
    assert_eq!(
        spec_of("HelmRelease", &hardened)["values"],
        json!({"replicas": 2})
    );
    assert!(
        !spec_of("HelmRelease", &hardened)["postRenderers"]
            .to_string()
            .contains("replicas")
    );
    assert_eq!(budgets(&hardened).len(), 1);
    assert_sound(&sandbox, &deploy(&sandbox, "charts/own", &hardened));
}

#[test]
#[ignore = "needs helm"]
fn a_pipe_renders_nothing_unless_it_is_told_to() {
    let (sandbox, before) = (with_charts(), release("plain", "interval: 1h"));
    assert_eq!(
        sandbox.pipe(&before, "ha-transform").says("--fetch").ok(),
        before
    );
}

#[test]
#[ignore = "needs helm"]
fn values_from_a_config_map_count_and_those_from_a_secret_stop_every_edit() {
    let sandbox = with_charts();
    let with_claim = release("plain", "valuesFrom: [{kind: ConfigMap, name: more}]") + SOURCES;
    assert_eq!(
        sandbox
            .pipe(&with_claim, PIPE)
            .says("it writes to the claim `data`")
            .ok(),
        with_claim
    );

    let unseen = release("plain", "valuesFrom: [{kind: Secret, name: more}]");
    assert_eq!(sandbox.pipe(&unseen, PIPE).ok(), unseen);
    let found = findings(&sandbox, &unseen, "--charts charts");
    assert!(message(&found, "too-few-replicas").contains("it takes values from Secret more"));
    assert!(found.iter().all(|own| own["fixable"] == false));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn the_authors_post_renderer_is_applied_and_what_it_sets_is_left_to_it() {
    let patching = |operation: &str| {
        let patch = json!({"target": {"kind": "Deployment"}, "patch": format!("- {operation}")});
        release(
            "plain",
            &format!("postRenderers: [{{kustomize: {{patches: [{patch}]}}}}]"),
        )
    };
    let sandbox = with_charts();
    let recreating = patching("{op: add, path: /spec/strategy, value: {type: Recreate}}");
    assert_eq!(
        sandbox
            .pipe(&recreating, PIPE)
            .says("its strategy is `Recreate`")
            .ok(),
        recreating
    );

    let pinning = patching("{op: replace, path: /spec/replicas, value: 1}");
    let found = findings(&sandbox, &pinning, "--charts charts");
    assert!(message(&found, "too-few-replicas").contains("its post-renderer sets this"));

    let with_argument =
        patching("{op: add, path: /spec/template/spec/containers/0/args, value: [--verbose]}");
    assert_sound(
        &sandbox,
        &deploy(&sandbox, "charts/plain", &harden(&sandbox, &with_argument)),
    );
}

#[test]
#[ignore = "needs helm"]
fn a_count_that_is_a_variable_stays_one_and_gets_no_second_budget() {
    let sandbox = with_charts();
    let hardened = harden(
        &sandbox,
        &release(
            "quirky",
            "values:\n    operator: {enabled: false}\n    api:\n      replicaCount: ${api:=1}",
        ),
    );
    let values = &spec_of("HelmRelease", &hardened)["values"]["api"];
    assert_eq!(
        [&values["replicaCount"], &values["pdb"]["create"]],
        [&json!("${api:=1}"), &json!(true)]
    );
    assert!(budgets(&hardened).is_empty(), "{hardened}");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_singleton_loses_its_autoscaler_and_is_pinned() {
    let sandbox = with_charts().with(
        "ha.yaml",
        policy("workloads: [{target: {release: shop}, role: singleton}]"),
    );
    for values in ["{replicaCount: 3}", "{autoscaling: {enabled: true}}"] {
        let command = format!("{PIPE} -c ha.yaml");
        let pinned = sandbox
            .pipe(release("plain", &format!("values: {values}")), &command)
            .ok();
        let deployed = deploy(&sandbox, "charts/plain", &pinned);
        let spec = spec_of("Deployment", &deployed);
        assert_eq!(
            [&spec["replicas"], &spec["strategy"]],
            [&json!(1), &json!({"type": "Recreate"})],
            "{pinned}"
        );
        assert!(all_of("HorizontalPodAutoscaler", &deployed).is_empty());
        assert_eq!(sandbox.pipe(&pinned, &command).ok(), pinned);
    }
}

#[test]
#[ignore = "needs helm"]
fn a_later_policy_gives_what_it_would_have_alone() {
    let sandbox = with_charts()
        .with(
            "a.yaml",
            policy("defaults: {minReplicas: 3, budget: {minAvailable: 2}}"),
        )
        .with("b.yaml", policy("defaults: {spread: false}"));
    let run = |input: &str, name| sandbox.pipe(input, &format!("{PIPE} -c {name}.yaml")).ok();
    let before = release("plain", "interval: 1h");
    let first = run(&before, "a");
    assert_eq!(
        spec_of(
            "PodDisruptionBudget",
            &deploy(&sandbox, "charts/plain", &first)
        )["minAvailable"],
        2
    );
    assert_eq!(
        spec_of("HelmRelease", &run(&first, "b")),
        spec_of("HelmRelease", &run(&before, "b"))
    );
}

#[test]
#[ignore = "needs helm"]
fn the_drill_rehearses_the_pods_of_a_render_with_their_requests() {
    let nodes = |cpu| {
        policy(&format!(
            "cluster: {{nodes: [{{name: worker, count: 3, cpu: {cpu}, memory: 1Gi}}]}}"
        ))
    };
    let sandbox = with_charts()
        .with("ample.yaml", nodes("1"))
        .with("tight.yaml", nodes("50m"));
    let verdicts = |more: &str| {
        let command = format!("ha-transform drill --charts charts --format json {more}");
        let report = sandbox
            .pipe(release("plain", "interval: 1h"), &command)
            .stdout;
        let report: Value = serde_json::from_str(&report).unwrap();
        let all = report["outcomes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["verdict"].as_str().unwrap().to_owned());
        Vec::from_iter(all.collect::<std::collections::BTreeSet<_>>())
    };
    assert_eq!(verdicts("-c ample.yaml"), ["ok"]);
    assert!(verdicts("-c ample.yaml --as-written").contains(&"outage".to_owned()));
    assert!(
        verdicts("-c tight.yaml")
            .iter()
            .all(|own| own != "ok" && own != "unknown")
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn each_cluster_renders_a_shared_release_with_its_own_values() {
    let overlay = |values: &str| {
        let patch = format!(
            "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: shop, namespace: flux}}, spec: {{values: {values}}}}}"
        );
        format!("resources: [../base]\npatches: [{{patch: '{patch}'}}]\n")
    };
    let sandbox = with_charts()
        .with("base/kustomization.yaml", "resources: [shop.yaml]\n")
        .with("base/shop.yaml", release("plain", "interval: 1h"))
        .with(
            "prod/kustomization.yaml",
            overlay("{image: example/shop:2}"),
        )
        .with(
            "dev/kustomization.yaml",
            overlay("{persistence: {enabled: true}}"),
        );
    let before = sandbox.files("");
    sandbox
        .run("ha-transform render --in-place --charts charts .")
        .says("must not get this")
        .ok();
    assert_eq!(sandbox.files(""), before);

    sandbox
        .run("ha-transform render --in-place --patches --charts charts .")
        .ok();
    let built = |root| sandbox.run(&format!("kustomize build {root}")).ok();
    assert_sound(&sandbox, &deploy(&sandbox, "charts/plain", &built("prod")));
    assert_eq!(
        spec_of("HelmRelease", &built("dev"))["values"],
        json!({"persistence": {"enabled": true}})
    );
}

#[test]
#[ignore = "needs helm"]
fn a_chart_in_the_releases_own_repository_needs_no_flag_and_is_not_edited() {
    let own = release(
        "./apps/chart, sourceRef: {kind: GitRepository, name: flux-system}",
        "interval: 1h",
    );
    let sandbox = Sandbox::new().with(".git/HEAD", "").with("shop.yaml", own);
    copy_chart(&sandbox, "plain", "apps/chart");
    let chart = sandbox.files("apps/chart");
    sandbox.run("ha-transform render --in-place .").ok();
    assert_sound(
        &sandbox,
        &deploy(&sandbox, "apps/chart", &sandbox.read("shop.yaml")),
    );
    assert_eq!(sandbox.files("apps/chart"), chart);
}
