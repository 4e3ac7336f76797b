//! `rules`, `schema` and `completions`, and the pages that are generated from them.

use pulldown_cmark::{Event, Tag};
use serde_json::Value;

use crate::support::{Sandbox, assert_expected, files_in, policy, repository};

pub(crate) fn validate(schema: &Value, instance: &Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:schema", schema.clone()).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    schemas
        .validate(instance, index)
        .map_err(|error| format!("{error:#}"))
}

#[test]
fn the_generated_pages_are_up_to_date() {
    assert_expected(
        "docs/rules.md",
        &Sandbox::new().run("ha-transform rules --markdown").ok(),
    );
}

#[test]
fn the_committed_schema_is_up_to_date() {
    assert_expected(
        "docs/policy.schema.json",
        &Sandbox::new().run("ha-transform schema").ok(),
    );
}

#[test]
fn the_schema_of_resource_maps_accepts_the_built_in_ones_and_refuses_mistakes() {
    let text = Sandbox::new()
        .run("ha-transform schema --resource-map")
        .ok();
    assert_expected("docs/resource-map.schema.json", &text);
    let schema: Value = serde_json::from_str(&text).unwrap();
    let maps = crate::support::read("crates/ha-transform/src/source/operator/maps.yaml");
    let verdicts = |text: &str| {
        let all = yaml_layouts::read(text).into_iter();
        all.map(|map| validate(&schema, &serde_json::json!(map)))
            .collect::<Result<Vec<_>, _>>()
    };
    assert!(verdicts(&maps).unwrap().len() > 10);
    for (from, to) in [
        ("copy: replica", "copy: other"),
        ("replicas: spec", "count: spec"),
        ("writes: [", "write: ["),
    ] {
        assert!(verdicts(&maps.replacen(from, to, 1)).is_err(), "{to}");
    }
}

#[test]
fn the_schema_and_the_binary_accept_every_policy_in_the_examples_and_docs_and_refuse_mistakes() {
    let sandbox = Sandbox::new();
    let [of_policy, of_map] = ["ha-transform schema", "ha-transform schema --resource-map"]
        .map(|command| serde_json::from_str::<Value>(&sandbox.run(command).ok()).unwrap());
    let verdicts = |text: &str| {
        let schema = if text.contains("kind: ResourceMap") {
            &of_map
        } else {
            &of_policy
        };
        sandbox.write("ha.yaml", text);
        (
            validate(schema, &serde_yaml::from_str(text).unwrap()).is_ok(),
            matches!(sandbox.run("ha-transform -c ha.yaml").code, Some(0 | 1)),
        )
    };
    let files =
        ["examples", "docs"].map(|folder| files_in(&repository().join(folder)).into_values());
    let texts: Vec<_> = files
        .into_iter()
        .flatten()
        .chain([crate::support::read("README.md")])
        .collect();
    let blocks = texts
        .iter()
        .flat_map(|text| text.split("```"))
        .map(|block| block.trim_start_matches("yaml\n"));
    let policies: Vec<_> = blocks
        .filter(|block| block.starts_with("apiVersion: ha-transform.dev/v1"))
        .collect();
    assert!(policies.len() > 6);
    for text in policies {
        assert_eq!(verdicts(text), (true, true), "{text}");
    }
    let mistakes = [
        "defaults: {minReplica: 2}",
        "defaults: {minReplicas: 0}",
        "defaults: {spread: {zone: true}}",
        "rules: {no-such-rule: ignore}",
        "workloads: [{role: skip}]",
        "workloads: [{target: {nam: a}}]",
        "failOn: never",
    ];
    for spec in mistakes {
        assert_eq!(verdicts(&policy(spec)), (false, false), "{spec}");
    }
}

#[test]
fn each_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let kept = heading
            .chars()
            .filter(|own| own.is_alphanumeric() || " -_".contains(*own));
        kept.collect::<String>()
            .trim()
            .to_lowercase()
            .replace(' ', "-")
    };
    let mut pages: Vec<_> = files_in(&repository().join("docs"))
        .into_keys()
        .map(|own| format!("docs/{own}"))
        .collect();
    pages.retain(|own| own.contains(".md"));
    let mut count = 0;
    for page in pages.iter().map(String::as_str).chain(["README.md"]) {
        let (path, text) = (repository().join(page), crate::support::read(page));
        for event in pulldown_cmark::Parser::new(&text) {
            let Event::Start(Tag::Link { dest_url, .. }) = event else {
                continue;
            };
            if dest_url.contains("://") {
                continue;
            }
            let (file, heading) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines()
                    .any(|own| own.starts_with('#') && anchor(own) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{page}: {dest_url}"
            );
            count += 1;
        }
    }
    assert!(count > 100, "{count}");
}

#[test]
fn rules_lists_them_and_describes_one() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("ha-transform rules")
            .ok()
            .starts_with("too-few-replicas             warning  fix  A workload")
    );
    assert!(
        sandbox
            .run("ha-transform rules blocking-budget")
            .ok()
            .contains("can never be drained")
    );
    sandbox
        .run("ha-transform rules blocking-budgets")
        .exits(2)
        .says("did you mean `blocking-budget`?");
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new()
            .run(&format!("ha-transform completions {shell}"))
            .ok();
        assert!(
            script.contains("explain") && script.contains("in-place"),
            "{shell}"
        );
    }
}
