//! Ways in which availability settings have gone wrong in public, each as a small case of our own.

use crate::fixtures::*;
use crate::harness::{check, entry, run};

fn spread(extra: &str) -> Object {
    two().pod(&format!(
        "topologySpreadConstraints: [{}]",
        constraint(HOST, extra)
    ))
}

#[test]
fn one_replica_with_min_available_1_never_drains() {
    let chart = [web(), pdb("minAvailable: 1")];
    check(&chart).reports("warning[blocking-budget]", "no eviction at 1 replica, so the nodes of Deployment web cannot be drained. Fix: set replicas to 2");
    run("", &chart).has("spec.replicas", "2").has_no_warning();
    run("defaults: {minReplicas: 1}", &chart)
        .reports("warning[blocking-budget]", "use `maxUnavailable: 1`");
}

#[test]
fn a_budget_blocks_whenever_the_autoscaler_is_at_its_floor() {
    check(&[
        web(),
        hpa("minReplicas: 2, maxReplicas: 9"),
        pdb("minAvailable: 2"),
    ])
    .reports("warning[blocking-budget]", "at 2 replicas");
}

#[test]
fn crash_looping_pods_can_be_evicted_but_not_the_members_of_what_may_be_a_quorum() {
    run("", &[web()]).budget_has("spec.unhealthyPodEvictionPolicy", "AlwaysAllow");
    run(
        "",
        &[stateful_web().spec("replicas: 3").container("image: etcd")],
    )
    .budget_has("spec.unhealthyPodEvictionPolicy", "null");
}

#[test]
fn a_budget_selects_a_label_of_the_deployment_and_not_of_its_pods() {
    let budget = pdb("maxUnavailable: 1, selector: {matchLabels: {component: api}}");
    check(&[
        two().with("metadata: {labels: {app: web, component: api}}"),
        budget,
    ])
    .reports("warning[unmatched-budget]", "select `app=web`");
}

#[test]
fn a_budget_and_its_pods_labels_have_drifted_apart() {
    let dead =
        pdb("maxUnavailable: 1, selector: {matchLabels: {app: old}}").with("metadata: {name: web}");
    run("", &[two(), dead])
        .has_budgets(2)
        .reports("warning[unmatched-budget]", "`app=old` selects no pods");
}

#[test]
fn a_budget_also_selects_the_pods_of_a_backup_job() {
    check(&[two(), pdb("maxUnavailable: 1"), job()]).reports(
        "warning[budget-selects-others]",
        "Job web, so no eviction is allowed",
    );
    check(&[two(), pdb("minAvailable: 1"), job()])
        .reports("warning[budget-selects-others]", "count as healthy");
}

#[test]
fn the_deployments_own_selector_matches_a_jobs_pods() {
    run("", &[two(), job()])
        .budget_has("spec.selector.matchExpressions.0.key", "pod-template-hash")
        .has_no_warning();
}

#[test]
fn several_budgets_cover_one_pod() {
    let all =
        object("policy/v1", "PodDisruptionBudget", "all").spec("maxUnavailable: 1, selector: {}");
    run("", &[two(), pdb("maxUnavailable: 1"), all])
        .has_budgets(2)
        .reports("warning[overlapping-budgets]", "refuses to evict");
}

#[test]
fn every_apply_resets_what_the_autoscaler_did() {
    for autoscaler in [
        hpa("minReplicas: 2, maxReplicas: 9"),
        keda("minReplicaCount: 2"),
    ] {
        run("", &[two(), autoscaler.clone()])
            .has("spec.replicas", "2")
            .reports("warning[replicas-under-autoscaler]", "edit-last-applied");
        run(
            "",
            &[
                web().container("resources: {requests: {cpu: 1}}"),
                autoscaler,
            ],
        )
        .has_no_warning();
    }
}

#[test]
fn the_surge_pod_waits_for_a_volume_that_the_old_pod_holds() {
    let app = || web_mounting(CLAIM, "");
    run("", &[app(), claim("ReadWriteOnce")])
        .is_unchanged()
        .reports("warning[stuck-rollout]", "use `Recreate`");
    check(&[
        app().spec("strategy: {type: Recreate}"),
        claim("ReadWriteOnce"),
    ])
    .has_no_warning();
    run(&entry("role: singleton"), &[app(), claim("ReadWriteOnce")]).has_no_warning();
}

