//! What becomes of a hardened custom resource once its author has changed it.

use ha_transform::Transformer;
use pretty_assertions::assert_eq;

use crate::fixtures::*;
use crate::harness::{run, run_text};
use crate::operators::{ENVOY, node_sets};

#[test]
fn a_renamed_resource_gets_selectors_for_its_new_name() {
    let renamed = run("", &[lone("pg-pool")])
        .edited("  name: pg-pool", "  name: other")
        .edited("  name: pg-pool", "  name: other");
    renamed
        .then("")
        .has(
            "pod.topologySpreadConstraints.0.labelSelector.matchLabels",
            "{cnpg.io/poolerName: other}",
        )
        .has_budgets(1)
        .budget_has("spec.selector.matchExpressions.0.values", "[other]");
}

#[test]
fn an_edited_field_keeps_what_the_schema_needs_beside_it() {
    let edited = run("", &[lone("pg-pool")]).edited("maxSkew: 1", "maxSkew: 2");
    edited
        .then("defaults: {role: skip}")
        .has("spec.instances", "1")
        .has("pod.topologySpreadConstraints.0.maxSkew", "2")
        .has("pod.containers", "[]");
}

#[test]
fn what_was_written_for_a_workload_that_is_gone_is_taken_back() {
    for mode in ["daemonset", "sidecar"] {
        let switched =
            run("", &[lone("traces")]).edited("mode: deployment", &format!("mode: {mode}"));
        switched
            .then("")
            .has("spec.mode", mode)
            .has("spec.replicas", "1")
            .lacks("spec.affinity")
            .lacks("spec.deploymentUpdateStrategy");
    }
    let sharded = run("", &[several("metrics")]).edited("replicas: 2", "replicas: 2\n  shards: 2");
    sharded.then("").is_unchanged();
    sharded
        .then("defaults: {role: skip}")
        .has("spec", "{replicas: 2, shards: 2}")
        .has_budgets(0);
}

#[test]
fn no_budget_keeps_a_name_that_an_operator_uses() {
    let database = lone("pg")
        .with("metadata: {name: web}")
        .spec("enablePDB: false");
    let hardened = run("", &[web()]).text + "---\n" + &stream(&[database]);
    run_text(&Transformer::new(), &hardened)
        .has_budgets(1)
        .budget_has("metadata.name", "web-ha");
    let pooler = lone("pg-pool").with("metadata: {name: pg-primary}");
    run("", &[lone("pg"), pooler]).budget_has("metadata.name", "pg-primary-ha");
}

#[test]
fn what_its_author_has_added_since_stays_valid() {
    let skip = "defaults: {role: skip}";
    let edge = run("", &[lone("edge")]);
    edge.edited(
        "    kubernetes:\n",
        "    kubernetes:\n      envoyService: {type: ClusterIP}\n",
    )
    .then(skip)
    .has(
        "spec.provider",
        "{type: Kubernetes, kubernetes: {envoyService: {type: ClusterIP}}}",
    );
    edge.edited("      envoyPDB:\n", "      envoyPDB:\n        name: own\n")
        .then(skip)
        .has(
            &format!("{ENVOY}.envoyPDB"),
            "{name: own, maxUnavailable: 1}",
        )
        .has("spec.provider.type", "Kubernetes");
    run("", &[lone("pg-pool")])
        .edited("    spec:\n", "    spec:\n      nodeSelector: {a: b}\n")
        .then("defaults: {spread: false}")
        .has(
            "spec.template.spec",
            "{nodeSelector: {a: b}, containers: []}",
        );
}

#[test]
fn with_no_policy_a_field_that_no_longer_fits_is_reported() {
    let hardened = run("", &[lone("traces")]);
    run_text(&Transformer::new(), &hardened.text).is_silent_on("stale-change");
    let switched = hardened.edited("mode: deployment", "mode: statefulset");
    run_text(&Transformer::new(), &switched.text)
        .reports("warning[stale-change]", "spec.deploymentUpdateStrategy");
    switched.then("").lacks("spec.deploymentUpdateStrategy");
}

#[test]
fn a_renamed_node_set_keeps_its_record() {
    let zones = "defaults: {spread: {zone: hard}}";
    let renamed =
        run(zones, &[node_sets("{name: old, count: 3}")]).edited("- name: old", "- name: new");
    assert_eq!(
        renamed.then(zones).objects,
        run(zones, &[node_sets("{name: new, count: 3}")]).objects
    );
}
