//! A repository on a machine without kustomize. `tests/e2e/repository` has those with it.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, all_of, autoscaler, budgets, deployment, overlays, policy};

const RELEASE: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: homepage}
spec:
  chart: {spec: {chart: homepage}}
";

/// Renders in place twice, and gives the base's Deployment.
#[track_caller]
fn render(sandbox: &Sandbox) -> serde_yaml::Value {
    sandbox.run("ha-transform render --in-place .").ok();
    assert_eq!(sandbox.run("ha-transform render --diff .").ok(), "");
    all_of("Deployment", &sandbox.read("base/web.yaml"))[0]["spec"].clone()
}

#[test]
fn a_shared_base_is_hardened_once_and_takes_no_overlays_namespace() {
    let sandbox = overlays("");
    assert_eq!(sandbox.messages(".").len(), 5);
    assert_eq!(render(&sandbox)["replicas"], 2);
    assert!(budgets(&sandbox.read("base/web.yaml"))[0]["metadata"]["namespace"].is_null());
    assert_eq!(sandbox.messages("."), [""; 0]);
}

#[test]
fn one_name_in_two_overlays_is_no_duplicate_and_each_has_its_namespace() {
    let sandbox = Sandbox::new().with(
        "ha.yaml",
        policy("workloads: [{target: {namespace: b}, replicas: 5}]"),
    );
    for name in ["a", "b"] {
        sandbox.write(
            &format!("{name}/kustomization.yaml"),
            format!("namespace: {name}\nresources: [web.yaml]"),
        );
        sandbox.write(&format!("{name}/web.yaml"), deployment("web"));
    }
    let finished = sandbox.run("ha-transform render --in-place .").exits(0);
    assert!(!finished.stderr.contains("warning"), "{}", finished.stderr);
    assert!(
        sandbox.read("a/web.yaml").contains("replicas: 2")
            && sandbox.read("b/web.yaml").contains("replicas: 5")
    );
}

#[test]
fn whatever_a_patch_could_reach_is_left_alone_and_reported() {
    let merge =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 4}}";
    for patching in [
        "patches: [{path: patch.yaml}]",
        "patchesStrategicMerge: [patch.yaml]",
        "components: [../component]",
        "patches: [{target: {kind: Deployment, name: w.*}, patch: '[{op: replace, path: /spec/replicas, value: 4}]'}]",
        "replacements: [{targets: [{select: {kind: Deployment, name: web}, fieldPaths: [spec.replicas]}]}]",
        "vars: [{name: A}]",
    ] {
        let sandbox = overlays(patching).with(
            "component/kustomization.yaml",
            format!("kind: Component\npatches: [{{patch: '{merge}'}}]"),
        );
        if patching.contains("patch.yaml") {
            sandbox.write("b/patch.yaml", merge);
        }
        render(&sandbox);
        assert_eq!(
            sandbox.read("base/web.yaml"),
            deployment("web"),
            "{patching}"
        );
        let findings = sandbox.messages(".").join("\n");
        assert!(
            findings.contains("patched-field a step of") && findings.contains("the minimum is 2; "),
            "{findings}"
        );
    }
}

#[test]
fn a_patch_for_something_else_stops_nothing() {
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}";
    let sandbox = overlays("- account.yaml\npatches: [{path: patch.yaml}]")
        .with("b/account.yaml", account)
        .with("b/patch.yaml", account);
    assert_eq!(render(&sandbox)["replicas"], 2);
    assert_eq!(sandbox.messages("."), [""; 0]);
}

#[test]
fn a_generated_config_map_is_read() {
    let from = "image: example/app\n        envFrom: [{configMapRef: {name: settings}}]";
    let sandbox = overlays("configMapGenerator: [{name: settings, envs: [.env]}]")
        .with(
            "base/web.yaml",
            deployment("web").replace("image: example/app", from),
        )
        .with("b/.env", "# Ours\r\nDATABASE_URL=sqlite:///a.db\r\n");
    assert_eq!(render(&sandbox)["replicas"], 1);
    assert!(sandbox.messages("b")[0].contains("embedded database"));
}

