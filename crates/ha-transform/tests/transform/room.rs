//! Transforming where the described nodes or a quota are full.

use crate::fixtures::*;
use crate::harness::run;

const DOWN: &str = "spec.strategy.rollingUpdate.maxUnavailable";

fn sized(memory: &str) -> Object {
    web().container(&format!("resources: {{requests: {{memory: {memory}}}}}"))
}

fn two_nodes() -> String {
    nodes("count: 2, memory: 1Gi")
}

fn quota(spec: &str) -> Object {
    object("v1", "ResourceQuota", "team").spec(spec)
}

#[test]
fn a_rollout_frees_a_pod_first_only_where_a_surge_pod_has_no_room() {
    run(&two_nodes(), &[sized("512Mi")])
        .has(DOWN, "0")
        .has_no_warning();
    let full = run(&two_nodes(), &[sized("513Mi")]);
    full.has(DOWN, "1")
        .reports("info[stuck-rollout]", "needs 513Mi, most free is 511Mi")
        .has_no_warning();
    assert_eq!(full.then("").text, run("", &[sized("513Mi")]).text);

    run("", &[web(), quota("hard: {pods: 3}")]).has(DOWN, "0");
    run("", &[web(), quota("hard: {count/pods: 2}")]).has(DOWN, "1");
}

#[test]
fn an_operator_that_is_cut_to_one_can_still_be_upgraded() {
    let cut = "workloads: [{target: {name: web}, replicas: 1}]";
    run(cut, &[web(), quota("hard: {pods: 1}")]).has(DOWN, "1");
    // In another cluster the variable may be 1 with room to spare, where this would cause outages.
    let variable = web().spec("replicas: '${count:=1}'");
    run("", &[variable, quota("hard: {pods: 1}")])
        .lacks(DOWN)
        .reports("warning[stuck-rollout]", "ResourceQuota team has 0 left");
}

#[test]
fn a_rollout_that_an_entry_names_is_written_and_reported() {
    let named = "workloads: [{target: {name: web}, rollout: {maxUnavailable: 0}}]";
    run(named, &[web(), quota("hard: {pods: 2}")])
        .has(DOWN, "0")
        .reports("warning[stuck-rollout]", "full");
}

#[test]
fn an_end_state_that_does_not_fit_is_reported() {
    let three = format!("{}, defaults: {{minReplicas: 3}}", two_nodes());
    run(&three, &[sized("600Mi")]).reports(
        "warning[over-capacity]",
        "1 of its 3 pods cannot start: needs 600Mi, most free is 424Mi",
    );
    run("", &[sized("600Mi"), quota("hard: {requests.memory: 1Gi}")]).reports(
        "warning[over-capacity]",
        "needs 600Mi of `requests.memory`, and ResourceQuota team has 424Mi left",
    );
    run("", &[sized("600Mi"), quota("hard: {limits.cpu: 4}")])
        .reports("warning[over-capacity]", "state `limits.cpu`");
}

#[test]
fn a_quota_for_other_pods_is_no_limit() {
    let critical = "hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}";
    for other in [
        quota(critical),
        quota("hard: {pods: 0}, scopes: [BestEffort]"),
        quota("hard: {pods: 0}").namespace("other"),
        quota("hard: {services: 0, requests.storage: 0}"),
    ] {
        run("", &[sized("1Gi").namespace("own"), other])
            .has(DOWN, "0")
            .has_no_warning();
    }
    run("", &[web().pod("priorityClassName: high"), quota(critical)])
        .reports("warning[over-capacity]", "");
}

#[test]
fn a_quota_counts_pod_level_resources_as_the_api_server_does() {
    let quota = || quota("hard: {requests.cpu: 4, requests.memory: 1Gi}");
    let limited = || web().pod("resources: {limits: {cpu: 2}}");
    let modest = limited().container("resources: {requests: {cpu: 100m}}");
    run("", &[modest, quota()])
        .has(DOWN, "0")
        .is_silent_on("over-capacity");
    run("", &[limited(), quota()])
        .has(DOWN, "1")
        .is_silent_on("over-capacity");
    run("", &[web(), quota()]).reports("warning[over-capacity]", "every container");
}
