//! Accepting today's findings, and comparing two reviews.

use ha_transform::{Baseline, Build, Review, Role, Rule, Source};
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{entry, run, transformer};

fn review(spec: &str, objects: &[Object]) -> Review {
    let sources = [Source::new(stream(objects))];
    transformer(spec).review(sources).unwrap()
}

/// Through its text, as between two runs.
fn saved(review: &Review) -> Baseline {
    Baseline::from_source(Source::new(Baseline::of(review).to_string())).unwrap()
}

fn open(review: &Review) -> Vec<String> {
    let findings = review.findings.iter().filter(|own| !own.accepted);
    findings
        .map(|own| format!("{} {}", own.rule, own.subject()))
        .collect()
}

/// One base under overlays that each give it their name as a prefix.
fn overlays(names: &[&str]) -> Review {
    let build = |name: &&str| {
        let text = format!("namePrefix: {name}-\nresources: [../web.yaml]");
        let overlay = Source::named(format!("{name}/kustomization.yaml"), text);
        let mut build = Build::new(*name);
        build.add(Source::named("web.yaml", stream(&[web()])), vec![overlay]);
        build
    };
    let builds: Vec<_> = names.iter().map(build).collect();
    transformer("").review_builds(&builds).unwrap()
}

#[test]
fn a_finding_stays_accepted_when_its_line_and_its_wording_change() {
    let baseline = saved(&review("", &[web()]));
    let mut later = review("defaults: {minReplicas: 3}", &[config_map("a: b"), web()]);
    assert!(later.failed);
    let used = baseline.apply(&mut later);
    assert_eq!(
        (later.failed, open(&later), used.unneeded),
        (false, vec![], 0)
    );
}

#[test]
fn another_rule_or_another_resource_is_new() {
    let baseline = saved(&review("", &[web()]));
    let mut later = review("", &[web(), service()]);
    baseline.apply(&mut later);
    assert!(later.failed);
    assert_eq!(open(&later), ["abrupt-shutdown Deployment web"]);

    let mut moved = review("", &[web().namespace("shop")]);
    assert_eq!(baseline.apply(&mut moved).unneeded, 5);
    assert!(moved.failed);
}

#[test]
fn a_finding_that_has_become_more_severe_is_new() {
    let [mild, severe] = ["info", "error"].map(|own| format!("rules: {{missing-budget: {own}}}"));
    let baseline = saved(&review("", &[web()]));
    let [mut mild, mut severe] = [mild, severe].map(|own| review(&own, &[web()]));
    baseline.apply(&mut mild);
    baseline.apply(&mut severe);
    assert_eq!((mild.failed, severe.failed), (false, true));
    assert_eq!(open(&severe), ["missing-budget Deployment web"]);
}

#[test]
fn a_new_build_fails_alone_though_it_gives_the_finding_its_name() {
    let baseline = saved(&overlays(&["prod", "staging"]));
    assert!(baseline.to_string().contains(
        "- {build: staging, resource: \"Deployment staging-web\", rule: missing-budget, severity: warning}\n"
    ));
    let mut later = overlays(&["dev", "prod", "staging"]);
    assert_eq!(baseline.apply(&mut later).unneeded, 0);
    assert!(later.failed);
    assert_eq!(
        later.findings[0].notes,
        ["the baseline lacks it only for Deployment dev-web in dev"]
    );

    let mut part = overlays(&["staging"]);
    let used = baseline.apply(&mut part);
    assert_eq!((part.failed, used.unneeded, used.unchecked), (false, 0, 5));
}

