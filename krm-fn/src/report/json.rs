//! Findings, explanations and drills as JSON. Later releases add fields, and change none.

use ha_transform::Review;
use ha_transform::drill::Report;
use serde::Serialize;
use serde_json::{Value, json};

use super::Checked;

pub(crate) fn findings(Checked { review, baseline }: &Checked) -> String {
    let mut report = json!({
        "findings": review.findings,
        "notInspected": review.not_inspected,
        "added": review.added,
    });
    if let Some(baseline) = baseline {
        report["baseline"] = json!(baseline);
    }
    with_policies(report, review)
}

pub(crate) fn explanations(review: &Review) -> String {
    let report = json!({"workloads": review.workloads, "passedOver": review.passed_over});
    with_policies(report, review)
}

fn with_policies(mut report: Value, review: &Review) -> String {
    if !review.policies.is_empty() {
        report["policies"] = json!(review.policies);
    }
    format!("{report:#}\n")
}

/// Several drills have the fields of one, in which they are added up, and are each under `builds`.
pub(crate) fn drills(reports: &[Report]) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Several<'r> {
        #[serde(flatten)]
        total: Report,
        builds: &'r [Report],
    }
    let [first, others @ ..] = reports else {
        return Ok("{}\n".into());
    };
    if others.is_empty() {
        return Ok(serde_json::to_string_pretty(first)? + "\n");
    }
    let mut total = first.clone();
    total.build = None;
    for own in others {
        total.failed |= own.failed;
        total.outcomes.extend_from_slice(&own.outcomes);
        total.failed_builds.extend_from_slice(&own.failed_builds);
        total.not_inspected.extend_from_slice(&own.not_inspected);
        total.blocked_layers.extend_from_slice(&own.blocked_layers);
    }
    let builds = reports;
    Ok(serde_json::to_string_pretty(&Several { total, builds })? + "\n")
}
