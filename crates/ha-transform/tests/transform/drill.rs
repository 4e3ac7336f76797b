//! The rehearsal. `tests/cluster` holds it against a real control plane.

use ha_transform::Source;
use ha_transform::drill::Scenario::{Drain, Fit, NodeLoss, Rollout, ZoneLoss};
use ha_transform::drill::Verdict::{Blocked, Ok, Outage, QuorumLost, Unknown, Unschedulable};
use ha_transform::drill::{Report, Scenario, Setup, Verdict};
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{entry, run, transformer};

const TWO_SMALL: &str = "count: 2, cpu: 1, memory: 1Gi";
const MEBIBYTE: u64 = 1 << 20;

pub(crate) struct Drilled(pub(crate) Report);

pub(crate) fn drill(spec: &str, objects: &[Object]) -> Drilled {
    Drilled(
        transformer(spec)
            .drill([Source::new(stream(objects))], Setup::new())
            .unwrap(),
    )
}

pub(crate) fn as_written(spec: &str, objects: &[Object]) -> Drilled {
    Drilled(
        transformer(spec)
            .drill([Source::new(stream(objects))], Setup::new().as_written())
            .unwrap(),
    )
}

impl Drilled {
    /// Checks the worst outcome of a scenario.
    #[track_caller]
    pub(crate) fn has(&self, scenario: Scenario, verdict: Verdict, words: &str) -> &Self {
        let outcomes = self
            .0
            .outcomes
            .iter()
            .filter(|outcome| outcome.scenario == scenario);
        let worst = outcomes.max_by_key(|outcome| outcome.verdict).unwrap();
        assert!(
            worst.verdict == verdict && worst.cause.as_deref().unwrap_or_default().contains(words),
            "{worst:#?}"
        );
        self
    }

    /// Checks the next step of the worst outcome of a scenario.
    #[track_caller]
    fn advises(&self, scenario: Scenario, remedy: &str) {
        let outcomes = self
            .0
            .outcomes
            .iter()
            .filter(|own| own.scenario == scenario);
        let worst = outcomes.max_by_key(|own| own.verdict).unwrap();
        assert_eq!(worst.remedy.as_deref(), Some(remedy), "{worst:#?}");
    }

    #[track_caller]
    pub(crate) fn passes(&self) -> &Self {
        assert_eq!(
            self.0.outcomes.iter().find(|outcome| outcome.is_failure()),
            None
        );
        assert!(!self.0.failed && !self.0.outcomes.is_empty());
        self
    }
}

fn replicas(count: u32) -> Object {
    web().spec(&format!("replicas: {count}"))
}

fn daemon_set() -> Object {
    workload("DaemonSet", "agent")
}

/// In mebibytes, what one pod of `web` requests.
fn memory_of(spec: &str, objects: &[Object]) -> u64 {
    as_written(spec, objects).0.demand.total.memory_bytes / MEBIBYTE
}

#[test]
fn a_lone_pod_goes_down_with_whichever_node_it_is_on() {
    let before = as_written("", &[web()]);
    before
        .has(Drain, Outage, "its only pod")
        .has(NodeLoss, Outage, "")
        .has(Rollout, Ok, "");
    let many = as_written(&nodes("count: 60"), &[web()]).0;
    assert_eq!(
        many.outcomes
            .iter()
            .filter(|outcome| outcome.scenario == Drain && outcome.verdict == Outage)
            .count(),
        60
    );
    drill("", &[web()]).passes();
}

#[test]
fn as_written_takes_an_earlier_runs_work_as_it_stands() {
    let hardened = run("", &[web()]).text;
    let report = transformer("defaults: {role: skip}")
        .drill([Source::new(hardened)], Setup::new().as_written())
        .unwrap();
    assert!(
        !report.outcomes.is_empty() && report.outcomes.iter().all(|outcome| outcome.verdict == Ok),
        "{report:#?}"
    );
}