#[test]
fn a_quarter_of_three_rounds_to_no_pod_and_anti_affinity_leaves_no_node() {
    let on_every_node = |replicas: u32| {
        web()
            .spec(&format!("replicas: {replicas}"))
            .pod(&one_per_node("web"))
    };
    check(&[on_every_node(3)]).reports("info[stuck-rollout]", "at 3 replicas");
    check(&[on_every_node(4)]).is_silent_on("stuck-rollout");
    check(&[two()
        .pod(&one_per_node("web").replace("topologyKey", &format!("{BY_REVISION}, topologyKey")))])
    .is_silent_on("stuck-rollout");
}

#[test]
fn on_the_hosts_network_the_new_pod_finds_its_port_taken() {
    check(&[two()
        .pod("hostNetwork: true")
        .container("ports: [{containerPort: 80}]")])
    .reports("info[stuck-rollout]", "host ports");
}

#[test]
fn a_daemon_set_surges_onto_its_own_host_port() {
    let surging = || {
        workload("DaemonSet", "agent")
            .spec("updateStrategy: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}")
    };
    check(&[surging().container("ports: [{containerPort: 80, hostPort: 80}]")])
        .reports("warning[stuck-rollout] DaemonSet agent", "never rolls");
    check(&[surging()]).has_no_warning();
}

#[test]
fn server_side_apply_rejects_the_switch_to_recreate_so_it_is_never_made_unasked() {
    run("", &[web_mounting(CLAIM, ""), claim("ReadWriteOnce")]).lacks("spec.strategy");
    run(&entry("role: singleton"), &[web()]).reports(
        "info[unpinned-singleton]",
        "kubectl patch deployment web --type=merge",
    );
}

#[test]
fn no_surge_does_not_keep_two_pods_apart() {
    run(
        &entry("role: singleton"),
        &[web().spec("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}")],
    )
    .has("spec.strategy", "{type: Recreate}")
    .reports("info[unpinned-singleton]", "not during a drain");
}

#[test]
fn old_pods_skew_a_hard_spread() {
    check(&[spread("whenUnsatisfiable: DoNotSchedule")])
        .reports("warning[spread-counts-old-pods]", "");
}

#[test]
fn a_spread_has_no_selector_or_the_wrong_one() {
    check(&[spread("labelSelector: null")])
        .reports("warning[unmatched-spread]", "has no `labelSelector`");
    check(&[spread("labelSelector: {matchLabels: {app: old}}")])
        .reports("warning[unmatched-spread]", "selects `app=old`");
}

#[test]
fn a_tainted_or_cordoned_node_counts_as_an_empty_place() {
    check(&[spread("whenUnsatisfiable: DoNotSchedule")])
        .reports("info[rigid-spread]", "nodeTaintsPolicy: Honor");
    run("defaults: {spread: {hostname: hard}}", &[web()])
        .then("defaults: {spread: {hostname: hard}}")
        .is_silent_on("rigid-spread");
}

#[test]
fn min_domains_blocks_scheduling_during_an_outage() {
    check(&[spread(
        "whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, minDomains: 3",
    )])
    .reports("info[rigid-spread]", "fewer than 3 nodes");
}

#[test]
fn the_image_has_no_sleep_program() {
    run("", &[web(), service()]).has(
        "pod.containers.0.lifecycle.preStop",
        "{sleep: {seconds: 10}}",
    );
}

#[test]
fn a_hook_sleeps_through_the_grace_period() {
    let hooked =
        |hook: &str| check(&[two().container(&format!("lifecycle: {{preStop: {{{hook}}}}}"))]);
    hooked("exec: {command: [/bin/sleep, '30']}").reports(
        "warning[overlong-prestop]",
        "30 s of a grace period of 30 s",
    );
    hooked("exec: {command: [/bin/sh, -c, 'sleep 45; stop']}")
        .reports("warning[overlong-prestop]", "killed");
    hooked("sleep: {seconds: 31}").reports("warning[overlong-prestop]", "the API rejects it");
    hooked("exec: {command: [sleep, '5']}").is_silent_on("overlong-prestop");
}

