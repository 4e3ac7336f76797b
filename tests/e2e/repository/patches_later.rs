//! What becomes of generated patches as their repository changes.

use pretty_assertions::assert_eq;

use super::{layer, overlays, patching, render, replicas};
use crate::support::{BINARY, Sandbox, policy};

/// `b` has its patches.
fn patched() -> Sandbox {
    let sandbox = overlays(&patching("{op: add, path: /spec/paused, value: false}"));
    render(&sandbox, "--patches .");
    assert_eq!(replicas(&sandbox, "b"), 2);
    sandbox
}

#[test]
#[ignore = "needs kustomize"]
fn patches_that_cannot_be_generated_again_stay() {
    let plugin = "- '{apiVersion: example.com/v1, kind: Touch, metadata: {name: t}}'";
    for (from, to, environment) in [
        ("- ../base", "- ../base\n- missing.yaml", ""),
        (
            "resources:",
            "components: ['https://example.com/a']\nresources:",
            "",
        ),
        ("transformers:", &format!("transformers:\n{plugin}"), ""),
        ("namespace:", "# DO NOT EDIT\nnamespace:", ""),
        ("namespace:", "namespace:", "PATH=/nowhere"),
    ] {
        let sandbox = patched();
        sandbox.edit("b/kustomization.yaml", from, to);
        let before = sandbox.files("b");
        sandbox
            .shell(&format!("{environment} {BINARY} render --patches -i ."))
            .ok();
        assert_eq!(sandbox.files("b"), before, "{to}");
        let report = sandbox
            .shell(&format!("{environment} {BINARY} check b"))
            .stdout;
        assert!(!report.contains("no longer fit"), "{report}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_root_that_becomes_a_base_keeps_its_patches_and_is_reported() {
    let sandbox = patched().with("c/kustomization.yaml", "resources: [../b]\n");
    let before = sandbox.files("");
    for paths in ["b", "."] {
        let finished = sandbox.run(&format!("ha-transform render --patches -i {paths}"));
        finished.says("a root that is now a base").ok();
        assert_eq!(sandbox.files(""), before);
    }
    sandbox.run("ha-transform check .").exits(1);
}

#[test]
#[ignore = "needs kustomize"]
fn stale_patches_are_reported_for_a_cluster_and_though_they_are_ignored() {
    let sandbox = patched()
        .with("clusters/prod/apps.yaml", layer("apps", "path: ./b"))
        .with(".krmignore", "ha-transform/\n");
    sandbox.run("ha-transform check clusters/prod").ok();
    sandbox.edit("base/web.yaml", "replicas: 1", "replicas: 6");
    for paths in ["clusters/prod", "."] {
        let report = sandbox.run(&format!("ha-transform check {paths}")).exits(1);
        assert!(report.stdout.contains("b/ha-transform/patches.yaml"));
    }
    render(&sandbox, "--patches clusters/prod");
    assert_eq!(replicas(&sandbox, "b"), 2);
    render(&sandbox, "--patches .");
    assert_eq!(replicas(&sandbox, "b"), 6);
}

#[test]
#[ignore = "needs kustomize"]
fn what_only_new_patches_can_fix_names_that_command() {
    for settings in ["defaults: {role: skip}", "defaults: {minReplicas: 3}"] {
        let sandbox = patched().with("ha.yaml", policy(settings));
        let findings = sandbox.findings(".");
        assert!(!findings.is_empty());
        for finding in findings {
            let remedy = finding["remedy"].as_str().unwrap();
            assert!(
                finding["fixable"] == false && remedy.contains("--patches"),
                "{finding:#}"
            );
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_formatter_makes_no_patches_stale_or_foreign() {
    let sandbox = patched();
    for file in [
        "b/ha-transform/patches.yaml",
        "b/ha-transform/resources.yaml",
    ] {
        let text = sandbox
            .read(file)
            .replace("\n  name: web", "\n  name: 'web'");
        sandbox.write(file, format!("---\n{text}").replace('\n', "\r\n"));
    }
    sandbox.run("ha-transform check .").ok();
    sandbox.write("ha.yaml", policy("defaults: {minReplicas: 3}"));
    render(&sandbox, "--patches .");
    assert_eq!(replicas(&sandbox, "b"), 3);
}
