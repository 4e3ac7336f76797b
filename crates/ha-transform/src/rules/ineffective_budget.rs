use kustomize_krm::{Path, Severity};

use super::blocking_budget::allow_one_eviction;
use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::Budget;
use crate::kube::Limit;
use crate::plan::Intent;
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A disruption budget lets every pod go, or the API rejects it",
    documentation: "\
`minAvailable: 0`, `maxUnavailable: 100%` and `maxUnavailable: 2` of two replicas protect nothing.
Nor does a budget that is never created: one in `policy/v1beta1` from Kubernetes 1.25, with both
limits, with a number in quotes, or with a percentage above 100.

Correct it or remove it. No second budget is added beside it, because a pod that has two cannot
be evicted, and a cluster may still have the budget from an earlier apply.",
    checks: &[Check::Workload(lets_all_go), Check::Input(rejected)],
};

fn lets_all_go<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (plan, subject) = (context.plan, &context.plan.subject);
    let message = |limit: &Limit| {
        let workload = context.workload.resource;
        format!("`{limit}` lets every pod of {workload} be evicted at once")
    };
    if let [Intent::GenerateBudget(new)] = plan[Part::Budget].intents() {
        let is_ineffective =
            (plan.scale.floor.resolved()).is_some_and(|pods| new.limit.lets_all_go(pods));
        let report = || {
            context
                .report_count(message(&new.limit))
                .advise("give it a tighter `budget` in the policy")
        };
        return is_ineffective.then(report).into_iter().collect();
    }
    let report = |budget: &Budget<'m>| {
        let is_due = budget.rejection.is_none()
            && subject.inventory.is_first_under(budget, context.workload)
            && subject.is_ineffective(budget, &plan.scale)
            && !plan.replaces(budget.resource);
        let limit = budget.limit.as_ref().filter(|_| is_due)?;
        let report = Report::new(
            budget.resource,
            Path::new(["spec", limit.key()]),
            message(limit),
        );
        Some(
            report
                .see_count(context)
                .advise(allow_one_eviction(Some(limit))),
        )
    };
    let budgets = subject.inventory.budgets_of(context.workload);
    budgets.filter_map(report).collect()
}

fn rejected<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = input.inventory.budgets.iter().filter_map(|budget| {
        let rejection = budget.rejection.as_ref()?;
        let message = format!(
            "the API rejects it, so it protects nothing: {}",
            rejection.cause
        );
        let report =
            Report::new(budget.resource, rejection.field.clone(), message).advise(rejection.remedy);
        Some(if rejection.field == Path::new(["apiVersion"]) {
            with_pitfalls_of_v1(input, budget, report)
        } else {
            report
        })
    });
    reports.collect()
}

/// A budget that is only moved to `policy/v1` starts to apply, and may then block drains.
fn with_pitfalls_of_v1<'m>(
    input: &InputContext<'_, 'm>,
    budget: &Budget<'m>,
    mut report: Report<'m>,
) -> Report<'m> {
    if budget.selector.is_none() {
        report.remedy.push_str(", and give it a selector");
        return report.note("in `policy/v1` an empty selector selects every pod in the namespace");
    }
    let floors = input
        .inventory
        .workloads_under(budget)
        .map(|own| own.scale().floor.resolved().unwrap_or(u32::MAX));
    let pods = floors.fold(0, u32::saturating_add);
    let blocks =
        |limit: &&Limit| (1..u32::MAX).contains(&pods) && limit.evictions_allowed(pods) == Some(0);
    let Some(limit) = budget.limit.as_ref().filter(blocks) else {
        return report;
    };
    report.remedy = format!("{}, and {}", report.remedy, allow_one_eviction(Some(limit)));
    report.note(format!(
        "once it is accepted, `{limit}` allows no eviction at the present count"
    ))
}
