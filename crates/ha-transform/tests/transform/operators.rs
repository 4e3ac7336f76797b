//! The custom resources that have built-in maps.

use ha_transform::drill::Scenario::{Drain, Fit, NodeLoss};
use ha_transform::drill::Verdict::{Blocked, QuorumLost, Unknown, Unschedulable};
use ha_transform::{Rule, Severity, Source, Transformer};
use pretty_assertions::assert_eq;

use crate::drill::{as_written, drill};
use crate::fixtures::*;
use crate::harness::{at, check, run, run_text};

pub(crate) const ENVOY: &str = "spec.provider.kubernetes";
const MIN_SCALE: &str = "autoscaling.knative.dev/min-scale";

fn declared(kind: &str, settings: &str) -> String {
    format!("workloads: [{{target: {{kind: {kind}}}, {settings}}}]")
}

fn budget(selector: &str) -> Object {
    let spec = format!("maxUnavailable: 1, selector: {{matchLabels: {{{selector}}}}}");
    object("policy/v1", "PodDisruptionBudget", "own")
        .namespace("shop")
        .spec(&spec)
}

pub(crate) fn node_sets(sets: &str) -> Object {
    lone("search").spec(&format!("nodeSets: [{sets}]"))
}

fn knative(annotations: &str) -> Object {
    lone("hello").spec(&format!(
        "template: {{metadata: {{annotations: {{{annotations}}}}}}}"
    ))
}

#[test]
fn each_lone_resource_gets_its_finding_or_its_fix() {
    let findings = check(&lone_customs()).findings;
    let about_counts = [
        Rule::TooFewReplicas,
        Rule::HeldWorkload,
        Rule::FragileQuorum,
        Rule::BlockingBudget,
    ];
    let found = findings
        .iter()
        .filter(|own| about_counts.contains(&own.rule));
    let found: Vec<_> = found
        .map(|own| format!("{} {} {}", own.resource.name, own.rule, own.field))
        .collect();
    assert_eq!(
        found,
        [
            "pg blocking-budget spec.instances",
            "pg held-workload spec.instances",
            "pg-pool too-few-replicas spec.instances",
            "metrics held-workload spec.replicas",
            "alerts too-few-replicas spec.replicas",
            "rules held-workload spec.replicas",
            "controllers fragile-quorum spec.replicas",
            "brokers held-workload spec.replicas",
            "queue fragile-quorum spec.replicas",
            "search fragile-quorum spec.nodeSets[0].count",
            "kibana too-few-replicas spec.count",
            "acid held-workload spec.numberOfInstances",
            "acid too-few-replicas spec.connectionPooler.numberOfInstances",
            "maria held-workload spec.replicas",
            "edge too-few-replicas spec.provider.kubernetes.envoyDeployment.replicas",
            "login too-few-replicas spec.instances",
            "traces too-few-replicas spec.replicas",
            "hello too-few-replicas spec.template.metadata.annotations[autoscaling.knative.dev/min-scale]",
            "ceph too-few-replicas spec.mgr.count",
            "legacy too-few-replicas spec.replicas",
            "clones too-few-replicas spec.replicas",
        ]
    );
}

#[test]
fn a_sound_one_of_each_kind_gets_no_warning_and_passes_the_drill() {
    let hardened = run("", &several_customs()).text;
    // Without the record, what the run wrote counts as its author's.
    let sound = hardened.replace("ha-transform.dev/", "was/");
    let objects: Vec<_> = yaml_layouts::read(&sound).into_iter().map(Object).collect();
    check(&objects)
        .has_no_warning()
        .is_silent_on("uninspected-workload");
    run("", &objects).is_unchanged();
    assert_eq!(as_written("", &objects).passes().0.not_inspected, []);
    let nodes =
        |count| format!("cluster: {{nodes: [{{name: a, count: {count}, zones: [x, y, z]}}]}}");
    as_written(&nodes(6), &objects).passes();
    // With one node in each zone, a broker's volume keeps it down, and its pools share a budget.
    as_written(&nodes(3), &objects).has(Drain, Blocked, "a replacement is Pending");
}