#[test]
fn what_two_roots_would_plan_differently_is_left_alone() {
    let autoscaled = overlays("- hpa.yaml").with("b/hpa.yaml", autoscaler("web", 3));
    assert_eq!(render(&autoscaled)["replicas"], 1);
    let own_budget = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}";
    let budgeted = overlays("- budget.yaml").with("b/budget.yaml", own_budget);
    assert_eq!(render(&budgeted)["replicas"], 2);
    assert_eq!(budgets(&budgeted.read("base/web.yaml")).len(), 0);
    let own_policy = overlays("").with("b/ha.yaml", policy("defaults: {minReplicas: 3}"));
    assert_eq!(render(&own_policy)["replicas"], 1);
}

#[test]
fn a_later_patch_takes_nothing_back_from_the_other_overlays() {
    let sandbox = overlays("");
    render(&sandbox);
    sandbox.write("ha.yaml", policy(""));
    let hardened = sandbox.read("base/web.yaml");
    sandbox.edit(
        "b/kustomization.yaml",
        "namespace: b",
        "replicas: [{name: web, count: 4}]",
    );
    render(&sandbox);
    assert_eq!(sandbox.read("base/web.yaml"), hardened);
}

#[test]
fn only_the_given_paths_change_though_whole_builds_are_read() {
    let sandbox = overlays("replicas: [{name: web, count: 4}]");
    let before = sandbox.files("");
    assert!(
        sandbox
            .messages("a")
            .iter()
            .any(|finding| finding.starts_with("missing-budget"))
    );
    sandbox
        .run("ha-transform render --in-place a")
        .says("outside the given paths")
        .ok();
    assert_eq!(sandbox.files(""), before);
    sandbox.run("ha-transform render --in-place base").ok();
    assert!(sandbox.read("base/web.yaml").contains("replicas: 2\n"));
}

#[test]
fn remote_entries_are_reported_and_a_cycle_ends() {
    let sandbox = overlays("- https://example.com/install.yaml");
    let remote = "unseen-resources `https://example.com/install.yaml` is remote, and is not seen";
    assert!(sandbox.messages(".").contains(&remote.into()));
    sandbox.edit("base/kustomization.yaml", "web.yaml", "web.yaml, ../a");
    let messages = sandbox.messages(".").join("\n");
    assert!(
        messages.contains("failed-build a does not build") && messages.contains("leads back to it"),
        "{messages}"
    );
}

#[test]
fn a_flux_kustomization_is_an_overlay_too() {
    let layer = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {path: ./a, patches: [{target: {name: web}, patch: '[{op: replace, path: /spec/replicas, value: 1}]'}]}}";
    assert_eq!(
        render(&overlays("").with("clusters/a.yaml", layer))["replicas"],
        1
    );
}

#[test]
fn charts_with_no_map_share_one_line() {
    let releases = ["one", "two"]
        .map(|name| RELEASE.replace("homepage", name))
        .join("---\n");
    let line = "info[uninspected-chart]: no chart at hand for one, two; run this again with `--fetch`, or with `--charts DIR`\n";
    assert!(
        Sandbox::new()
            .pipe(&releases, "ha-transform check")
            .ok()
            .starts_with(line)
    );
    Sandbox::new()
        .pipe(&releases, "ha-transform")
        .says("no chart at hand for one, two")
        .ok();
}

#[test]
fn a_change_of_role_is_noticed_by_whichever_way_it_comes() {
    let recreate = "patch: '- {op: add, path: /spec/strategy, value: {type: Recreate}}'";
    let patching = format!("patches: [{{target: {{kind: Deployment}}, {recreate}}}]");
    for way in [
        format!(
            "labels: [{{pairs: {{tier: db}}}}]\npatches: [{{target: {{labelSelector: tier=db}}, {recreate}}}]"
        ),
        "components: [../outer]".into(),
        "transformers: [../transformers]".into(),
        "commonAnnotations: {ha-transform.dev/role: singleton}".into(),
        "images: [{name: example/app, newName: postgres}]".into(),
    ] {
        let sandbox = overlays(&way)
            .with("outer/kustomization.yaml", "kind: Component\ncomponents: [../inner]")
            .with("inner/kustomization.yaml", format!("kind: Component\n{patching}"))
            .with("transformers/kustomization.yaml", "resources: [patch.yaml]")
            .with("transformers/patch.yaml", format!("{{apiVersion: builtin, kind: PatchTransformer, target: {{kind: Deployment}}, {recreate}}}"));
        render(&sandbox);
        assert_eq!(sandbox.read("base/web.yaml"), deployment("web"), "{way}");
    }
}

