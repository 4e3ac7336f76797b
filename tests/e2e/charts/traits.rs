//! What real charts do that makes their values hard to find, or to trust.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::*;

const ANY: &str = "interval: 1h";

/// The release of the chart `own`, hardened, after checking that what it deploys is sound.
#[track_caller]
fn hardened(sandbox: &Sandbox) -> Value {
    let output = harden(sandbox, &release("own", ANY));
    assert_sound(sandbox, &deploy(sandbox, "charts/own", &output));
    spec_of("HelmRelease", &output)
}

/// Why the only workload of the chart `own` is held, after checking that nothing is written.
#[track_caller]
fn held(sandbox: &Sandbox) -> String {
    let before = release("own", ANY);
    assert_eq!(sandbox.pipe(&before, PIPE).ok(), before);
    message(
        &findings(sandbox, &before, "--charts charts"),
        "held-workload",
    )
}

#[test]
#[ignore = "needs helm"]
fn values_are_found_under_keys_that_the_user_named() {
    let values = "values:\n    workloads:\n      web: {containers: {app: {image: example/web}, log: {image: example/log}}}\n      api: {containers: {main: {image: example/api}}}";
    let sandbox = with_charts();
    let output = harden(&sandbox, &release("named", values));
    assert_sound(&sandbox, &deploy(&sandbox, "charts/named", &output));
    let spec = spec_of("HelmRelease", &output);
    assert_eq!(spec["postRenderers"], Value::Null, "{output}");
    assert_eq!(
        spec["values"]["workloads"]["api"]["rollingUpdate"],
        json!({"surge": 1, "unavailable": "0"})
    );
}

