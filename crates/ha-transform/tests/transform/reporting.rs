//! The rules that only report, at their edges. `failure_reports` has the plain case of each.

use crate::fixtures::*;
use crate::harness::{check, entry, explain, run, transformer};

fn held(replicas: u32) -> Object {
    web()
        .annotated("role: hold")
        .spec(&format!("replicas: {replicas}"))
}

#[test]
fn a_sound_install_gets_no_finding_at_all() {
    let sound = web()
        .spec("replicas: 3, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}")
        .pod(&format!(
            "topologySpreadConstraints: [{}]",
            constraint(HOST, BY_REVISION)
        ))
        .container("lifecycle: {preStop: {exec: {command: [sleep, '5']}}}");
    assert_eq!(
        check(&[sound, service(), pdb("minAvailable: 2"), webhook(), vpa("")]).findings,
        []
    );
}

#[test]
fn budgets_are_judged_with_kubernetes_own_rounding() {
    for (limit, replicas, blocks) in [
        ("minAvailable: 50%", 2, false),
        ("minAvailable: 51%", 2, true),
        ("minAvailable: 66%", 3, false),
        ("minAvailable: 67%", 3, true),
        ("maxUnavailable: 1%", 1, false),
        ("maxUnavailable: 0", 5, true),
        ("", 2, true),
    ] {
        let findings = check(&[held(replicas), pdb(limit)]).findings;
        assert_eq!(
            findings
                .iter()
                .any(|finding| finding.rule.name() == "blocking-budget"),
            blocks,
            "{limit} of {replicas}"
        );
    }
    check(&[held(0), pdb("minAvailable: 1")]).has_no_warning();
    check(&[held(2), pdb("minAvailable: '${least}'")]).is_silent_on("blocking-budget");
}

#[test]
fn a_shared_budget_is_reported_once_and_not_judged_by_one_workloads_count() {
    let api = workload("Deployment", "api")
        .pod_labels("team: shop")
        .spec("replicas: 2");
    let shared = object("policy/v1", "PodDisruptionBudget", "own")
        .spec("minAvailable: 3, selector: {matchLabels: {team: shop}}");
    let found = check(&[held(2).pod_labels("team: shop"), api, shared]);
    found
        .reports("warning[budget-selects-others]", "Deployment api")
        .is_silent_on("blocking-budget");
    assert_eq!(
        found
            .findings
            .iter()
            .filter(|finding| finding.resource.name == "own")
            .count(),
        1
    );
}

#[test]
fn helms_hooks_under_a_budget_are_no_warning() {
    let with_hook = |hook: &str| {
        check(&[
            held(2),
            pdb("maxUnavailable: 1"),
            job().with(&format!(
                "metadata: {{annotations: {{helm.sh/hook: {hook}}}}}"
            )),
        ])
    };
    with_hook("test").is_silent_on("budget-selects-others");
    with_hook("pre-upgrade").reports("info[budget-selects-others]", "");
}

#[test]
fn budgets_overlap_only_on_one_pod() {
    let second = || pdb("maxUnavailable: 1").with("metadata: {name: second}");
    check(&[
        held(2),
        pdb("maxUnavailable: 1").namespace("a"),
        second().namespace("b"),
    ])
    .is_silent_on("overlapping-budgets");
    let member = |name: &str| {
        object("policy/v1", "PodDisruptionBudget", name).spec(&format!("maxUnavailable: 1, selector: {{matchLabels: {{statefulset.kubernetes.io/pod-name: {name}}}}}"))
    };
    check(&[
        stateful_web().spec("replicas: 2"),
        member("web-0"),
        member("web-1"),
    ])
    .is_silent_on("overlapping-budgets");
}

#[test]
fn a_budget_for_pods_that_come_from_elsewhere_is_an_info() {
    check(&[
        held(1),
        pdb("maxUnavailable: 1, selector: {matchLabels: {app: db}}"),
    ])
    .reports("info[unmatched-budget]", "`app=db`")
    .has_no_warning();
    check(&[
        pdb("maxUnavailable: 1"),
        object("db.example.com/v1", "Cluster", "db").spec("instances: 3"),
    ])
    .is_silent_on("unmatched-budget");
    let namesake = pdb("maxUnavailable: 1")
        .with("metadata: {name: web}")
        .namespace("b");
    check(&[held(1).namespace("a"), namesake])
        .reports("warning[unmatched-budget]", "namespace of Deployment a/web");
}