#[test]
fn no_budget_is_added_that_an_overlay_would_double_strand_or_trip_over() {
    let by_label = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: team}, spec: {maxUnavailable: 1, selector: {matchLabels: {team: b}}}}";
    for way in [
        "- budget.yaml\ncommonLabels: {team: b}",
        "- ../again",
        "patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /metadata/namespace, value: c}'}]",
        "replacements: [{source: {name: web, fieldPath: metadata.name}}]",
    ] {
        let sandbox = overlays(way).with("b/budget.yaml", by_label).with(
            "again/kustomization.yaml",
            "nameSuffix: -2\nresources: [../base]",
        );
        render(&sandbox);
        assert_eq!(budgets(&sandbox.read("base/web.yaml")).len(), 0, "{way}");
    }
}

#[test]
fn an_overlays_autoscaler_is_known_by_the_name_that_the_base_gives() {
    let sandbox = overlays("- hpa.yaml")
        .with("b/hpa.yaml", autoscaler("shop-web", 3))
        .with(
            "base/kustomization.yaml",
            "namePrefix: shop-\nresources: [web.yaml]",
        );
    assert_eq!(render(&sandbox)["replicas"], 1);
}

#[test]
fn a_label_that_an_overlay_gives_all_pods_never_narrows_a_budget() {
    let canary = deployment("web")
        .replacen("name: web", "name: canary", 1)
        .replace(
            "app: web\n    spec",
            "app: web\n        track: canary\n    spec",
        );
    let sandbox = Sandbox::new()
        .with(
            "kustomization.yaml",
            "commonLabels: {env: prod}\nresources: [web.yaml, canary.yaml]",
        )
        .with("web.yaml", deployment("web"))
        .with("canary.yaml", canary);
    sandbox.run("ha-transform render -i .").ok();
    assert_eq!(
        budgets(&sandbox.read("web.yaml"))[0]["spec"]["selector"]["matchExpressions"][0]["key"],
        "track"
    );
}

#[test]
fn an_autoscaler_in_another_namespace_is_not_the_workloads() {
    let within = |text: String, namespace| {
        text.replacen(
            "metadata:",
            &format!("metadata:\n  namespace: {namespace}"),
            1,
        )
    };
    let sandbox = Sandbox::new()
        .with("kustomization.yaml", "resources: [web.yaml, hpa.yaml]")
        .with("web.yaml", within(deployment("web"), "b"))
        .with("hpa.yaml", within(autoscaler("web", 1), "a"));
    sandbox.run("ha-transform render -i .").ok();
    assert!(
        sandbox.read("web.yaml").contains("replicas: 2")
            && sandbox.read("hpa.yaml").contains("minReplicas: 1")
    );
}

#[test]
fn a_listed_file_that_cannot_be_read_fails_its_build_and_protects_the_base() {
    for content in [&b"# caf\xe9\n"[..], b"apiVersion: v1\n{% if x %}\n"] {
        let sandbox = overlays("- hpa.yaml").with("b/hpa.yaml", content);
        sandbox
            .run("ha-transform render -i base")
            .says("b/hpa.yaml:")
            .ok();
        assert_eq!(sandbox.read("base/web.yaml"), deployment("web"));
        sandbox.run("ha-transform check .").exits(1);
    }
}

#[test]
fn a_chart_map_that_mentions_the_policy_does_not_take_its_place() {
    let map = "# For the HighAvailability beside it\napiVersion: ha-transform.dev/v1\nkind: ChartMap\n\
               metadata: {name: any}\nspec: {chart: any, workloads: []}\n";
    let sandbox = Sandbox::new()
        .with(
            "base/kustomization.yaml",
            "resources: [web.yaml, ha.yaml, map.yaml]\n",
        )
        .with("base/web.yaml", deployment("web"))
        .with("base/ha.yaml", policy("defaults: {minReplicas: 3}"))
        .with("base/map.yaml", map);
    assert_eq!(render(&sandbox)["replicas"], 3);
}
