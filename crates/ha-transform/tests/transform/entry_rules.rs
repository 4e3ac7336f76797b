//! `rules` on an entry of the policy.

use crate::fixtures::*;
use crate::harness::{check_upgrade, entry, run};

fn unready(name: &str) -> Object {
    workload("Deployment", name).container("readinessProbe: null")
}

#[test]
fn ignoring_a_rule_stops_its_fix_for_that_workload_alone() {
    let objects = [web(), workload("Deployment", "api")];
    run(&entry("rules: {missing-budget: ignore}"), &objects)
        .has("spec.replicas", "2")
        .has_budgets(1)
        .budget_has("metadata.name", "api");
}

#[test]
fn an_entry_beats_the_policys_rules_an_annotation_and_an_earlier_entry() {
    let annotated = unready("web").annotated("ignore: no-readiness-probe");
    let spec = "rules: {no-readiness-probe: ignore}, workloads: [\
                {target: {name: web}, rules: {no-readiness-probe: info}}, \
                {target: {name: web}, rules: {no-readiness-probe: warning}}]";
    let run = run(spec, &[annotated, service(), unready("api")]);
    run.reports("warning[no-readiness-probe] Deployment web", "");
    assert!(!run.findings.iter().any(|own| !own.fixable
        && own.resource.name == "api"
        && own.rule.name() == "no-readiness-probe"));
}

#[test]
fn a_target_may_be_what_is_no_workload() {
    let stray = || [workload("Deployment", "api"), pdb("maxUnavailable: 1")];
    let of_budget = |level| {
        format!("{{target: {{kind: PodDisruptionBudget}}, rules: {{unmatched-budget: {level}}}}}")
    };
    run("", &stray()).reports("", "[unmatched-budget]");
    run(&format!("workloads: [{}]", of_budget("ignore")), &stray())
        .is_silent_on("unmatched-budget")
        .is_silent_on("unmatched-target");
    let spec = format!(
        "rules: {{unmatched-budget: ignore}}, workloads: [{}]",
        of_budget("warning")
    );
    run(&spec, &stray()).reports("warning[unmatched-budget]", "");
    run(&format!("workloads: [{}]", of_budget("ignore")), &[web()])
        .reports("warning[unmatched-target]", "");
}

#[test]
fn an_entry_for_a_release_that_is_not_inspected_may_well_match() {
    let chart = [crate::releases::release("unknown", "")];
    let of =
        |release| format!("workloads: [{{target: {{release: {release}, name: web}}, role: hold}}]");
    run(&of("unknown"), &chart).is_silent_on("unmatched-target");
    run(&of("other"), &chart).reports("warning[unmatched-target]", "");
}

#[test]
fn a_workloads_entry_covers_its_budget() {
    let objects = [
        web().spec("strategy: {type: Recreate}"),
        pdb("minAvailable: 1"),
    ];
    run("", &objects).reports("warning[blocking-budget]", "");
    run(&entry("rules: {blocking-budget: ignore}"), &objects).is_silent_on("blocking-budget");
}

#[test]
fn rules_alone_opt_no_workload_in() {
    let skip = |settings| format!("defaults: {{role: skip}}, {}", entry(settings));
    run(
        &skip("rules: {missing-budget: ignore}, reason: vendored"),
        &[web()],
    )
    .is_unchanged();
    run(
        &skip("rules: {missing-budget: ignore}, minReplicas: 2"),
        &[web()],
    )
    .has("spec.replicas", "2");
}

#[test]
fn an_ignored_stale_change_keeps_what_was_written() {
    run("defaults: {minReplicas: 3}", &[web()])
        .then(&entry("rules: {stale-change: ignore}"))
        .has("spec.replicas", "3");
}

#[test]
fn a_check_has_the_entrys_severity() {
    check_upgrade(&entry("rules: {too-few-replicas: error}"), &[], &[web()])
        .reports("error[too-few-replicas]", "");
}
