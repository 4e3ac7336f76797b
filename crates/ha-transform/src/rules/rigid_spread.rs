use kustomize_krm::Severity;

use super::unmatched_spread::spread_constraints;
use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::Feature;
use crate::kube::pod::Strength;
use crate::plan::{Intent, domains};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A hard spread constraint can leave a pod Pending during a drain or an outage",
    documentation: "\
Without `nodeTaintsPolicy: Honor`, a cordoned or tainted node counts as an empty domain, so
`maxSkew` can rule out every other node. With `minDomains`, no pod is placed beyond the skew while
a node or zone is missing.

Add `nodeTaintsPolicy: Honor`, or before Kubernetes 1.26 use `ScheduleAnyway`. Keep `minDomains`
only if a Pending pod is better than two in one node or zone.",
    checks: &[Check::Workload(rigid_spread)],
};

fn rigid_spread<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let is_restated = |key: &str| {
        context
            .plan
            .intents()
            .any(|intent| matches!(intent, Intent::SetSpreadStrength(own, ..) if *own == key))
    };
    let hard = spread_constraints(context.workload).filter(|(_, c)| {
        c.strength() == Strength::Hard
            && !is_restated(&c.topology_key)
            && context.plan.scale.may_run_several()
    });
    let version = context.plan.subject.settings.policy.version();
    let skip_cordoned = if version.has(Feature::NodeTaintsPolicy) {
        "add `nodeTaintsPolicy: Honor`"
    } else {
        "use `whenUnsatisfiable: ScheduleAnyway`"
    };
    let reports = hard.filter_map(|(field, constraint)| {
        let domains = domains(&constraint.topology_key);
        Some(
            match constraint
                .min_domains
                .as_ref()
                .filter(|least| least.resolved() > Some(1))
            {
                Some(least) => context
                    .report(
                        field.key("minDomains"),
                        format!(
                            "with fewer than {least} {domains} up, its pods stay Pending instead \
                             of doubling up"
                        ),
                    )
                    .advise("remove `minDomains`, unless that is what you want"),
                None if constraint.node_taints_policy == "Honor" => return None,
                None => context
                    .report(
                        field.key("whenUnsatisfiable"),
                        format!(
                            "its hard spread over {domains} counts cordoned nodes as places, so \
                             an evicted pod may stay Pending"
                        ),
                    )
                    .advise(skip_cordoned),
            },
        )
    });
    reports.collect()
}
