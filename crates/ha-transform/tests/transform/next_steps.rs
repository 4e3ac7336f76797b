//! Each case reads a finding's next step, does what it says, and sees the finding go.

use ha_transform::Finding;

use crate::fixtures::*;
use crate::harness::{Run, check, entry, run};

#[track_caller]
fn finding<'r>(run: &'r Run, rule: &str) -> &'r Finding {
    let mut findings = run.findings.iter();
    findings.find(|own| own.rule.name() == rule).unwrap()
}

#[track_caller]
fn assert_does_not_advise(run: &Run, rule: &str, words: &str) {
    let remedy = &finding(run, rule).remedy;
    assert!(!remedy.contains(words), "{remedy}");
}

#[track_caller]
fn assert_notes(run: &Run, rule: &str, words: &str) {
    let notes = &finding(run, rule).notes;
    assert!(notes.iter().any(|own| own.contains(words)), "{notes:?}");
}

#[test]
fn software_with_no_safe_second_copy_is_acknowledged_by_a_hold() {
    let objects = [running("quay.io/metallb/controller:v0.14.9")];
    run("", &objects).reports("info[held-workload]", "`role: hold` to keep one replica");
    run(&entry("role: hold"), &objects)
        .is_unchanged()
        .is_silent_on("held-workload");
}

#[test]
fn copies_that_are_known_to_race_are_not_to_be_declared_safe() {
    let electing = |is_on: bool| [web().container(&format!("args: [--leader-elect={is_on}]"))];
    let held = run("", &electing(false));
    held.reports("info[held-workload]", "turn leader election on");
    assert_does_not_advise(&held, "held-workload", "service");
    run("", &electing(true))
        .has("spec.replicas", "2")
        .is_silent_on("held-workload")
        .has_no_warning();
}

#[test]
fn a_hold_by_flagger_is_acknowledged_by_ignoring_the_rule() {
    run(&entry("role: hold"), &[web(), canary()])
        .reports("info[held-workload]", "ignore: held-workload");
    run("", &[web().annotated("ignore: held-workload"), canary()]).is_silent_on("held-workload");
}

#[test]
fn a_singleton_is_advised_only_where_it_can_be_pinned() {
    let writer = |count: u32| web_mounting(CLAIM, "").spec(&format!("replicas: {count}"));
    let plain = [writer(2), claim("ReadWriteOnce")];
    run("", &plain).reports("warning[unsafe-replicas]", "`role: singleton`");
    run(&entry("role: singleton"), &plain).has_no_warning();

    let rollout = |count| {
        let kind = "apiVersion: argoproj.io/v1alpha1, kind: Rollout";
        [writer(count).with(kind), claim("ReadWriteOnce")]
    };
    run("", &rollout(2)).reports("warning[unsafe-replicas]", "cut it to one replica");
    run("", &rollout(1)).reports("info[held-workload]", "`role: hold`");
    run(&entry("role: hold"), &rollout(1))
        .is_silent_on("held-workload")
        .has_no_warning();
}

#[test]
fn a_lone_broker_is_acknowledged_by_a_hold() {
    let objects = [stateful_web().container("image: 'rabbitmq:4'")];
    run("", &objects).reports("warning[fragile-quorum]", "`role: hold` if one is enough");
    run(&entry("role: hold"), &objects).has_no_warning();
}

/// A controller that is held for want of leader election, and what calls it.
fn called(controller: Object, caller: Object) -> Vec<Object> {
    [
        with_access(controller, WRITES_WIDGETS),
        vec![service(), caller],
    ]
    .concat()
}

#[test]
fn each_way_out_of_a_held_webhook_works() {
    let held = check(&called(web(), webhook()));
    held.has_no_warning();
    assert_notes(&held, "lone-webhook", "shows no leader election");
    let lenient =
        webhook().with("webhooks: [{failurePolicy: Ignore, clientConfig: {service: {name: web}}}]");
    for (step, controller, caller) in [
        (
            "turn on its leader election",
            web().container("args: [--leader-elect]"),
            webhook(),
        ),
        (
            "`role: controller`",
            web().annotated("role: controller"),
            webhook(),
        ),
        ("`failurePolicy: Ignore`", web(), lenient),
        (
            "ignore: lone-webhook",
            web().annotated("ignore: lone-webhook"),
            webhook(),
        ),
    ] {
        held.reports("info[lone-webhook]", step);
        run("", &called(controller, caller))
            .then("")
            .is_silent_on("lone-webhook")
            .has_no_warning();
    }
}