#[test]
fn a_rule_can_be_ignored_on_the_resource_that_it_reports() {
    check(&[
        held(1),
        pdb("minAvailable: 1").annotated("ignore: blocking-budget"),
    ])
    .has_no_warning();
    check(&[
        held(1).annotated("ignore: blocking-budget"),
        pdb("minAvailable: 1"),
    ])
    .has_no_warning();
}

#[test]
fn a_webhook_is_lone_only_if_it_fails_closed_and_stays_at_one() {
    let lenient =
        webhook().with("webhooks: [{failurePolicy: Ignore, clientConfig: {service: {name: web}}}]");
    check(&[held(1), service(), lenient]).is_silent_on("lone-webhook");
    run("", &[web(), service(), webhook()]).has_no_warning();
    run(
        &entry("replicas: 1"),
        &[web().spec("replicas: 2"), service(), webhook()],
    )
    .reports("warning[lone-webhook]", "");
}

#[test]
fn what_an_overlays_merge_leaves_and_the_api_rejects() {
    let keyed = constraint(HOST, "matchLabelKeys: [app]");
    let cases = [
        (
            vec![web().spec("strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}")],
            "`rollingUpdate` beside `Recreate`",
        ),
        (
            vec![web().spec("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}")],
            "both 0",
        ),
        (
            vec![
                web()
                    .container("lifecycle: {preStop: {exec: {command: [x]}, sleep: {seconds: 1}}}"),
            ],
            "both `exec` and `sleep`",
        ),
        (
            vec![web().pod(&format!("topologySpreadConstraints: [{keyed}]"))],
            "rejects every pod",
        ),
        (
            vec![web(), pdb("minAvailable: 1, maxUnavailable: 1")],
            "both `minAvailable` and `maxUnavailable`",
        ),
        (
            vec![web(), hpa("minReplicas: 4, maxReplicas: 3")],
            "above its ceiling",
        ),
    ];
    for (objects, words) in cases {
        check(&objects).reports("warning[conflicting-fields]", words);
    }
    check(&[web().spec("strategy: {type: Recreate, rollingUpdate: null}")]).has_no_warning();
}

#[test]
fn a_declared_setting_that_has_no_effect_is_reported() {
    let four = entry("replicas: 4");
    run(&four, &[web(), hpa("maxReplicas: 2")])
        .reports("warning[unapplied-setting]", "ceiling is 2");
    run(&four, &[web(), keda("")]).reports("warning[unapplied-setting]", "scale it to zero");
    run(
        &four,
        &[web().with("metadata: {annotations: {helm.sh/hook: test}}")],
    )
    .reports("info[unapplied-setting]", "Helm hook");
    run(&entry("role: singleton"), &[web()])
        .then(&entry("role: service"))
        .reports("warning[unapplied-setting]", "unpin");
    run(&four, &[web()])
        .has_no_warning()
        .then(&four)
        .has_no_warning();
    run("defaults: {budget: {minAvailable: 2}}", &[web()])
        .reports("info[missing-budget]", "`minAvailable: 2` is not used");
}

#[test]
fn every_part_of_the_pattern_is_changed_or_explained() {
    let explanation = explain(&[web().spec("replicas: 5"), pdb("maxUnavailable: 1")]);
    assert_eq!(
        explanation.changes,
        [
            "add soft spread over nodes",
            "add soft anti-affinity over zones"
        ]
    );
    let left: Vec<_> = explanation
        .left_alone
        .iter()
        .map(|left| format!("{}: {}", left.part, left.why))
        .collect();
    let expected = [
        "replicas: it runs enough replicas",
        "rollout: it is large, and keeps pods Ready as it is",
        "budget: it has PodDisruptionBudget own",
        "shutdown: no Service in the input selects its pods",
    ];
    assert_eq!(left, expected);
}

#[test]
fn only_the_default_pattern_is_counted_and_never_in_a_resource_list() {
    let counted = |spec: &str, input: &str| {
        let outcome = transformer(spec)
            .counting_routine_fixes()
            .transform(input)
            .unwrap();
        let listed = outcome.findings.iter().filter(|finding| finding.fixable);
        (outcome.routine.fixes, listed.count())
    };
    let input = stream(&[web(), service()]);
    assert_eq!(counted("", &input), (5, 0));
    assert_eq!(counted(&entry("role: singleton"), &input), (0, 1));
    let items = serde_json::to_string(&yaml_layouts::read(&input)).unwrap();
    assert_eq!(
        counted("", &format!("kind: ResourceList\nitems: {items}\n")),
        (0, 5)
    );
}