#[test]
fn a_declared_outage_is_shown_and_does_not_fail_but_a_blocked_drain_does() {
    for declared in ["role: singleton", "role: skip", "replicas: 1"] {
        drill(&entry(declared), &[web()])
            .has(Drain, Outage, "")
            .passes();
    }
    assert!(
        drill(&entry("role: skip"), &[web(), pdb("minAvailable: 1")])
            .0
            .failed
    );
    assert!(drill("", &[running("postgres")]).0.failed);
}

#[test]
fn the_order_of_the_input_decides_nothing() {
    let sized = |name, size| {
        workload("Deployment", name)
            .container(&format!("resources: {{requests: {{memory: {size}Mi}}}}"))
    };
    let mut objects = [sized("a", 500), sized("b", 300), sized("c", 400)];
    let forwards = drill(&nodes(TWO_SMALL), &objects).0;
    objects.reverse();
    assert_eq!(drill(&nodes(TWO_SMALL), &objects).0, forwards);
}

#[test]
fn requests_add_up_as_the_scheduler_adds_them() {
    let requests = |size: &str| format!("resources: {{requests: {{memory: {size}}}}}");
    let main = || web().container(&requests("100Mi"));
    let init = |size| format!("{{name: init, {}}}", requests(size));
    let sidecar = format!(
        "{{name: side, restartPolicy: Always, {}}}",
        requests("50Mi")
    );
    let runtime = object("node.k8s.io/v1", "RuntimeClass", "sandbox")
        .with("overhead: {podFixed: {memory: 20Mi}}");
    for (objects, expected) in [
        (
            vec![main().pod(&format!("initContainers: [{}]", init("300Mi")))],
            300,
        ),
        (
            vec![main().pod(&format!("initContainers: [{}, {sidecar}]", init("120Mi")))],
            150,
        ),
        (
            vec![main().pod(&format!("initContainers: [{sidecar}, {}]", init("120Mi")))],
            170,
        ),
        (vec![main().pod("runtimeClassName: sandbox"), runtime], 120),
        (vec![main().pod(&requests("0.25Gi"))], 256),
        (
            vec![
                web().container("resources: {limits: {memory: 64Mi}}"),
                limit_range("defaultRequest: {memory: 10Mi}"),
            ],
            64,
        ),
        (
            vec![
                web(),
                limit_range("defaultRequest: {memory: 10Mi}, default: {memory: 30Mi}"),
            ],
            10,
        ),
        (vec![web(), limit_range("max: {memory: 30Mi}")], 30),
        (
            vec![
                web().namespace("a"),
                limit_range("max: {memory: 30Mi}").namespace("b"),
            ],
            0,
        ),
        (vec![web().container(&requests("'${size:=48Mi}'"))], 48),
    ] {
        assert_eq!(memory_of("", &objects), expected, "{}", stream(&objects));
    }
    as_written("", &[main(), limit_range("min: {memory: 200Mi}")]).has(
        Fit,
        Unschedulable,
        "LimitRange team refuses its pods",
    );
}

#[test]
fn floors_count_where_they_are_applied() {
    let small = || web().container("resources: {requests: {memory: 10Mi}, limits: {memory: 50Mi}}");
    let floor = |mode: &str, fields: &str| {
        vpa(&format!("updateMode: '{mode}'")).spec(&format!(
            "resourcePolicy: {{containerPolicies: [{{minAllowed: {{memory: 128Mi}}, {fields}}}]}}"
        ))
    };
    for (autoscaler, expected) in [
        (floor("Initial", "containerName: '*'"), 128),
        (floor("Off", "containerName: '*'"), 10),
        (floor("Recreate", "containerName: other"), 10),
        (floor("Recreate", "containerName: app, mode: 'Off'"), 10),
        (
            floor("Recreate", "containerName: app, controlledResources: [cpu]"),
            10,
        ),
        (
            floor(
                "Recreate",
                "containerName: app, controlledValues: RequestsOnly",
            ),
            50,
        ),
    ] {
        assert_eq!(
            memory_of("", &[small(), autoscaler.clone()]),
            expected,
            "{autoscaler:?}"
        );
    }
    let demand = drill("cluster: {requestFloor: {memory: 64Mi}}", &[small()])
        .0
        .demand;
    let parts = [demand.total, demand.added_replicas, demand.request_floors];
    assert_eq!(
        parts.map(|part| part.memory_bytes / MEBIBYTE),
        [128, 64, 108]
    );
}

