//! Clusters that Flux deploys. `flux_oracle` holds the builds themselves against Flux's.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{BUDGET, RECREATE, layer, patching, render};
use crate::support::{Sandbox, autoscaler, budgets, deployment, policy};

/// `apps/web`, and `clusters/prod` with a Kustomization that has this `spec`.
fn cluster(spec: &str) -> Sandbox {
    Sandbox::new()
        .with(".git/HEAD", "")
        .with("apps/web/kustomization.yaml", "resources: [web.yaml]\n")
        .with("apps/web/web.yaml", deployment("web"))
        .with("clusters/prod/apps.yaml", layer("apps", spec))
}

fn config_map(name: &str, data: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: flux-system}}, data: {{{data}}}}}"
    )
}

/// Each workload, with the builds that have it and its count as written.
fn workloads(sandbox: &Sandbox, paths: &str) -> Vec<String> {
    let report = sandbox
        .run(&format!("ha-transform explain --format json {paths}"))
        .ok();
    let report: Value = serde_json::from_str(&report).unwrap();
    let line = |own: &Value| {
        format!(
            "{} {} {}",
            own["resource"]["name"], own["builds"], own["scale"]["before"]["min"]
        )
    };
    report["workloads"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| line(own).replace('"', ""))
        .collect()
}

