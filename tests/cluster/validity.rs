//! Whatever is changed or added, the API accepts it and its pods are created.

use std::fs;
use std::path::{Path, PathBuf};

use ha_transform::drill::{Setup, Verdict};
use ha_transform::{Policy, Rule, Source, Transformer};
use kustomize_krm::Manifests;
use regex::Regex;
use serde_json::{Value, json};

use crate::harness::{ControlPlane, Ending};
use crate::manifests::{by_hand, pod, workload};

/// Each that changes anything, with its policy and the files or folders that make one set of manifests.
const EXAMPLES: [(&str, &str, &[&str]); 7] = [
    (
        "capacity",
        "capacity/ha.yaml",
        &["capacity/apps", "capacity/infrastructure"],
    ),
    (
        "kpt",
        "kpt/shop/ha.yaml",
        &["kpt/shop/web.yaml", "kpt/shop/search.yaml"],
    ),
    (
        "kpt-payments",
        "kpt/shop/payments/ha.yaml",
        &["kpt/shop/payments/checkout.yaml"],
    ),
    (
        "kustomize",
        "kustomize/overlays/production/ha.yaml",
        &["kustomize/base"],
    ),
    ("platform", "platform/ha.yaml", &["platform/base"]),
    ("quorum", "quorum/ha.yaml", &["quorum/broken"]),
    ("singleton", "singleton/ha.yaml", &["singleton"]),
];

pub(crate) fn manifests_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else {
        let is_manifest = path
            .extension()
            .is_some_and(|extension| extension == "yaml")
            && !path.ends_with("kustomization.yaml");
        return is_manifest.then(|| path.to_owned()).into_iter().collect();
    };
    let mut paths: Vec<_> = entries
        .flat_map(|entry| manifests_in(&entry.unwrap().path()))
        .collect();
    paths.sort();
    paths
}

/// With each `${name:=default}` at its default, as Flux leaves it.
pub(crate) fn objects(text: &str) -> Vec<Value> {
    let text = Regex::new(r"\$\{\w+:=(\w+)\}")
        .unwrap()
        .replace_all(text, "$1");
    let manifests = Manifests::parse([Source::new(text)]).unwrap();
    manifests
        .resources()
        .map(|resource| json!(resource.value()))
        .collect()
}

/// Gives how many objects were changed or added.
fn assert_valid(
    plane: &ControlPlane,
    name: &str,
    transformer: &Transformer,
    files: &[PathBuf],
) -> usize {
    let texts: Vec<_> = files
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let outcome = transformer
        .transform_sources(texts.iter().map(Source::new))
        .unwrap();
    let before: Vec<_> = texts.iter().flat_map(|text| objects(text)).collect();
    let after = outcome.output.iter().flat_map(|text| objects(text));
    let mut changed: Vec<_> = after
        .filter(|object| !before.contains(object) && object["kind"] != "HelmRelease")
        .collect();
    let count = changed.len();
    changed.extend(
        before
            .into_iter()
            .filter(|object| object["kind"] == "PriorityClass"),
    );
    for object in &mut changed {
        object["metadata"]
            .as_object_mut()
            .unwrap()
            .remove("namespace");
    }
    let namespace = plane.namespace(name);
    assert_eq!(namespace.apply(&changed), Ok(()), "{name}");
    assert_eq!(
        namespace.creates_pods(),
        Ending::Finished,
        "{name}: {}",
        namespace.kubectl("get events")
    );
    count
}