#[test]
fn quantities_are_exact() {
    let needing =
        |size: &str| web().container(&format!("resources: {{requests: {{memory: {size}}}}}"));
    let cluster = nodes("memory: 1Gi, reserved: {memory: 24Mi}");
    as_written(&cluster, &[needing("1000Mi")]).has(Fit, Ok, "");
    as_written(&cluster, &[needing("1048576001")]).has(
        Fit,
        Unschedulable,
        "needs 1048576001, most free is 1000Mi on worker",
    );
}

#[test]
fn an_autoscaler_counts_at_its_floor() {
    let sized = web().container("resources: {requests: {cpu: 600m}}");
    drill(
        &nodes(TWO_SMALL),
        &[sized, hpa("minReplicas: 3, maxReplicas: 9")],
    )
    .has(
        Fit,
        Unschedulable,
        "1 of its 3 pods cannot start: needs 600m cpu, most free is 400m",
    );
}

#[test]
fn selectors_taints_ports_and_affinity_rule_nodes_out() {
    let cluster = "cluster: {nodes: [{name: plain, count: 2}, {name: special, labels: {disk: ssd}, taints: [{key: special, effect: NoSchedule}]}]}";
    let ported =
        |name| workload("Deployment", name).container("ports: [{containerPort: 80, hostPort: 80}]");
    for (objects, words) in [
        (
            vec![web().pod("nodeSelector: {disk: ssd}")],
            "a taint rules out 1, its node selector or affinity rules out 2",
        ),
        (
            vec![web().pod("nodeSelector: {gpu: 'true'}")],
            "its node selector or affinity rules out 3",
        ),
        (
            vec![ported("a").spec("replicas: 2"), ported("b")],
            "a host port rules out 2",
        ),
        (
            vec![replicas(3).pod(&one_per_node("web"))],
            "anti-affinity rules out 2",
        ),
        (
            vec![
                workload("Deployment", "a")
                    .spec("replicas: 9")
                    .pod(&one_per_node("web")),
                web(),
            ],
            "anti-affinity",
        ),
    ] {
        as_written(cluster, &objects).has(Fit, Unschedulable, words);
    }
    let tolerant = web().pod(
        "nodeSelector: {disk: ssd, kubernetes.io/os: linux}, tolerations: [{operator: Exists}]",
    );
    as_written(cluster, &[tolerant]).has(Fit, Ok, "");
}

#[test]
fn a_daemon_sets_pod_is_kept_off_only_the_nodes_that_are_taken() {
    let (three, port) = (
        nodes("count: 3"),
        "ports: [{containerPort: 80, hostPort: 80}]",
    );
    let ported = [daemon_set().container(port), replicas(2).container(port)];
    as_written(&three, &ported).has(Fit, Unschedulable, "2 of its 3 pods");
    let averse = [daemon_set(), web().pod(&one_per_node("agent"))];
    as_written(&three, &averse).has(Fit, Unschedulable, "1 of its 3 pods");
}

#[test]
fn budgets_refuse_evictions_as_the_api_does() {
    let other = || pdb("maxUnavailable: 1").with("metadata: {name: other}");
    for (objects, words) in [
        (
            vec![replicas(2), pdb("minAvailable: 51%")],
            "allows no eviction with 2 of 2 Ready",
        ),
        (
            vec![replicas(2), pdb("maxUnavailable: 1"), other()],
            "more than one budget",
        ),
        (
            vec![replicas(2), pdb("maxUnavailable: 1"), job()],
            "also selects the pods of Job web",
        ),
        (vec![replicas(2), pdb("")], "states no limit"),
        (
            vec![object("v1", "Pod", "bare").spec("containers: [{name: a}]")],
            "no controller",
        ),
    ] {
        as_written("", &objects).has(Drain, Blocked, words);
    }
}

