//! `check --write-baseline` and `--baseline`.

use indoc::indoc;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, deployment, overlays, policy};

const CHECK: &str = "ha-transform check --baseline accepted.yaml .";
const WRITE: &str = "ha-transform check --write-baseline accepted.yaml .";

fn accepted() -> Sandbox {
    let sandbox = Sandbox::new().with("web.yaml", deployment("web"));
    sandbox.run(WRITE).says("wrote accepted.yaml").ok();
    sandbox
}

fn json_of(sandbox: &Sandbox, format: &str) -> Value {
    serde_json::from_str(
        &sandbox
            .run(&format!("{CHECK} --format {format}"))
            .exits(1)
            .stdout,
    )
    .unwrap()
}

#[test]
fn the_file_has_a_sorted_line_for_each_finding() {
    let expected = indoc! {r#"
        accepted:
        - {resource: "Deployment web", rule: assumed-stateless, severity: info}
        - {resource: "Deployment web", rule: disruptive-rollout, severity: info}
        - {resource: "Deployment web", rule: missing-budget, severity: warning}
        - {resource: "Deployment web", rule: missing-spread, severity: warning}
        - {resource: "Deployment web", rule: too-few-replicas, severity: warning}
    "#};
    let text = accepted().read("accepted.yaml");
    assert_eq!(&text[text.find("accepted:").unwrap()..], expected);
}

#[test]
fn only_a_new_finding_fails_or_is_shown_and_json_keeps_them_all() {
    let sandbox = accepted();
    assert_eq!(
        sandbox.run(CHECK).ok(),
        "1 workload checked: nothing new; the baseline accepts 5 findings\n"
    );
    sandbox.write("api.yaml", deployment("api"));
    for format in ["text", "github", "markdown"] {
        let text = sandbox
            .run(&format!("{CHECK} --format {format}"))
            .exits(1)
            .stdout;
        assert!(
            text.contains("Deployment api") && !text.contains("Deployment web"),
            "{text}"
        );
    }
    let findings = json_of(&sandbox, "json")["findings"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(findings.len(), 10);
    for own in findings {
        assert_eq!(own["accepted"] == true, own["resource"]["name"] == "web");
    }
}

#[test]
fn sarif_has_the_baselines_keys_as_fingerprints() {
    let sandbox = accepted().with("api.yaml", deployment("api"));
    let log = json_of(&sandbox, "sarif");
    let schema = crate::check::sarif_schema();
    crate::reference::validate(&schema, &log).unwrap();
    let result = |fingerprint: &str| {
        let mut results = log["runs"][0]["results"].as_array().unwrap().iter();
        let own =
            results.find(|own| own["partialFingerprints"]["ruleResourceBuild/v1"] == fingerprint);
        json!([own.unwrap()["baselineState"], own.unwrap()["suppressions"]])
    };
    assert_eq!(result("missing-budget|Deployment api|"), json!(["new", []]));
    assert_eq!(
        result("missing-budget|Deployment web|"),
        json!(["unchanged", [{"kind": "external", "status": "accepted"}]])
    );
}

#[test]
fn it_says_how_many_entries_are_no_longer_needed() {
    let sandbox = accepted();
    sandbox.run("ha-transform render --in-place .").ok();
    assert!(
        sandbox
            .run(CHECK)
            .ok()
            .ends_with("; 5 of its entries are no longer needed\n")
    );
    sandbox.run(WRITE).ok();
    assert!(!sandbox.run(CHECK).ok().contains("needed"));
}

#[test]
fn a_formatted_file_is_read_and_is_not_written_again() {
    let sandbox = accepted();
    let value: serde_yaml::Value = serde_yaml::from_str(&sandbox.read("accepted.yaml")).unwrap();
    let text = format!(
        "\u{feff}---\n# Ours.\n{}",
        serde_yaml::to_string(&value).unwrap()
    )
    .replace('\n', "\r\n");
    sandbox.write("accepted.yaml", &text);
    sandbox.run(CHECK).ok();
    sandbox.run(WRITE).says("is up to date").ok();
    assert_eq!(sandbox.read("accepted.yaml"), text);
}

#[test]
fn a_merge_conflict_is_mended_by_writing_it_anew() {
    let sandbox = accepted();
    let before = sandbox.read("accepted.yaml");
    sandbox.edit(
        "accepted.yaml",
        "accepted:\n",
        "accepted:\n<<<<<<< HEAD\n- {a: b}\n=======\n>>>>>>> theirs\n",
    );
    sandbox.run(CHECK).exits(2).says("accepted.yaml:");
    sandbox
        .run(WRITE)
        .exits(2)
        .says("delete it and run this again");
    std::fs::remove_file(sandbox.path("accepted.yaml")).unwrap();
    sandbox.run(WRITE).ok();
    assert_eq!(sandbox.read("accepted.yaml"), before);
}

#[test]
fn a_slip_replaces_no_other_file_and_names_its_cause() {
    let sandbox = accepted();
    let before = sandbox.files("");
    for (arguments, words) in [
        ("--write-baseline web.yaml .", "web.yaml is left as it is"),
        ("--write-baseline . web.yaml", "is a folder"),
        ("--baseline web.yaml .", "this is no baseline"),
        ("--baseline none.yaml .", "--write-baseline none.yaml"),
    ] {
        sandbox
            .run(&format!("ha-transform check {arguments}"))
            .exits(2)
            .says(words);
    }
    assert_eq!(sandbox.files(""), before);
    sandbox.edit("accepted.yaml", "missing-budget", "missing-budgets");
    sandbox
        .run(CHECK)
        .exits(2)
        .says("accepted.yaml:10")
        .says("did you mean `missing-budget`?");
}

#[test]
fn each_build_fails_by_its_own_policy() {
    for lenient in ["a", "b"] {
        let sandbox = overlays("").with(&format!("{lenient}/ha.yaml"), policy("failOn: error"));
        sandbox.run(WRITE).ok();
        sandbox.write("base/web.yaml", deployment("api"));
        sandbox.run("ha-transform check .").exits(1);
        sandbox.run(CHECK).exits(1);
    }
}

#[test]
fn one_root_passes_with_the_baseline_of_the_whole() {
    let sandbox = overlays("");
    sandbox.run(WRITE).ok();
    let summary = sandbox
        .run("ha-transform check --baseline accepted.yaml a")
        .ok();
    assert!(
        summary.ends_with("of its entries are for builds that were not checked\n"),
        "{summary}"
    );
}

#[test]
fn an_entry_with_a_path_sets_the_rules_of_a_kustomization() {
    let spec =
        "workloads: [{target: {path: b/kustomization.yaml}, rules: {unseen-resources: ignore}}]";
    let sandbox = overlays("- https://example.com/remote.yaml");
    let has = |rule| sandbox.findings(".").iter().any(|own| own["rule"] == rule);
    assert!(has("unseen-resources"));
    sandbox.write("ha.yaml", policy(spec));
    assert!(!has("unseen-resources") && !has("unmatched-target"));
}

#[test]
fn a_repository_with_only_remote_bases_stays_red_and_says_why() {
    let sandbox = Sandbox::new().with(
        "app/kustomization.yaml",
        "resources: [https://example.com/install.yaml]",
    );
    let text = sandbox.run(WRITE).exits(1).stdout;
    assert!(
        text.contains("no build shows a workload") && text.contains("give `--fetch`"),
        "{text}"
    );
}
