//! Workloads inside HelmReleases. `tests/e2e/charts` renders the results with the real Helm.

use ha_transform::{Role, Source, Transformer};
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{Run, check, run, run_text, transformer};

pub(crate) fn release(chart: &str, values: &str) -> Object {
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", chart).namespace("flux");
    let release = release.spec(&format!(
        "chart: {{spec: {{chart: {chart}, sourceRef: {{kind: HelmRepository, name: charts}}}}}}"
    ));
    if values.is_empty() {
        release
    } else {
        release.spec(&format!("values: {{{values}}}"))
    }
}

pub(crate) fn at(chart: &str, version: &str) -> Object {
    release(chart, "").spec(&format!("chart: {{spec: {{version: '{version}'}}}}"))
}

/// The text of each patch in the release's post-renderers.
fn patches(run: &Run) -> String {
    serde_yaml::to_string(&run.objects[0]["spec"]["postRenderers"]).unwrap()
}

#[test]
fn each_setting_goes_in_the_charts_own_value_or_else_in_a_patch() {
    let run = run("", &[release("cert-manager", "")]);
    run.has("spec.values.webhook.replicaCount", "2")
        .has(
            "spec.values.webhook.strategy.rollingUpdate",
            "{maxSurge: 1, maxUnavailable: 0}",
        )
        .has(
            "spec.values.webhook.podDisruptionBudget",
            "{enabled: true, maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow}",
        )
        .has(
            "spec.values.topologySpreadConstraints.0.matchLabelKeys",
            "[pod-template-hash]",
        )
        .has(
            "spec.postRenderers.0.kustomize.patches.0.target",
            "{kind: Deployment, name: cert-manager-webhook}",
        )
        .has_budgets(0)
        .has_no_warning();
    assert!(
        run.text.contains("patch: |-\n") && patches(&run).contains("seconds: 10"),
        "{}",
        run.text
    );
}

#[test]
fn a_patch_is_aimed_at_its_workloads_very_name() {
    for (name, pattern) in [("a.b", "a[.]b"), ("a|b", r"a\|b"), ("a+b", r"a\+b")] {
        let release = release("metrics-server", "").spec(&format!("releaseName: '{name}'"));
        run("", &[release]).has(
            "spec.postRenderers.0.kustomize.patches.0.target.name",
            &format!("'{pattern}-metrics-server'"),
        );
    }
}

#[test]
fn a_budget_that_the_chart_lacks_goes_beside_the_release_in_its_target_namespace() {
    let instance = "spec.selector.matchExpressions.1";
    run(
        "",
        &[release("cloudnative-pg", "").spec("targetNamespace: db")],
    )
    .budget_has("metadata.namespace", "db")
    .budget_has(
        instance,
        "{key: app.kubernetes.io/instance, operator: In, values: [db-cloudnative-pg]}",
    )
    .budget_has("spec.selector.matchLabels", "null");
    run("", &[release("cloudnative-pg", "").spec("releaseName: pg")])
        .budget_has("metadata.name", "pg-cloudnative-pg")
        .budget_has("metadata.namespace", "flux");
    run(
        "",
        &[release("cloudnative-pg", "").spec("kubeConfig: {secretRef: {name: other}}")],
    )
    .has_budgets(0);

    let own = object("policy/v1", "PodDisruptionBudget", "own")
        .namespace("flux")
        .spec(
            "maxUnavailable: 1, selector: {matchLabels: {app.kubernetes.io/name: cloudnative-pg}}",
        );
    run("", &[release("cloudnative-pg", ""), own]).has_budgets(1);
}

#[test]
fn a_chart_that_has_a_budget_at_two_replicas_gets_no_second() {
    for chart in ["oauth2-proxy", "hcloud-csi", "kyverno"] {
        let run = run("", &[release(chart, "")]);
        assert!(
            !run.has_budgets(0)
                .has_no_warning()
                .text
                .contains("podDisruptionBudget"),
            "{}",
            run.text
        );
    }
}

