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
