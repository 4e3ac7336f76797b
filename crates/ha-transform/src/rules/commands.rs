//! Commands for people to run. Every name in them is quoted for the shell.

use kustomize_krm::Resource;

pub(super) fn switch_to_recreate(deployment: Resource<'_>) -> String {
    let patch = r#"{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}"#;
    format!(
        "{} --type=merge -p '{patch}'",
        kubectl(&["patch"], deployment)
    )
}

/// The note for a finding whose next step switches a Deployment to `Recreate`.
pub(super) fn before_recreate(deployment: Resource<'_>) -> String {
    format!(
        "server-side apply cannot switch a live Deployment to Recreate, so run this once \
         beforehand: `{}`",
        switch_to_recreate(deployment)
    )
}

pub(super) fn edit_last_applied(workload: Resource<'_>) -> String {
    kubectl(&["apply", "edit-last-applied"], workload)
}

fn kubectl(verb: &[&str], resource: Resource<'_>) -> String {
    let kind = resource.kind().to_lowercase();
    let namespace = resource.namespace().map(|namespace| ["-n", namespace]);
    let words = ["kubectl"]
        .into_iter()
        .chain(verb.iter().copied())
        .chain([kind.as_str(), resource.name()]);
    shlex::try_join(words.chain(namespace.into_iter().flatten())).unwrap_or_default()
}
