//! kustomize replaces a list of tolerations whole.

use pretty_assertions::assert_eq;

use super::built;
use crate::support::{Sandbox, deployment, policy};

/// One overlay sets tolerations of its own, and the other does not.
fn repository() -> Sandbox {
    let tolerating = "patches:\n- patch: |\n    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {tolerations: [{key: gpu, operator: Exists}]}}}}\n";
    Sandbox::new()
        .with(".git/HEAD", "")
        .with(
            ".soon.yaml",
            policy("defaults: {failover: {afterSeconds: 30}}"),
        )
        .with("base/web.yaml", deployment("web"))
        .with("base/kustomization.yaml", "resources: [web.yaml]\n")
        .with("plain/kustomization.yaml", "resources: [../base]\n")
        .with(
            "gpu/kustomization.yaml",
            format!("resources: [../base]\n{tolerating}"),
        )
}

fn tolerations(sandbox: &Sandbox, root: &str) -> usize {
    built(sandbox, root, "Deployment")[0]["spec"]["template"]["spec"]["tolerations"]
        .as_sequence()
        .map_or(0, Vec::len)
}

#[test]
#[ignore = "needs kustomize"]
fn patches_add_to_an_overlays_own_tolerations() {
    let sandbox = repository();
    sandbox
        .run("ha-transform render --patches --in-place -c .soon.yaml .")
        .ok();
    assert_eq!(
        ["plain", "gpu"].map(|root| tolerations(&sandbox, root)),
        [2, 3]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn in_place_an_overlay_that_replaces_them_keeps_its_own_and_is_reported() {
    let sandbox = repository();
    sandbox
        .run("ha-transform render --in-place -c .soon.yaml .")
        .ok();
    assert_eq!(tolerations(&sandbox, "gpu"), 1);
    assert_eq!(
        sandbox
            .run("ha-transform render --diff -c .soon.yaml .")
            .ok(),
        ""
    );
    let findings = sandbox.findings("-c .soon.yaml .");
    let open = findings
        .iter()
        .find(|own| own["rule"] == "slow-failover")
        .unwrap();
    assert_eq!(open["fixable"], false);
}