#[test]
fn what_would_pass_every_later_one_is_never_accepted() {
    let relabelled = web()
        .pod_labels("tier: a")
        .spec("selector: {matchLabels: {tier: a}}");
    let [live, next] = [web(), relabelled].map(|own| [Source::new(stream(&[own]))]);
    let upgrade = transformer("").review_upgrade(live, next).unwrap();
    let mistyped = review(
        "workloads: [{target: {name: wbe}, role: singleton}]",
        &[web()],
    );
    for (mut review, rule) in [
        (mistyped, Rule::UnmatchedTarget),
        (review("", &[]), Rule::NothingChecked),
        (upgrade, Rule::DestructiveUpgrade),
    ] {
        saved(&review).apply(&mut review);
        assert!(
            review.failed && open(&review)[0].starts_with(rule.name()),
            "{rule}"
        );
    }
}

#[test]
fn a_baseline_among_the_manifests_is_no_policy_and_no_resource() {
    let baseline = Baseline::of(&review("", &[web()])).to_string();
    let output =
        ha_transform::Transformer::new().transform(&format!("{baseline}---\n{}", stream(&[web()])));
    let output = output.unwrap().output;
    assert!(output.starts_with(&baseline) && output.contains("replicas: 2"));
}

#[test]
fn a_comparison_has_what_is_new_and_cured_and_what_the_counts_cost() {
    let sized = |name| {
        workload("Deployment", name)
            .container("resources: {limits: {cpu: 250m, memory: 1Gi, nvidia.com/gpu: 1}}")
    };
    let spec = "workloads: [{target: {}, role: service}]";
    let before = review(spec, &[sized("web"), sized("old").spec("replicas: 3")]);
    let hardened = run(spec, &[sized("web")]).objects.into_iter().map(Object);
    let after = review(
        spec,
        &hardened
            .chain([workload("Deployment", "api")])
            .collect::<Vec<_>>(),
    );
    let comparison = after.since(&before);

    assert!(
        comparison.new.iter().all(|own| own.resource.name == "api") && !comparison.new.is_empty()
    );
    let is_cured = |name, rule| {
        (comparison.cured.iter()).any(|own| own.resource.name == name && own.rule == rule)
    };
    assert!(is_cured("web", Rule::TooFewReplicas) && is_cured("old", Rule::MissingBudget));
    let counts = comparison.workloads.iter().map(|own| {
        (
            own.subject.as_str(),
            [own.before, own.after].map(|own| own.and_then(|own| own.replicas.min)),
        )
    });
    assert_eq!(
        counts.collect::<Vec<_>>(),
        [
            ("Deployment web", [Some(1), Some(2)]),
            ("Deployment api", [None, Some(1)]),
            ("Deployment old", [Some(3), None])
        ]
    );
    assert_eq!(
        [comparison.added, comparison.removed, comparison.pending].map(|own| own.to_string()),
        [
            "2 replicas, which request 250m of CPU, 1Gi of memory and 1 of nvidia.com/gpu",
            "3 replicas, which request 750m of CPU, 3Gi of memory and 3 of nvidia.com/gpu",
            "1 replica, with no `resources.requests`",
        ]
    );
}

#[test]
fn a_role_that_changes_is_a_change_and_nothing_else_is() {
    let before = review(&entry("role: hold"), &[web()]);
    let same = review(
        &entry("role: hold, reason: for now"),
        &[config_map("a: b"), web()],
    )
    .since(&before);
    assert!(same.new.is_empty() && same.cured.is_empty() && same.workloads.is_empty());
    let change = &review(&entry("role: service"), &[web()])
        .since(&before)
        .workloads[0];
    assert_eq!(
        [change.before, change.after].map(|own| own.unwrap().role),
        [Role::Hold, Role::Service]
    );
}

#[test]
fn builds_are_compared_each_with_its_namesake() {
    let comparison = overlays(&["dev", "prod"]).since(&overlays(&["prod"]));
    assert!(comparison.cured.is_empty() && !comparison.new.is_empty());
    assert!(comparison.new.iter().all(|own| own.builds == ["dev"]));
    assert_eq!(comparison.added.replicas, 1);
    let last = overlays(&["prod", "staging"]).since(&overlays(&["prod"]));
    assert_eq!(last.new[0].subject(), "Deployment staging-web");
}
