//! `record: false` in a repository.

use super::{built, overlays, patching, render, replicas};
use crate::support::{Sandbox, policy};

#[track_caller]
fn assert_hardened_and_unmarked(sandbox: &Sandbox) {
    for root in ["a", "b"] {
        assert_eq!(replicas(sandbox, root), 2);
        assert_eq!(built(sandbox, root, "PodDisruptionBudget").len(), 1);
        let text = sandbox.run(&format!("kustomize build {root}")).ok();
        assert!(!text.contains("ha-transform.dev"), "{text}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn neither_way_of_writing_leaves_an_annotation_and_an_earlier_one_goes() {
    for way in [".", "--patches ."] {
        for earlier in [
            None,
            Some(""),
            Some("defaults: {minReplicas: 3, budget: {minAvailable: 1}}"),
        ] {
            let sandbox = overlays("namePrefix: b-");
            if let Some(spec) = earlier {
                sandbox.write("ha.yaml", policy(spec));
                render(&sandbox, way);
            }
            sandbox.write("ha.yaml", policy("record: false"));
            render(&sandbox, way);
            assert_hardened_and_unmarked(&sandbox);
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn an_overlay_keeps_its_own_count() {
    let sandbox = overlays(&patching("{op: add, path: /spec/replicas, value: 5}"))
        .with("ha.yaml", policy("record: false"));
    render(&sandbox, ".");
    assert_eq!([replicas(&sandbox, "a"), replicas(&sandbox, "b")], [2, 5]);
}

#[test]
#[ignore = "needs kustomize"]
fn patches_that_are_in_place_cost_nothing_more() {
    let sandbox = overlays("");
    let run = || {
        sandbox
            .run("ha-transform render --patches --in-place .")
            .exits(0)
            .stderr
    };
    assert!(run().contains("this adds 2 replicas"));
    assert!(!run().contains("this adds"));
    sandbox.write("ha.yaml", policy("defaults: {minReplicas: 5}"));
    assert!(run().contains("this adds 6 replicas"));
    sandbox.write("ha.yaml", policy(""));
    assert!(!run().contains("this adds"));
}