#[test]
fn a_budget_is_added_only_where_the_operator_makes_none() {
    let result = run("", &several_customs());
    let names = result
        .budgets()
        .into_iter()
        .map(|own| own["metadata"]["name"].as_str().unwrap());
    assert_eq!(
        names.collect::<Vec<_>>(),
        [
            "pg-pool",
            "metrics",
            "alerts",
            "rules",
            "queue",
            "kibana",
            "acid-pooler",
            "login",
            "hello",
            "legacy",
            "clones"
        ]
    );
}

#[test]
fn a_stateless_one_gets_the_pattern_in_its_own_fields() {
    run("", &[lone("pg-pool")])
        .has("spec.instances", "2")
        .has(
            "spec.deploymentStrategy.rollingUpdate",
            "{maxSurge: 1, maxUnavailable: 0}",
        )
        .has(
            "pod.topologySpreadConstraints.0.labelSelector",
            "{matchLabels: {cnpg.io/poolerName: pg-pool}}",
        )
        .has("pod.containers", "[]")
        .budget_has(
            "spec.selector.matchExpressions.0",
            "{key: cnpg.io/poolerName, operator: In, values: [pg-pool]}",
        );
    run("", &[lone("edge")])
        .has("spec.provider.type", "Kubernetes")
        .has(&format!("{ENVOY}.envoyDeployment.replicas"), "2")
        .has(&format!("{ENVOY}.envoyPDB"), "{maxUnavailable: 1}")
        .has_budgets(0);
    run(
        "",
        &[lone("clones"), service().spec("selector: {app: clones}")],
    )
    .has("pod.containers.0.lifecycle.preStop.sleep.seconds", "10")
    .lacks("spec.strategy");
}

#[test]
fn a_count_in_an_annotation_stays_a_string_and_zero_stays_zero() {
    let minimum = |object| {
        let result = run("defaults: {minReplicas: 4}", &[object]);
        at(&result.objects[0], "spec.template.metadata.annotations")[MIN_SCALE].clone()
    };
    assert_eq!(minimum(lone("hello")), "4");
    assert_eq!(
        minimum(knative("autoscaling.knative.dev/max-scale: '3'")),
        "3"
    );
    assert_eq!(minimum(knative(&format!("{MIN_SCALE}: '0'"))), "0");
    assert_eq!(
        minimum(lone("hello").spec("template: {metadata: {name: hello-1}}")),
        "1"
    );
}

#[test]
fn its_own_autoscaler_has_its_floor_raised() {
    let edge =
        lone("edge").spec("provider: {type: Kubernetes, kubernetes: {envoyHpa: {maxReplicas: 5}}}");
    run("", &[edge])
        .has(&format!("{ENVOY}.envoyHpa.minReplicas"), "2")
        .lacks(&format!("{ENVOY}.envoyDeployment.replicas"))
        .is_silent_on("replicas-under-autoscaler");
}

#[test]
fn an_autoscaler_beside_it_owns_its_count() {
    let autoscaler = hpa("maxReplicas: 3").spec("scaleTargetRef: {kind: Keycloak, name: login}");
    run("", &[lone("login"), autoscaler])
        .has("spec.instances", "1")
        .of("HorizontalPodAutoscaler", "spec.minReplicas", "2")
        .reports("warning[replicas-under-autoscaler] Keycloak", "");
}