#[test]
fn a_companion_is_set_with_the_count_but_never_against_the_author() {
    run("", &[release("reloader", "")])
        .has("spec.values.reloader.enableHA", "true")
        .has("spec.values.reloader.deployment.replicas", "2");
    run("", &[release("reloader", "reloader: {enableHA: false}")])
        .is_unchanged()
        .reports("info[held-workload]", "`reloader.enableHA` to be true");
    run("", &[release("external-secrets", "replicaCount: 2")]).reports(
        "warning[unsafe-replicas] HelmRelease flux/external-secrets (external-secrets)",
        "leaderElect",
    );
    run_text(
        &Transformer::new(),
        &stream(&[release("external-secrets", "replicaCount: 2")]),
    );
    run(
        "workloads: [{target: {release: reloader}, replicas: 1}]",
        &[release("reloader", "")],
    )
    .lacks("spec.values.reloader.enableHA");
}

#[test]
fn values_that_make_a_second_copy_unsafe_hold_the_workload() {
    for (chart, values, words) in [
        ("dex", "config: {storage: {type: memory}}", "storage"),
        ("dex", "configSecret: {create: false}", "storage"),
        ("headlamp", "config: {oidc: {clientID: portal}}", "OIDC"),
        (
            "headlamp",
            "env: [{name: OIDC_CLIENT_ID, value: portal}]",
            "OIDC",
        ),
        (
            "homepage",
            "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
            "the claim `data`",
        ),
        (
            "trust-manager",
            "app: {leaderElection: {enabled: false}}",
            "switches leader election off",
        ),
        (
            "cloudnative-pg",
            "additionalArgs: [--leader-elect=false]",
            "switches leader election off",
        ),
        (
            "cloudnative-pg",
            "updateStrategy: {type: Recreate}",
            "Recreate",
        ),
    ] {
        run("", &[release(chart, values)])
            .is_unchanged()
            .reports("info[held-workload]", words);
    }
    run("", &[release("dex", "config: {storage: {type: postgres}}")])
        .has("spec.values.replicaCount", "2");
}

#[test]
fn a_workload_that_is_switched_off_or_autoscaled_gets_no_count() {
    run(
        "",
        &[release("cert-manager", "cainjector: {enabled: false}")],
    )
    .has("spec.values.cainjector", "{enabled: false}");
    run(
        "",
        &[release("oauth2-proxy", "autoscaling: {enabled: true}")],
    )
    .has("spec.values.autoscaling.minReplicas", "2")
    .lacks("spec.values.replicaCount");
    run(
        "",
        &[release(
            "hcloud-cloud-controller-manager",
            "kind: DaemonSet",
        )],
    )
    .is_unchanged();
}

#[test]
fn on_the_hosts_network_a_rollout_may_stop_a_pod_first() {
    run(
        "",
        &[release("metrics-server", "hostNetwork: {enabled: true}")],
    )
    .has(
        "spec.values.updateStrategy.rollingUpdate.maxUnavailable",
        "1",
    );
}

#[test]
fn the_authors_text_survives_and_a_skip_restores_it() {
    let input = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: whoami
spec:
  chart:
    spec: {chart: whoami, version: 6.0.0}
  postRenderers:
    - kustomize:
        images: [{name: a, newTag: b}]
  values:
    # each cluster may set its own
    replicaCount: ${whoami_replicas:=2}
    pdb:
      create: false # not yet
";
    let hardened = run_text(&transformer(""), input);
    hardened
        .has("spec.values.replicaCount", "${whoami_replicas:=2}")
        .has("spec.postRenderers.0.kustomize.images.0.name", "a");
    assert!(
        hardened.text.contains("      create: true # not yet\n")
            && hardened.text.contains("    # each cluster"),
        "{}",
        hardened.text
    );
    assert_eq!(hardened.then("defaults: {role: skip}").text, input);

    let other = "defaults: {budget: {minAvailable: 50%}, shutdown: {sleepSeconds: 5}, spread: {zone: soft}}";
    assert_eq!(
        hardened.then(other).objects,
        run_text(&transformer(other), input).objects
    );
    assert_eq!(
        run_text(&Transformer::new(), &hardened.text).text,
        hardened.text
    );
    let edited = hardened.edited("seconds: 10", "seconds: 25");
    assert_eq!(edited.then("").text, edited.text);
}

#[test]
fn what_the_authors_post_renderer_patches_is_left_to_it() {
    let patching = |patch: &str| {
        release("homepage", "").spec(&format!("postRenderers: [{{kustomize: {{patches: [{{target: {{kind: Deployment}}, patch: '{patch}'}}]}}}}]"))
    };
    let rolled = run(
        "",
        &[patching(
            "[{op: add, path: /spec/strategy, value: {rollingUpdate: {maxSurge: 2}}}]",
        )],
    );
    assert!(!patches(rolled.has("spec.values.replicaCount", "2")).contains("maxUnavailable"));
    run(
        "",
        &[patching(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 3}}",
        )],
    )
    .lacks("spec.values.replicaCount")
    .has_budgets(1);
    run("", &[patching("[{op: add, path: /spec/template/spec/volumes/-, value: {persistentVolumeClaim: {claimName: a}}}]")]).is_unchanged();
}