#[test]
#[ignore = "needs helm"]
fn values_are_found_in_a_subchart_under_each_of_its_aliases() {
    let dependency = |alias| {
        format!(
            "{{name: plain, version: 1.x, repository: 'https://charts.example.com', alias: {alias}}}"
        )
    };
    let about = format!(
        "{{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{}, {}]}}",
        dependency("front"),
        dependency("back")
    );
    let sandbox =
        with_chart("back: {persistence: {enabled: true}}", "").with("charts/own/Chart.yaml", about);
    let values = &spec_of("HelmRelease", &harden(&sandbox, &release("own", ANY)))["values"];
    assert_eq!(
        [&values["front"]["replicaCount"], &values["back"]],
        [&json!(2), &Value::Null]
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn the_role_is_judged_at_the_raised_count() {
    let electing = workload(
        "operator",
        [
            COUNT,
            "",
            "args: [--leader-elect={{ gt (int .Values.replicas) 1 }}]",
        ],
    );
    assert_eq!(
        hardened(&with_chart("replicas: 1", &electing))["values"]["replicas"],
        2
    );

    let never = workload("operator", [COUNT, "", "args: [--leader-elect=false]"]);
    assert!(held(&with_chart("replicas: 1", &never)).contains("leader election is off"));

    let unsafe_at_two = "{{ if gt (int .Values.replicas) 1 }}args: [--leader-elect=false]{{ end }}";
    let sandbox = with_chart("replicas: 1", &workload("web", [COUNT, "", unsafe_at_two]));
    assert!(held(&sandbox).contains("at 2 replicas leader election is off"));
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_fixes_its_count_or_refuses_another_is_held() {
    let fixed = with_chart("replicas: 1", &workload("web", ["replicas: 1", "", ""]));
    assert!(held(&fixed).contains("its chart fixes its count at 1"));

    let refusal = "{{ if gt (int .Values.replicas) 1 }}{{ fail \"two would fight over the records\" }}{{ end }}\n";
    let refusing = with_chart(
        "replicas: 1",
        &(refusal.to_owned() + &workload("web", [COUNT, "", ""])),
    );
    assert!(held(&refusing).contains("two would fight over the records"));

    let bounded = with_chart("replicas: 1", &workload("web", [COUNT, "", ""]));
    let bounded = bounded.with(
        "charts/own/values.schema.json",
        r#"{"properties": {"replicas": {"maximum": 1}}}"#,
    );
    assert!(held(&bounded).contains("its chart refuses 2 replicas"));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_count_is_found_though_the_chart_caps_it_or_refuses_a_large_one() {
    let refusal = "{{ if gt (int .Values.replicas) 3 }}{{ fail \"too many\" }}{{ end }}\n";
    for template in [
        workload("web", ["replicas: {{ min .Values.replicas 3 }}", "", ""]),
        refusal.to_owned() + &workload("web", [COUNT, "", ""]),
    ] {
        assert_eq!(
            hardened(&with_chart("replicas: 1", &template))["values"]["replicas"],
            2
        );
    }
}

fn budget_from_two(limit: &str) -> String {
    let budget = format!(
        "{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: own}}, spec: {{{limit}, selector: {{matchLabels: {{app: web}}}}}}}}"
    );
    workload("web", [COUNT, "", ""])
        + &format!("{{{{ if gt (int .Values.replicas) 1 }}}}\n---\n{budget}\n{{{{ end }}}}")
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_budget_that_comes_with_the_count_is_the_only_one() {
    let sandbox = with_chart("replicas: 1", &budget_from_two("minAvailable: 1"));
    let output = harden(&sandbox, &release("own", ANY));
    assert_eq!(budgets(&deploy(&sandbox, "charts/own", &output)).len(), 1);
    let found = findings(&sandbox, &release("own", ANY), "--charts charts");
    assert!(
        found.iter().all(|own| own["rule"] != "blocking-budget"),
        "{found:#?}"
    );

    let blocking = with_chart("replicas: 1", &budget_from_two("minAvailable: 2"));
    assert!(held(&blocking).contains("allows no eviction"));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_chart_that_adds_its_own_selector_is_given_a_spread_without_one() {
    let spread = "topologySpreadConstraints:\n{{- range .Values.topologySpreadConstraints }}\n      - labelSelector: {matchLabels: {app: web}}\n{{ toYaml . | indent 8 }}\n{{- end }}";
    let sandbox = with_chart(
        "{replicas: 1, topologySpreadConstraints: []}",
        &workload("web", [COUNT, spread, ""]),
    );
    let constraint = &hardened(&sandbox)["values"]["topologySpreadConstraints"][0];
    assert_eq!(
        [&constraint["maxSkew"], &constraint["labelSelector"]],
        [&json!(1), &Value::Null]
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_value_that_reaches_another_workload_or_displaces_a_default_is_not_used() {
    let spread = "topologySpreadConstraints: {{ toJson .Values.topologySpreadConstraints }}";
    let both = workload("web", [COUNT, spread, ""])
        + &workload("db", ["strategy: {type: Recreate}", spread, ""]);
    let sandbox = with_chart("{replicas: 1, topologySpreadConstraints: []}", &both);
    assert_eq!(hardened(&sandbox)["values"], json!({"replicas": 2}));

    let linux = "{nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: fast, operator: Exists}]}}]}}";
    let affinity = format!(
        "affinity: {{{{ with .Values.affinity }}}}{{{{ toJson . }}}}{{{{ else }}}} {linux} {{{{ end }}}}"
    );
    let sandbox = with_chart(
        "{replicas: 1, affinity: {}}",
        &workload("web", [COUNT, &affinity, ""]),
    );
    assert_eq!(hardened(&sandbox)["values"], json!({"replicas": 2}));
}

#[test]
#[ignore = "needs helm"]
fn a_count_that_workloads_share_is_reported_and_left() {
    let both = workload("web", [COUNT, "", ""])
        + &workload("db", [COUNT, "", "args: [--leader-elect=false]"]);
    let (sandbox, before) = (with_chart("replicas: 1", &both), release("own", ANY));
    assert_eq!(
        spec_of("HelmRelease", &sandbox.pipe(&before, PIPE).ok())["values"],
        Value::Null
    );
    let found = findings(&sandbox, &before, "--charts charts");
    assert!(
        message(&found, "too-few-replicas")
            .contains("`replicas` is also the count of another workload")
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn only_what_the_schema_refuses_is_left_out() {
    let budget = "{{ if .Values.pdb.enabled }}\n---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\n\
                  spec:\n  selector: {matchLabels: {app: web}}\n{{ omit .Values.pdb \"enabled\" | toYaml | indent 2 }}\n{{ end }}";
    let template = workload(
        "web",
        [
            COUNT,
            "topologySpreadConstraints: {{ toJson .Values.topologySpreadConstraints }}",
            "",
        ],
    ) + budget;
    let schema = json!({"additionalProperties": false, "properties": {
        "replicas": {},
        "pdb": {"additionalProperties": false, "properties": {"enabled": {}, "maxUnavailable": {}}},
    }});
    let sandbox = with_chart("{replicas: 1, pdb: {enabled: false}}", &template)
        .with("charts/own/values.schema.json", schema.to_string());
    assert_eq!(
        hardened(&sandbox)["values"],
        json!({"replicas": 2, "pdb": {"enabled": true, "maxUnavailable": 1}})
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn another_workload_that_the_count_restarts_is_named() {
    let checksum = "labels: {app: db}\n      annotations: {peers: '{{ .Values.replicas }}', random: '{{ randAlpha 9 }}'}";
    let db = workload("db", ["strategy: {type: Recreate}", "", ""])
        .replace("      labels: {app: db}", &format!("      {checksum}"));
    let cache = db
        .replace("db", "cache")
        .replace("{{ .Values.replicas }}", "none");
    let sandbox = with_chart(
        "replicas: 1",
        &(workload("web", [COUNT, "", ""]) + &db + &cache),
    );
    sandbox
        .pipe(release("own", ANY), PIPE)
        .says("also restart `db`\n")
        .ok();
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_value_that_looks_right_and_changes_nothing_is_reported() {
    let sandbox = with_chart(
        "controller: {replicaCount: 2}",
        &workload(
            "web",
            ["replicas: {{ .Values.controller.replicaCount }}", "", ""],
        ),
    );
    let dead = |values: &str| {
        let found = findings(
            &sandbox,
            &release("own", &format!("values: {values}")),
            "--charts charts",
        );
        let own = found
            .into_iter()
            .filter(|own| own["rule"] == "unapplied-setting");
        own.map(|own| format!("{} {} {}", own["field"], own["message"], own["remedy"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        dead("{replicaCount: 2}"),
        [
            r#""spec.values.replicaCount" "`replicaCount` does nothing in this chart" "remove it, or use `controller.replicaCount`""#
        ]
    );
    assert!(dead("{pdb: {enabled: true}}")[0].contains("`pdb` does nothing"));
    assert_eq!(
        dead(
            "{controller: {replicaCount: 3}, pdb: {enabled: false}, extra: {enabled: false, replicas: 2}}"
        ),
        [""; 0]
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_chart_that_insists_on_another_charts_api_is_rendered() {
    let check = "{{ if not (.Capabilities.APIVersions.Has \"monitoring.example.com/v1\") }}{{ fail \"install monitoring.example.com/v1 first\" }}{{ end }}\n";
    let sandbox = with_chart(
        "replicas: 1",
        &(check.to_owned() + &workload("web", [COUNT, "", ""])),
    );
    assert_eq!(
        spec_of("HelmRelease", &harden(&sandbox, &release("own", ANY)))["values"]["replicas"],
        2
    );
}

#[test]
#[ignore = "needs helm and kustomize"]
fn an_autoscalers_floor_is_raised_through_the_count_or_else_reported() {
    let chart = |count: &str, floor: &str| {
        let autoscaler = format!(
            "---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {{name: web}}\nspec:\n  \
             scaleTargetRef: {{kind: Deployment, name: web}}\n  maxReplicas: 4\n  minReplicas: {floor}\n"
        );
        with_chart(
            "replicas: 1",
            &(workload("web", [count, "", ""]) + &autoscaler),
        )
    };
    for count in [COUNT, ""] {
        let sandbox = chart(count, "{{ .Values.replicas }}");
        let deployed = deploy(
            &sandbox,
            "charts/own",
            &harden(&sandbox, &release("own", ANY)),
        );
        assert_eq!(
            spec_of("HorizontalPodAutoscaler", &deployed)["minReplicas"],
            2
        );
    }

    let found = findings(&chart("", "1"), &release("own", ANY), "--charts charts");
    assert!(message(&found, "too-few-replicas").contains("no value for its autoscaler's minimum"));
    assert!(
        found.iter().all(|own| own["rule"] != "unsafe-replicas"),
        "{found:#?}"
    );
}
