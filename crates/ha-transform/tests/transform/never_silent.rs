//! Input in which there is nothing to look at, or more than was looked at.

use ha_transform::drill::Setup;
use ha_transform::{Review, Rule, Source, Transformer};

use crate::fixtures::*;
use crate::harness::{check, run, transformer};

fn layer() -> Object {
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps").spec("path: ./apps/prod")
}

fn application(source: &str) -> Object {
    object("argoproj.io/v1alpha1", "Application", "shop").spec(&format!("sources: [{{{source}}}]"))
}

fn has(review: &Review, rule: Rule) -> bool {
    review.findings.iter().any(|finding| finding.rule == rule)
}

#[test]
fn check_and_drill_fail_where_a_transform_passes_through() {
    let set = object("argoproj.io/v1alpha1", "ApplicationSet", "all")
        .spec("template: {spec: {source: {chart: dex}}}");
    for text in [
        String::new(),
        "# none\n---\n".into(),
        "{apiVersion: v1, kind: List, items: []}".into(),
        stream(&[layer(), config_map("a: b")]),
        stream(&[application("path: shop"), set]),
        stream(&[application("chart: shop")]),
    ] {
        let review = Transformer::new().review([Source::new(&text)]).unwrap();
        assert!(
            review.failed && has(&review, Rule::NothingChecked),
            "{text}"
        );
        let drill = |policy| {
            transformer(policy)
                .drill([Source::new(&text)], Setup::new())
                .unwrap()
        };
        assert!(drill("").failed && drill("").nothing_checked, "{text}");
        assert!(!drill("rules: {nothing-checked: ignore}").failed, "{text}");
        let outcome = transformer("failOn: warning").transform(&text).unwrap();
        assert!(!outcome.failed && outcome.output == text, "{text}");
    }
    check(&[config_map("a: b")]).has_no_warning();
}

#[test]
fn what_is_not_followed_is_reported_and_counted_beside_workloads() {
    let objects = [web(), layer(), application("chart: shop"), job()];
    run("", &objects)
        .reports("info[unseen-resources] Kustomization apps", "not inspected")
        .reports("info[uninspected-chart] Application shop", "not inspected");
    let text = stream(&objects);
    let ignoring = transformer("rules: {unseen-resources: ignore}");
    let review = ignoring.review([Source::new(&text)]).unwrap();
    assert!(!has(&review, Rule::NothingChecked));
    let drill = ignoring.drill([Source::new(&text)], Setup::new()).unwrap();
    assert!(!drill.failed);
    let transformed = ignoring.transform(&text).unwrap();
    assert_eq!(
        [
            review.not_inspected,
            transformed.not_inspected,
            drill.not_inspected.len()
        ],
        [2; 3]
    );
}

#[test]
fn a_path_whose_files_are_in_the_input_counts_as_followed() {
    let not_inspected = |file| {
        let sources = [
            Source::named("repo/clusters/apps.yaml", stream(&[layer()])),
            Source::named(file, stream(&[web()])),
        ];
        Transformer::new().review(sources).unwrap().not_inspected
    };
    assert_eq!(not_inspected("repo/apps/prod/web/web.yaml"), 0);
    assert_eq!(not_inspected("repo/apps/production/web.yaml"), 1);

    let in_a_namesake = [Source::named(
        "clusters/apps/prod/a.yaml",
        stream(&[layer()]),
    )];
    let review = Transformer::new().review(in_a_namesake).unwrap();
    assert!(has(&review, Rule::NothingChecked));
}
