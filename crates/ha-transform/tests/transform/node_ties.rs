//! What keeps pods on a node, or in one place, when they should leave.

use ha_transform::drill::Scenario::{Drain, NodeLoss};
use ha_transform::drill::Verdict::{Blocked, Ok, Outage};

use crate::drill::drill;
use crate::fixtures::*;
use crate::harness::{check, run};

fn tolerating(workload: Object, toleration: &str) -> Object {
    workload.pod(&format!("tolerations: [{{key: gpu}}, {{{toleration}}}]"))
}

const UNREACHABLE: &str = "key: node.kubernetes.io/unreachable, operator: Exists";

#[test]
fn tolerating_a_cordon_or_a_dead_node_is_reported() {
    for (toleration, words) in [
        ("operator: Exists", "a cordon and a lost node"),
        ("operator: Exists, effect: NoSchedule", "a cordon, so"),
        ("key: node.kubernetes.io/unschedulable", "a cordon, so"),
        ("operator: Exists, effect: NoExecute", "for ever"),
        (UNREACHABLE, "for ever"),
    ] {
        let found = check(&[tolerating(web(), toleration)]);
        found.reports("warning[tolerates-drain]", words);
        assert!(
            found
                .findings
                .iter()
                .any(|own| own.field.to_string().ends_with("tolerations[1]"))
        );
    }
    check(&[tolerating(quorum(3), "operator: Exists")]).reports("warning[tolerates-drain]", "");
    for workload in [quorum(3), web().annotated("role: singleton")] {
        check(&[tolerating(workload, UNREACHABLE)])
            .reports("info[tolerates-drain]", "meant to wait");
    }
    for workload in [
        tolerating(
            web(),
            "operator: Exists, effect: NoExecute, tolerationSeconds: 60",
        ),
        tolerating(web(), "key: node.kubernetes.io/not-ready, operator: Exists"),
        tolerating(web(), "operator: Exists, effect: PreferNoSchedule"),
        tolerating(workload("DaemonSet", "agent"), "operator: Exists"),
    ] {
        check(&[workload]).is_silent_on("tolerates-drain");
    }
}

#[test]
fn the_drill_sees_a_pod_return_and_a_pod_stay() {
    // With a pod on every node, the spread leads the replacement back.
    let everything = [tolerating(web().spec("replicas: 3"), "operator: Exists")];
    drill("", &everything)
        .has(Drain, Blocked, "may return")
        .has(NodeLoss, Blocked, "never replaced");
    drill("rules: {tolerates-drain: ignore}", &everything).passes();
    drill("", &[tolerating(web(), UNREACHABLE)]).has(Drain, Ok, "");
    drill("", &[tolerating(quorum(3), UNREACHABLE)]).has(NodeLoss, Ok, "never replaced");
    drill(
        "",
        &[tolerating(web().annotated("role: hold"), UNREACHABLE)],
    )
    .has(NodeLoss, Outage, "never replaced");
}

#[test]
fn an_annotation_against_eviction_is_reported_where_a_budget_does_its_work() {
    let annotated = |entries: &str| web().pod_annotations(entries);
    let karpenter = || annotated("karpenter.sh/do-not-disrupt: 'true'");
    check(&[karpenter()]).reports("info[unevictable-pod]", "Karpenter");
    check(&[
        annotated("cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'"),
        pdb("minAvailable: 1"),
    ])
    .reports("info[unevictable-pod]", "the cluster autoscaler");
    for objects in [
        vec![annotated(
            "cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'",
        )],
        vec![annotated("karpenter.sh/do-not-disrupt: 30m")],
        vec![karpenter().annotated("role: hold")],
        vec![karpenter(), pdb("maxUnavailable: 100%")],
        vec![karpenter(), pdb("maxUnavailable: 0")],
    ] {
        check(&objects).is_silent_on("unevictable-pod");
    }
    run("defaults: {budget: false}", &[karpenter()]).is_silent_on("unevictable-pod");
}

fn requiring(terms: &[(&str, &str)]) -> Object {
    let terms = terms.iter().map(|(key, values)| {
        format!("{{matchExpressions: [{{key: {key}, operator: In, values: [{values}]}}]}}")
    });
    let terms = terms.collect::<Vec<_>>().join(", ");
    web().pod(&format!("affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{terms}]}}}}}}"))
}

#[test]
fn replicas_that_are_confined_to_one_zone_or_to_spot_nodes_are_reported() {
    const FOUND: &str = "info[single-failure-domain]";
    const CAPACITY: &str = "karpenter.sh/capacity-type";
    check(&[requiring(&[(ZONE, "a")])]).reports(FOUND, "the zone `a`");
    check(&[requiring(&[(
        "failure-domain.beta.kubernetes.io/zone",
        "a",
    )])])
    .reports(FOUND, "the zone `a`");
    let on_one_node = requiring(&[("kubernetes.io/hostname", "a")]);
    check(&[on_one_node.clone().spec("replicas: 3")]).reports(FOUND, "the node `a`");
    check(&[on_one_node]).is_silent_on("single-failure-domain");
    check(&[requiring(&[(CAPACITY, "spot")])]).reports(FOUND, "spot nodes");
    check(&[web().pod("nodeSelector: {cloud.google.com/gke-spot: 'true'}")])
        .reports(FOUND, "spot nodes");
    let pools = "cluster: {nodes: [{name: a, count: 2, zones: [x], labels: {disk: ssd}}, {name: b, zones: [z]}]}";
    run(pools, &[web().pod("nodeSelector: {disk: ssd}")]).reports(FOUND, "the zone `x`");

    let in_zone =
        |zone: &str| requiring(&[(ZONE, zone)]).with(&format!("metadata: {{name: web-{zone}}}"));
    for objects in [
        vec![requiring(&[(ZONE, "a, b")])],
        vec![requiring(&[(ZONE, "a"), (ZONE, "b")])],
        vec![requiring(&[(CAPACITY, "spot, on-demand")])],
        vec![requiring(&[(ZONE, "a")]).annotated("role: hold")],
        vec![in_zone("a"), in_zone("b"), service()],
    ] {
        check(&objects).is_silent_on("single-failure-domain");
    }
    run(&nodes("count: 3, zones: [a]"), &[requiring(&[(ZONE, "a")])])
        .is_silent_on("single-failure-domain");
}
