use kustomize_krm::Severity;

use super::{Check, Definition, PolicyContext, Report};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "An entry is still in the policy after its `until` date",
    documentation: "\
The entry goes on being applied, because manifests never depend on the clock. The day is taken
in UTC.

Remove the entry, or give it a new date.",
    checks: &[Check::Policy(expired_override)],
};

fn expired_override(context: &PolicyContext<'_>) -> Vec<Report<'static>> {
    let reports = context.policy.entries().iter().filter_map(|entry| {
        let until = entry
            .until()
            .filter(|until| context.now.is_some_and(|now| until.has_passed(now)))?;
        let reason = entry
            .reason()
            .map(|reason| format!(" ({reason})"))
            .unwrap_or_default();
        let message = format!(
            "the entry for {}{reason} was meant to end on {until}, and is still applied",
            entry.target
        );
        let (policy, field, location) = (
            entry.policy.clone(),
            entry.field.clone(),
            entry.location.clone(),
        );
        Some(
            Report::at(policy, location, field, message)
                .advise("remove the entry, or give it a new date"),
        )
    });
    reports.collect()
}
