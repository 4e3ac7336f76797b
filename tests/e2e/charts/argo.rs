//! Argo CD's Applications. No Argo CD runs here: Helm is given what its documentation says.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::*;

pub(super) const URL: &str = "https://example.com/org/fleet.git";
const REMOTE: &str =
    "repoURL: https://charts.example.com\n    chart: plain\n    targetRevision: 1.0.0";

pub(super) fn application(name: &str, sources: &str, cluster: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\n\
         spec:\n  destination: {{name: {cluster}, namespace: shop}}\n  {sources}\n"
    )
}

pub(super) fn with_helm(helm: &str) -> String {
    application(
        "shop",
        &format!("source:\n    {REMOTE}\n    helm:\n      {helm}"),
        "in-cluster",
    )
}

/// One that takes the remote chart, with these files of this repository.
pub(super) fn with_files(name: &str, files: &str, cluster: &str) -> String {
    let chart = format!("{REMOTE}\n    helm: {{releaseName: shop, valueFiles: [{files}]}}");
    application(
        name,
        &format!("sources:\n  - {chart}\n  - {{repoURL: '{URL}', ref: values}}"),
        cluster,
    )
}

pub(super) fn in_repository() -> Sandbox {
    with_charts().with(
        ".git/config",
        format!("[remote \"origin\"]\n\turl = {URL}\n"),
    )
}

fn with_values(sandbox: &Sandbox, values: &str) -> String {
    sandbox.write(".values.yaml", values);
    template(sandbox, "shop charts/plain --values .values.yaml")
}