#[test]
fn a_target_names_a_release_or_one_workload_in_it() {
    let scaled = |target: &str| {
        let spec = format!("workloads: [{{target: {{{target}}}, replicas: 5}}]");
        let review = transformer(&spec)
            .review([Source::new(stream(&[release("cert-manager", "")]))])
            .unwrap();
        review
            .workloads
            .iter()
            .filter(|workload| workload.replicas_after == "5")
            .count()
    };
    for (target, count) in [
        ("release: cert-manager", 3),
        ("kind: HelmRelease, name: cert-manager", 3),
        ("release: cert-manager, name: cert-manager", 1),
        ("name: .*-webhook", 1),
        ("release: other", 0),
    ] {
        assert_eq!(scaled(target), count, "{target}");
    }
    let rendered = web().with("metadata: {labels: {app.kubernetes.io/instance: shop}}");
    run(
        "workloads: [{target: {release: shop}, replicas: 5}]",
        &[rendered],
    )
    .has("spec.replicas", "5");
    run("", &[release("cert-manager", "").annotated("role: skip")]).is_unchanged();
}

#[test]
fn a_singleton_in_a_release_stays_pinned() {
    let pinned = run(
        "workloads: [{target: {release: oauth2-proxy}, role: singleton}]",
        &[release("oauth2-proxy", "autoscaling: {enabled: true}")],
    );
    pinned
        .then("")
        .has("spec.values.autoscaling.enabled", "false")
        .has("spec.values.strategy", "{type: Recreate}")
        .has("spec.values.replicaCount", "1");
}

#[test]
fn with_a_name_override_only_what_needs_no_name_is_set() {
    run("", &[release("cloudnative-pg", "fullnameOverride: pg")])
        .has("spec.values.replicaCount", "2")
        .lacks("spec.values.topologySpreadConstraints")
        .lacks("spec.postRenderers")
        .has_budgets(0)
        .reports("info[untrusted-chart-map]", "`fullnameOverride`");
    run(
        "",
        &[release(
            "cloudnative-pg",
            "fullnameOverride: cloudnative-pg, nameOverride: ''",
        )],
    )
    .has_budgets(1);
}

#[test]
fn another_major_version_is_left_alone() {
    for version in [
        "v1.19.3",
        "1.x",
        "^1.2",
        "~1.21.0",
        ">=1.0.0 <2.0.0",
        ">= 1.16",
        "*",
        "${version:=v1.21.1}",
        "1.0.0 - 1.30.0",
    ] {
        run("", &[at("cert-manager", version)]).has("spec.values.replicaCount", "2");
    }
    for version in ["2.0.0", "v3.x", ">=2.0.0", "<3", "${version}"] {
        run("", &[at("cert-manager", version)])
            .is_unchanged()
            .reports("info[untrusted-chart-map]", "was tried on");
    }
}

#[test]
fn a_source_in_the_input_must_match() {
    let source = |kind, spec: &str| {
        object("source.toolkit.fluxcd.io/v1", kind, "charts")
            .namespace("flux")
            .spec(spec)
    };
    run(
        "",
        &[
            release("homepage", ""),
            source(
                "HelmRepository",
                "url: 'oci://ghcr.io/M0NsTeRRR/helm-charts/'",
            ),
        ],
    )
    .has("spec.values.replicaCount", "2");
    run(
        "",
        &[
            release("homepage", ""),
            source("HelmRepository", "url: 'https://example.com/charts'"),
        ],
    )
    .is_unchanged()
    .reports("info[uninspected-chart]", "`mirrors`");
    let by_reference = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a")
        .namespace("flux")
        .spec("chartRef: {kind: OCIRepository, name: charts}");
    let artifact = |tag| {
        source(
            "OCIRepository",
            &format!("url: 'oci://ghcr.io/cowboysysop/charts/whoami', ref: {{tag: {tag}}}"),
        )
    };
    run("", &[by_reference.clone(), artifact("6.0.0")]).has("spec.values.replicaCount", "2");
    run("", &[by_reference.clone(), artifact("9.0.0")]).is_unchanged();
    run("", &[by_reference])
        .is_unchanged()
        .reports("info[uninspected-chart]", "not in the input");
}

