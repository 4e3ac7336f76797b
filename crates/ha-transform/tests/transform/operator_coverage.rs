//! Which custom resources are looked into, and what is said of the others.

use ha_transform::{Severity, Source, Transformer};
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{check, run};
use crate::operators::node_sets;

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