#[test]
fn a_hard_spread_holds_up_a_drain_unless_it_honours_taints() {
    let spread = |extra| {
        let constraint = format!(
            "{{topologyKey: {HOST}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: web}}}}, {extra}}}"
        );
        [
            replicas(4).pod(&format!("topologySpreadConstraints: [{constraint}]")),
            pdb("maxUnavailable: 1"),
        ]
    };
    as_written(&nodes(TWO_SMALL), &spread("")).has(Drain, Blocked, "hard spread rules out 1");
    as_written(&nodes(TWO_SMALL), &spread("nodeTaintsPolicy: Honor")).has(Drain, Ok, "");
}

#[test]
fn a_quorum_needs_a_majority_outside_each_zone() {
    drill(&nodes("zones: [a, b, c]"), &[quorum(3)])
        .has(ZoneLoss, Ok, "")
        .passes();
    drill(&nodes("count: 4, zones: [a, b]"), &[quorum(3)])
        .has(ZoneLoss, QuorumLost, "2 of its 3 members")
        .has(NodeLoss, Ok, "");
    drill("", &[quorum(3).container("readinessProbe: null")]).has(
        Rollout,
        QuorumLost,
        "no readiness probe",
    );
    assert!(
        drill(&nodes("count: 3, zones: [a]"), &[web()])
            .0
            .outcomes
            .iter()
            .all(|outcome| outcome.scenario != ZoneLoss)
    );
}

#[test]
fn a_pod_cannot_leave_its_local_volume() {
    let members = |class: &str| {
        let templates = format!(
            "replicas: 3, volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{storageClassName: {class}}}}}]"
        );
        [stateful_web().spec(&templates), pdb("maxUnavailable: 1")]
    };
    as_written(&nodes(TWO_SMALL), &members("local-path")).has(
        Drain,
        Blocked,
        "its volume rules out 1",
    );
    as_written(&nodes(TWO_SMALL), &members("network")).has(Drain, Ok, "");
    as_written("", &[web_mounting(CLAIM, ""), claim("ReadWriteOnce")]).has(
        Rollout,
        Blocked,
        "waits for the volume",
    );
}

#[test]
fn a_rollout_needs_room_for_its_surge() {
    let full = |strategy: &str| {
        [replicas(2)
            .container("resources: {requests: {memory: 600Mi}}")
            .spec(strategy)]
    };
    as_written(&nodes(TWO_SMALL), &full("")).has(
        Rollout,
        Blocked,
        "needs 600Mi, most free is 424Mi",
    );
    as_written(
        &nodes(TWO_SMALL),
        &full("strategy: {rollingUpdate: {maxUnavailable: 1}}"),
    )
    .has(Rollout, Ok, "");
    as_written(&nodes(TWO_SMALL), &full("strategy: {type: Recreate}")).has(
        Rollout,
        Outage,
        "all its Ready pods",
    );
    let surging = daemon_set()
        .container("ports: [{containerPort: 1, hostPort: 1}]")
        .spec("updateStrategy: {rollingUpdate: {maxSurge: 1}}");
    drill("", &[surging])
        .has(Fit, Ok, "")
        .has(Rollout, Blocked, "a host port");
}

#[test]
fn a_higher_priority_gets_its_room_first() {
    let sized = |object: Object| object.container("resources: {requests: {memory: 600Mi}}");
    let left_over = |agent: Object| {
        let report = as_written(&nodes(TWO_SMALL), &[sized(web()), sized(agent)]).0;
        report
            .outcomes
            .into_iter()
            .find(|outcome| outcome.verdict == Unschedulable)
            .unwrap()
            .resource
            .name
    };
    assert_eq!(left_over(daemon_set()), "agent");
    assert_eq!(
        left_over(daemon_set().pod("priorityClassName: system-node-critical")),
        "web"
    );
}

