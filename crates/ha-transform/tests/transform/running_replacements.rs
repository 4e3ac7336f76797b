//! What takes the place of a running pod that is evicted, and where that can go.

use ha_transform::drill::Scenario::{Drain, Fit};
use ha_transform::drill::Verdict::{Blocked, Ok, Outage, Unknown};

use crate::dumps::*;
use crate::fixtures::*;
use crate::running_drill::{as_it_runs, one_at_a_time};

/// A pod of another app, which no drain has to wait for.
fn filler(node: &str, cpu: u32) -> Object {
    let name = format!("filler-{node}");
    owned(
        requesting(bare_pod(&name, node), cpu),
        "apps/v1",
        "DaemonSet",
        &name,
    )
    .with("metadata: {labels: {app: filler}}")
}

fn operated(pod: Object) -> Object {
    owned(pod, "example.com/v1", "Store", "web")
}

fn newest(pod: Object) -> Object {
    pod.with("metadata: {creationTimestamp: '2030-01-01T00:00:00Z'}")
}

const APART: &str = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, \
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";

#[test]
fn a_spread_counts_if_only_the_pods_have_it() {
    let six = |make: &dyn Fn(&str, &str) -> Object| -> Vec<_> {
        let names = ["a1", "a2", "b1", "b2", "c1", "c2"];
        names.map(|own| make(own, &own[..1]).spec(APART)).into()
    };
    let owner = served(object("example.com/v1", "Store", "web"));
    for objects in [
        [six(&pod), vec![running_web(6)]],
        [
            six(&|name, node| operated(bare_pod(name, node))),
            vec![owner],
        ],
    ] {
        let objects = [objects.concat(), vec![pdb("minAvailable: 5")]].concat();
        as_it_runs(&cluster(&objects)).has(Drain, Blocked, "hard spread");
    }
}

#[test]
fn each_pod_takes_its_own_room_and_an_operators_comes_back_as_it_was() {
    let small = requesting(pod("x", "a"), 1);
    let drilled = as_it_runs(&cluster(&[
        running_web(2),
        small,
        newest(requesting(pod("y", "b"), 3)),
        filler("c", 2),
    ]));
    let taken: Vec<_> = drilled
        .0
        .nodes
        .iter()
        .map(|own| own.requested.cpu_millis)
        .collect();
    assert_eq!(
        (taken, drilled.0.demand.total.cpu_millis),
        (vec![1000, 3000, 2000], 6000)
    );

    let sized = |name, node, cpu| operated(requesting(bare_pod(name, node), cpu));
    let unlike = [
        sized("x", "a", 2),
        sized("y", "a", 2),
        newest(sized("z", "b", 1)),
        filler("b", 2),
        filler("c", 3),
        pdb("minAvailable: 2"),
    ];
    as_it_runs(&cluster(&unlike))
        .on("a")
        .has(Drain, Blocked, "needs 2 cpu");
}

#[test]
fn what_is_not_modelled_stays_unknown_when_the_last_replacement_finds_no_room() {
    let pods = ["x", "y"].map(|own| requesting(pod(own, "a"), 2).spec("schedulerName: other"));
    let others = [
        running_web(2),
        one_at_a_time(),
        filler("b", 2),
        filler("c", 4),
    ];
    as_it_runs(&cluster(&[&pods[..], &others].concat()))
        .on("a")
        .has(Drain, Unknown, "scheduler");
}

#[test]
fn a_replacement_that_would_preempt_is_unknown() {
    let pods = [("x", "a"), ("y", "b")]
        .map(|(name, node)| requesting(pod(name, node), 3).spec("priority: 1000"));
    let others = [running_web(2), filler("c", 3)];
    as_it_runs(&cluster(&[&pods[..], &others].concat()))
        .on("a")
        .has(Drain, Unknown, "preempting");
}

#[test]
fn a_replacement_from_a_changed_template_is_unknown() {
    let pods = ["x", "y"].map(|own| {
        owned(bare_pod(own, "a"), "apps/v1", "StatefulSet", "web")
            .with("metadata: {labels: {controller-revision-hash: web-1}}")
    });
    let at = |revision: &str| {
        let set = served(stateful_web())
            .spec("replicas: 2")
            .with(&format!("status: {{updateRevision: {revision}}}"));
        as_it_runs(&cluster(&[&pods[..], &[set, one_at_a_time()]].concat()))
    };
    at("web-1").has(Drain, Ok, "");
    at("web-2").has(Drain, Unknown, "template has changed");
}

