//! `record: false`. The harness holds each run to a second that changes nothing.

use proptest::prelude::*;
use yaml_layouts::{read, seeded};

use crate::fixtures::*;
use crate::harness::{Run, run, run_text, transformer};
use crate::properties::{ANY_ROLE, REVERSIBLE, policy, sorted};
use crate::releases::release;
use crate::{operator_properties, properties};

#[track_caller]
fn assert_unmarked(run: &Run) {
    for mark in ["ha-transform.dev/applied", "ha-transform.dev/generated-for"] {
        assert!(!run.text.contains(mark), "{}", run.text);
    }
}

#[test]
fn the_changes_are_made_and_cannot_be_taken_back() {
    let run = run("record: false", &[web(), service()]);
    run.has("spec.replicas", "2")
        .has_budgets(1)
        .lacks("metadata.annotations");
    assert_unmarked(&run);
    run.then("defaults: {role: skip}").is_unchanged();
}

#[test]
fn an_earlier_record_goes_with_a_finding() {
    for objects in [
        vec![web(), service()],
        vec![release("cert-manager", "")],
        vec![lone("pg-pool")],
    ] {
        let later = run("", &objects).then("record: false");
        later.reports("info[stale-change]", "`record` is false");
        assert_eq!(later.objects, run("record: false", &objects).objects);
        assert_unmarked(&later);
    }
}

#[test]
fn a_budget_that_a_person_has_edited_is_left_as_it_is() {
    let edited = run("", &[web()]).edited("maxUnavailable: 1", "maxUnavailable: 50%");
    edited
        .then("record: false")
        .budget_has("spec.maxUnavailable", "50%");
}

fn check_unrecorded(input: &str, first: &str, second: &str) {
    // A second run judges what the first wrote as the author's, so a ResourceList may gain results.
    let input = &stream(&read(input).into_iter().map(Object).collect::<Vec<_>>());
    let second = format!("record: false, {second}");
    let alone = run_text(&transformer(&second), input);
    assert_unmarked(&alone);
    let both = run_text(&transformer(first), input).then(&second);
    pretty_assertions::assert_eq!(
        sorted(both.objects),
        sorted(alone.objects),
        "from:\n{}",
        input
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_policy_is_settled_without_a_record(input in properties::manifests(), first in policy(REVERSIBLE), second in policy(ANY_ROLE)) {
        check_unrecorded(&input, &first, &second);
    }

    #[test]
    fn so_it_is_in_custom_resources(input in operator_properties::manifests(), first in operator_properties::any_policy(REVERSIBLE), second in operator_properties::any_policy(ANY_ROLE)) {
        check_unrecorded(&input, &first, &second);
    }
}