#[test]
fn what_would_repeat_work_or_split_state_is_held() {
    let config = |section: &str| lone("traces").spec(&format!("config: {{{section}}}"));
    for object in [
        lone("alerts").spec(
            "storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}",
        ),
        lone("alerts").spec("clusterAdvertiseAddress: '192.0.2.1:9094'"),
        lone("edge")
            .spec("provider: {type: Kubernetes, kubernetes: {envoyDeployment: {name: edge}}}"),
        lone("login").spec("db: null"),
        lone("login").spec("db: {vendor: dev-file}"),
        lone("login").spec("additionalOptions: [{name: cache, value: local}]"),
        config("receivers: {prometheus/own: {}}"),
        config("processors: {tail_sampling: {}}"),
        config("connectors: {spanmetrics: {}}"),
        lone("traces")
            .with("apiVersion: opentelemetry.io/v1alpha1")
            .spec("config: 'receivers: {}'"),
        lone("kibana").spec(
            "podTemplate: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]}}",
        ),
        lone("hello").pod("containers: [{image: m, resources: {limits: {nvidia.com/gpu: 1}}}]"),
        lone("edge").spec(
            "provider: {type: Kubernetes, kubernetes: {envoyDeployment: {patch: {value: {}}}}}",
        ),
        lone("hello").pod("containers: [{image: 'redis:7'}]"),
        lone("legacy").spec("strategy: {type: Recreate}"),
        lone("ceph").spec("mon: {count: 1}"),
    ] {
        run("", &[object])
            .is_unchanged()
            .reports("info[held-workload]", "");
    }
}

#[test]
fn a_database_is_raised_by_the_declaration_that_its_finding_gives() {
    check(&[lone("pg")]).reports(
        "info[held-workload]",
        "`role: service` for `{kind: Cluster, name: pg}`",
    );
    run(
        "workloads: [{target: {kind: Cluster, name: pg}, role: service}]",
        &[lone("pg")],
    )
    .has("spec", "{instances: 2, storage: {size: 10Gi}}")
    .has_budgets(0)
    .has_no_warning();
    run("", &[lone("pg").annotated("role: service")]).has("spec.instances", "2");
}

#[test]
fn what_is_declared_for_an_application_does_not_reach_its_namesake_database() {
    let database = several("pg").with("metadata: {name: web}");
    for settings in ["role: service, replicas: 5", "role: singleton"] {
        run(&crate::harness::entry(settings), &[database.clone(), web()])
            .has("spec.instances", "3");
    }
    // The operator's own budget has the cluster's name.
    run("", &[database, web()])
        .has_budgets(1)
        .budget_has("metadata.name", "web-ha");
}

#[test]
fn a_quorums_count_is_never_changed() {
    for settings in ["role: service", "replicas: 5", "role: singleton"] {
        run(
            &declared("RabbitmqCluster", &format!("minReplicas: 5, {settings}")),
            &[several("queue")],
        )
        .has("spec.replicas", "3");
    }
    for two in [
        several("queue").spec("replicas: 2"),
        several("queue").spec("override: {statefulSet: {spec: {replicas: 2}}}"),
        several("maria").spec("replicas: 2"),
        several("controllers").spec("replicas: 2"),
        several("ceph").spec("mon: {count: 2}"),
        node_sets("{name: all, count: 2}"),
    ] {
        run("", &[two])
            .is_unchanged()
            .reports("warning[fragile-quorum]", "with 2 members");
    }
}

#[test]
fn node_pools_count_together() {
    let zones = node_sets("{name: a, count: 1}, {name: b, count: 1}, {name: c, count: 1}");
    assert_eq!(check(std::slice::from_ref(&zones)).findings, []);
    drill("", &[zones]).passes();

    let two = node_sets(
        "{name: a, count: 1}, {name: b, count: 1}, {name: c, count: 3, config: {node: {roles: [data]}}}",
    );
    assert_eq!(
        check(std::slice::from_ref(&two))
            .reports("warning[fragile-quorum]", "with 2 members")
            .findings
            .len(),
        1
    );
    drill("", &[two]).has(NodeLoss, QuorumLost, "1 of its 2 members");

    let pool = |name: &str| lone("controllers").with(&format!("metadata: {{name: {name}}}"));
    assert_eq!(
        check(&[lone("events"), pool("a"), pool("b"), pool("c")]).findings,
        []
    );
}

