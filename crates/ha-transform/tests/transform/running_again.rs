use ha_transform::Transformer;
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{Run, entry, run, run_text};

const SKIP: &str = "defaults: {role: skip}";
const GRACE: &str = "pod.terminationGracePeriodSeconds";
const SLEEP: &str = "pod.containers.0.lifecycle.preStop.sleep.seconds";

fn hardened() -> Run {
    run("", &[web().spec("replicas: 1"), service()])
}

fn without_policy(earlier: &Run) -> Run {
    run_text(&Transformer::new(), &earlier.text)
}

#[test]
fn the_record_is_one_annotation_outside_the_pod_template() {
    let result = hardened();
    let record = r##"{"replicas":[2,1],"strategy":["RollingUpdate"],"maxSurge":[1],"maxUnavailable":[0],"spread@host":["#7632f55e"],"avoid@zone":["#4411b49a"],"sleep/app":[10],"grace":[40]}"##;
    result
        .has(
            "metadata.annotations",
            &format!("{{ha-transform.dev/applied: '{record}'}}"),
        )
        .lacks("spec.template.metadata.annotations");
    assert_eq!(
        result.budgets()[0]["metadata"]["annotations"]["ha-transform.dev/applied"],
        r##"{"budget":["#1650cbbb"]}"##
    );
}

#[test]
fn skip_takes_everything_out_again_byte_for_byte() {
    let blanks = "affinity: {}, topologySpreadConstraints: [], terminationGracePeriodSeconds: null";
    let inputs = [
        vec![web(), service()],
        vec![
            web()
                .spec("replicas: null, strategy: {}")
                .pod(blanks)
                .container("lifecycle: {preStop: null}")
                .with("metadata: {annotations: {}}"),
            service(),
        ],
        vec![
            web().pod(&format!(
                "topologySpreadConstraints: [{}]",
                constraint(HOST, "")
            )),
            hpa("minReplicas: 1, maxReplicas: 3"),
        ],
    ];
    for input in inputs {
        let back = run("", &input).then(SKIP);
        assert_eq!(
            back.reports("info[stale-change]", "no longer").text,
            stream(&input)
        );
    }
}

#[test]
fn a_changed_policy_updates_what_was_written() {
    let input = [web(), service()];
    let first = "defaults: {minReplicas: 5, budget: {minAvailable: 3}, spread: {zone: hard}, shutdown: {sleepSeconds: 20}}";
    let updated = run(first, &input).then("");
    updated
        .reports("info[stale-change]", "`replicas` as 5")
        .is_silent_on("too-few-replicas");
    assert_eq!(updated.text, run("", &input).text);
}

#[test]
fn its_own_output_is_not_taken_for_the_authors_choice() {
    let writes = |result: &Run| {
        result.edited(
            "    spec:\n",
            "    spec:\n      volumes: [{name: v, hostPath: {path: /db}}]\n",
        )
    };
    writes(&hardened())
        .then("")
        .has("spec.replicas", "1")
        .has_budgets(0)
        .reports("info[held-workload]", "/db");

    let autoscaled = hardened().edited(
        "---\n",
        &format!("---\n{}---\n", stream(&[hpa("maxReplicas: 3")])),
    );
    autoscaled.then("").has("spec.replicas", "1").of(
        "HorizontalPodAutoscaler",
        "spec.minReplicas",
        "2",
    );

    let budgeted = hardened().edited(
        "---\n",
        &format!("---\n{}---\n", stream(&[pdb("maxUnavailable: 2")])),
    );
    budgeted
        .then("")
        .has_budgets(1)
        .budget_has("metadata.name", "own");
    without_policy(&budgeted)
        .has_budgets(1)
        .budget_has("metadata.name", "own");
}

