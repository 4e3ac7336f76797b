//! Autoscalers that cannot do their work.

use crate::fixtures::*;
use crate::harness::{check, entry, run};
use crate::releases::release;

fn aimed_at(target: &str) -> Object {
    hpa("minReplicas: 4, maxReplicas: 9")
        .with("metadata: {name: scaler}")
        .spec(&format!("scaleTargetRef: {{{target}}}"))
}

fn sized() -> Object {
    web().container("resources: {requests: {cpu: 100m}}")
}

#[test]
fn a_near_miss_is_named_and_gets_no_count() {
    for autoscaler in [
        aimed_at("name: webb"),
        aimed_at("kind: StatefulSet"),
        aimed_at("name: other").with("metadata: {name: web}"),
        keda("").spec("scaleTargetRef: {name: webb}"),
    ] {
        run("", &[sized(), autoscaler])
            .lacks("spec.replicas")
            .reports(
                "warning[unmatched-autoscaler]",
                "point it at the Deployment `web`",
            )
            .reports("warning[too-few-replicas]", "seems to be meant for it");
    }
}

#[test]
fn a_count_that_is_declared_or_already_written_is_not_withheld() {
    let objects = [sized(), aimed_at("name: webb")];
    run(&entry("replicas: 3"), &objects).has("spec.replicas", "3");
    run("rules: {unmatched-autoscaler: ignore}", &objects)
        .has("spec.replicas", "2")
        .then("")
        .has("spec.replicas", "2");
}

#[test]
fn a_target_that_may_be_elsewhere_is_an_info_or_nothing() {
    run("", &[sized(), aimed_at("name: billing")])
        .has("spec.replicas", "2")
        .reports("info[unmatched-autoscaler]", "applied apart");
    run(
        "",
        &[sized().namespace("a"), aimed_at("name: web").namespace("b")],
    )
    .has("spec.replicas", "2")
    .reports("info[unmatched-autoscaler]", "namespace `a`");
    for objects in [
        vec![sized(), aimed_at("name: web-primary"), canary()],
        vec![sized(), aimed_at("name: webb-api"), release("webb", "")],
        vec![sized(), aimed_at("name: traces-collector"), lone("traces")],
        vec![sized(), aimed_at("kind: Widget, name: web")],
        vec![sized(), aimed_at("name: '${target}'")],
    ] {
        run("", &objects).is_silent_on("unmatched-autoscaler");
    }
}

#[test]
fn the_group_of_a_target_counts_and_its_version_and_case_do_not() {
    for version in ["v1", "extensions/v1beta1"] {
        check(&[sized(), aimed_at(&format!("apiVersion: {version}"))])
            .reports("warning[unmatched-autoscaler]", "use `apps/v1`");
    }
    for target in ["apiVersion: apps/v1beta2", "kind: deployment"] {
        run("", &[sized(), aimed_at(target)])
            .lacks("spec.replicas")
            .has_no_warning();
    }
}

const RULE: &str = "warning[autoscaler-without-requests]";
const BOUNDS: &str = "minReplicas: 2, maxReplicas: 9";

fn by(metric: &str) -> Object {
    hpa(BOUNDS).spec(&format!("metrics: [{metric}]"))
}

fn with_sidecar(more: &str) -> Object {
    sized().pod(&format!(
        "initContainers: [{{name: side, image: example/side, {more}}}]"
    ))
}

#[test]
fn utilisation_needs_a_request_of_every_container_that_keeps_running() {
    let memory = "{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}";
    let of_side = "{type: ContainerResource, containerResource: {name: cpu, container: side, target: {averageUtilization: 70}}}";
    let native = || with_sidecar("restartPolicy: Always");
    check(&[web(), hpa(BOUNDS)]).reports(RULE, "`app` has no cpu request");
    check(&[sized(), by(memory)]).reports(RULE, "`app` has no memory request");
    check(&[native(), hpa(BOUNDS)]).reports(RULE, "`side`");
    check(&[native(), by(of_side)]).reports(RULE, "`side`");
    check(&[
        web(),
        keda("minReplicaCount: 2, triggers: [{type: cpu, metricType: Utilization}]"),
    ])
    .reports(RULE, "ScaledObject web");

    for objects in [
        [with_sidecar(""), hpa(BOUNDS)],
        [native(), by(&of_side.replace("side", "app"))],
        [
            web(),
            by(
                "{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 1}}}",
            ),
        ],
        [
            web(),
            keda("triggers: [{type: cpu, metricType: AverageValue}, {type: cron}]"),
        ],
    ] {
        check(&objects).is_silent_on("autoscaler-without-requests");
    }
}

#[test]
fn whatever_supplies_a_request_will_do() {
    for mut objects in [
        vec![web().container("resources: {limits: {cpu: 1}}")],
        vec![web().pod("resources: {requests: {cpu: 1}}")],
        vec![web(), limit_range("defaultRequest: {cpu: 1}")],
        vec![web(), limit_range("max: {cpu: 1}")],
        vec![web(), vpa("updateMode: Initial")],
    ] {
        objects.push(hpa(BOUNDS));
        check(&objects).is_silent_on("autoscaler-without-requests");
    }
    run("cluster: {requestFloor: {cpu: 10m}}", &[web(), hpa(BOUNDS)])
        .is_silent_on("autoscaler-without-requests");
    for other in [
        limit_range("default: {memory: 1Gi}"),
        limit_range("max: {cpu: 1}").namespace("b"),
        vpa("updateMode: 'Off'"),
    ] {
        check(&[web().namespace("a"), hpa(BOUNDS), other]).reports(RULE, "cpu");
    }
}