#[test]
fn an_operators_budget_that_blocks_drains_is_reported_and_drilled() {
    let lone_data = node_sets(
        "{name: m, count: 3, config: {node.roles: [master]}}, {name: d, count: 1, config: {node.roles: [data]}}",
    );
    let frozen =
        several("events").spec("kafka: {template: {podDisruptionBudget: {maxUnavailable: 0}}}");
    for (objects, head) in [
        (vec![lone("pg")], "Cluster shop/pg"),
        (vec![lone_data], "Elasticsearch shop/search (d)"),
        (
            vec![frozen, several("controllers"), several("brokers")],
            "Kafka shop/events",
        ),
    ] {
        let found = check(&objects);
        found.reports(
            &format!("warning[blocking-budget] {head}:"),
            "cannot be drained",
        );
        assert_eq!(
            found
                .findings
                .iter()
                .filter(|own| own.rule == Rule::BlockingBudget)
                .count(),
            1
        );
        drill("", &objects).has(Drain, Blocked, "budget");
    }
    for free in [
        lone("pg").spec("enablePDB: false"),
        lone("pg").with("metadata: {annotations: {cnpg.io/hibernation: 'on'}}"),
        lone("pg").spec("nodeMaintenanceWindow: {inProgress: true}"),
        lone("search"),
    ] {
        check(&[free]).is_silent_on("blocking-budget");
    }
}

#[test]
fn a_budget_that_is_switched_off_is_reported_and_not_replaced() {
    for (object, advice) in [
        (several("pg").spec("enablePDB: false"), "enablePDB"),
        (
            several("search").spec("podDisruptionBudget: {}"),
            "podDisruptionBudget",
        ),
        (
            several("search").spec("podDisruptionBudget: {spec: {maxUnavailable: 1}}"),
            "`selector`",
        ),
        (
            several("ceph").spec("disruptionManagement: null"),
            "managePodBudgets",
        ),
    ] {
        run("", &[object])
            .is_unchanged()
            .reports("warning[missing-budget]", advice);
    }
}

#[test]
fn an_authors_budget_is_never_joined_by_a_second() {
    let labelled = several("alerts").spec("podMetadata: {labels: {team: a}}");
    run("", &[labelled, budget("alertmanager: alerts, team: a")])
        .has_budgets(1)
        .has_no_warning();

    let of_gateway = budget("gateway.envoyproxy.io/owning-gateway-name: public").namespace("envoy");
    run("", &[lone("edge"), of_gateway])
        .lacks(&format!("{ENVOY}.envoyPDB"))
        .is_silent_on("unmatched-budget");

    check(&[several("pg"), budget("cnpg.io/cluster: pg")]).reports(
        "warning[overlapping-budgets] PodDisruptionBudget shop/own",
        "their operator's own budget",
    );
}

#[test]
fn two_proxies_do_not_share_their_budgets() {
    let other = lone("edge").with("metadata: {name: other}");
    let hardened = run("", &[lone("edge"), other]);
    hardened.has_no_warning();
    run_text(&Transformer::new(), &hardened.text)
        .is_unchanged()
        .has_no_warning();
}

#[test]
fn placement_never_displaces_the_operators_own() {
    for name in ["pg", "search", "login", "hello", "ceph", "acid"] {
        let kind = several(name).0["kind"].as_str().unwrap().to_owned();
        let result = run(
            &declared(&kind, "spread: {method: antiAffinity, hostname: hard}"),
            &[several(name)],
        );
        assert_eq!(result.objects[0], several(name).0);
        assert_eq!(
            name == "ceph",
            result
                .findings
                .iter()
                .all(|own| own.rule != Rule::MissingSpread),
            "{name}"
        );
    }
    let own_affinity =
        node_sets("{name: all, count: 3, podTemplate: {spec: {affinity: {nodeAffinity: {}}}}}");
    run("", &[own_affinity]).has(
        "spec.nodeSets.0.podTemplate.spec.topologySpreadConstraints.0.topologyKey",
        HOST,
    );
    run("", &[several("queue")]).lacks("spec.override").has(
        "spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.podAffinityTerm.topologyKey",
        HOST,
    );
}