#[test]
fn a_webhook_that_a_person_keeps_at_one_is_an_info() {
    let objects = [web(), service(), webhook()];
    run(&entry("role: hold"), &objects).reports("info[lone-webhook]", "`role: service`");
    let pinned = run(&entry("role: singleton"), &objects);
    pinned.has_no_warning();
    assert_does_not_advise(&pinned, "lone-webhook", "role");
}

#[test]
fn a_declared_hold_must_go_as_well_as_its_cause() {
    let electing = || web().container("args: [--leader-elect]");
    run("", &called(web().annotated("role: hold"), webhook()))
        .reports("info[lone-webhook]", "and remove `role: hold`");
    run("", &called(electing().annotated("role: hold"), webhook())).is_unchanged();
    run("", &called(electing(), webhook())).has("spec.replicas", "2");
}

#[test]
fn an_api_service_has_no_failure_policy() {
    let api = object("apiregistration.k8s.io/v1", "APIService", "v1.example.com")
        .spec("service: {name: web}");
    assert_does_not_advise(&check(&called(web(), api)), "lone-webhook", "failurePolicy");
}

#[test]
fn a_webhook_that_could_be_raised_is_told_what_is_in_the_way() {
    let objects = [web(), service(), webhook()];
    run(&entry("replicas: 1"), &objects)
        .reports("warning[lone-webhook]", "is declared for it to 2");
    run(&entry("replicas: 2"), &objects).has_no_warning();

    let scaled = |bounds| run("", &[web(), service(), webhook(), hpa(bounds)]);
    scaled("maxReplicas: 1").reports("warning[lone-webhook]", "minimum to 2");
    scaled("minReplicas: 2, maxReplicas: 2").is_silent_on("lone-webhook");
}

#[test]
fn a_limit_is_replaced_and_not_joined_by_another() {
    for (rule, workload, limit) in [
        ("blocking-budget", web(), "minAvailable: 2"),
        ("ineffective-budget", web(), "minAvailable: 0"),
        ("loose-quorum-budget", quorum(3), "minAvailable: 1"),
    ] {
        run("", &[workload.clone(), pdb(limit)]).reports(
            &format!("warning[{rule}]"),
            "`maxUnavailable: 1` in place of `minAvailable`",
        );
        run("", &[workload, pdb("maxUnavailable: 1")]).has_no_warning();
    }
}

#[test]
fn a_rejected_budget_blocks_nothing_and_is_not_to_be_revived_as_it_is() {
    let beta = |limit| pdb(limit).with("apiVersion: policy/v1beta1");
    let objects = [web(), beta("maxUnavailable: 0")];
    run("", &objects).is_silent_on("blocking-budget").reports(
        "warning[ineffective-budget]",
        "use `policy/v1`, and use `maxUnavailable: 1`",
    );
    run("", &[web(), pdb("maxUnavailable: 1")]).has_no_warning();
    for policy in [
        "cluster: {kubernetesVersion: '1.24'}",
        "rules: {ineffective-budget: ignore}",
    ] {
        run(policy, &objects).reports("warning[blocking-budget]", "allows no eviction");
    }

    let sound = run("", &[web(), beta("maxUnavailable: 1")]);
    assert_does_not_advise(&sound, "ineffective-budget", "maxUnavailable");
    let unselective = run("", &[web(), beta("maxUnavailable: 1").spec("selector: {}")]);
    unselective.reports("warning[ineffective-budget]", "and give it a selector");
}

#[test]
fn a_members_id_is_no_port_to_open() {
    let servers = "a:2888:3888::1 b:2888:3888::2 c:2888:3888::3";
    let set = stateful_web()
        .spec("replicas: 3")
        .container(&format!("env: [{{name: ZOO_SERVERS, value: '{servers}'}}]"));
    let admitting = |ports: &str| {
        let policy = object("networking.k8s.io/v1", "NetworkPolicy", "web").spec(&format!(
            "podSelector: {{}}, ingress: [{{ports: [{ports}]}}]"
        ));
        check(&[set.clone(), policy])
    };
    admitting("{port: 2888}").reports("warning[blocked-peers]", "on port 3888, because");
    admitting("{port: 2888}, {port: 3888}").is_silent_on("blocked-peers");
}