#[test]
fn what_a_person_edited_stays() {
    let edits = [
        ("replicas: 2", "replicas: 7", "spec.replicas", "7"),
        ("Seconds: 40", "Seconds: 90", GRACE, "90"),
        ("seconds: 10", "seconds: 35", SLEEP, "35"),
        (
            "maxUnavailable: 0",
            "maxUnavailable: 1",
            "spec.strategy.rollingUpdate",
            "{maxSurge: 1, maxUnavailable: 1}",
        ),
        (
            "maxSkew: 1",
            "maxSkew: 2",
            "pod.topologySpreadConstraints.0.maxSkew",
            "2",
        ),
        (
            "        matchLabelKeys:\n        - pod-template-hash\n",
            "",
            "pod.topologySpreadConstraints.0.matchLabelKeys",
            "null",
        ),
    ];
    for (from, to, path, expected) in edits {
        let edited = hardened().edited(from, to);
        edited.then("").has(path, expected);
        let given_up = edited.then(SKIP);
        given_up.lacks("metadata.annotations");
        if expected != "null" {
            given_up.has(path, expected);
        }
    }
}

#[test]
fn an_edited_sleep_keeps_the_grace_period_that_it_needs() {
    hardened()
        .edited("seconds: 10", "seconds: 35")
        .then(SKIP)
        .has(GRACE, "40");
    let sidecar =
        "containers:\n      - {name: side, lifecycle: {preStop: {sleep: {seconds: 35}}}}\n";
    hardened()
        .edited("containers:\n", sidecar)
        .then("")
        .has(GRACE, "40");
}

#[test]
fn an_edited_budget_is_its_editors() {
    let edited = hardened().edited("  maxUnavailable: 1", "  maxUnavailable: 50%");
    for spec in ["", SKIP, "defaults: {budget: {minAvailable: 1}}"] {
        edited
            .then(spec)
            .has_budgets(1)
            .budget_has("spec.maxUnavailable", "50%");
    }
    let labelled = hardened().edited(
        "  annotations:\n    ha-transform.dev/gen",
        "  labels: {team: shop}\n  annotations:\n    ha-transform.dev/gen",
    );
    labelled
        .then("defaults: {budget: {minAvailable: 1}}")
        .budget_has("spec.minAvailable", "1")
        .budget_has("metadata.labels", "{team: shop}");
}

#[test]
fn a_count_edited_below_the_minimum_is_raised_again_and_an_entry_overwrites_an_edit() {
    hardened()
        .edited("replicas: 2", "replicas: 1")
        .then("")
        .has("spec.replicas", "2");
    hardened()
        .edited("Seconds: 40", "Seconds: 90")
        .then(&entry("shutdown: {gracePeriodSeconds: 60}"))
        .has(GRACE, "60");
}

#[test]
fn an_overlays_merge_that_the_api_would_reject_is_mended() {
    hardened()
        .edited("type: RollingUpdate", "type: Recreate")
        .then("")
        .has("spec.strategy", "{type: Recreate}");
    hardened()
        .edited(
            "preStop:\n",
            "preStop:\n            exec: {command: [drain]}\n",
        )
        .then("")
        .has(
            "pod.containers.0.lifecycle.preStop",
            "{exec: {command: [drain]}}",
        );
}

#[test]
fn a_run_with_no_policy_keeps_what_was_recorded() {
    let spec = "defaults: {budget: {minAvailable: 1}, spread: {zone: false}, rollout: {maxSurge: 2}, shutdown: {sleepSeconds: 3}}";
    for count in ["replicas: 1", "replicas: 3"] {
        let earlier = run(
            &format!("{spec}, {}", entry(count)),
            &[web().spec("replicas: 2"), service()],
        );
        without_policy(&earlier).is_unchanged();
    }
    without_policy(&run(
        &entry("replicas: 1"),
        &[web(), hpa("minReplicas: 2, maxReplicas: 3")],
    ))
    .is_unchanged();
    let kept = run(spec, &[web(), service()]);
    kept.then("rules: {stale-change: ignore}").is_unchanged();
}

#[test]
fn even_a_kept_budget_never_blocks_a_drain() {
    let earlier = run("defaults: {budget: {minAvailable: 1}}", &[web()]);
    let cut = earlier.edited(
        "  annotations:\n",
        "  annotations:\n    ha-transform.dev/replicas: '1'\n",
    );
    without_policy(&cut)
        .has("spec.replicas", "1")
        .budget_has("spec.maxUnavailable", "1");
}