#[test]
fn a_pool_gets_no_template_that_would_replace_its_kafkas() {
    let tolerant =
        several("events").spec("kafka: {template: {pod: {tolerations: [{operator: Exists}]}}}");
    run("", &[several("brokers"), tolerant])
        .is_unchanged()
        .reports("info[missing-spread] Kafka shop/events", "");
    run("", &[several("brokers")]).is_unchanged();
    let old = |name| several(name).with("apiVersion: kafka.strimzi.io/v1beta2");
    run(
        "",
        &[
            old("brokers"),
            old("events").spec("kafka: {template: {kafkaContainer: {env: []}}}"),
        ],
    )
    .is_unchanged();
    run(
        "",
        &[old("events").spec("kafka: {replicas: 3}"), old("brokers")],
    )
    .lacks("spec.kafka.template")
    .has_no_warning();
    run("", &[several("brokers"), several("events")]).has(
        "spec.template.pod.topologySpreadConstraints.0.topologyKey",
        HOST,
    );
}

#[test]
fn a_kafka_that_needs_every_replica_in_sync_is_fragile() {
    let strict = several("events").spec("kafka: {config: {min.insync.replicas: '3'}}");
    check(&[strict, several("brokers")]).reports(
        "warning[fragile-quorum] Kafka shop/events",
        "`min.insync.replicas`",
    );
}

#[test]
fn its_claims_count_unless_its_members_hold_each_others_data() {
    let local =
        |object: Object| object.spec("storage: {pvcTemplate: {storageClassName: local-path}}");
    let found = check(&[local(lone("pg"))]);
    let finding = found
        .findings
        .iter()
        .find(|own| own.rule == Rule::NodeLocalStorage);
    assert_eq!(
        finding.unwrap().field.to_string(),
        "spec.storage.pvcTemplate.storageClassName"
    );
    check(&[local(several("pg"))]).is_silent_on("node-local-storage");

    let queue = |more| {
        lone("queue").spec(&format!(
            "persistence: {{storageClassName: local-path, {more}}}"
        ))
    };
    check(&[queue("")]).reports("warning[node-local-storage]", "");
    check(&[queue("storage: '0'")]).is_silent_on("node-local-storage");
}

#[test]
fn its_requests_count_in_the_drill() {
    let small = "cluster: {nodes: [{name: a, count: 3, cpu: 4, memory: 1Gi}]}";
    drill(small, &[several("queue")]).has(Fit, Unschedulable, "needs 2Gi");
    drill(
        small,
        &[several("queue").spec("resources: {requests: {memory: 512Mi}}")],
    )
    .passes();
    let ceph = drill(small, &[several("ceph")]);
    assert!(
        ceph.has(Fit, Unknown, "").0.outcomes[0]
            .cause
            .as_ref()
            .unwrap()
            .contains("its OSDs")
    );

    let container = "containers: [{name: elasticsearch, resources: {requests: {memory: 700Mi}}}]";
    let search = node_sets(&format!(
        "{{name: all, count: 3, podTemplate: {{spec: {{{container}}}}}}}"
    ));
    assert_eq!(
        drill(small, &[search]).passes().0.demand.total.memory_bytes,
        2100 << 20
    );
}

#[test]
fn a_collector_on_every_node_or_in_every_pod_has_no_count() {
    for mode in ["daemonset", "sidecar"] {
        assert_eq!(
            run("", &[lone("traces").spec(&format!("mode: {mode}"))])
                .is_unchanged()
                .findings,
            []
        );
    }
}

