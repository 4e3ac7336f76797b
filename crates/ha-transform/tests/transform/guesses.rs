//! A guess is called a guess, and a count that goes down again is not hidden.

use crate::fixtures::*;
use crate::harness::{check, entry, run};
use crate::releases::release;

#[test]
fn each_raise_on_an_assumption_says_so() {
    run("", &[web()])
        .reports("info[assumed-stateless]", "`role: service`")
        .then("")
        .reports("info[assumed-stateless]", "guess");
    check(&[web()]).reports("info[assumed-stateless]", "guess");
    run("defaults: {minReplicas: 3}", &[web().spec("replicas: 2")])
        .reports("info[assumed-stateless]", "guess");
}

#[test]
fn no_other_raise_does() {
    for (policy, workload) in [
        (String::new(), web().spec("replicas: 2")),
        (String::new(), running("nginx")),
        (String::new(), web().annotated("role: service")),
        (entry("replicas: 3"), web()),
        ("defaults: {assumeStateless: false}".into(), web()),
    ] {
        run(&policy, &[workload]).is_silent_on("assumed-stateless");
    }
}

#[test]
fn lowering_what_an_earlier_run_raised_has_a_note() {
    const HOLD: &str = "defaults: {assumeStateless: false, minReplicas: 1}";
    let lowers = |objects: &[Object], words| {
        run("", objects)
            .then(HOLD)
            .reports("info[stale-change]", words);
    };
    lowers(&[web().spec("replicas: 1")], "lowers the count from 2 to 1");
    lowers(
        &[web(), hpa("maxReplicas: 3")],
        "lowers the count from 2 to its default",
    );
    lowers(
        &[release("cert-manager", "replicaCount: 1")],
        "lowers the count from 2 to 1",
    );
    let raised = run("", &[web()]).then("defaults: {minReplicas: 3}");
    raised.reports("info[stale-change]", "");
    assert!(
        raised
            .findings
            .iter()
            .all(|finding| finding.notes.is_empty())
    );
}

#[test]
fn a_migration_in_every_replica_is_reported() {
    let migrating = |command: &str| {
        web().pod(&format!(
            "initContainers: [{{name: migrate, command: [{command}]}}]"
        ))
    };
    for command in [
        "python, ./manage.py, migrate",
        "sh, -c, 'alembic upgrade head && exit'",
    ] {
        run("", &[migrating(command)])
            .has("spec.replicas", "2")
            .reports("info[concurrent-migration]", "`migrate` runs");
        run(&entry("role: hold"), &[migrating(command)]).is_silent_on("concurrent-migration");
    }
    for command in ["python, manage.py, migrate, --check", "flyway, migrate"] {
        run("", &[migrating(command)]).is_silent_on("concurrent-migration");
    }
}
