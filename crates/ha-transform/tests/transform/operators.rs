//! The counts, claims and requests of the custom resources that have built-in maps.

use ha_transform::drill::Scenario::{Drain, Fit, NodeLoss};
use ha_transform::drill::Verdict::{Blocked, QuorumLost, Unknown, Unschedulable};
use ha_transform::{Rule, Transformer};
use pretty_assertions::assert_eq;

use crate::drill::{as_written, drill};
use crate::fixtures::*;
use crate::harness::{at, check, run, run_text};

pub(crate) const ENVOY: &str = "spec.provider.kubernetes";
const MIN_SCALE: &str = "autoscaling.knative.dev/min-scale";

pub(crate) fn declared(kind: &str, settings: &str) -> String {
    format!("workloads: [{{target: {{kind: {kind}}}, {settings}}}]")
}

pub(crate) fn node_sets(sets: &str) -> Object {
    lone("search").spec(&format!("nodeSets: [{sets}]"))
}

fn knative(annotations: &str) -> Object {
    lone("hello").pod_annotations(annotations)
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
