//! `render --patches`.

use pretty_assertions::assert_eq;

use super::{RECREATE, built, layer, overlays, patching, render, replicas};
use crate::support::{Sandbox, autoscaler, deployment, policy};

#[test]
#[ignore = "needs kustomize"]
fn each_root_gets_what_it_needs_and_no_base_is_edited() {
    let sandbox = overlays(&patching(RECREATE));
    sandbox.write(
        "a/kustomization.yaml",
        "namePrefix: a-\nreplicas: [{name: web, count: 1}]\nresources:\n- ../base\n",
    );
    let before = sandbox.files("");
    render(&sandbox, "--patches .");

    let mut changed = sandbox.files("");
    changed.retain(|path, text| before.get(path) != Some(text));
    assert_eq!(
        changed.keys().collect::<Vec<_>>(),
        [
            "a/ha-transform/patches.yaml",
            "a/ha-transform/resources.yaml",
            "a/kustomization.yaml"
        ]
    );
    assert_eq!([replicas(&sandbox, "a"), replicas(&sandbox, "b")], [2, 1]);
    assert_eq!(
        built(&sandbox, "a", "PodDisruptionBudget")[0]["metadata"]["name"],
        "a-web"
    );
    sandbox.run("ha-transform check .").ok();
    sandbox
        .run("ha-transform render --patches -i .")
        .says("nothing to change")
        .ok();

    sandbox.write("ha.yaml", policy("defaults: {role: skip}"));
    render(&sandbox, "--patches .");
    std::fs::remove_file(sandbox.path("ha.yaml")).unwrap();
    assert_eq!(sandbox.files(""), before);
    assert!(!sandbox.path("a/ha-transform").exists());
}

#[test]
#[ignore = "needs kustomize"]
fn patches_that_no_longer_fit_are_reported_and_generated_again() {
    for (from, to, count) in [
        ("replicas: 1", "replicas: 5", 5),
        ("name: web", "name: shop", 2),
    ] {
        let sandbox = overlays("");
        render(&sandbox, "--patches .");
        sandbox.edit("base/web.yaml", from, to);
        let findings = sandbox.findings("a");
        let stale = findings.iter().find(|own| {
            own["file"] == "a/ha-transform/patches.yaml" && own["rule"] == "stale-change"
        });
        assert!(
            stale.is_some_and(|own| own["severity"] == "warning" && own["fixable"] == false),
            "{findings:#?}"
        );
        render(&sandbox, "--patches .");
        assert_eq!(replicas(&sandbox, "a"), count);
        assert_eq!(sandbox.messages("."), [""; 0]);
    }
}

#[test]
#[ignore = "needs git and kustomize"]
fn the_diff_makes_the_same_files_and_other_roots_are_left_alone() {
    let [written, applied] = [overlays(""), overlays("")];
    render(&written, "--patches a");
    applied
        .shell(
            "set -o pipefail; git init --quiet; ha-transform render --patches --diff a | git apply",
        )
        .ok();
    assert_eq!(applied.files("a"), written.files("a"));
    assert!(!written.path("b/ha-transform").exists());
}

#[test]
#[ignore = "needs kustomize"]
fn namesakes_are_told_apart_and_an_authors_lists_are_added_to() {
    let zones = "{op: add, path: /spec/template/spec/topologySpreadConstraints, value: [{topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}]}";
    let sandbox = overlays(&patching(zones))
        .with("kustomization.yaml", "resources: [a, b]\n")
        .with(
            "ha.yaml",
            policy("workloads: [{target: {namespace: b}, replicas: 3, spread: {hostname: soft}}]"),
        );
    render(&sandbox, "--patches .");
    let all = built(&sandbox, ".", "Deployment");
    assert_eq!(
        [&all[0]["spec"]["replicas"], &all[1]["spec"]["replicas"]],
        [2, 3]
    );
    let constraints = &all[1]["spec"]["template"]["spec"]["topologySpreadConstraints"];
    assert_eq!(
        [
            &constraints[0]["topologyKey"],
            &constraints[1]["topologyKey"]
        ],
        ["rack", "kubernetes.io/hostname"]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_singletons_autoscaler_is_deleted_by_a_patch() {
    let sandbox = overlays("")
        .with("base/kustomization.yaml", "resources: [web.yaml, hpa.yaml]")
        .with("base/hpa.yaml", autoscaler("web", 2))
        .with(
            "b/ha.yaml",
            policy("workloads: [{target: {name: web}, role: singleton}]"),
        );
    render(&sandbox, "--patches b");
    assert_eq!(
        ["a", "b"].map(|root| built(&sandbox, root, "HorizontalPodAutoscaler").len()),
        [1, 0]
    );
    assert_eq!(
        built(&sandbox, "b", "Deployment")[0]["spec"]["strategy"]["type"],
        "Recreate"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn under_flux_a_name_may_be_a_variable_and_a_root_may_lie_in_a_scanned_folder() {
    let sandbox = Sandbox::new()
        .with(".git/HEAD", "")
        .with(
            "clusters/prod/apps.yaml",
            layer(
                "apps",
                "path: ./apps, targetNamespace: shop, postBuild: {substitute: {APP: web}}",
            ),
        )
        .with("apps/web/kustomization.yaml", "resources: [web.yaml]\n")
        .with(
            "apps/web/web.yaml",
            format!(
                "# Code generated by make. DO NOT EDIT.\n{}",
                deployment("${APP}")
            ),
        )
        .with("apps/loose.yaml", deployment("loose"));
    render(&sandbox, "--patches .");
    assert_eq!(replicas(&sandbox, "apps/web"), 2);
    let budget = &built(&sandbox, "apps/web", "PodDisruptionBudget")[0];
    assert_eq!(
        [
            &budget["metadata"]["name"],
            &budget["spec"]["selector"]["matchLabels"]["app"]
        ],
        ["${APP}"; 2]
    );
    assert_eq!(sandbox.read("apps/loose.yaml"), deployment("loose"));
    let findings = sandbox.findings(".");
    assert!(
        !findings.is_empty()
            && findings
                .iter()
                .all(|own| own["resource"]["name"] == "loose")
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_file_of_the_users_is_never_replaced() {
    let sandbox = overlays("").with("a/ha-transform/patches.yaml", "# Mine\n");
    sandbox
        .run("ha-transform render --patches -i a")
        .says("has other files")
        .ok();
    assert_eq!(sandbox.read("a/ha-transform/patches.yaml"), "# Mine\n");
}
