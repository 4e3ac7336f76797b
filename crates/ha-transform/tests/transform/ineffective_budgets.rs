//! Budgets that protect nothing, and what becomes of a generated one afterwards.

use crate::fixtures::*;
use crate::harness::{check, entry, run};

fn beta() -> Object {
    pdb("maxUnavailable: 1").with("apiVersion: policy/v1beta1")
}

#[test]
fn one_that_lets_all_go_or_is_rejected_is_no_protection_and_gets_no_second() {
    for (budget, words) in [
        (pdb("minAvailable: 0"), "lets every pod"),
        (pdb("minAvailable: 0%"), "lets every pod"),
        (pdb("maxUnavailable: 2"), "lets every pod"),
        (pdb("maxUnavailable: 51%"), "lets every pod"),
        (beta(), "1.25 removed"),
        (pdb("minAvailable: 1, maxUnavailable: 1"), "both limits"),
        (pdb("maxUnavailable: '1'"), "neither a bare"),
        (pdb("maxUnavailable: 101%"), "neither a bare"),
        (pdb("maxUnavailable: -1"), "neither a bare"),
        (
            pdb("maxUnavailable: 1, unhealthyPodEvictionPolicy: Always"),
            "is unknown",
        ),
    ] {
        run("", &[two(), budget])
            .has_budgets(1)
            .reports("warning[ineffective-budget]", words)
            .reports("warning[missing-budget]", "is ineffective");
    }
    run("defaults: {budget: {maxUnavailable: 2}}", &[two()])
        .reports("warning[ineffective-budget]", "in the policy");
}

#[test]
fn a_sound_or_corrected_one_is_not_reported() {
    for (policy, objects) in [
        (String::new(), [two(), pdb("maxUnavailable: 50%")]),
        (String::new(), [two(), pdb("maxUnavailable: '${n}'")]),
        (entry("role: hold"), [web(), pdb("maxUnavailable: 1")]),
        (
            entry("budget: {maxUnavailable: 1}"),
            [two(), pdb("minAvailable: 0")],
        ),
        (
            "cluster: {kubernetesVersion: '1.24'}".into(),
            [two(), beta()],
        ),
        (
            String::new(),
            [
                two(),
                pdb("minAvailable: 0").annotated("ignore: ineffective-budget"),
            ],
        ),
    ] {
        run(&policy, &objects)
            .is_silent_on("ineffective-budget")
            .has_no_warning();
    }
}

#[test]
fn the_budget_of_a_workload_that_a_controller_owns_is_judged() {
    let owned =
        web().with("metadata: {ownerReferences: [{kind: Widget, name: w, controller: true}]}");
    check(&[owned, pdb("minAvailable: 1")]).reports("warning[blocking-budget]", "1 replica");
}

#[test]
fn a_generated_resource_follows_its_workloads_labels() {
    let first = run(
        "",
        &[web().with("metadata: {labels: {deploy: shop, version: '1'}}")],
    );
    first.budget_has("metadata.labels", "{deploy: shop, version: '1'}");
    first
        .edited("version: '1'", "version: '2'")
        .then("")
        .budget_has("metadata.labels", "{deploy: shop, version: '2'}")
        .reports("info[stale-change]", "relabel");

    let unlabelled =
        run("", &[web()]).edited("  name: web\n", "  name: web\n  labels: {deploy: shop}\n");
    let objects: Vec<_> = unlabelled.objects.into_iter().map(Object).collect();
    check(&objects)
        .has_no_warning()
        .reports("info[stale-change]", "lacks labels");
}

#[test]
fn an_adopted_budget_keeps_its_spec_under_any_policy() {
    let adopted =
        run("", &[web()]).edited("    ha-transform.dev/generated-for: Deployment/web\n", "");
    for policy in ["", "defaults: {role: skip}", "defaults: {budget: false}"] {
        adopted
            .then(policy)
            .budget_has("spec.maxUnavailable", "1")
            .budget_has("spec.selector", "{matchLabels: {app: web}}");
    }
}

#[test]
fn a_status_is_no_edit() {
    run("", &[web()])
        .edited(
            "kind: PodDisruptionBudget\n",
            "kind: PodDisruptionBudget\nstatus: {disruptionsAllowed: 1}\n",
        )
        .then("")
        .is_unchanged()
        .is_silent_on("stale-change");
}

#[test]
fn a_generated_budget_goes_with_a_workload_that_was_renamed_by_hand() {
    run("", &[web()])
        .edited("  name: web\n", "  name: shop\n")
        .then("defaults: {role: skip}")
        .has_budgets(0);
}
