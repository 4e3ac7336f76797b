//! The roles that the defaults infer, against the labels of the corpora.

#![allow(
    clippy::print_stdout,
    reason = "the figures go into docs/measurements.md"
)]

use serde_yaml::Value;

use crate::outcome::{Outcome, outcomes, rename_images};
use crate::support::Sandbox;
use crate::{CORE, Corpus, WIDE};

/// How many unsafe workloads and quorums are raised, and how many scalable ones are not hardened.
fn mistakes(title: &str, outcomes: &[Outcome]) -> [usize; 2] {
    let count = |labels: &[&str], what, is_wrong: fn(&Outcome) -> bool| {
        let labelled: Vec<_> = outcomes
            .iter()
            .filter(|o| labels.contains(&&*o.label))
            .collect();
        let wrong: Vec<_> = labelled
            .iter()
            .filter(|o| is_wrong(o))
            .map(|o| &o.name)
            .collect();
        println!(
            "{title}: {} of {} {labels:?} {what}: {wrong:?}",
            wrong.len(),
            labelled.len()
        );
        assert!(!labelled.is_empty(), "no workload is labelled {labels:?}");
        wrong.len()
    };
    [
        count(&["unsafe", "quorum"], "are raised", |o| o.is_raised),
        count(&["scalable"], "are not hardened", |o| !o.is_hardened),
    ]
}

/// With the policy that `init` prints for it.
fn without_guesses(text: &str) -> String {
    let policy = Sandbox::new().pipe(text, "ha-transform init").ok();
    format!("{policy}---\n{text}")
}

#[test]
#[ignore = "needs the corpus"]
fn nothing_unsafe_is_scaled_and_nearly_all_that_is_scalable_is_hardened() {
    let [raised, missed] = mistakes("core", &outcomes(CORE, str::to_owned));
    assert!(raised == 0 && missed <= 1);
    let [raised, _] = mistakes("core, no guesses", &outcomes(CORE, without_guesses));
    assert_eq!(raised, 0);
}

#[test]
#[ignore = "needs the wide corpus"]
fn to_confirm_each_question_of_init_raises_what_the_defaults_do_in_the_wide_corpus() {
    let confirmed =
        |text: &str| without_guesses(text).replace("    role: hold\n", "    role: service\n");
    let raised = |all: Vec<Outcome>| -> Vec<_> {
        all.into_iter()
            .filter(|own| own.is_raised)
            .map(|own| own.name)
            .collect()
    };
    assert_eq!(
        raised(outcomes(WIDE, confirmed)),
        raised(outcomes(WIDE, str::to_owned))
    );
}

#[test]
#[ignore = "needs the corpus"]
fn general_evidence_alone_holds_most_of_what_is_unsafe() {
    let [raised, missed] = mistakes("core, renamed", &outcomes(CORE, rename_images));
    assert!(raised <= 3 && missed <= 12);
}

#[test]
#[ignore = "needs the wide corpus"]
fn few_guesses_are_wrong_and_no_evidence_is_in_the_wide_corpus() {
    let [raised, missed] = mistakes("wide", &outcomes(WIDE, str::to_owned));
    assert!(raised <= 6 && missed <= 10);
    let [raised, _] = mistakes("wide, no guesses", &outcomes(WIDE, without_guesses));
    assert_eq!(raised, 0);
}

#[test]
#[ignore = "needs the wide corpus"]
fn general_evidence_alone_is_mostly_right_in_the_wide_corpus() {
    let [raised, missed] = mistakes("wide, renamed", &outcomes(WIDE, rename_images));
    assert!(raised <= 8 && missed <= 18);
}

#[test]
#[ignore = "needs the corpus"]
fn after_a_transform_check_finds_nothing_fixable_and_no_new_warning() {
    assert_nothing_is_left_or_new(CORE);
}

#[test]
#[ignore = "needs the wide corpus"]
fn nor_does_it_in_the_wide_corpus() {
    assert_nothing_is_left_or_new(WIDE);
}

fn assert_nothing_is_left_or_new(corpus: Corpus) {
    let sandbox = Sandbox::new();
    let findings = |text: &str| {
        let report: Value = serde_yaml::from_str(
            &sandbox
                .pipe(text, "ha-transform check --format json")
                .stdout,
        )
        .unwrap();
        report["findings"].as_sequence().unwrap().clone()
    };
    for (name, input) in corpus.installs() {
        let before = findings(&input);
        for finding in findings(&sandbox.pipe(&input, "ha-transform").ok()) {
            let is_old = before.iter().any(|old| {
                old["rule"] == finding["rule"] && old["resource"] == finding["resource"]
            });
            assert!(
                finding["fixable"] == false && (is_old || finding["severity"] == "info"),
                "{name}: {finding:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn quorums_are_recognised_and_end_with_one_sound_budget_and_no_warning() {
    let (sandbox, installs) = (Sandbox::new(), CORE.installs());
    for outcome in outcomes(CORE, str::to_owned)
        .iter()
        .filter(|outcome| outcome.label == "quorum")
    {
        assert!(
            outcome.is_hardened && !outcome.is_raised,
            "{}",
            outcome.name
        );
        let (file, name) = outcome.name.split_once(": ").unwrap();
        let output = sandbox.pipe(&installs[file], "ha-transform").ok();
        let about_it = |command: &str, list: &str| {
            let report: Value = serde_yaml::from_str(
                &sandbox
                    .pipe(&output, &format!("ha-transform {command} --format json"))
                    .stdout,
            )
            .unwrap();
            let mut items = report[list].as_sequence().unwrap().clone();
            items.retain(|item| item["resource"]["name"] == name);
            items
        };
        assert_eq!(about_it("explain", "workloads")[0]["role"], "quorum");
        let findings = about_it("check", "findings");
        assert!(
            findings.iter().all(|finding| finding["severity"] == "info"),
            "{findings:?}"
        );

        let budgets = output
            .split("\n---")
            .filter(|document| document.contains("kind: PodDisruptionBudget"))
            .flat_map(yaml_layouts::read);
        let spec = budgets
            .into_iter()
            .find(|budget| budget["metadata"]["name"] == name)
            .unwrap()["spec"]
            .clone();
        assert!(
            spec["maxUnavailable"] == 1 || spec["minAvailable"] == "51%",
            "{spec:?}"
        );
        assert!(spec["unhealthyPodEvictionPolicy"].is_null());
    }
}