#[test]
fn a_generated_budget_goes_only_when_its_workload_is_in_the_input() {
    let budget = Object(hardened().budgets()[0].clone());
    run(SKIP, std::slice::from_ref(&budget)).is_unchanged();
    run(SKIP, &[budget, workload("Deployment", "api")]).is_unchanged();
}

#[test]
fn what_kustomize_renamed_and_relabelled_is_still_recognised() {
    let mut built = hardened();
    built.text = built
        .text
        .replace("name: web", "name: prod-web")
        .replace("app: web", "app: shop-web");
    built
        .then("")
        .has_budgets(1)
        .budget_has("metadata.name", "prod-web");
    built
        .then(SKIP)
        .has_budgets(0)
        .lacks("pod.affinity")
        .lacks("pod.topologySpreadConstraints");
}

#[test]
fn a_renamed_container_or_a_new_label_is_no_edit() {
    let renamed = hardened().edited("name: app", "name: main");
    renamed.then("").has(GRACE, "40").has(SLEEP, "10");
    renamed.then(SKIP).lacks(GRACE).lacks(SLEEP);

    let relabelled = hardened().edited("app: web", "app: shop").edited(
        "    matchLabels:\n      app: web",
        "    matchLabels:\n      app: shop",
    );
    relabelled
        .then("")
        .has(
            "pod.topologySpreadConstraints.0.labelSelector.matchLabels",
            "{app: shop}",
        )
        .has_budgets(1);
}

#[test]
fn a_role_that_stops_the_pattern_takes_it_out_with_no_policy_too() {
    for role in ["hold", "skip"] {
        let stopped = hardened().edited(
            "  annotations:\n",
            &format!("  annotations:\n    ha-transform.dev/role: {role}\n"),
        );
        without_policy(&stopped)
            .has("spec.replicas", "1")
            .has_budgets(0);
    }
}

#[test]
fn what_a_policy_wrote_for_such_a_role_is_kept_with_no_policy() {
    let spec = "defaults: {budget: {minAvailable: 2}, spread: {hostname: hard}}";
    for workload in [quorum(3), web().annotated("role: hold").spec("replicas: 3")] {
        without_policy(&run(spec, &[workload])).is_unchanged();
    }
}

#[test]
fn a_variable_that_was_substituted_in_the_record_comes_back_as_a_number() {
    run(&entry("replicas: 3"), &[web().spec("replicas: '${n:=1}'")])
        .edited("${n:=1}", "1")
        .then(SKIP)
        .has("spec.replicas", "1");
}

#[test]
fn a_damaged_record_leaves_the_workload_alone() {
    hardened()
        .edited("\"replicas\":[2,1]", "\"replicas\":2")
        .then(SKIP)
        .is_unchanged()
        .reports("warning[unreadable-workload]", "cannot be read");
}

#[test]
fn a_count_that_an_earlier_run_raised_brings_no_new_warning() {
    let set = stateful_web()
        .annotated("role: service")
        .container("readinessProbe: null");
    let transformer = ha_transform::Transformer::new();
    let first = run_text(&transformer, &stream(&[set]));
    run_text(&transformer, &first.text)
        .has("spec.replicas", "2")
        .has_no_warning();
}

#[test]
fn a_workload_that_is_renamed_and_has_lost_its_record_gets_its_budget_back_at_once() {
    let earlier = run("defaults: {spread: false}", &[web()]);
    let edited = earlier
        .edited("name: web", "name: shop")
        .edited("ha-transform.dev/applied", "was-applied");
    edited.then("").has_budgets(1).budget_has(
        "metadata.annotations",
        &format!(
            "{{ha-transform.dev/generated-for: Deployment/shop, ha-transform.dev/applied: '{}'}}",
            earlier.budgets()[0]["metadata"]["annotations"]["ha-transform.dev/applied"]
                .as_str()
                .unwrap()
        ),
    );
}