#[test]
fn a_pending_pod_that_tolerates_the_cordon_takes_the_freed_room() {
    let waiting = |tolerations: &str| {
        let pod = owned(
            requesting(bare_pod("waiting", "''"), 3),
            "apps/v1",
            "ReplicaSet",
            "waiting",
        );
        pod.with("status: {phase: Pending}")
            .spec(&format!("tolerations: [{tolerations}]"))
    };
    let beside = |waiting| {
        as_it_runs(&cluster(&[
            running_web(1),
            requesting(pod("x", "a"), 2),
            filler("b", 2),
            filler("c", 2),
            waiting,
        ]))
        .on("a")
    };
    beside(waiting("{operator: Exists}")).has(Drain, Blocked, "place that is freed");
    beside(waiting("")).has(Drain, Outage, "its only pod");
}

#[test]
fn a_pod_that_was_never_created_uses_no_quota() {
    let quota = object("v1", "ResourceQuota", "few").spec("hard: {pods: 4}");
    let mut objects = web_on("a a b c", &[quota, pdb("minAvailable: 3")]);
    objects[0] = running_web(5);
    as_it_runs(&objects)
        .on("a")
        .has(Drain, Unknown, "waits for a new pod");
}

#[test]
fn a_count_past_the_limit_is_not_rehearsed() {
    let huge = served(workload("ReplicaSet", "web-5d8f")).spec("replicas: 2000000000");
    as_it_runs(&cluster(&[huge, pod("x", "a")])).has(Fit, Unknown, "more than");
}

#[test]
fn an_operator_may_lift_a_budget_that_it_owns_or_that_covers_its_pods() {
    let once = operated(bare_pod("x", "a")).spec("restartPolicy: Never");
    as_it_runs(&cluster(&[once, pdb("minAvailable: 1")])).has(Drain, Unknown, "lifts");
    as_it_runs(&web_on("a", &[operated(pdb("minAvailable: 1"))])).has(Drain, Unknown, "lifts");

    let unguarded = owned(bare_pod("x", "a"), "postgresql.cnpg.io/v1", "Cluster", "db");
    as_it_runs(&cluster(&[unguarded])).has(Drain, Outage, "its only pod");
}

#[test]
fn the_pods_of_a_workload_that_cannot_be_read_do_not_pass() {
    let mut objects = web_on("a b", &[one_at_a_time()]);
    objects[0] = served(web()).spec("replicas: [2]");
    as_it_runs(&objects).has(Fit, Unknown, "cannot be read");
}

#[test]
fn a_pod_that_fell_ill_after_a_good_start_says_nothing_of_the_next() {
    let ill_since = |pod: Object, state: &str, hour: &str| {
        pod.with(&format!(
            "status: {{containerStatuses: [{{name: app, state: {state}}}], \
             conditions: [{{type: Ready, status: 'False', lastTransitionTime: '2030-01-01T{hour}:00:00Z'}}]}}"
        ))
    };
    let running = "{running: {startedAt: '2030-01-01T10:00:00Z'}}";
    let crashed = "{waiting: {reason: CrashLoopBackOff}}";
    for (state, hour, verdict) in [
        (running, "11", Ok),
        (running, "10", Unknown),
        (running, "09", Unknown),
        (crashed, "11", Unknown),
    ] {
        let pods = [pod("x", "a"), ill_since(pod("y", "a"), state, hour)];
        let drilled = as_it_runs(&cluster(
            &[&pods[..], &[running_web(2), one_at_a_time()]].concat(),
        ));
        assert_eq!(drilled.verdicts(Drain), [("a", verdict)], "{state} {hour}");
    }

    let member = |name| owned(bare_pod(name, "a"), "apps/v1", "StatefulSet", "web");
    let members = [
        member("web-1"),
        ill_since(member("web-0"), running, "11"),
        one_at_a_time(),
    ];
    as_it_runs(&cluster(&members)).has(Drain, Unknown, "waits for a new pod");
}

#[test]
fn a_replacement_that_tolerates_the_cordon_is_placed_while_the_old_pod_has_its_room() {
    let tolerant = |pod: Object| requesting(pod, 1).spec("tolerations: [{operator: Exists}]");
    let drained = |others: &[Object]| {
        let web = running_web(2).spec("template: {spec: {tolerations: [{operator: Exists}]}}");
        let own = [web, tolerant(pod("x", "a")), tolerant(pod("y", "b"))];
        as_it_runs(&cluster(&[&own[..], others].concat())).on("a")
    };
    drained(&[]).has(Drain, Ok, "");
    drained(&[filler("c", 2)]).has(Drain, Blocked, "may return");
}