#[test]
fn recreate_is_advised_with_what_the_api_needs_for_it() {
    let with = |strategy: &str| {
        let writer = web_mounting(CLAIM, "").spec(&format!("strategy: {{{strategy}}}"));
        check(&[writer, claim("ReadWriteOnce")])
    };
    let stuck = with("rollingUpdate: {maxUnavailable: 0}");
    stuck.reports("warning[stuck-rollout]", "with no `rollingUpdate`");
    assert_notes(&stuck, "stuck-rollout", "kubectl patch deployment web");
    with("type: Recreate").has_no_warning();
}

#[test]
fn toleration_seconds_are_advised_only_where_they_are_valid_and_narrow() {
    let with = |fields: &str| {
        run(
            "",
            &[web().pod(&format!("tolerations: [{{operator: Exists, {fields}}}]"))],
        )
    };
    let key = "key: node.kubernetes.io/unreachable";
    with(key).reports(
        "warning[tolerates-drain]",
        "`tolerationSeconds` and `effect: NoExecute`",
    );
    with(&format!("{key}, effect: NoExecute, tolerationSeconds: 60")).has_no_warning();
    with("effect: NoExecute").reports("warning[tolerates-drain]", "by their keys");
    with("key: dedicated, effect: NoExecute").has_no_warning();
}

#[test]
fn an_old_cluster_is_not_told_to_use_a_field_that_it_lacks() {
    let with = |extra| {
        let constraints = format!("topologySpreadConstraints: [{}]", constraint(HOST, extra));
        run(
            "cluster: {kubernetesVersion: '1.25'}",
            &[web().pod(&constraints)],
        )
    };
    with("whenUnsatisfiable: DoNotSchedule").reports("info[rigid-spread]", "ScheduleAnyway");
    with("whenUnsatisfiable: ScheduleAnyway").is_silent_on("rigid-spread");
}

#[test]
fn a_grace_period_is_to_be_lengthened_where_it_is_set() {
    let objects = [web().container("lifecycle: {preStop: {exec: {command: [sleep, '20']}}}")];
    let with = |seconds: u32| {
        run(
            &entry(&format!("shutdown: {{gracePeriodSeconds: {seconds}}}")),
            &objects,
        )
    };
    with(15).reports(
        "warning[overlong-prestop]",
        "`shutdown.gracePeriodSeconds` in its entry to 50",
    );
    with(50).has_no_warning();
}

#[test]
fn a_sleep_is_to_be_lengthened_where_it_is_set() {
    let balanced = || {
        service().with("metadata: {annotations: {service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip}}").spec("type: LoadBalancer")
    };
    let by_policy = |seconds: u32| {
        run(
            &entry(&format!("shutdown: {{sleepSeconds: {seconds}}}")),
            &[web(), balanced()],
        )
        .then(&entry(&format!("shutdown: {{sleepSeconds: {seconds}}}")))
    };
    by_policy(5).reports("info[abrupt-shutdown]", "`shutdown.sleepSeconds` to 30");
    by_policy(30).is_silent_on("abrupt-shutdown");

    let by_hand = |sleep: u32, grace: u32| {
        let hook = format!("lifecycle: {{preStop: {{sleep: {{seconds: {sleep}}}}}}}");
        let own = web()
            .container(&hook)
            .pod(&format!("terminationGracePeriodSeconds: {grace}"));
        run("", &[own, balanced()])
    };
    by_hand(5, 30).reports(
        "info[abrupt-shutdown]",
        "sleep 30 s in its preStop hook, and add 25 s",
    );
    by_hand(30, 55)
        .is_silent_on("abrupt-shutdown")
        .has_no_warning();
}

#[test]
fn a_count_beside_a_declared_hold_is_removed_or_written_by_hand() {
    let both = entry("role: hold, replicas: 3");
    let annotated = web().annotated("role: hold").annotated("replicas: '3'");
    for held in [run(&both, &[web()]), run("", &[annotated])] {
        held.is_unchanged().reports(
            "warning[unapplied-setting]",
            "the count of 3 that is declared for it is not applied, because `role: hold` leaves it at 1",
        );
        assert_eq!(
            finding(&held, "unapplied-setting").remedy,
            "remove the count, or change the workload itself"
        );
    }
    run(&entry("role: hold"), &[web()]).has_no_warning();
    run(&both, &[web().spec("replicas: 3")]).has_no_warning();
    // An inferred hold has its own finding.
    run(&entry("replicas: 3"), &with_access(web(), WRITES_WIDGETS))
        .reports("warning[held-workload]", "")
        .is_silent_on("unapplied-setting");
}