#[test]
fn what_is_not_modelled_or_not_seen_is_unknown() {
    let affinity = format!(
        "affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {HOST}}}]}}}}"
    );
    for (object, words) in [
        (web().pod(&affinity), "required pod affinity"),
        (web().pod("schedulerName: other"), "scheduler"),
        (web().pod("runtimeClassName: sandbox"), "RuntimeClass"),
        (
            web().container("resources: {limits: {example.com/gpu: 1}}"),
            "--nodes",
        ),
        (
            web().container("resources: {requests: {cpu: '${cpu}'}}"),
            "not a known quantity",
        ),
        (web().spec("replicas: '${count}'"), "cluster.variables"),
        (web().spec("replicas: two"), "cannot be read"),
        (replicas(1_000_000), "more than"),
    ] {
        assert!(
            drill(&nodes(TWO_SMALL), &[object])
                .has(Fit, Unknown, words)
                .0
                .failed
        );
    }
}

#[test]
fn affinity_to_a_daemon_set_asks_for_nothing_where_that_runs_on_every_node() {
    let follower = || {
        web().pod(&format!(
        "affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {HOST}, labelSelector: {{matchLabels: {{app: agent}}}}}}]}}}}"
    ))
    };
    assert!(!drill("", &[follower(), daemon_set()]).0.failed);
    let confined = daemon_set().pod("nodeSelector: {topology.kubernetes.io/zone: a}");
    for agent in [confined, workload("Deployment", "agent")] {
        drill(&nodes("count: 2, zones: [a, b]"), &[follower(), agent]).has(
            Fit,
            Unknown,
            "required pod affinity",
        );
    }
}

#[test]
fn unseen_pods_put_all_room_in_doubt_until_they_are_skipped() {
    let objects = [
        web(),
        object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "chart"),
    ];
    drill(&nodes(TWO_SMALL), &objects)
        .has(
            Rollout,
            Unknown,
            "what HelmRelease chart takes is not known",
        )
        .has(NodeLoss, Ok, "");
    drill("", &objects)
        .has(Fit, Unknown, "inside a chart")
        .has(Rollout, Ok, "");
    let skipped = format!(
        "{}, workloads: [{{target: {{kind: HelmRelease}}, role: skip}}]",
        nodes(TWO_SMALL)
    );
    drill(&skipped, &objects).passes();
    run(&skipped, &objects).is_silent_on("unmatched-target");
}

#[test]
fn a_layer_is_blocked_only_if_it_waits() {
    let layer = |name, spec: &str| {
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name).spec(spec)
    };
    let stuck = web()
        .pod("nodeSelector: {gpu: 'true'}")
        .with("metadata: {labels: {kustomize.toolkit.fluxcd.io/name: first}}");
    let blocked = |spec: &str| {
        let objects = [
            stuck.clone(),
            layer("first", spec),
            layer("second", "dependsOn: [{name: first}]"),
            layer("apart", "wait: true"),
        ];
        let layers = drill(&nodes(TWO_SMALL), &objects)
            .0
            .blocked_layers
            .into_iter();
        layers
            .map(|layer| format!("{} by {}", layer.resource.name, layer.through))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        blocked("wait: true"),
        ["first by wait", "second by dependsOn"]
    );
    assert_eq!(
        blocked("healthChecks: [{kind: Deployment, name: web}]"),
        ["first by healthChecks", "second by dependsOn"]
    );
    assert_eq!(blocked("prune: true"), [""; 0]);
}

#[test]
fn old_pods_go_before_the_surge_is_ready_if_the_strategy_lets_them() {
    let rolling = |count, down| {
        [replicas(count).spec(&format!(
            "strategy: {{rollingUpdate: {{maxSurge: 1, maxUnavailable: {down}}}}}"
        ))]
    };
    as_written("", &rolling(1, "1")).has(Rollout, Outage, "");
    as_written("", &rolling(2, "100%")).has(Rollout, Outage, "");
    as_written("", &rolling(2, "1")).has(Rollout, Ok, "");
}