#[test]
fn a_wrong_type_leaves_it_unchanged_and_is_named() {
    for (object, field) in [
        (lone("pg-pool").spec("instances: two"), "spec.instances"),
        (lone("pg-pool").spec("instances: '1'"), "spec.instances"),
        (lone("pg-pool").spec("template: [a]"), "spec.template"),
        (lone("alerts").spec("tolerations: none"), "spec.tolerations"),
        (
            lone("alerts").spec("topologySpreadConstraints: [{maxSkew: many}]"),
            "spec.topologySpreadConstraints[0].maxSkew",
        ),
        (
            lone("pg").spec("affinity: {nodeSelector: [a]}"),
            "spec.affinity.nodeSelector",
        ),
        (lone("search").spec("nodeSets: {a: 1}"), "spec.nodeSets"),
        (
            node_sets("{name: a, count: 1}, {name: a, count: 1}"),
            "spec.nodeSets[1].name",
        ),
        (lone("ceph").spec("mon: 3"), "spec.mon"),
        (lone("login").spec("db: {vendor: []}"), "spec.db.vendor"),
        (
            lone("maria").spec("galera: {enabled: maybe}"),
            "spec.galera.enabled",
        ),
        (lone("metrics").spec("shards: [1]"), "spec.shards"),
        (lone("brokers").spec("roles: 5"), "spec.roles"),
        (lone("traces").spec("mode: 5"), "spec.mode"),
        (
            lone("pg").spec("storage: {size: lots}"),
            "spec.storage.size",
        ),
        (lone("acid").spec("volume: {size: [1]}"), "spec.volume.size"),
        (
            lone("brokers").with("metadata: {labels: null}"),
            "strimzi.io/cluster",
        ),
    ] {
        run("", &[object])
            .is_unchanged()
            .reports("warning[unreadable-workload]", field);
    }
}

#[test]
fn other_kinds_that_have_pods_are_named_and_the_group_counts() {
    let template = "server: {podTemplate: {spec: {containers: [{name: c, image: i}]}}}";
    for object in [
        object("serving.kserve.io/v1beta1", "InferenceService", "a"),
        object("example.com/v1", "Widget", "a").spec(template),
        object("example.com/v1", "Widget", "a").spec("master: {replicas: 1}"),
        lone("pg").with("apiVersion: postgresql.cnpg.io/v2"),
        lone("pg").with("apiVersion: example.com/v1"),
        lone("metrics").spec("shards: 2"),
        lone("events"),
    ] {
        run("", &[object])
            .is_unchanged()
            .reports("info[uninspected-workload]", "");
    }
    for object in [
        object("cluster.x-k8s.io/v1beta1", "Cluster", "a").spec("paused: true"),
        object("example.com/v1", "InferenceService", "a"),
        object("example.com/v1", "Database", "a").spec("forProvider: {replicas: 1}"),
        object("kafka.strimzi.io/v1", "KafkaTopic", "a").spec("replicas: 3"),
        object("kyverno.io/v1", "ClusterPolicy", "a").spec(template),
    ] {
        assert_eq!(run("", &[object]).findings, []);
    }
}

#[test]
fn a_gateway_is_inspected_through_its_parameters() {
    let api = "gateway.networking.k8s.io/v1";
    let parameters = "parametersRef: {group: gateway.envoyproxy.io, kind: EnvoyProxy, name: edge}";
    let gateway = object(api, "Gateway", "public")
        .namespace("shop")
        .spec("gatewayClassName: own");
    let class = |spec| object(api, "GatewayClass", "own").spec(spec);
    check(&[gateway.clone(), lone("edge")])
        .reports("info[uninspected-workload] Gateway", "parametersRef");
    check(&[gateway.clone(), class(parameters)]).reports("info[uninspected-workload] Gateway", "");
    for objects in [
        vec![
            gateway
                .clone()
                .spec(&format!("infrastructure: {{{parameters}}}")),
            lone("edge"),
        ],
        vec![gateway.clone(), class(parameters), lone("edge")],
        vec![
            gateway,
            class("controllerName: io.cilium/gateway-controller"),
        ],
    ] {
        check(&objects).is_silent_on("uninspected-workload");
    }
}