#[test]
fn a_map_in_the_input_wins_and_a_mistake_in_one_is_named() {
    let map = |field: &str| {
        let workload = format!(
            "{{name: own, selector: {{app: own}}, containers: [{{name: a}}], {field}: {{replicas: copies}}}}"
        );
        let map = object("ha-transform.dev/v1", "ChartMap", "own")
            .with("metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}");
        [
            release("reloader", ""),
            map.spec(&format!("chart: reloader, workloads: [{workload}]")),
        ]
    };
    run_text(&Transformer::new(), &stream(&map("values"))).has("spec.values", "{copies: 2}");
    let error = Transformer::new()
        .transform(&stream(&map("value")))
        .unwrap_err();
    assert!(
        error.to_string().contains("did you mean `values`?"),
        "{error}"
    );
}

#[test]
fn findings_and_explanations_are_about_the_release() {
    let checked = check(&[release("cert-manager", "webhook: {replicaCount: 1}")]);
    let lone = checked
        .findings
        .iter()
        .find(|finding| {
            finding.rule.name() == "too-few-replicas"
                && finding.workload.as_deref() == Some("cert-manager-webhook")
        })
        .unwrap();
    assert_eq!(
        (lone.resource.kind.as_str(), lone.field.to_string()),
        ("HelmRelease", "spec.values.webhook.replicaCount".into())
    );
    assert!(
        checked
            .input
            .lines()
            .nth(lone.location.line.unwrap() - 1)
            .unwrap()
            .contains("replicaCount")
    );

    let review = Transformer::new()
        .review([Source::new(stream(&[release("vpa", "")]))])
        .unwrap();
    let roles: Vec<_> = review
        .workloads
        .iter()
        .map(|workload| (workload.subject(), workload.role))
        .collect();
    assert!(
        roles.contains(&("HelmRelease flux/vpa (vpa-recommender)".into(), Role::Hold)),
        "{roles:?}"
    );
}

#[test]
fn a_release_that_is_damaged_encrypted_or_rendered_beside_itself_is_not_changed() {
    run("", &[release("whoami", "").spec("values: text")])
        .is_unchanged()
        .reports("warning[unreadable-workload]", "expected a mapping");
    run("", &[release("whoami", "replicaCount: two")])
        .is_unchanged()
        .reports("warning[unreadable-workload] HelmRelease", "two");
    run("", &[release("whoami", "").with("sops: {mac: x}")]).is_unchanged();
    run(
        "",
        &[
            release("whoami", ""),
            workload("Deployment", "whoami").namespace("flux"),
        ],
    )
    .lacks("spec.values")
    .has_budgets(1);
}

#[test]
fn no_value_is_written_that_would_displace_or_double_the_authors() {
    let global =
        "global: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}";
    run("", &[release("external-secrets", global)])
        .lacks("spec.values.affinity")
        .has("spec.values.replicaCount", "2");
    run(
        "",
        &[release(
            "headlamp",
            "extraManifests: ['kind: PodDisruptionBudget']",
        )],
    )
    .lacks("spec.values.podDisruptionBudget");

    let holder = object("v1", "ConfigMap", "values")
        .namespace("flux")
        .with("data: {values.yaml: 'podDisruptionBudget: {minAvailable: 1}'}");
    run(
        "",
        &[
            release("metrics-server", "").spec("valuesFrom: [{kind: ConfigMap, name: values}]"),
            holder,
        ],
    )
    .lacks("spec.values.podDisruptionBudget");

    let own = object("policy/v1", "PodDisruptionBudget", "own")
        .namespace("flux")
        .spec("maxUnavailable: 1, selector: {matchLabels: {app: oauth2-proxy}}");
    run("", &[release("oauth2-proxy", ""), own])
        .lacks("spec.values.replicaCount")
        .reports("warning[too-few-replicas]", "the chart's own budget");
}

#[test]
fn a_charts_own_anti_affinity_is_not_counted_on_once_affinity_is_set() {
    let spread = "spec.values.reloader.deployment.topologySpreadConstraints.0.maxSkew";
    run("", &[release("reloader", "")]).lacks(spread);
    run(
        "",
        &[release(
            "reloader",
            "reloader: {deployment: {affinity: {nodeAffinity: {a: b}}}}",
        )],
    )
    .has(spread, "1");
}
