use kustomize_krm::{Path, Resource, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::software::words;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A Service selects by a version label that changes with each upgrade",
    documentation: "\
The upgrade changes the Service at once, so it drops every old pod before a new one is Ready. The rollout's
strategy cannot help. Take the label out of the Service's selector.

A label that the workload's own selector has too can never change, as with a Deployment for each version, and is not
reported. It is an info where the value, such as `v1` or `stable`, may name a track and not a release.",
    checks: &[Check::Workload(versioned_selector)],
};

fn versioned_selector<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (workload, plan) = (context.workload, context.plan);
    // A rollout that stops every pod leaves the Service without endpoints anyway.
    let stops_all = if workload.replaces_in_turn() {
        !plan.scale.may_run_several()
    } else {
        plan.rolling().is_none()
    };
    if stops_all || plan.scale.is_zero() {
        return Vec::new();
    }
    let report = |service: &Resource<'m>| {
        let selector = service.get(&["spec", "selector"]);
        let labels = selector
            .entries()
            .filter_map(|(key, value)| Some((key, value.as_text()?)));
        let versions =
            labels.filter(|(key, _)| names_a_version(key) && !workload.selector.mentions(key));
        let (key, value) = versions.max_by_key(|(_, value)| is_a_release(value))?;
        let message = format!(
            "it selects `{key}: {value}`, so an upgrade of {} drops every old pod before a new one is Ready",
            workload.resource
        );
        let report = Report::new(*service, Path::new(["spec", "selector", key]), message).see(
            workload.resource,
            &Path::new(["spec", "selector"]),
            "does not select by it",
        );
        Some(if is_a_release(value) {
            report.advise(format!("take `{key}` out of the Service's selector"))
        } else {
            report
                .advise(format!(
                    "take `{key}` out of the Service's selector, unless it never changes"
                ))
                .severity(Severity::Info)
        })
    };
    workload.services.iter().filter_map(report).collect()
}

fn names_a_version(key: &str) -> bool {
    let name = key.rsplit('/').next().unwrap_or(key);
    words(name)
        .last()
        .is_some_and(|last| ["version", "chart", "commit", "sha"].contains(&last.as_str()))
}

/// `1.4.2`, `web-1.4.2`, a commit, or a variable for one.
fn is_a_release(value: &str) -> bool {
    let is_numbered = value
        .as_bytes()
        .windows(3)
        .any(|own| own[0].is_ascii_digit() && own[1] == b'.' && own[2].is_ascii_digit());
    let is_commit = value.len() >= 7 && value.chars().all(|own| own.is_ascii_hexdigit());
    is_numbered || is_commit || value.contains('$')
}
