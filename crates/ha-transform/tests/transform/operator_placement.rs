//! Keeping the pods of a custom resource apart, where its operator allows that.

use ha_transform::Rule;
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::run;
use crate::operators::{ENVOY, declared, node_sets};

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
