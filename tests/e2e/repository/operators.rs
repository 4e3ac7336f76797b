//! Custom resources in a repository. Their pods' labels follow the name that a build gives them.

use pretty_assertions::assert_eq;

use super::{built, render};
use crate::support::{Sandbox, deployment, policy, read};

/// One of each kind in a base, under a root for each of these kustomizations.
fn with_roots(roots: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new()
        .with(".git/HEAD", "")
        .with("base/kustomization.yaml", "resources: [all.yaml]\n")
        .with("base/all.yaml", read("tests/operators/lone.yaml"));
    for (root, steps) in roots {
        sandbox.write(
            &format!("{root}/kustomization.yaml"),
            format!("resources:\n- ../base\n{steps}\n"),
        );
    }
    sandbox
}

/// What a root builds needs nothing more, and no selector in it misses its pods.
#[track_caller]
fn assert_hardened(sandbox: &Sandbox, root: &str) {
    assert_eq!(built(sandbox, root, "Pooler")[0]["spec"]["instances"], 2);
    let build = sandbox.run(&format!("kustomize build {root}")).ok();
    // As its author's, nothing in it is planned afresh.
    let build = build.replace("ha-transform.dev/", "was/");
    assert_eq!(sandbox.pipe(&build, "ha-transform").ok(), build);
    let report = sandbox.pipe(&build, "ha-transform check").stdout;
    assert!(!report.contains("unmatched-"), "{report}");
}

#[test]
#[ignore = "needs kustomize"]
fn each_kind_is_hardened_in_place_or_by_patches_and_taken_back() {
    for way in [".", "--patches ."] {
        let sandbox = with_roots(&[(
            "a",
            "namespace: a\nnamePrefix: a-\nlabels: [{pairs: {team: a}, includeSelectors: true}]",
        )]);
        let before = sandbox.files("");
        render(&sandbox, way);
        assert_hardened(&sandbox, "a");

        sandbox.write("ha.yaml", policy("defaults: {role: skip}"));
        render(&sandbox, way);
        std::fs::remove_file(sandbox.path("ha.yaml")).unwrap();
        assert_eq!(sandbox.files(""), before);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_base_that_two_roots_rename_gets_no_selector_for_either() {
    let sandbox = with_roots(&[("a", "namePrefix: a-"), ("b", "namePrefix: b-")]);
    render(&sandbox, ".");
    assert!(!sandbox.read("base/all.yaml").contains("poolerName"));
    render(&sandbox, "--patches .");
    assert_hardened(&sandbox, "a");
    assert_hardened(&sandbox, "b");
}

#[test]
#[ignore = "needs kustomize"]
fn a_prefix_that_comes_later_makes_the_selectors_stale() {
    let sandbox = with_roots(&[("a", "")]).with("ha.yaml", policy(""));
    render(&sandbox, ".");
    sandbox.write(
        "a/kustomization.yaml",
        "namePrefix: a-\nresources:\n- ../base\n",
    );
    assert!(
        sandbox
            .findings(".")
            .iter()
            .any(|own| own["rule"] == "stale-change")
    );
    render(&sandbox, ".");
    assert_hardened(&sandbox, "a");
}

#[test]
#[ignore = "needs kustomize"]
fn a_count_that_an_overlay_sets_is_not_written_in_the_base() {
    let patch = "patches: [{target: {kind: Kibana}, patch: '- {op: replace, path: /spec/count, value: 1}'}]";
    let sandbox = with_roots(&[("a", patch)]);
    render(&sandbox, ".");
    assert_eq!(built(&sandbox, "base", "Kibana")[0]["spec"]["count"], 1);
    let findings = sandbox.findings(".");
    let is_it = |own: &serde_json::Value| {
        own["rule"] == "too-few-replicas" && own["resource"]["kind"] == "Kibana"
    };
    assert!(findings.iter().any(is_it), "{findings:#?}");
}

#[test]
#[ignore = "needs kustomize"]
fn a_map_anywhere_in_the_repository_applies() {
    let map = "{apiVersion: ha-transform.dev/v1, kind: ResourceMap, spec: {group: example.com, kind: Cache, workloads: \
               [{source: docs, copy: stateless, selector: {app: cache}, fields: {replicas: spec.size}, writes: [replicas]}]}}\n";
    let sandbox = with_roots(&[("a", "")])
        .with(
            "base/all.yaml",
            "{apiVersion: example.com/v1, kind: Cache, metadata: {name: c}, spec: {size: 1}}\n",
        )
        .with("maps/cache.yaml", map);
    render(&sandbox, ".");
    assert_eq!(built(&sandbox, "a", "Cache")[0]["spec"]["size"], 2);

    sandbox.edit("maps/cache.yaml", "}]}}", "}]}");
    sandbox
        .run("ha-transform check .")
        .says("maps/cache.yaml")
        .exits(2);
}

#[test]
#[ignore = "needs kustomize"]
fn the_function_sees_the_names_of_its_build() {
    let config = "metadata:\n  name: ha\n  annotations: {config.kubernetes.io/function: 'exec: {path: ha-transform}'}\n";
    let sandbox = with_roots(&[("a", "namePrefix: a-\ntransformers: [ha.yaml]")]).with(
        "a/ha.yaml",
        format!("apiVersion: ha-transform.dev/v1\nkind: HighAvailability\n{config}"),
    );
    let build = sandbox
        .run("kustomize build --enable-alpha-plugins --enable-exec a")
        .ok();
    assert!(build.contains("cnpg.io/poolerName: a-pg-pool"), "{build}");
    assert_eq!(sandbox.pipe(&build, "ha-transform").ok(), build);
}

#[test]
#[ignore = "needs kustomize"]
fn a_generated_budget_gives_up_its_name_to_a_new_database() {
    let sandbox = with_roots(&[("a", "")]).with("base/all.yaml", deployment("web"));
    render(&sandbox, ".");
    let database = "---\n{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: web}, spec: {instances: 3}}\n";
    sandbox.write("base/all.yaml", sandbox.read("base/all.yaml") + database);
    render(&sandbox, ".");
    let budgets = built(&sandbox, "a", "PodDisruptionBudget");
    assert_eq!(budgets.len(), 1);
    assert_eq!(budgets[0]["metadata"]["name"], "web-ha");
}

#[test]
#[ignore = "needs kustomize"]
fn a_skip_leaves_what_the_authors_own_fields_need() {
    let proxy = "apiVersion: gateway.envoyproxy.io/v1alpha1\nkind: EnvoyProxy\nmetadata:\n  name: edge\nspec:\n  ipFamily: IPv4\n";
    let sandbox = with_roots(&[("a", "")]).with("base/all.yaml", proxy);
    render(&sandbox, ".");
    let service = "    kubernetes:\n      envoyService: {type: ClusterIP}\n";
    sandbox.edit("base/all.yaml", "    kubernetes:\n", service);
    sandbox.write("ha.yaml", policy("defaults: {role: skip}"));
    render(&sandbox, ".");
    assert_eq!(
        sandbox.read("base/all.yaml"),
        format!("{proxy}  provider:\n    type: Kubernetes\n{service}")
    );
}
