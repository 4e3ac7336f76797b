use std::cell::LazyCell;

use kustomize_krm::Severity;

use super::similar_names::SimilarNames;
use super::{Check, Definition, PolicyContext, Report};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "An entry of the policy matches no workload",
    documentation: "\
The workload that it was meant for gets the defaults instead, which may be just what the entry
was to prevent.

Names and namespaces are regular expressions that must match whole. A workload with no namespace
matches `default`.",
    checks: &[Check::Policy(unmatched_target)],
};

fn unmatched_target(context: &PolicyContext<'_>) -> Vec<Report<'static>> {
    let matches = context.matches;
    let names = LazyCell::new(|| SimilarNames::new(matches.names.iter().map(String::as_str)));
    let entries = context.policy.entries().iter().enumerate();
    entries
        .filter(|(position, _)| !matches.entries.contains(position))
        .map(|(_, entry)| {
            let guarded = (matches.guarded.iter())
                .find(|(name, _)| name == entry.target.name() && entry.declares_copies());
            let remedy = match (guarded, names.near_miss(entry.target.name())) {
                (Some((_, kind)), _) => format!("give it `kind: {kind}`, if it is meant for that"),
                (_, Some(near)) if near != entry.target.name() => {
                    format!("check the name, which is close to `{near}`")
                }
                (_, Some(_)) => "check the fields other than the name".to_owned(),
                (_, None) => "correct or remove the entry".to_owned(),
            };
            let (policy, field, location) = (
                entry.policy.clone(),
                entry.field.clone(),
                entry.location.clone(),
            );
            let message = format!("the target {} matches no workload", entry.target);
            Report::at(policy, location, field, message).advise(remedy)
        })
        .collect()
}
