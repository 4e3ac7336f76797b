use kustomize_krm::{Path, Severity};

use super::blocking_budget::allow_one_eviction;
use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::majority;
use crate::plan::Intent;
use crate::report::Role;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A quorum's disruption budget lets the majority go",
    documentation: "\
`minAvailable: 1` on three members allows two evictions at once, and two drains at the same time
stop the set.

Use `maxUnavailable: 1`. `unhealthyPodEvictionPolicy: AlwaysAllow` is an info here: once a
quorum is lost its sound members look unhealthy too, and could all be evicted.",
    checks: &[Check::Workload(loose_quorum_budget)],
};

fn loose_quorum_budget<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (plan, workload) = (context.plan, context.workload.resource);
    let is_restated = plan
        .intents()
        .any(|intent| matches!(intent, Intent::SetLimit(..)));
    let Some(members) = plan
        .scale
        .floor
        .resolved()
        .map(|own| context.workload.members(own))
        .filter(|_| context.workload.is_first_of_its_set())
        .filter(|members| plan.subject.judgement.role == Role::Quorum && *members >= 3)
    else {
        return Vec::new();
    };
    let budgets = plan
        .subject
        .inventory
        .budgets_of(context.workload)
        .filter(|budget| !budget.is_for_some_members());
    let reports = budgets.filter_map(|budget| {
        let spare = members - majority(members);
        let loose = budget
            .limit
            .as_ref()
            .filter(|limit| !is_restated && limit.evictions_allowed(members) > Some(spare));
        if let Some(limit) = loose {
            let message = format!(
                "`{limit}` allows {} of the {members} members of {workload} to be evicted, and it \
                 can spare {spare}",
                limit.evictions_allowed(members)?
            );
            return Some(
                Report::new(budget.resource, Path::new(["spec", limit.key()]), message)
                    .see_count(context)
                    .advise(allow_one_eviction(Some(limit))),
            );
        }
        let field = ["spec", "unhealthyPodEvictionPolicy"];
        (budget.resource.text(&field) == Some("AlwaysAllow")).then(|| {
            let message = format!(
                "once {workload} has lost its quorum, all its members look unhealthy and may be \
                 evicted"
            );
            Report::new(budget.resource, Path::new(field), message)
                .advise("remove `unhealthyPodEvictionPolicy`")
                .severity(Severity::Info)
        })
    });
    reports.collect()
}