#[test]
#[ignore = "needs kustomize"]
fn what_flux_adds_counts_even_from_outside_the_paths() {
    let held = cluster(&format!("path: ./apps, {}", patching(RECREATE)));
    render(&held, "apps");
    assert_eq!(held.read("apps/web/web.yaml"), deployment("web"));

    let budgeted = cluster("path: ./apps/web, components: [../../budget]")
        .with(
            "budget/kustomization.yaml",
            "kind: Component\nresources: [budget.yaml]",
        )
        .with("budget/budget.yaml", BUDGET);
    render(&budgeted, "apps");
    let web = budgeted.read("apps/web/web.yaml");
    assert!(
        web.contains("replicas: 2") && budgets(&web).is_empty(),
        "{web}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_cluster_is_one_set_and_each_cluster_is_apart() {
    let sandbox = cluster("path: ./apps/web")
        .with(
            "clusters/prod/scaling.yaml",
            layer("scaling", "path: ./scaling"),
        )
        .with("scaling/hpa.yaml", autoscaler("web", 3))
        .with(
            "clusters/staging/apps.yaml",
            layer("apps", "path: ./apps/web"),
        );
    assert_eq!(
        workloads(&sandbox, "."),
        ["web [clusters/prod] 3", "web [clusters/staging] 1"]
    );
    assert_eq!(
        workloads(&sandbox, "clusters/prod"),
        ["web [clusters/prod] 3"]
    );
    let findings = sandbox.findings(".");
    let spread: Vec<_> = findings
        .iter()
        .filter(|own| own["rule"] == "missing-spread")
        .collect();
    assert_eq!(
        spread.iter().map(|own| &own["builds"]).collect::<Vec<_>>(),
        [&json!(["clusters/prod", "clusters/staging"])]
    );

    let drill = sandbox
        .run("ha-transform drill --as-written --format json .")
        .exits(1)
        .stdout;
    let drill: Value = serde_json::from_str(&drill).unwrap();
    assert_eq!(
        [&drill["builds"][1]["build"], &drill["builds"][1]["failed"]],
        [&json!("clusters/staging"), &json!(true)]
    );
    render(&sandbox, ".");
    assert!(sandbox.read("apps/web/web.yaml").contains("replicas: 1\n"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_variable_is_judged_by_its_value_and_stays_as_written() {
    let from = "substituteFrom: [{kind: ConfigMap, name: base}, {kind: ConfigMap, name: own}]";
    let sandbox = cluster(&format!(
        "path: ./apps/web, postBuild: {{substitute: {{APP: web}}, {from}}}"
    ))
    .with(
        "apps/web/web.yaml",
        deployment("${APP}").replace("replicas: 1", "replicas: ${COUNT:=3}"),
    )
    .with("clusters/prod/base.yaml", config_map("base", "COUNT: '5'"))
    .with(
        "clusters/prod/settings.yaml",
        layer("settings", "path: ./settings"),
    )
    .with(
        "settings/own.yaml",
        config_map("own", "COUNT: '1', APP: other"),
    );
    assert_eq!(
        workloads(&sandbox, "clusters/prod"),
        ["web [clusters/prod] 1"]
    );
    render(&sandbox, ".");
    let web = sandbox.read("apps/web/web.yaml");
    assert!(
        web.contains("replicas: ${COUNT:=3}") && !web.contains("web"),
        "{web}"
    );
    assert_eq!(
        budgets(&web)[0]["spec"]["selector"]["matchLabels"]["app"],
        "${APP}"
    );
    assert_eq!(
        sandbox.findings(".")[0]["remedy"],
        "set the variable to 2 or more"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_variable_that_differs_within_a_cluster_is_not_written_over() {
    let spec = |name, count| {
        format!(
            "path: ./apps/web, targetNamespace: {name}, postBuild: {{substitute: {{COUNT: '{count}'}}}}"
        )
    };
    let sandbox = cluster(&spec("a", 1))
        .with("clusters/prod/more.yaml", layer("more", &spec("b", 3)))
        .with(
            "apps/web/web.yaml",
            deployment("web").replace("replicas: 1", "replicas: ${COUNT}"),
        );
    render(&sandbox, ".");
    assert!(
        sandbox
            .read("apps/web/web.yaml")
            .contains("replicas: ${COUNT}")
    );
    assert_eq!(sandbox.findings(".")[0]["resource"]["namespace"], "a");
}

#[test]
#[ignore = "needs kustomize"]
fn a_secrets_variable_is_not_read() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: flux-system}, stringData: {APP: hunter2}}";
    let sandbox =
        cluster("path: ./apps/web, postBuild: {substituteFrom: [{kind: Secret, name: s}]}")
            .with("clusters/prod/secret.yaml", secret)
            .with("apps/web/web.yaml", deployment("${APP}"));
    assert_eq!(workloads(&sandbox, "."), ["${APP} [clusters/prod] 1"]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_entry_is_built_again_with_its_own_variables() {
    let own = layer(
        "flux-system",
        "path: ./fleet/eu, postBuild: {substitute: {APP: web}}",
    );
    let sandbox = cluster("")
        .with("clusters/prod/apps.yaml", "")
        .with("fleet/eu/kustomization.yaml", "resources: [layers.yaml]")
        .with(
            "fleet/eu/layers.yaml",
            format!("{own}---\n{}", layer("apps", "path: './apps/${APP}'")),
        );
    assert_eq!(workloads(&sandbox, "fleet/eu"), ["web [fleet/eu] 1"]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_entry_is_found_in_the_operators_values_or_named_in_the_policy() {
    let instance = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: flux-instance}, spec: {values: {instance: {sync: {path: sync}}}}}";
    let sandbox = cluster("")
        .with("clusters/prod/apps.yaml", "")
        .with("sync/deep/apps.yaml", layer("apps", "path: ./apps"))
        .with("sync/api.yaml", deployment("api"))
        .with("apps/flux.yaml", instance);
    assert_eq!(workloads(&sandbox, "."), ["api [sync] 1", "web [sync] 1"]);
    sandbox.write("apps/flux.yaml", "");
    sandbox.write("ha.yaml", policy("repository: {clusters: {prod: sync}}"));
    assert_eq!(workloads(&sandbox, "."), ["api [prod] 1", "web [prod] 1"]);
}

#[test]
#[ignore = "needs kustomize"]
fn another_source_is_reported_unless_it_is_known_to_be_this_repository() {
    let from = |source: &str, path| {
        let sandbox = cluster(&format!("path: {path}"));
        sandbox.edit(
            "clusters/prod/apps.yaml",
            "kind: GitRepository, name: flux-system",
            source,
        );
        sandbox
    };
    let followed = ["web [clusters/prod] 1"];
    let artifact = from("kind: OCIRepository, name: apps", "./web");
    let messages = artifact.messages("clusters/prod").join("\n");
    assert!(
        messages.contains("nothing-checked")
            && messages.contains("OCIRepository/flux-system/apps, is not known"),
        "{messages}"
    );
    artifact.write(
        "ha.yaml",
        policy("repository: {sources: {OCIRepository/flux-system/apps: apps}}"),
    );
    assert_eq!(workloads(&artifact, "clusters/prod"), followed);

    let git = from("kind: GitRepository, name: fleet", "./apps").with(
        ".git/config",
        "[remote \"origin\"]\n\turl = git@example.com:me/fleet.git\n",
    );
    for (name, expected) in [("fleet", &followed[..]), ("other", &[])] {
        git.write("clusters/prod/source.yaml", format!("{{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {{name: fleet, namespace: flux-system}}, spec: {{url: 'https://example.com/org/{name}'}}}}"));
        assert_eq!(workloads(&git, "clusters/prod"), expected);
    }

    let generator = "{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {name: all}, spec: {sources: [{alias: repo, kind: GitRepository, name: flux-system}], artifacts: [{name: apps, copy: [{from: '@repo/apps/**', to: '@artifact/all/'}]}]}}";
    let generated = from("kind: ExternalArtifact, name: apps", "./all/web")
        .with("clusters/prod/generator.yaml", generator);
    assert_eq!(workloads(&generated, "clusters/prod"), followed);

    // This puts it in `all/web/web`. Beside another copy, the path would have more than that.
    let folder = "{from: '@repo/apps/web/', to: '@artifact/all/web/'}";
    let more = format!("{folder}, {{from: '@repo/a.yaml', to: '@artifact/all/web/'}}");
    for (copies, expected) in [(folder, &followed[..]), (&more, &[])] {
        let own = generator.replace("{from: '@repo/apps/**', to: '@artifact/all/'}", copies);
        generated.write("clusters/prod/generator.yaml", own);
        assert_eq!(workloads(&generated, "clusters/prod"), expected);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_cycle_and_a_path_that_leaves_are_refused() {
    let sandbox = cluster("path: ./apps")
        .with(
            "apps/back.yaml",
            layer("back", "path: ./clusters/prod, namePrefix: x-"),
        )
        .with("apps/out.yaml", layer("out", "path: ../.."));
    let messages = sandbox.messages("clusters/prod").join("\n");
    assert!(
        messages.contains("it leads back to clusters/prod")
            && messages.contains("`../..` leaves its source"),
        "{messages}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn what_a_failed_parent_would_apply_is_not_edited() {
    let sandbox = cluster("path: ./apps/web").with(
        "clusters/prod/kustomization.yaml",
        "resources: [apps.yaml, missing.yaml]",
    );
    render(&sandbox, ".");
    assert_eq!(sandbox.read("apps/web/web.yaml"), deployment("web"));
}

#[test]
#[ignore = "needs kustomize"]
fn substitution_past_the_limit_fails_the_build_unless_it_is_switched_off() {
    let nested = "${a//x/".repeat(10) + "${a}" + &"}".repeat(10);
    let failures = |annotations: &str| {
        let large = config_map("large", &format!("a: '{nested}'")).replace(
            "name: large",
            &format!("name: large, annotations: {{{annotations}}}"),
        );
        let sandbox = cluster("path: ./apps, postBuild: {substitute: {a: xxxxxxxxxx}}")
            .with("apps/large.yaml", large);
        let mut messages = sandbox.messages(".");
        messages.retain(|own| own.starts_with("failed-build"));
        messages
    };
    assert_eq!(
        failures(""),
        [
            "failed-build apps does not build: substituting variables takes more than the limit of 64 MiB, at ConfigMap flux-system/large"
        ]
    );
    assert_eq!(
        failures("kustomize.toolkit.fluxcd.io/substitute: disabled"),
        [""; 0]
    );
}
