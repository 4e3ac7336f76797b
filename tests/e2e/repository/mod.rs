//! Repositories under the real kustomize. `tests/generated` tries many more of them.

mod allow_list;
mod argo;
mod cache;
mod failover;
mod faults;
mod flux;
mod flux_oracle;
mod in_place;
mod operators;
mod patches;
mod patches_later;
mod scope;
mod unrecorded;

use serde_yaml::Value;

use crate::support::{Sandbox, all_of, overlays};

/// `patches` with one JSON operation for the Deployments.
fn patching(operation: &str) -> String {
    format!("patches: [{{target: {{kind: Deployment}}, patch: '- {operation}'}}]")
}

const RECREATE: &str = "{op: add, path: /spec/strategy, value: {type: Recreate}}";

const BUDGET: &str = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, \
                      spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}";

/// Renders twice. After the first run nothing is fixable, and the second changes nothing.
#[track_caller]
fn render(sandbox: &Sandbox, arguments: &str) {
    sandbox
        .run(&format!("ha-transform render --in-place {arguments}"))
        .ok();
    assert_eq!(
        sandbox
            .run(&format!("ha-transform render --diff {arguments}"))
            .ok(),
        ""
    );
    if !arguments.contains("--patches") {
        let findings = sandbox.findings(arguments);
        assert!(
            findings.iter().all(|own| own["fixable"] == false),
            "{findings:#?}"
        );
    }
}

/// The objects of this kind that a root builds.
#[track_caller]
fn built(sandbox: &Sandbox, root: &str, kind: &str) -> Vec<Value> {
    all_of(kind, &sandbox.run(&format!("kustomize build {root}")).ok())
}

#[track_caller]
fn replicas(sandbox: &Sandbox, root: &str) -> Value {
    built(sandbox, root, "Deployment")[0]["spec"]["replicas"].clone()
}

/// A Flux Kustomization for this repository.
fn layer(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1h, prune: true, sourceRef: {{kind: GitRepository, name: flux-system}}, {spec}}}\n"
    )
}
