//! Users' own resource maps.

use ha_transform::{Policy, Source, Transformer};

use crate::fixtures::*;
use crate::harness::{run, run_text};

const MAP: &str = "\
apiVersion: ha-transform.dev/v1
kind: ResourceMap
spec:
  group: example.com
  kind: Cache
  workloads:
  - source: https://example.com/cache
    makes: Deployment
    copy: stateless
    selector: {example.com/cache: '{metadata.name}'}
    fields: {replicas: spec.size, pod: spec.pod}
    writes: [replicas, constraints, antiAffinity]
    cases:
    - when: [{field: spec.disk}]
      copy: replica
      because: each copy takes a disk
";

fn cache() -> Object {
    object("example.com/v1", "Cache", "web").spec("size: 1")
}

fn with(map: &str) -> Transformer {
    Transformer::with_policy(map.parse().unwrap())
}

#[test]
fn a_map_applies_from_the_policy_or_from_the_input() {
    let input = stream(&[cache()]);
    run_text(&Transformer::new(), &input).is_unchanged();
    for result in [
        run_text(&with(MAP), &input),
        run_text(&Transformer::new(), &format!("{input}---\n{MAP}")),
    ] {
        result
            .has("spec.size", "2")
            .has("spec.pod.topologySpreadConstraints.0.topologyKey", HOST)
            .has_budgets(1);
    }
    run_text(&with(MAP), &stream(&[cache().spec("disk: {}")]))
        .is_unchanged()
        .reports("info[held-workload]", "each copy takes a disk");
}

#[test]
fn a_map_that_says_little_has_nothing_written_in_the_resource() {
    let silent = MAP.replace("    copy: stateless\n", "");
    run_text(&with(&silent), &stream(&[cache()]))
        .is_unchanged()
        .reports("info[held-workload]", "does not say");
    let read_only = MAP.replace("    writes: [replicas, constraints, antiAffinity]\n", "");
    run_text(&with(&read_only), &stream(&[cache()]))
        .has("spec", "{size: 1}")
        .reports("warning[too-few-replicas]", "by hand");
}

#[test]
fn a_users_map_takes_the_place_of_the_built_in_one() {
    let name_only = Object(yaml(
        "{apiVersion: ha-transform.dev/v1, kind: ResourceMap, spec: {group: postgresql.cnpg.io, kind: Pooler}}",
    ));
    run("", &[lone("pg-pool"), name_only])
        .is_unchanged()
        .reports("info[uninspected-workload] Pooler", "");
}

#[test]
fn a_mistake_names_its_line() {
    for (from, to, line, words) in [
        ("selector:", "selecter:", 10, "did you mean `selector`?"),
        (
            "copy: stateless",
            "copy: statless",
            9,
            "did you mean `stateless`?",
        ),
        (
            "{replicas: spec.size",
            "{replica: spec.size",
            11,
            "did you mean `replicas`?",
        ),
        ("spec.size", "size", 11, "must start with"),
        ("spec.size", "spec..size", 11, "is not a path"),
        ("{metadata.name}", "{metadata.name", 10, "lacks a `}`"),
        (", pod: spec.pod", "", 12, "where `constraints` would go"),
        (
            "{field: spec.disk}",
            "{field: spec.disk, in: ['(']}",
            14,
            "not a regular expression",
        ),
        ("when: [{field: spec.disk}]", "advice: none", 14, "say when"),
        ("source: https://example.com/cache", "name: a", 7, "source"),
        ("'{metadata.name}'", "'${metadata.name}'", 10, "has a `$`"),
        ("spec.size", "item.size", 11, "without `each`"),
        (
            "group: example.com",
            "group: example.com/v1",
            4,
            "no version",
        ),
        ("dev/v1", "dev/v2", 1, "apiVersion"),
    ] {
        let error = Policy::from_source(Source::named("map.yaml", MAP.replacen(from, to, 1)))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&format!("map.yaml:{line}")) && error.contains(words),
            "{to}: {error}"
        );
    }
}

#[test]
fn what_a_map_wrote_is_reported_and_taken_back_without_it() {
    let input = stream(&[cache()]);
    let hardened = run_text(&with(MAP), &input);
    hardened
        .then("")
        .is_unchanged()
        .reports("info[uninspected-workload]", "");
    assert_eq!(hardened.then("defaults: {role: skip}").text, input);
}

#[test]
fn an_item_with_no_name_is_judged_and_a_missing_list_is_not_passed() {
    let map = MAP
        .replace("- source", "- each: spec.sets\n    source")
        .replace("spec.size, pod: spec.pod", "item.size, pod: item.pod");
    run_text(&with(&map), &stream(&[cache().spec("sets: [{size: 1}]")]))
        .has("spec.sets", "[{size: 1}]")
        .reports("warning[too-few-replicas] Cache web (0)", "by hand");
    run_text(&with(&map), &stream(&[cache()])).reports("info[uninspected-workload]", "");
}

#[test]
fn nothing_is_written_in_an_item_that_is_not_there() {
    let map = MAP.replace(
        "spec.size, pod: spec.pod",
        "'spec.parts[name=a].size', pod: 'spec.parts[name=a]'",
    );
    run_text(&with(&map), &stream(&[cache()])).has("spec", "{size: 1}");
    run_text(&with(&map), &stream(&[cache().spec("parts: [{name: a}]")]))
        .has("spec.parts.0.size", "2");
}
