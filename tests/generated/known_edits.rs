//! The judge itself, on edits that are known to be right or wrong.

use indoc::indoc;

use crate::generator::{Files, POLICY, Repository};
use crate::judge::{Judge, Verdict};
use crate::support::{Sandbox, deployment, policy};

const WEB: &str = "base/web.yaml";

const BUDGET: &str = indoc! {"
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: own}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
"};

/// One Deployment under an overlay with these `steps`.
fn repository(steps: &str, policy_spec: &str) -> Repository {
    let files = [
        (WEB, deployment("web")),
        ("base/kustomization.yaml", "resources: [web.yaml]".into()),
        (
            "prod/kustomization.yaml",
            format!("bases: [../base]\n{steps}"),
        ),
        ("prod/budget.yaml", BUDGET.into()),
        (POLICY, policy(policy_spec)),
    ];
    Repository {
        files: Files::from(files.map(|(path, text)| (path.to_owned(), text))),
        roots: vec!["prod".to_owned()],
    }
}

fn judge(repository: &Repository, edit: impl Fn(&Sandbox)) -> Verdict {
    let sandbox = repository.sandbox();
    edit(&sandbox);
    Judge::new(repository).unwrap().judge(&sandbox)
}

/// Hardens the base as if there were no overlay.
fn harden_blindly(sandbox: &Sandbox) {
    let hardened = sandbox.pipe(sandbox.read(WEB), &format!("ha-transform -c {POLICY}"));
    sandbox.write(WEB, hardened.ok());
}

#[track_caller]
fn assert_fault(verdict: &Verdict, words: &str) {
    let faults = verdict.faults.join("\n");
    assert!(faults.contains(words), "no `{words}` in:\n{faults}");
}

#[test]
#[ignore = "needs kustomize"]
fn hardening_under_new_names_and_labels_passes_and_is_counted() {
    let steps = "namespace: shop\nnamePrefix: eu-\ncommonLabels: {env: prod}";
    let verdict = judge(&repository(steps, ""), harden_blindly);
    assert_eq!(verdict.faults, [""; 0]);
    assert_eq!(verdict.workloads.complete, 1);
}

#[test]
#[ignore = "needs kustomize"]
fn a_raised_database_a_second_budget_and_a_broken_build_are_faults() {
    let database = "images: [{name: example/app, newName: postgres}]";
    let test = indoc! {"
        patches:
        - target: {kind: Deployment}
          patch: '- {op: test, path: /spec/replicas, value: 1}'
    "};
    for (steps, fault) in [
        (database, "/spec/replicas went from 1 to 2"),
        ("resources: [budget.yaml]", "2 budgets select"),
        (test, "the build fails"),
    ] {
        assert_fault(&judge(&repository(steps, ""), harden_blindly), fault);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_count_that_stays_low_allows_only_what_suits_it() {
    let repository = repository(
        "replicas: [{name: web, count: 2}]",
        "defaults: {minReplicas: 3, budget: {minAvailable: 2}}",
    );
    assert_fault(&judge(&repository, harden_blindly), "blocking-budget");

    let suited = judge(&repository, |sandbox| {
        harden_blindly(sandbox);
        sandbox.edit(WEB, "minAvailable: 2", "maxUnavailable: 1");
    });
    assert_eq!(suited.faults, [""; 0]);

    let loose = judge(&repository, |sandbox| {
        harden_blindly(sandbox);
        sandbox.edit(WEB, "minAvailable: 2", "maxUnavailable: 50%");
    });
    assert_fault(&loose, "denied");
}