#[test]
#[ignore = "needs a control plane"]
fn all_that_changes_in_the_examples_is_valid() {
    let (plane, examples) = (
        ControlPlane::shared(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"),
    );
    let mut total = 0;
    for (name, policy, paths) in EXAMPLES {
        let policy: Policy = fs::read_to_string(examples.join(policy))
            .unwrap()
            .parse()
            .unwrap();
        let files: Vec<_> = paths
            .iter()
            .flat_map(|path| manifests_in(&examples.join(path)))
            .collect();
        let changed = assert_valid(&plane, name, &Transformer::with_policy(policy), &files);
        assert!(changed > 0, "{name}");
        total += changed;
    }
    println!("objects changed or added in the examples, all valid: {total}");
}

#[test]
#[ignore = "needs a control plane and a corpus"]
fn all_that_changes_in_the_corpus_is_valid() {
    let corpus = std::env::var_os("HA_TRANSFORM_CORPUS")
        .expect("set HA_TRANSFORM_CORPUS to a folder of rendered manifests");
    let plane = ControlPlane::shared();
    let changed = manifests_in(Path::new(&corpus)).into_iter().map(|file| {
        let name = file.file_stem().unwrap().to_string_lossy().into_owned();
        assert_valid(
            &plane,
            &format!("corpus-{name}"),
            &Transformer::new(),
            &[file],
        )
    });
    let total: usize = changed.sum();
    println!("objects changed or added in the corpus, all valid: {total}");
    assert!(total > 0);
}

#[test]
#[ignore = "needs a control plane"]
fn the_pattern_applied_blindly_is_rejected_or_makes_no_pod() {
    let plane = ControlPlane::shared();
    let mut hasty = workload("Deployment", "web", 2);
    pod(&mut hasty)["terminationGracePeriodSeconds"] = 5.into();
    pod(&mut hasty)["containers"][0]["lifecycle"] = json!({"preStop": {"sleep": {"seconds": 10}}});
    let complaint = plane.namespace("sleep").apply(&[hasty]).unwrap_err();
    assert!(
        complaint.contains("terminationGracePeriodSeconds"),
        "{complaint}"
    );

    let mut keyed = by_hand(workload("Deployment", "web", 2), 2);
    pod(&mut keyed[0])["topologySpreadConstraints"][0]["matchLabelKeys"] = json!(["app"]);
    let namespace = plane.namespace("keys");
    assert_eq!(namespace.apply(&keyed), Ok(()));
    assert_eq!(namespace.creates_pods(), Ending::Stuck);
}

#[test]
#[ignore = "needs a control plane"]
fn a_budget_is_called_rejected_only_where_the_api_rejects_it() {
    let plane = ControlPlane::shared();
    let budgets = [
        ("v1", json!({"maxUnavailable": 1})),
        (
            "v1",
            json!({"minAvailable": "100%", "unhealthyPodEvictionPolicy": "AlwaysAllow"}),
        ),
        ("v1", json!({})),
        ("v1beta1", json!({"maxUnavailable": 1})),
        ("v1", json!({"maxUnavailable": 1, "minAvailable": 0})),
        ("v1", json!({"maxUnavailable": "1"})),
        ("v1", json!({"maxUnavailable": "101%"})),
        ("v1", json!({"minAvailable": -1})),
        (
            "v1",
            json!({"maxUnavailable": 1, "unhealthyPodEvictionPolicy": "Always"}),
        ),
    ];
    for (number, (version, spec)) in budgets.into_iter().enumerate() {
        let budget = json!({
            "apiVersion": format!("policy/{version}"),
            "kind": "PodDisruptionBudget",
            "metadata": {"name": "web"},
            "spec": spec,
        });
        let review = Transformer::new()
            .review([Source::new(budget.to_string())])
            .unwrap();
        let is_reported =
            (review.findings.iter()).any(|finding| finding.rule == Rule::IneffectiveBudget);
        let applied = plane
            .namespace(&format!("budget-{number}"))
            .apply(std::slice::from_ref(&budget));
        assert_eq!(is_reported, applied.is_err(), "{budget}: {applied:?}");
    }
}

#[test]
#[ignore = "needs a control plane"]
fn pod_level_resources_fit_a_quota_only_where_they_really_do() {
    let plane = ControlPlane::shared();
    let small = json!({"requests": {"cpu": "100m"}});
    let cases = [
        (json!({"limits": {"cpu": 2}}), small.clone(), true),
        (json!({"limits": {"cpu": 2}}), json!({}), false),
        (small.clone(), json!({}), true),
        (small, json!({"requests": {"cpu": "200m"}}), false),
    ];
    for (number, (of_pod, of_container, fits)) in cases.into_iter().enumerate() {
        let mut web = workload("Deployment", "web", 1);
        pod(&mut web)["resources"] = of_pod;
        pod(&mut web)["containers"][0]["resources"] = of_container;
        let quota = json!({
            "apiVersion": "v1",
            "kind": "ResourceQuota",
            "metadata": {"name": "quota"},
            "spec": {"hard": {"requests.cpu": 1, "requests.memory": "1Gi"}},
        });
        let drill = Transformer::new()
            .drill([Source::new(format!("{quota}\n{web}"))], Setup::default())
            .unwrap();
        let is_reported =
            (drill.outcomes.iter()).any(|outcome| outcome.verdict == Verdict::Unschedulable);
        let namespace = plane.namespace(&format!("pod-level-{number}"));
        let really_fits =
            namespace.apply(&[quota, web]).is_ok() && namespace.creates_pods() == Ending::Finished;
        assert_eq!((!is_reported, really_fits), (fits, fits), "case {number}");
    }
}
