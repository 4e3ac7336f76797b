//! What the policy says of the cluster, and temporary overrides.

use std::time::{Duration, SystemTime};

use ha_transform::Policy;

use crate::fixtures::*;
use crate::harness::{entry, policy_text, run, run_text, transformer};

const CONSTRAINTS: &str = "pod.topologySpreadConstraints";

#[test]
fn the_described_zones_decide_how_zones_are_spread() {
    run(
        &nodes("count: 3, zones: [a, b], cpu: 2, memory: 4Gi, reserved: {memory: 300Mi}"),
        &[web()],
    )
    .has(&format!("{CONSTRAINTS}.1.topologyKey"), ZONE)
    .lacks("pod.affinity");
    for pool in ["count: 3", "count: 3, zones: [a]"] {
        run(&nodes(pool), &[web()])
            .lacks(&format!("{CONSTRAINTS}.1"))
            .lacks("pod.affinity");
    }
    // On a node with no zone label, a zone constraint would cancel the hostname one.
    run(
        "cluster: {nodes: [{name: a, zones: [x, z]}, {name: b}]}",
        &[web()],
    )
    .lacks(&format!("{CONSTRAINTS}.1"))
    .has(
        "pod.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.weight",
        "100",
    );
}

#[test]
fn only_the_nodes_that_a_pod_may_use_count() {
    let spec = "cluster: {nodes: [{name: worker, labels: {disk: ssd}}, {name: control, count: 2, taints: [{key: control, effect: NoSchedule}]}]}";
    run(spec, &[web()]).has_budgets(0).lacks(CONSTRAINTS);
    run(
        spec,
        &[web().pod("tolerations: [{operator: Exists}], nodeSelector: {kubernetes.io/os: linux}")],
    )
    .has_budgets(1);
    run(
        spec,
        &[web().pod("tolerations: [{key: control}], nodeSelector: {disk: ssd}")],
    )
    .has_budgets(0);
}

#[test]
fn a_workload_of_one_pod_a_node_follows_the_nodes_there_are() {
    let ported = || web().container("ports: [{containerPort: 80, hostPort: 80}]");
    run(
        &format!("defaults: {{minReplicas: 3}}, {}", nodes("count: 2")),
        &[ported()],
    )
    .has("spec.replicas", "2");
    run(&nodes("count: 1"), &[ported()])
        .lacks("spec.replicas")
        .reports("warning[stuck-rollout]", "add a node");
    run(&nodes("count: 3"), &[ported().spec("replicas: 3")])
        .has("spec.strategy.rollingUpdate", "{maxUnavailable: 1}");
    run(&nodes("count: 4"), &[ported().spec("replicas: 3")])
        .lacks("spec.strategy")
        .is_silent_on("stuck-rollout");
}

#[test]
fn a_variable_is_judged_by_its_value_in_the_cluster_and_never_written() {
    let input = [
        web().spec("replicas: '${n:=2}'"),
        pdb("minAvailable: 1"),
        service(),
        webhook(),
    ];
    run("", &input).has_no_warning();
    run("cluster: {variables: {n: 1}}", &input)
        .has("spec.replicas", "'${n:=2}'")
        .reports("warning[blocking-budget]", "at 1 replica")
        .reports("warning[lone-webhook]", "");
    run(
        "cluster: {variables: {n: 8}}",
        &[web().spec("replicas: '${n}'")],
    )
    .lacks("spec.strategy")
    .has_budgets(1);
}

#[test]
fn lowering_to_one_keeps_the_nodes_drainable_and_is_taken_back_whole() {
    let input = [
        web().spec("replicas: 2"),
        pdb("minAvailable: 1"),
        service(),
        webhook(),
    ];
    let cut = run(
        &entry("replicas: 1, reason: frees memory, until: 2027-01-15"),
        &input,
    );
    cut.has("spec.replicas", "1")
        .has_budgets(1)
        .budget_has("spec.maxUnavailable", "1")
        .budget_has("spec.minAvailable", "null")
        .is_silent_on("blocking-budget")
        .reports("warning[lone-webhook]", "");
    assert_eq!(cut.then("").objects, run("", &input).objects);
}

#[test]
fn an_override_expires_after_its_day_and_is_still_applied() {
    let midnight = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_057_600);
    let at = |now| {
        run_text(
            &transformer(&entry(
                "replicas: 1, reason: frees memory, until: 2027-01-15",
            ))
            .at(now),
            &stream(&[web().spec("replicas: 2")]),
        )
    };
    let (current, expired) = (at(midnight - Duration::from_secs(1)), at(midnight));
    current.is_silent_on("expired-override");
    expired.reports(
        "warning[expired-override]",
        "(frees memory) was meant to end on 2027-01-15",
    );
    assert_eq!(expired.text, current.text);
}

#[test]
fn mistakes_in_these_fields_are_explained() {
    let cases = [
        (entry("until: 15.1.2027"), "a date such as"),
        (entry("until: 2027-02-30"), "a date such as"),
        (nodes("memory: 4GB"), "a quantity such as"),
        (nodes("zone: a"), "did you mean `zones`?"),
        (nodes("count: 0"), "1 or more"),
    ];
    for (spec, words) in cases {
        let message = policy_text(&spec)
            .parse::<Policy>()
            .unwrap_err()
            .to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn more_nodes_than_kubernetes_supports_are_refused() {
    let policy = |count| {
        let pools = format!("[{{name: a}}, {{name: b, count: {count}}}]");
        policy_text(&format!("cluster: {{nodes: {pools}}}")).parse::<Policy>()
    };
    assert!(policy(4999).is_ok());
    assert!(
        policy(5000)
            .unwrap_err()
            .to_string()
            .contains("limit of 5000 nodes")
    );
}
