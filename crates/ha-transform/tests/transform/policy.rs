use ha_transform::{Error, Policy, Source, Transformer};
use indoc::indoc;
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{entry, policy_text, run, run_text, transformer};

fn mistake(text: &str) -> String {
    Policy::from_source(Source::named("ha.yaml", text))
        .unwrap_err()
        .to_string()
}

fn resource_list(config: &str, items: &[Object]) -> String {
    let items: Vec<_> = items.iter().map(|item| item.0.clone()).collect();
    let list = object("config.kubernetes.io/v1", "ResourceList", "list")
        .with(&format!("functionConfig: {config}"));
    stream(&[list.with(&format!(
        "items: {}",
        serde_json::to_string(&items).unwrap()
    ))])
}

fn function_input(data: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: function-input}}, data: {{{data}}}}}"
    )
}

fn policy_object(spec: &str) -> Object {
    Object(yaml(&policy_text(spec)))
}

#[test]
fn a_map_with_a_misspelled_kind_is_not_told_to_be_a_policy() {
    let error =
        "apiVersion: ha-transform.dev/v1\nkind: resourcemap".parse::<ha_transform::Policy>();
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("did you mean `ResourceMap`?")
    );
}

#[test]
fn a_mistake_names_its_file_line_and_field_and_suggests_the_near_miss() {
    let text = indoc! {"
        apiVersion: ha-transform.dev/v1
        kind: HighAvailability
        spec:
          workloads:
          - target: {name: web}
            spread:
              hostnam: hard
    "};
    let expected = "ha.yaml:7: spec.workloads[0].spread.hostnam: unknown field `hostnam`; did you mean `hostname`?";
    assert_eq!(mistake(text), expected);
}

#[test]
fn every_kind_of_mistake_is_explained() {
    let cases = [
        ("default: {}", "did you mean `defaults`?"),
        ("repository: {excludes: []}", "did you mean `exclude`?"),
        ("repository: {exclude: ['a/[b']}", "unclosed"),
        ("workloads: [{target: {path: 'a/{b'}}]", "unclosed"),
        ("repository: {clusters: {a: ../b}}", "inside the repository"),
        ("repository: {sources: {apps: .}}", "`KIND/NAMESPACE/NAME`"),
        ("defaults: {replicas: 3}", "did you mean `minReplicas`?"),
        ("defaults: {minReplicas: 0}", "1 or more"),
        (
            "defaults: {role: singleton}",
            "expected one of `auto`, `skip`",
        ),
        ("defaults: {budget: 1}", "a mapping of settings, or `false`"),
        (
            "defaults: {budget: {minAvailable: 1, maxUnavailable: 1}}",
            "not both",
        ),
        (
            "defaults: {budget: {maxUnavailable: 0%}}",
            "block every node drain",
        ),
        ("defaults: {budget: {minAvailable: 150%}}", "more than 100%"),
        ("defaults: {rollout: {maxSurge: 0}}", "cannot both be 0"),
        (
            "defaults: {spread: {zone: true}}",
            "`soft`, `hard`, `false`",
        ),
        (
            "defaults: {spread: {method: anti-affinity}}",
            "did you mean `antiAffinity`?",
        ),
        (
            "defaults: {shutdown: {gracePeriodSeconds: 5}}",
            "leaves no time to stop",
        ),
        ("workloads: [{role: skip}]", "missing field `target`"),
        (
            "workloads: [{target: null, role: singleton}]",
            "the target is blank",
        ),
        (
            "workloads: [{target: {name: '('}}]",
            "not a regular expression",
        ),
        (
            "workloads: [{target: {labelSelector: 'app: web'}}]",
            "`key=value`",
        ),
        (
            "workloads: [{target: {name: web}, role: singelton}]",
            "did you mean `singleton`?",
        ),
        (
            "workloads: [{target: {name: web}, replicas: many}]",
            "a whole number or a `${variable}`",
        ),
        (
            "cluster: {kubernetesVersion: 1.3}",
            "if you mean 1.30, put it in quotes",
        ),
        (
            "cluster: {kubernetesVersion: '1.20'}",
            "oldest supported version is 1.21",
        ),
        (
            "rules: {missing-budgt: ignore}",
            "did you mean `missing-budget`?",
        ),
        ("failOn: warn", "did you mean `warning`?"),
        ("failOn: info, failOn: error", "given twice"),
    ];
    for (spec, words) in cases {
        let message = mistake(&policy_text(spec));
        assert!(
            message.starts_with("ha.yaml:3: ") && message.contains(words),
            "{spec}: {message}"
        );
    }
    assert!(
        mistake(&policy_text("").replace("Availability", "Availabilty"))
            .contains("did you mean `HighAvailability`?")
    );
    assert!(
        mistake(&policy_text("").replace("/v1", "/v1alpha1")).starts_with("ha.yaml:1: apiVersion")
    );
    assert!(mistake("spec: {}").starts_with("ha.yaml: no policy here"));
}

#[test]
fn a_target_matches_as_a_kustomize_patch_target_does() {
    let workload = web().with("metadata: {labels: {tier: front}, annotations: {team: shop, internal.config.kubernetes.io/previousNames: 'old,older'}}");
    let matches = |target: &str| {
        let result = run(
            &format!("workloads: [{{target: {{{target}}}, replicas: 5}}]"),
            std::slice::from_ref(&workload),
        );
        let is_unmatched = result
            .findings
            .iter()
            .any(|finding| finding.rule.name() == "unmatched-target");
        assert_eq!(result.objects[0]["spec"]["replicas"] == 5, !is_unmatched);
        !is_unmatched
    };
    for target in [
        "",
        "name: w.*",
        "name: api|web",
        "name: old",
        "namespace: default",
        "kind: Deployment, group: apps, version: v1",
        "labelSelector: 'tier in (front)'",
        "annotationSelector: team=shop",
    ] {
        assert!(matches(target), "{target}");
    }
    for target in [
        "name: we",
        "name: eb",
        "namespace: shop",
        "kind: StatefulSet",
        "group: batch",
        "labelSelector: app=web",
        "annotationSelector: '!team'",
    ] {
        assert!(!matches(target), "{target}");
    }
}

#[test]
fn a_target_that_matches_nothing_is_reported_at_its_place_in_the_policy() {
    let text = policy_text("workloads: [{target: {name: wbe}, role: skip}]");
    let policy = Policy::from_source(Source::named("ha.yaml", text)).unwrap();
    let result = run_text(&Transformer::with_policy(policy), &stream(&[web()]));
    result.reports(
        "warning[unmatched-target]",
        "{name: wbe} matches no workload. Next: check the name, which is close to `web`",
    );
    assert_eq!(result.findings[0].location.to_string(), "ha.yaml:3");
}

#[test]
fn settings_merge_field_by_field_with_later_entries_strongest() {
    let spec = "defaults: {minReplicas: 6, shutdown: {sleepSeconds: 3, gracePeriodSeconds: 20}, budget: false}, workloads: [\
                {target: {name: web}, replicas: 4, shutdown: {sleepSeconds: 5}, budget: {minAvailable: 1}},\
                {target: {kind: Deployment}, replicas: 3, budget: {maxUnavailable: 2}}]";
    run(spec, &[web().annotated("replicas: '5'"), service()])
        .has("spec.replicas", "3")
        .has("pod.containers.0.lifecycle.preStop.sleep.seconds", "5")
        .has("pod.terminationGracePeriodSeconds", "20")
        .budget_has("spec.maxUnavailable", "2");
    run(
        "defaults: {minReplicas: 6}",
        &[web().annotated("replicas: '3'")],
    )
    .has("spec.replicas", "3");
    run(
        &entry("minReplicas: 6"),
        &[web().annotated("replicas: '3'")],
    )
    .has("spec.replicas", "6");
    run(&entry("role: service"), &[web().annotated("role: skip")]).has("spec.replicas", "2");
}

#[test]
fn under_a_default_of_skip_only_what_is_singled_out_is_touched() {
    let skip = "defaults: {role: skip}";
    run(skip, &[web().annotated("reason: none")]).is_unchanged();
    run(skip, &[web().annotated("replicas: '3'")]).has("spec.replicas", "3");
    run(&format!("{skip}, {}", entry("minReplicas: 3")), &[web()])
        .has("spec.replicas", "3")
        .has_budgets(1);
    run(
        &format!("{skip}, {}", entry("minReplicas: 3")),
        &[web_mounting(CLAIM, "")],
    )
    .is_unchanged();
}

#[test]
fn policies_combine_in_order() {
    let first: Policy = policy_text(&format!(
        "defaults: {{minReplicas: 3, budget: false}}, {}",
        entry("replicas: 4")
    ))
    .parse()
    .unwrap();
    let second: Policy = policy_text(&entry("replicas: 5")).parse().unwrap();
    run_text(
        &Transformer::with_policy(first.then(second)),
        &stream(&[web()]),
    )
    .has("spec.replicas", "5")
    .has_budgets(0);
}

#[test]
fn ignoring_a_rule_stops_its_fix_and_later_decisions_know_it() {
    run(
        "rules: {too-few-replicas: ignore}, defaults: {budget: {minAvailable: 1}}",
        &[web()],
    )
    .lacks("spec.replicas")
    .is_silent_on("too-few-replicas")
    .budget_has("spec.maxUnavailable", "1");
    run(
        "",
        &[web().annotated("ignore: 'missing-budget, missing-spread'")],
    )
    .has_budgets(0)
    .lacks("pod.affinity")
    .has("spec.replicas", "2");
}

#[test]
fn an_open_finding_at_fail_on_changes_nothing() {
    let input = stream(&[web(), workload("StatefulSet", "db")]);
    let outcome = |spec: &str| transformer(spec).transform(&input).unwrap();
    assert!(!outcome("failOn: warning, rules: {too-few-replicas: error}").failed);
    for spec in ["failOn: info", "rules: {held-workload: error}"] {
        let failed = outcome(spec);
        assert!(failed.failed && failed.findings.iter().all(|finding| !finding.fixable));
        assert_eq!(failed.output, input);
    }
}

#[test]
fn the_policy_is_the_given_one_else_the_function_config_else_the_one_in_the_input() {
    let items = [web(), policy_object("defaults: {minReplicas: 3}")];
    let replicas = |transformer: &Transformer, config: &str| {
        run_text(transformer, &resource_list(config, &items)).objects[0]["spec"]["replicas"].clone()
    };
    let config = function_input("minReplicas: '4'");
    assert_eq!(
        replicas(&transformer("defaults: {minReplicas: 5}"), &config),
        5
    );
    assert_eq!(replicas(&Transformer::new(), &config), 4);
    assert_eq!(replicas(&Transformer::new(), &function_input("")), 3);
    assert_eq!(replicas(&Transformer::new(), "null"), 3);

    let error = Transformer::new()
        .transform(&stream(&[policy_object(""), policy_object("")]))
        .unwrap_err();
    assert!(
        matches!(error, Error::Policy(_)) && error.to_string().contains("more than one policy")
    );
}

#[test]
fn a_config_map_sets_the_simple_fields() {
    let data = "minReplicas: '3', budget.minAvailable: 50%, spread: off, kubernetesVersion: '1.30', shutdown.sleepSeconds: '5'";
    run_text(
        &Transformer::new(),
        &resource_list(&function_input(data), &[web(), service()]),
    )
    .has("spec.replicas", "3")
    .budget_has("spec.minAvailable", "50%")
    .lacks("pod.topologySpreadConstraints")
    .has("pod.terminationGracePeriodSeconds", "35");
    assert_eq!(
        mistake(&function_input("replicas: '3'")),
        "ha.yaml:1: data.replicas: unknown key `replicas`; did you mean `minReplicas`?"
    );
    assert!(
        mistake(&function_input("minReplicas: x"))
            .contains("data.minReplicas: expected a whole number")
    );
    assert!(mistake(&function_input("spread: 'false', spread.zone: hard")).contains("as a whole"));
    assert!(mistake(&function_input("rollout.maxSurge: '0'")).contains("both be 0"));
}

#[test]
fn the_checking_modes_change_nothing_and_fail_on_a_warning() {
    let input = resource_list("null", &[web()]);
    let checked = transformer("mode: check").transform(&input).unwrap();
    assert!(checked.failed && checked.output.starts_with(&format!("{input}results:")));
    assert!(
        !transformer("mode: check, failOn: error")
            .transform(&input)
            .unwrap()
            .failed
    );

    let validated = yaml(
        &transformer("mode: kustomize-validator")
            .transform(&input)
            .unwrap()
            .output,
    );
    assert_eq!(validated["items"], yaml("[]"));
    assert_eq!(validated["results"][0]["severity"], "warning");
}

#[test]
fn the_empty_answer_of_a_validator_never_goes_to_kpt_or_into_a_pipe() {
    let validator = transformer("mode: kustomize-validator, failOn: error");
    let from_kpt =
        web().with("metadata: {annotations: {internal.config.kubernetes.io/seqindent: compact}}");
    assert!(matches!(
        validator.transform(&resource_list("null", &[from_kpt])),
        Err(Error::ValidatorUnderKpt)
    ));
    assert_eq!(
        validator.transform(&stream(&[web()])).unwrap().output,
        stream(&[web()])
    );
}

#[test]
fn a_resource_list_gets_its_findings_as_results() {
    let placed = stateful_web()
        .with("metadata: {namespace: shop, annotations: {config.kubernetes.io/path: db.yaml}}");
    let output = Transformer::new()
        .transform(&resource_list("null", &[placed]))
        .unwrap()
        .output;
    let result = &yaml(&output)["results"][0];
    assert_eq!(result["severity"], "info");
    assert_eq!(
        result["resourceRef"],
        yaml("{apiVersion: apps/v1, kind: StatefulSet, name: web, namespace: shop}")
    );
    assert_eq!(result["file"]["path"], "db.yaml");
    assert_eq!(result["tags"]["rule"], "held-workload");
}