#[test]
fn what_its_operator_has_made_is_not_counted_again() {
    let owner = "metadata: {namespace: shop, ownerReferences: [{kind: Pooler, name: pg-pool, controller: true}]}";
    let made = web().with(owner).pod_labels("cnpg.io/poolerName: pg-pool");
    let review = Transformer::new()
        .review([Source::new(stream(&[lone("pg-pool"), made]))])
        .unwrap();
    assert_eq!(review.workloads.len(), 1);
    assert!(
        review
            .findings
            .iter()
            .all(|own| own.fixable || own.severity == Severity::Info)
    );
}

#[test]
fn one_workload_of_several_has_a_target_of_its_own() {
    run(
        "workloads: [{target: {name: acid/pooler}, replicas: 4}]",
        &[lone("acid")],
    )
    .has("spec.connectionPooler.numberOfInstances", "4")
    .has("spec.numberOfInstances", "1");
}

#[test]
fn a_count_under_a_setter_or_a_variable_is_left_to_it() {
    let text = stream(&[lone("kibana")]).replace("count: 1", "count: 1 # kpt-set: ${count}");
    run_text(&Transformer::new(), &text)
        .has("spec.count", "1")
        .reports("warning[too-few-replicas]", "setter");
    run("", &[lone("kibana").spec("count: '${n:=1}'")]).has("spec.count", "'${n:=1}'");
}

#[test]
fn a_label_that_is_not_known_may_be_selected_only_by_how_it_starts() {
    run("", &[several("hello"), budget("app: hello-00001")])
        .has_budgets(1)
        .is_silent_on("unmatched-budget");
    run("", &[several("hello"), budget("app: other")])
        .has_budgets(2)
        .reports("info[unmatched-budget]", "");
}

#[test]
fn a_field_that_its_definition_in_the_input_lacks_is_not_written() {
    let definition = |mgr: &str| {
        let schema = format!("{{properties: {{spec: {{properties: {{mgr: {mgr}}}}}}}}}");
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "d").spec(&format!(
            "group: ceph.rook.io, names: {{kind: CephCluster}}, versions: [{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}]"
        ))
    };
    run(
        "",
        &[lone("ceph"), definition("{properties: {modules: {}}}")],
    )
    .is_unchanged()
    .reports(
        "warning[too-few-replicas]",
        "its CustomResourceDefinition has no field",
    );
    for mgr in [
        "{properties: {count: {type: integer}}}",
        "{x-kubernetes-preserve-unknown-fields: true}",
    ] {
        run("", &[lone("ceph"), definition(mgr)]).has("spec.mgr.count", "2");
    }
}

#[test]
fn no_message_names_an_autoscaler_or_a_target_that_leads_nowhere() {
    check(&[knative("autoscaling.knative.dev/max-scale: '1'")]).reports(
        "warning[too-few-replicas]",
        "the ceiling of its own autoscaler is 1",
    );
    run(
        "workloads: [{target: {name: pg}, role: service}]",
        &[lone("pg")],
    )
    .is_unchanged()
    .reports("warning[unmatched-target]", "give it `kind: Cluster`");
}

#[test]
fn a_host_port_leaves_room_in_the_rollout() {
    run(
        "",
        &[lone("traces").spec("ports: [{name: otlp, port: 4317, hostPort: 4317}]")],
    )
    .has(
        "spec.deploymentUpdateStrategy.rollingUpdate",
        "{maxUnavailable: 1}",
    );
}

#[test]
fn no_hard_spread_is_written_against_the_pods_of_others() {
    let hard = "defaults: {spread: {method: antiAffinity, hostname: hard}}";
    run(
        &format!("{hard}, cluster: {{kubernetesVersion: '1.30'}}"),
        &[lone("edge")],
    )
    .lacks(&format!("{ENVOY}.envoyDeployment.pod"))
    .reports("warning[missing-spread]", "others of its kind");
    run(hard, &[lone("edge")]).has_no_warning();
}
