//! What the replicas that a run adds will request.

use crate::fixtures::*;
use crate::harness::{entry, run, transformer};
use crate::releases::release;

fn sized() -> Object {
    web().container("resources: {requests: {cpu: 100m, memory: 100M}}")
}

fn cost(spec: &str, text: &str) -> String {
    transformer(spec).transform(text).unwrap().added.to_string()
}

#[test]
fn it_is_what_the_scheduler_would_count() {
    let with_sidecar = sized().pod(
        "initContainers: [{name: proxy, restartPolicy: Always, resources: {limits: {cpu: 1}}}]",
    );
    assert_eq!(
        cost("defaults: {minReplicas: 3}", &stream(&[with_sidecar])),
        "2 replicas, which request 2200m of CPU and 191Mi of memory"
    );
    let defaults = limit_range("defaultRequest: {memory: 1536Mi}");
    assert_eq!(
        cost("", &stream(&[web(), defaults])),
        "1 replica, which requests 1.5Gi of memory"
    );
}

#[test]
fn an_autoscaler_counts_at_its_minimum() {
    let input = stream(&[sized(), hpa("minReplicas: 2, maxReplicas: 9")]);
    assert!(
        cost("defaults: {minReplicas: 3}", &input).starts_with("1 replica, which requests 100m")
    );
}

#[test]
fn what_an_earlier_run_added_is_not_counted_again() {
    let earlier = run("", &[sized()]).text;
    assert!(cost("", &earlier).starts_with("0 replicas"));
    assert!(
        cost("defaults: {minReplicas: 5}", &earlier).starts_with("3 replicas, which request 300m")
    );
    assert!(cost(&entry("role: hold"), &earlier).starts_with("0 replicas"));
}

#[test]
fn a_run_that_changes_nothing_adds_nothing() {
    for spec in ["mode: check", "failOn: info"] {
        assert!(
            cost(spec, &stream(&[sized()])).starts_with("0 replicas"),
            "{spec}"
        );
    }
}

#[test]
fn pods_that_are_not_seen_are_not_called_free() {
    let chart = release("cert-manager", "");
    assert_eq!(
        cost("", &stream(std::slice::from_ref(&chart))),
        "3 replicas, whose requests are not known"
    );
    assert!(
        cost("", &stream(&[chart, sized()]))
            .ends_with("96Mi of memory, not counting 3 of unknown size")
    );
}