#[test]
fn what_the_api_or_the_kubelet_would_refuse_does_not_fit() {
    let sized = |limit| {
        web().container(&format!(
            "resources: {{requests: {{cpu: 200m}}, limits: {{cpu: {limit}}}}}"
        ))
    };
    as_written("", &[sized("100m")]).has(Fit, Unschedulable, "more cpu than its limit");
    as_written(
        "",
        &[
            sized("2"),
            object("v1", "LimitRange", "team").spec("limits: [{type: Pod, max: {cpu: 1}}]"),
        ],
    )
    .has(Fit, Unschedulable, "LimitRange");
    as_written(&nodes(TWO_SMALL), &[replicas(221)]).has(Fit, Unschedulable, "1 of its 221 pods");
    let other = web_mounting(CLAIM, "").with("metadata: {name: other}");
    as_written(
        "",
        &[web_mounting(CLAIM, ""), other, claim("ReadWriteOnce")],
    )
    .has(Fit, Unknown, "uses its claim");
}

#[test]
fn the_assumed_nodes_have_zones_that_no_pod_can_ask_for_by_name() {
    let by_zone = constraint(ZONE, "whenUnsatisfiable: DoNotSchedule");
    let spread = replicas(2).pod(&format!(
        "topologySpreadConstraints: [{}, {by_zone}]",
        constraint(HOST, BY_REVISION)
    ));
    drill("", &[spread]).has(ZoneLoss, Ok, "").passes();
    drill(
        "",
        &[web().pod(&format!("nodeSelector: {{{ZONE}: eu-1a}}"))],
    )
    .has(Fit, Ok, "")
    .has(Drain, Ok, "")
    .has(ZoneLoss, Outage, "all its Ready pods");
}

#[test]
fn advice_on_a_budget_leaves_it_one_limit() {
    for (limit, remedy) in [
        (
            "minAvailable: 2",
            "use `maxUnavailable: 1` in place of `minAvailable`, or run more replicas",
        ),
        (
            "maxUnavailable: 0",
            "use `maxUnavailable: 1`, or run more replicas",
        ),
    ] {
        as_written("", &[replicas(2), pdb(limit)]).advises(Drain, remedy);
    }
    as_written(&nodes("count: 2"), &[quorum(3), pdb("minAvailable: 1")])
        .advises(Drain, "use `maxUnavailable: 1` as its budget's only limit");
}

#[test]
fn advice_on_a_strategy_gives_one_that_the_api_accepts() {
    as_written("", &[web_mounting(CLAIM, ""), claim("ReadWriteOnce")]).advises(
        Rollout,
        "use `Recreate` as its `strategy.type`, with no `rollingUpdate`",
    );
    as_written("", &[replicas(2).spec("strategy: {type: Recreate}")]).advises(
        Rollout,
        "use `RollingUpdate` as its `strategy.type`, with `maxSurge: 1` and `maxUnavailable: 0`",
    );
    let voters = replicas(3).spec("strategy: {type: Recreate}");
    as_written(&entry("role: quorum"), &[voters]).advises(
        Rollout,
        "use `RollingUpdate` as its `strategy.type`, with `maxUnavailable: 1`",
    );
    let surging = daemon_set()
        .container("resources: {requests: {memory: 600Mi}}")
        .spec("updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}");
    as_written(&nodes(TWO_SMALL), &[surging]).advises(
        Rollout,
        "set `maxSurge: 0` and `maxUnavailable: 1`, or leave a place for one more pod",
    );
    let at_once = workload("DaemonSet", "web")
        .spec("updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}");
    as_written("", &[at_once, service()])
        .advises(Rollout, "set `maxUnavailable: 1` and run it on several nodes, or set `maxSurge: 1` and `maxUnavailable: 0`");
}

#[test]
fn advice_on_a_toleration_gives_seconds_only_with_their_effect() {
    let key = "key: node.kubernetes.io/unreachable";
    for (fields, remedy) in [
        (key, "add `tolerationSeconds` and `effect: NoExecute`"),
        (
            &format!("{key}, effect: NoExecute"),
            "add `tolerationSeconds`",
        ),
        (
            "effect: NoExecute",
            "tolerate only the taints that it needs, by their keys",
        ),
    ] {
        let tolerant = web().pod(&format!("tolerations: [{{operator: Exists, {fields}}}]"));
        drill("", &[tolerant]).advises(NodeLoss, remedy);
    }
}
