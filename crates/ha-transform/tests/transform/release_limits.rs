//! Where a chart map must not be applied, or must do less.

use ha_transform::drill::{Report, Scenario, Setup, Verdict};
use ha_transform::{Rule, Source, Transformer};

use crate::fixtures::*;
use crate::harness::{check, run};
use crate::releases::{at, release};

#[test]
fn a_map_is_applied_only_to_versions_that_it_was_seen_to_fit() {
    for (chart, version) in [
        ("kyverno", "3.1.4"),
        ("cert-manager", "v1.12.17"),
        ("cert-manager", "~1.12.0"),
        ("cert-manager", "v1.22.0"),
        ("reloader", "1.2.1"),
        ("reloader", "2.1.0"),
        ("whoami", "7.x || 6.x"),
    ] {
        run("", &[at(chart, version)])
            .is_unchanged()
            .reports("info[untrusted-chart-map]", "was tried on");
    }
    for (chart, version) in [
        ("cert-manager", "v1.13.0"),
        ("kyverno", "3.2.0"),
        ("reloader", "1.2.2"),
        ("whoami", "5.x || 6.x"),
    ] {
        run("", &[at(chart, version)]).reports("info[too-few-replicas]", "set replicas to 2");
    }
}

#[test]
fn what_was_written_for_a_version_that_does_not_fit_can_be_taken_back() {
    let hardened = run("", &[at("cert-manager", "v1.13.0")]).edited("v1.13.0", "v1.12.0");
    hardened
        .then("")
        .is_unchanged()
        .reports("info[untrusted-chart-map]", "`skip` to take back");
    assert_eq!(
        hardened.then("defaults: {role: skip}").text,
        stream(&[at("cert-manager", "v1.12.0")])
    );
}

#[test]
fn no_budget_goes_into_a_namespace_that_helm_has_yet_to_create() {
    let creating = |target: &str| {
        release("cloudnative-pg", "").spec(&format!(
            "targetNamespace: {target}, install: {{createNamespace: true}}"
        ))
    };
    run("", &[creating("db")])
        .has("spec.values.replicaCount", "2")
        .has_budgets(0)
        .reports("warning[missing-budget]", "yet to create its namespace");
    run("", &[creating("db"), object("v1", "Namespace", "db")]).has_budgets(1);
    run("", &[creating("flux")]).has_budgets(1);
    run("", &[creating("db"), object("v1", "Namespace", "db")])
        .edited("kind: Namespace", "kind: ConfigMap")
        .then("defaults: {minReplicas: 2}")
        .has_budgets(0);
}

#[test]
fn election_is_read_from_values_as_from_a_manifest() {
    for values in [
        "additionalArgs: [--leader-elect=0]",
        "additionalArgs: [--leader-elect, 'False']",
        "additionalEnv: [{name: DISABLE_LEADER_ELECTION, value: 'true'}]",
    ] {
        run("", &[release("cloudnative-pg", values)])
            .is_unchanged()
            .reports("info[held-workload]", "election off");
    }
    let values = "recommender: {extraArgs: {leader-elect: true}}, updater: {extraArgs: {leader-elect: false}}";
    run("", &[release("vpa", values)])
        .has("spec.values.recommender.replicaCount", "2")
        .lacks("spec.values.updater.replicaCount");
    run("", &[release("vpa", "")]).lacks("spec.values.recommender");
}

#[test]
fn a_post_renderer_stops_only_what_it_may_bear_on_and_that_is_said() {
    let patched = |operation: &str, field: &str| {
        let patch = format!("[{{{operation}, path: /spec/template/spec/containers/0/{field}}}]");
        let renderer = format!(
            "{{kustomize: {{patches: [{{target: {{kind: Deployment}}, patch: '{patch}'}}]}}}}"
        );
        run(
            "",
            &[release("cloudnative-pg", "").spec(&format!("postRenderers: [{renderer}]"))],
        )
    };
    patched("op: add, value: {limits: {cpu: 1}}", "resources").has_budgets(1);
    run("", &[release("cloudnative-pg", "")])
        .then("")
        .is_silent_on("patched-field");
    for (operation, field) in [
        ("op: replace, value: --verbose", "args/1"),
        ("op: add, value: --leader-elect=false", "args/1"),
        (
            "op: add, value: {name: DATABASE_URL, value: sqlite:///a}",
            "env/-",
        ),
    ] {
        patched(operation, field)
            .is_unchanged()
            .reports("info[patched-field]", "a post-renderer patches it");
    }
}

