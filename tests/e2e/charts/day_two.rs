//! A hardened release whose values or chart change afterwards.

use pretty_assertions::assert_eq;

use super::*;

const CHARTS: &str = "--charts charts";

fn hardened(sandbox: &Sandbox, chart: &str) -> String {
    harden(sandbox, &release(chart, "values:\n    image: a"))
}

#[test]
#[ignore = "needs helm"]
fn a_claim_that_is_switched_on_after_a_raise_is_reported_without_a_policy() {
    let sandbox = with_charts();
    let edited = hardened(&sandbox, "plain")
        .replace("image: a", "image: a\n    persistence: {enabled: true}");
    let found = findings(&sandbox, &edited, CHARTS);
    assert!(
        message(&found, "held-workload").contains("an earlier run raised it"),
        "{found:#?}"
    );
}

#[test]
#[ignore = "needs helm"]
fn an_edited_sleep_keeps_the_grace_period() {
    let sandbox = with_charts();
    let edited = hardened(&sandbox, "plain").replace("seconds: 10", "seconds: 35");
    assert!(edited.contains("seconds: 35") && edited.contains("terminationGracePeriodSeconds: 40"));
    assert_eq!(
        sandbox.pipe(&edited, &format!("{PIPE} -c .any.yaml")).ok(),
        edited
    );
}

fn served(in_container: &str) -> String {
    workload("web", [COUNT, "", in_container])
        + "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}\n"
}

#[test]
#[ignore = "needs helm and kustomize"]
fn no_patch_names_one_of_several_containers() {
    let sandbox = with_chart(
        "replicas: 1",
        &served("\n      - {name: log, image: example/log}"),
    );
    let output = hardened(&sandbox, "own");
    assert!(
        output.contains("postRenderers") && !output.contains("containers"),
        "{output}"
    );
    assert!(message(&findings(&sandbox, &output, CHARTS), "abrupt-shutdown").contains("no value"));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_patch_for_a_container_that_an_upgrade_renames_is_reported_and_written_afresh() {
    let sandbox = with_chart("replicas: 1", &served(""));
    let output = hardened(&sandbox, "own");
    sandbox.edit("charts/own/templates/all.yaml", "name: app", "name: main");
    assert!(
        message(&findings(&sandbox, &output, CHARTS), "stale-change")
            .contains("the container `app`")
    );
    let again = sandbox.pipe(&output, &format!("{PIPE} -c .any.yaml")).ok();
    assert_sound(&sandbox, &deploy(&sandbox, "charts/own", &again));
}

#[test]
#[ignore = "needs helm"]
fn a_skip_that_can_take_nothing_back_says_so() {
    let sandbox = with_charts();
    let output = hardened(&sandbox, "plain");
    let secret = output.replace(
        "  values:\n",
        "  valuesFrom: [{kind: Secret, name: more}]\n  values:\n",
    );
    for (input, command, why) in [
        (&output, "ha-transform", "its chart is not at hand"),
        (&secret, PIPE, "it takes values from Secret more"),
    ] {
        let finished = sandbox.pipe(input, &format!("{command} -c .skip.yaml"));
        assert_eq!(
            finished
                .says(&format!("is not taken back, because {why}"))
                .ok(),
            *input
        );
    }
}
