//! Leaving a lost node sooner.

use ha_transform::{Change, Policy};

use crate::fixtures::*;
use crate::harness::{entry, policy_text, run};
use crate::releases::release;

const SOON: &str = "defaults: {failover: {afterSeconds: 30}}";

fn toleration(state: &str, seconds: u32) -> String {
    format!(
        "{{key: node.kubernetes.io/{state}, operator: Exists, effect: NoExecute, tolerationSeconds: {seconds}}}"
    )
}

fn both(seconds: u32) -> String {
    let [first, second] = ["not-ready", "unreachable"].map(|own| toleration(own, seconds));
    format!("[{first}, {second}]")
}

#[test]
fn it_is_off_unless_set() {
    for spec in ["", "defaults: {failover: false}"] {
        run(spec, &[web()])
            .lacks("pod.tolerations")
            .is_silent_on("slow-failover");
    }
}

#[test]
fn a_service_and_a_controller_get_both_tolerations() {
    for workload in [web(), web().container("args: [--leader-elect]")] {
        let run = run(SOON, &[workload]);
        run.has("pod.tolerations", &both(30))
            .reports("info[slow-failover]", "unreachable after 30 s");
        let key = "node.kubernetes.io/unreachable".to_owned();
        let changes = run.findings.iter().flat_map(|own| &own.changes);
        assert!(changes.into_iter().any(|own| *own
            == Change::AddToleration {
                key: key.clone(),
                seconds: 30
            }));
    }
    run("defaults: {failover: true}", &[web()]).has("pod.tolerations", &both(60));
}

#[test]
fn what_must_not_run_twice_or_cannot_move_is_left_alone() {
    for objects in [
        vec![web().annotated("role: hold").spec("replicas: 3")],
        vec![web().annotated("role: singleton")],
        vec![quorum(3)],
        vec![web_mounting(CLAIM, ""), claim("ReadWriteOnce")],
        vec![web().pod("nodeName: big")],
        vec![stateful_web().annotated("role: service").spec("volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: local-path}}]")],
        vec![web().annotated("ignore: slow-failover")],
    ] {
        for spec in [SOON, &entry("failover: {afterSeconds: 30}")] {
            run(spec, &objects).lacks("pod.tolerations");
        }
    }
}

#[test]
fn an_authors_toleration_stays_and_only_the_other_taint_is_added() {
    for own in [
        toleration("unreachable", 900),
        "{key: node.kubernetes.io/unreachable, operator: Exists}".into(),
    ] {
        run(
            &entry("failover: {afterSeconds: 30}"),
            &[web().pod(&format!("tolerations: [{own}]"))],
        )
        .has(
            "pod.tolerations",
            &format!("[{own}, {}]", toleration("not-ready", 30)),
        );
    }
    for own in [
        "[{operator: Exists}]",
        "[{operator: Exists, effect: NoExecute, tolerationSeconds: 120}]",
    ] {
        run(SOON, &[web().pod(&format!("tolerations: {own}"))]).has("pod.tolerations", own);
    }
}

#[test]
fn a_toleration_of_the_same_key_for_scheduling_is_another_matter() {
    let own = "{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}";
    let first = run(SOON, &[web().pod(&format!("tolerations: [{own}]"))]);
    first
        .has("pod.tolerations.0", own)
        .has("pod.tolerations.1", &toleration("not-ready", 30));
    first.then("").has("pod.tolerations", &format!("[{own}]"));
}

#[test]
fn a_later_policy_changes_it_or_takes_it_back() {
    let first = run(SOON, &[web()]);
    first
        .then("defaults: {failover: {afterSeconds: 0}}")
        .has("pod.tolerations", &both(0));
    assert_eq!(first.then("").text, run("", &[web()]).text);
    first
        .then(&format!("{SOON}, {}", entry("role: hold")))
        .lacks("pod.tolerations");
    first
        .edited("tolerationSeconds: 30", "tolerationSeconds: 99")
        .then("")
        .has(
            "pod.tolerations",
            &format!("[{}]", toleration("not-ready", 99)),
        );
}

#[test]
fn a_time_that_is_longer_than_the_default_is_refused() {
    let error = policy_text("defaults: {failover: {afterSeconds: 301}}").parse::<Policy>();
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("slower than Kubernetes' own 300 s")
    );
}

#[test]
fn a_custom_resource_gets_it_in_its_own_field() {
    for (name, field) in [
        ("pg-pool", "spec.template.spec.tolerations"),
        ("kibana", "spec.podTemplate.spec.tolerations"),
        (
            "edge",
            "spec.provider.kubernetes.envoyDeployment.pod.tolerations",
        ),
        ("clones", "pod.tolerations"),
    ] {
        let first = run(SOON, &[lone(name)]);
        first.has(field, &both(30));
        assert_eq!(first.then("").text, run("", &[lone(name)]).text);
    }
    for name in ["pg", "queue", "search", "ceph"] {
        assert!(
            !run(SOON, &[several(name)]).text.contains("toleration"),
            "{name}"
        );
    }
}

#[test]
fn a_mapped_release_gets_it_unless_its_own_tolerations_could_be_lost() {
    run(SOON, &[release("kyverno", "")])
        .has("spec.values.admissionController.tolerations", &both(30));
    run(
        SOON,
        &[release("kyverno", "global: {tolerations: [{key: a}]}")],
    )
    .lacks("spec.values.admissionController.tolerations");
    run(SOON, &[release("cilium", "")])
        .lacks("spec.values.operator.tolerations")
        .reports("warning[slow-failover]", "`--fetch`");
}