#[test]
#[ignore = "needs helm"]
fn values_go_into_the_object_or_the_text_whichever_wins() {
    let sandbox = with_charts();
    let helm = |text: &str| {
        spec_of("Application", &harden(&sandbox, &with_helm(text)))["source"]["helm"].clone()
    };
    for text in [
        "releaseName: shop",
        "valuesObject: {image: a}",
        "values: 'replicaCount: 5'\n      valuesObject: {image: a}",
    ] {
        assert_sound(
            &sandbox,
            &with_values(&sandbox, &helm(text)["valuesObject"].to_string()),
        );
    }
    let own = helm("values: |\n        # Ours.\n\n        image: a");
    let text = own["values"].as_str().unwrap();
    assert!(
        text.contains("\n# Ours.\n\nimage: a\n") && own["valuesObject"].is_null(),
        "{own}"
    );
    assert_sound(&sandbox, &with_values(&sandbox, text));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_application_under_a_kustomization_is_edited_in_its_file() {
    for helm in ["valuesObject: {image: a}", "values: |\n        image: a"] {
        let sandbox = in_repository()
            .with(
                "argo/kustomization.yaml",
                "namespace: argocd\nresources: [shop.yaml]\n",
            )
            .with("argo/shop.yaml", with_helm(helm));
        harden_in_place(&sandbox);
        assert!(
            sandbox.read("argo/shop.yaml").contains("replicaCount: 2"),
            "{helm}"
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn a_count_that_a_parameter_sets_is_reported_there() {
    let (sandbox, before) = (
        with_charts(),
        with_helm("parameters: [{name: replicaCount, value: '1'}]"),
    );
    let found = findings(&sandbox, &before, "--charts charts");
    assert!(message(&found, "too-few-replicas").contains("a parameter sets `replicaCount`"));
    assert!(!harden(&sandbox, &before).contains("replicaCount: 2"));
}

#[test]
#[ignore = "needs helm"]
fn what_has_no_value_is_a_finding_and_nothing_goes_beside_an_application() {
    let sandbox = with_chart("replicas: 1", &workload("web", [COUNT, "", ""]));
    let output = harden(
        &sandbox,
        &with_helm("releaseName: shop").replace("plain", "own"),
    );
    assert_eq!(
        spec_of("Application", &output)["source"]["helm"]["valuesObject"],
        json!({"replicas": 2})
    );
    assert!(budgets(&output).is_empty());
    let found = findings(&sandbox, &output, "--charts charts");
    for rule in ["missing-spread", "missing-budget"] {
        assert!(message(&found, rule).contains("its chart has no value for this"));
    }
}

#[test]
#[ignore = "needs helm"]
fn each_of_several_charts_gets_its_own_values() {
    let second = REMOTE.replace("plain", "own");
    let before = application(
        "shop",
        &format!("sources:\n  - {REMOTE}\n  - {second}"),
        "in-cluster",
    );
    let sandbox = with_chart("replicas: 1", &workload("web", [COUNT, "", ""]));
    let output = harden(&sandbox, &before);
    let sources = &spec_of("Application", &output)["sources"];
    assert_eq!(sources[0]["helm"]["valuesObject"]["replicaCount"], 2);
    assert_eq!(sources[1]["helm"]["valuesObject"], json!({"replicas": 2}));

    // What was written for a chart that is no longer at hand stays.
    std::fs::remove_dir_all(sandbox.path("charts/own")).unwrap();
    assert_eq!(
        sandbox.pipe(&output, &format!("{PIPE} -c .any.yaml")).ok(),
        output
    );
}

#[test]
#[ignore = "needs helm"]
fn the_last_value_file_gets_the_values_and_keeps_its_record_in_a_comment() {
    for prod in [
        "image: a # pinned\n",
        "# Nothing yet.\n  # replicaCount: 3\n",
        "",
        "{}\n",
        "\u{feff}---\r\nimage: a\r\n",
    ] {
        let sandbox = in_repository()
            .with(
                "argo/shop.yaml",
                with_files("shop", "$values/all.yaml, $values/prod.yaml", "in-cluster"),
            )
            .with("all.yaml", "replicaCount: 1\n")
            .with("prod.yaml", prod);
        harden_in_place(&sandbox);
        assert_eq!(sandbox.read("all.yaml"), "replicaCount: 1\n");
        // The chart's schema allows no key of ours.
        assert_sound(
            &sandbox,
            &template(&sandbox, "shop charts/plain -f all.yaml -f prod.yaml"),
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn a_finding_points_at_the_line_in_the_value_file() {
    let sandbox = in_repository()
        .with(
            "argo/shop.yaml",
            with_files("shop", "$values/prod.yaml", "in-cluster"),
        )
        .with("prod.yaml", "image: a\nreplicaCount: 1\n");
    let found = sandbox.findings("--charts charts .");
    let own = found
        .iter()
        .find(|own| own["rule"] == "too-few-replicas")
        .unwrap();
    assert_eq!(
        [&own["file"], &own["line"], &own["workload"]],
        [&json!("prod.yaml"), &json!(2), &json!("shop-plain")]
    );
}

#[test]
#[ignore = "needs helm"]
fn an_application_set_hardens_the_umbrella_charts_that_it_finds() {
    let set = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: all}}, spec: {{generators: [{{git: {{repoURL: '{URL}', directories: [{{path: apps/*}}]}}}}], \
         template: {{metadata: {{name: '{{{{path.basename}}}}'}}, spec: {{source: {{repoURL: '{URL}', path: '{{{{path}}}}'}}, destination: {{name: in-cluster, namespace: shop}}}}}}}}}}"
    );
    let about = "{apiVersion: v2, name: umbrella, version: 0.0.0, dependencies: [{name: plain, version: 1.0.0, repository: 'https://charts.example.com'}]}";
    let sandbox = in_repository()
        .with("argo/all.yaml", set)
        .with("apps/shop/Chart.yaml", about)
        .with("apps/shop/values.yaml", "plain:\n  image: a\n");
    let missing = message(&sandbox.findings("argo apps"), "uninspected-chart");
    assert!(
        missing.contains("its dependency `plain 1.0.0` is not at hand"),
        "{missing}"
    );

    harden_in_place(&sandbox);
    copy_chart(&sandbox, "plain", "apps/shop/charts/plain");
    assert_sound(&sandbox, &template(&sandbox, "shop apps/shop"));
}

#[test]
#[ignore = "needs helm"]
fn a_charts_own_values_win_where_they_are_listed_last() {
    let source = format!(
        "source: {{repoURL: '{URL}', path: deploy, helm: {{releaseName: shop, valueFiles: [more.yaml, values.yaml]}}}}"
    );
    let sandbox =
        in_repository().with("argo/shop.yaml", application("shop", &source, "in-cluster"));
    copy_chart(&sandbox, "plain", "deploy");
    sandbox.write("deploy/more.yaml", "replicaCount: 5\n");
    harden_in_place(&sandbox);
    assert_eq!(sandbox.read("deploy/more.yaml"), "replicaCount: 5\n");
    assert_sound(
        &sandbox,
        &template(
            &sandbox,
            "shop ./deploy -f deploy/more.yaml -f deploy/values.yaml",
        ),
    );
}

#[test]
#[ignore = "needs helm"]
fn a_render_to_standard_output_names_the_value_file_that_would_change() {
    let sandbox = in_repository()
        .with(
            "argo/shop.yaml",
            with_files("shop", "$values/prod.yaml", "in-cluster"),
        )
        .with("prod.yaml", "image: a\n");
    let finished = sandbox.run("ha-transform render --charts charts .");
    assert_eq!(
        finished
            .says("its values are in prod.yaml, which is not printed")
            .ok()
            .trim(),
        sandbox.read("argo/shop.yaml").trim()
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn no_patch_freezes_the_text_of_a_bases_values() {
    let sandbox = in_repository()
        .with("base/kustomization.yaml", "resources: [shop.yaml]\n")
        .with("base/shop.yaml", with_helm("values: |\n        image: a"))
        .with("prod/kustomization.yaml", "resources: [../base]\n");
    let before = sandbox.files("");
    sandbox
        .run("ha-transform render --patches --in-place --charts charts prod")
        .says("move them to `valuesObject`")
        .ok();
    assert_eq!(sandbox.files(""), before);
}

#[test]
#[ignore = "needs helm"]
fn a_singleton_loses_its_autoscaler_and_its_count() {
    let sandbox = with_charts().with(
        "ha.yaml",
        policy("workloads: [{target: {kind: Deployment}, role: singleton}]"),
    );
    let before = with_helm("valuesObject: {replicaCount: 2, autoscaling: {enabled: true}}");
    let output = sandbox.pipe(before, &format!("{PIPE} -c ha.yaml")).ok();
    assert_eq!(
        sandbox.pipe(&output, &format!("{PIPE} -c ha.yaml")).ok(),
        output
    );
    let values = &spec_of("Application", &output)["source"]["helm"]["valuesObject"];
    let deployed = with_values(&sandbox, &values.to_string());
    assert_eq!(spec_of("Deployment", &deployed)["replicas"], 1);
    assert!(all_of("HorizontalPodAutoscaler", &deployed).is_empty());
}

#[test]
#[ignore = "needs helm"]
fn the_one_value_that_a_part_lacks_is_named() {
    let spread = "topologySpreadConstraints: {{ toJson .Values.topologySpreadConstraints }}";
    let sandbox = with_chart(
        "{replicas: 1, topologySpreadConstraints: []}",
        &workload("web", [COUNT, spread, ""]),
    );
    let found = findings(
        &sandbox,
        &with_helm("releaseName: shop").replace("plain", "own"),
        "--charts charts",
    );
    assert!(message(&found, "missing-spread").contains("its chart has no value for `affinity`"));
}

#[test]
#[ignore = "needs helm"]
fn a_parameter_gets_the_applications_name_and_may_keep_a_budget_off() {
    let parameters = "parameters: [{name: image, value: 'x/$ARGOCD_APP_NAME'}, {name: podDisruptionBudget.enabled, value: 'false'}]";
    let sandbox = with_chart(
        "image: a",
        &workload("{{ base .Values.image }}", ["", "", ""]),
    );
    let found = findings(
        &sandbox,
        &with_helm(parameters).replace("plain", "own"),
        "--charts charts",
    );
    assert!(
        !found.is_empty() && found.iter().all(|own| own["workload"] == "shop"),
        "{found:#?}"
    );
    let found = findings(&sandbox, &with_helm(parameters), "--charts charts");
    assert!(
        message(&found, "missing-budget")
            .contains("a parameter sets `podDisruptionBudget.enabled`")
    );
}

#[test]
#[ignore = "needs helm"]
fn a_value_file_counts_where_it_is_first_named_and_not_where_it_matches() {
    let sandbox = in_repository()
        .with(
            "argo/shop.yaml",
            with_files(
                "shop",
                "$values/v/z.yaml, '$values/v/*.yaml', $values/v/z.yaml",
                "in-cluster",
            ),
        )
        .with("v/a.yaml", "image: a\n")
        .with("v/z.yaml", "image: z\n");
    harden_in_place(&sandbox);
    assert_eq!(sandbox.read("v/z.yaml"), "image: z\n");
    assert!(sandbox.read("v/a.yaml").contains("replicaCount: 2"));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_kustomization_beside_a_chart_wins_unless_helm_is_asked_for() {
    for (options, workload) in [
        ("directory: {recurse: false}", "built"),
        ("helm: {releaseName: shop}", "shop-plain"),
    ] {
        let source = format!("source: {{repoURL: '{URL}', path: deploy, {options}}}");
        let sandbox = in_repository()
            .with("argo/shop.yaml", application("shop", &source, "in-cluster"))
            .with("deploy/kustomization.yaml", "resources: [built.yaml]\n")
            .with("deploy/built.yaml", super::workload("built", ["", "", ""]));
        copy_chart(&sandbox, "plain", "deploy");
        let found = sandbox.findings("--charts charts .");
        let of_argo = found
            .iter()
            .filter(|own| own["rule"] == "too-few-replicas" && own["builds"] == json!(["argo"]));
        let names: Vec<_> = of_argo
            .map(|own| {
                own["workload"]
                    .as_str()
                    .or(own["resource"]["name"].as_str())
            })
            .collect();
        assert_eq!(names, [Some(workload)], "{found:#?}");
    }
}
