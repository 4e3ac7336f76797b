//! What `check --previous` makes of a change to a custom resource.

use crate::fixtures::*;
use crate::harness::check_upgrade;

const RULE: &str = "destructive-upgrade";

#[test]
fn removing_one_that_holds_data_is_an_error() {
    for name in ["pg", "queue", "search", "brokers", "maria", "acid", "ceph"] {
        check_upgrade("", &[several(name), web()], &[web()])
            .reports("error[destructive-upgrade]", "their data");
    }
    let kept = several("pg")
        .with("metadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}");
    for live in [kept, several("pg-pool"), several("alerts"), several("edge")] {
        check_upgrade("", &[live, web()], &[web()]).is_silent_on(RULE);
    }
}

#[test]
fn shrinking_one_is_a_warning() {
    let sets =
        |sets: &str| several("search").spec(&format!("nodeSets: [{{name: a, count: 3}}, {sets}]"));
    let class = |name: &str| several("pg").spec(&format!("storage: {{storageClass: {name}}}"));
    for (live, next, words) in [
        (several("pg"), lone("pg"), "from 3 members to 1"),
        (
            several("queue"),
            several("queue").spec("replicas: null"),
            "may refuse",
        ),
        (
            several("pg"),
            several("pg").spec("storage: {size: 5Gi}"),
            "from 10Gi to 5Gi",
        ),
        (class("a"), class("b"), "another class"),
        (
            several("pg").spec("walStorage: {size: 1Gi}"),
            several("pg"),
            "loses a claim",
        ),
        (
            sets("{name: b, count: 2}"),
            sets("{name: c, count: 2}"),
            "no longer has `b`",
        ),
    ] {
        check_upgrade("", &[live], &[next]).reports("warning[destructive-upgrade]", words);
    }
}

#[test]
fn growing_one_or_leaving_it_is_not() {
    check_upgrade("", &lone_customs(), &several_customs()).is_silent_on(RULE);
    check_upgrade("", &several_customs(), &several_customs()).is_silent_on(RULE);
    check_upgrade(
        "",
        &[several("pg")],
        &[several("pg").spec("storage: {size: 1Ti}")],
    )
    .is_silent_on(RULE);
    // The policy gives it the count that is live.
    let raised = "workloads: [{target: {kind: Cluster}, role: service, replicas: 3}]";
    check_upgrade(raised, &[several("pg")], &[lone("pg")]).is_silent_on(RULE);
}