#[test]
fn two_issuers_without_election_race() {
    run("", &[running("cloudflare/origin-ca-issuer:v0.7.0")])
        .is_unchanged()
        .reports("info[held-workload]", "at this version");
}

#[test]
fn the_count_and_the_election_are_separate_values() {
    check(&[two().container("args: [--leader-elect=false]")]).reports(
        "warning[unsafe-replicas]",
        "it runs 2 replicas, but leader election is off",
    );
}

#[test]
fn several_backup_servers_each_take_every_backup() {
    run("", &[running("velero/velero:v1.18.1")]).is_unchanged();
    check(&[running("velero/velero:v1.18.1").spec("replicas: 3")])
        .reports("warning[unsafe-replicas]", "Velero");
}

#[test]
fn only_the_leader_ever_becomes_ready() {
    let controller =
        || running("fluxcd/source-controller:v1").container("args: [--enable-leader-election]");
    run("", &[controller()])
        .is_unchanged()
        .reports("warning[stuck-rollout]", "not Ready until the old one goes");
    run(
        "",
        &[controller().spec("replicas: 2, strategy: {type: Recreate}")],
    )
    .is_unchanged()
    .reports("warning[unsafe-replicas]", "");
    check(&[controller().spec("replicas: 2"), pdb("maxUnavailable: 1")])
        .reports("warning[blocking-budget]", "remove the budget");
}

#[test]
fn a_ui_with_a_service_and_no_volume_still_keeps_state() {
    run(
        "",
        &[running("quay.io/cilium/hubble-ui:v0.13.5"), service()],
    )
    .is_unchanged();
}

#[test]
fn a_member_is_ready_before_it_has_synced() {
    check(&[stateful_web()
        .spec("replicas: 3")
        .container("readinessProbe: null")])
    .reports("warning[no-readiness-probe]", "next member");
    check(&[two().container("readinessProbe: null")]).reports("info[no-readiness-probe]", "");
}

#[test]
fn a_vertical_autoscaler_evicts_from_two_replicas_or_from_one_if_told_to() {
    run("", &[web(), vpa("")])
        .reports("info[evicting-vpa]", "now that there are 2")
        .has_no_warning();
    let singleton = |policy: &str| run(&entry("role: singleton"), &[web(), vpa(policy)]);
    singleton("minReplicas: 1").reports("warning[evicting-vpa]", "the only pod");
    singleton("minReplicas: 1, updateMode: 'Off'").is_silent_on("evicting-vpa");
    singleton("").is_silent_on("evicting-vpa");
}

#[test]
fn flagger_runs_the_pods_under_a_label_that_the_budget_misses() {
    check(&[two(), canary(), pdb("maxUnavailable: 1")])
        .reports("warning[unmatched-budget]", "add `-primary`");
    check(&[
        two(),
        canary(),
        pdb("maxUnavailable: 1, selector: {matchLabels: {app: web-primary}}"),
    ])
    .is_silent_on("unmatched-budget");
    run("", &[two(), canary()]).is_unchanged();
}

#[test]
fn a_rollout_holds_its_deployment_at_zero() {
    run(
        "",
        &[web().spec("replicas: 0"), rollout_for_web("replicas: 3")],
    )
    .has("spec.replicas", "0")
    .has_budgets(1);
}

#[test]
fn a_lone_webhook_fails_closed() {
    check(&[web(), service(), webhook()]).reports(
        "warning[lone-webhook]",
        "ValidatingWebhookConfiguration web",
    );
}

#[test]
fn serving_a_webhook_does_not_show_that_the_controller_beside_it_can_scale() {
    let objects = [
        [web(), service(), webhook()].as_slice(),
        &access(WRITES_WIDGETS),
    ]
    .concat();
    run("", &objects)
        .is_unchanged()
        .reports("info[lone-webhook]", "leader election");
}