#[test]
fn a_count_under_a_key_that_the_chart_does_not_read_is_reported() {
    check(&[release("origin-ca-issuer", "replicaCount: 2")]).reports(
        "warning[unapplied-setting]",
        "use `controller.replicaCount`",
    );
    check(&[release("cert-manager", "webhook: {replicas: 2}")])
        .reports("warning[unapplied-setting]", "use `webhook.replicaCount`");
    check(&[release(
        "cert-manager",
        "replicaCount: 2, redis: {replicas: 3}",
    )])
    .is_silent_on("unapplied-setting");
}

#[test]
fn a_mirror_is_told_of_the_map_for_the_original() {
    let mirror = object("source.toolkit.fluxcd.io/v1", "HelmRepository", "charts")
        .spec("url: 'oci://registry.example.com/mirror'");
    check(&[release("metrics-server", ""), mirror]).reports(
        "info[uninspected-chart]",
        "kubernetes-sigs.github.io/metrics-server",
    );
}

#[test]
fn two_releases_of_one_name_are_reported_at_their_own_places() {
    let named = |name: &str| {
        stream(&[release("whoami", "")
            .with(&format!("metadata: {{name: {name}}}"))
            .spec("releaseName: r")])
    };
    let sources = [
        Source::named("a.yaml", named("a")),
        Source::named("b.yaml", named("b")),
    ];
    let findings = Transformer::new().review(sources).unwrap().findings;
    let text = findings[0].text();
    assert!(
        text.contains("HelmRelease flux/b at b.yaml:1") && text.contains("at a.yaml:"),
        "{text}"
    );
}

#[test]
fn a_mirror_that_the_policy_names_gets_the_map() {
    let source = |url| {
        object("source.toolkit.fluxcd.io/v1", "HelmRepository", "charts")
            .spec(&format!("url: '{url}'"))
    };
    let spec = "mirrors: [oci://registry.example.com/mirror]";
    run(
        spec,
        &[
            release("metrics-server", ""),
            source("oci://registry.example.com/mirror/"),
        ],
    )
    .has("spec.values.replicas", "2");
    run(
        spec,
        &[
            release("metrics-server", ""),
            source("oci://registry.example.com/mirrored"),
        ],
    )
    .is_unchanged();
}

#[test]
fn a_map_serves_an_application_as_far_as_its_chart_has_values() {
    let source = "source: {repoURL: 'https://charts.jetstack.io', chart: cert-manager, targetRevision: v1.16.2}";
    run(
        "",
        &[object("argoproj.io/v1alpha1", "Application", "cert-manager").spec(source)],
    )
    .has("spec.source.helm.valuesObject.webhook.replicaCount", "2")
    .has(
        "spec.source.helm.valuesObject.webhook.podDisruptionBudget.enabled",
        "true",
    )
    .reports(
        "warning[abrupt-shutdown]",
        "its chart has no value for this",
    )
    .has_budgets(0);
}

#[test]
fn the_releases_of_a_chart_that_is_not_at_hand_are_one_finding() {
    let of = |chart, namespace| release(chart, "").namespace(namespace);
    let text = stream(&[of("shop", "a"), of("blog", "a"), of("shop", "b")]);
    let review = Transformer::new().review([Source::new(text)]).unwrap();
    let own = review
        .findings
        .iter()
        .filter(|own| own.rule == Rule::UninspectedChart);
    let own: Vec<_> = own
        .map(|own| (own.related.len(), own.remedy.contains("--fetch")))
        .collect();
    assert_eq!((own, review.not_inspected), (vec![(1, true), (0, true)], 3));
}

#[test]
fn a_mapped_release_is_rehearsed_and_what_stays_unknown_can_be_allowed() {
    let drill = |chart, setup| {
        let text = stream(&[release(chart, "")]);
        Transformer::new()
            .drill([Source::new(text)], setup)
            .unwrap()
    };
    let worst = |report: Report, scenario| {
        let own = report
            .outcomes
            .into_iter()
            .filter(|own| own.scenario == scenario);
        own.map(|own| own.verdict).max()
    };
    for scenario in [Scenario::Drain, Scenario::Rollout] {
        assert_eq!(
            worst(drill("cert-manager", Setup::new()), scenario),
            Some(Verdict::Ok)
        );
    }
    let before = drill("cert-manager", Setup::new().as_written().allowing_unknown());
    assert!(before.failed);
    assert_eq!(worst(before, Scenario::Drain), Some(Verdict::Outage));
    assert!(drill("shop", Setup::new()).failed);
    assert!(!drill("shop", Setup::new().allowing_unknown()).failed);
}

#[test]
fn election_that_is_off_at_the_top_level_holds_only_the_workload_there() {
    run(
        "",
        &[release("cert-manager", "extraArgs: [--leader-elect=false]")],
    )
    .lacks("spec.values.replicaCount")
    .has("spec.values.cainjector.replicaCount", "2");
}
