use kustomize_krm::{Path, Severity};

use super::unmatched_spread::spread_constraints;
use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::{Limit, WorkloadKind};
use crate::plan::Intent;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A workload has a pair of fields that the API rejects",
    documentation: "\
An overlay's merge adds fields but removes none, so it can leave `Recreate` beside
`rollingUpdate`, or two handlers in one preStop hook. Also reported are `maxSurge` and
`maxUnavailable` both at zero, a key in both `matchLabelKeys` and the selector (the Deployment
is accepted, but none of its pods), a budget with both limits, and an autoscaler's `minReplicas`
above its `maxReplicas`.

In a patch, remove the other field by setting it to `null`. If ha-transform wrote one of the pair,
running it again with a policy takes that one out.",
    checks: &[Check::Workload(conflicting_fields)],
};

fn conflicting_fields<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    strategy(context)
        .into_iter()
        .chain(hooks(context))
        .chain(spread_keys(context))
        .chain(budgets_and_autoscaler(context))
        .collect()
}

fn strategy<'m>(context: &WorkloadContext<'_, 'm>) -> Option<Report<'m>> {
    let (workload, strategy) = (context.workload, &context.workload.strategy);
    let is_rewritten = context
        .plan
        .intents()
        .any(|intent| matches!(intent, Intent::Recreate | Intent::Roll(_)));
    (workload.kind == WorkloadKind::Deployment && !is_rewritten).then_some(())?;
    let field = Path::new(["spec", "strategy", "rollingUpdate"]);
    match strategy.rolling() {
        None => strategy.rolling_update.as_ref().map(|_| {
            context
                .report(
                    field,
                    "it has `rollingUpdate` beside `Recreate`, which the API rejects",
                )
                .see(
                    workload.resource,
                    &Path::new(["spec", "strategy", "type"]),
                    "allows no `rollingUpdate`",
                )
                .advise("set `rollingUpdate: null` where the type is set")
        }),
        Some(rolling) => rolling.is_all_zero().then(|| {
            context
                .report(
                    field,
                    "`maxSurge` and `maxUnavailable` are both 0, which the API rejects",
                )
                .advise("set one of them to 1")
        }),
    }
}

fn hooks<'m>(context: &WorkloadContext<'_, 'm>) -> impl Iterator<Item = Report<'m>> {
    context
        .workload
        .pod
        .running()
        .filter_map(|(field, container)| {
            let mut handlers = container.pre_stop_handlers();
            let (first, second) = handlers.next().zip(handlers.next())?;
            let hook = field.key("lifecycle").key("preStop");
            let message = format!(
                "the preStop hook of `{}` has both `{first}` and `{second}`, which the API rejects",
                container.name
            );
            let report = context.report(hook.clone().key(second), message).see(
                context.workload.resource,
                &hook.key(first),
                "the other handler",
            );
            Some(report.advise("keep one; a patch removes the other by setting it to null"))
        })
}

fn spread_keys<'m>(context: &WorkloadContext<'_, 'm>) -> impl Iterator<Item = Report<'m>> {
    spread_constraints(context.workload).filter_map(|(field, constraint)| {
        let selector = constraint.label_selector.as_ref()?;
        let key = constraint
            .match_label_keys
            .iter()
            .find(|key| selector.mentions(key))?;
        let message = format!(
            "`{key}` is in both `matchLabelKeys` and `labelSelector`, so the API rejects every pod"
        );
        Some(
            context
                .report(field.key("matchLabelKeys"), message)
                .advise("remove it from one of the two"),
        )
    })
}

fn budgets_and_autoscaler<'m>(
    context: &WorkloadContext<'_, 'm>,
) -> impl Iterator<Item = Report<'m>> {
    let is_rewritten = |change: fn(&Intent<'m>) -> bool| context.plan.intents().any(change);
    let inventory = context.plan.subject.inventory;
    let budgets = inventory
        .budgets_of(context.workload)
        .filter(|budget| inventory.is_first_under(budget, context.workload))
        .map(|budget| budget.resource);
    let doubled = budgets.filter(move |budget| {
        Limit::KEYS
            .iter()
            .all(|key| budget.text(&["spec", key]).is_some())
            && !is_rewritten(|intent| matches!(intent, Intent::SetLimit(..)))
    });
    let doubled = doubled.map(|budget| {
        Report::new(
            budget,
            Path::new(["spec", "minAvailable"]),
            "it has both `minAvailable` and `maxUnavailable`, which the API rejects",
        )
        .see(
            budget,
            &Path::new(["spec", "maxUnavailable"]),
            "the other limit",
        )
        .advise("keep one; a patch removes the other by setting it to null")
    });
    let scale = &context.plan.scale;
    let is_inverted = scale
        .floor
        .resolved()
        .zip(scale.ceiling.resolved())
        .is_some_and(|(floor, ceiling)| floor > ceiling);
    let inverted = context
        .workload
        .autoscalers
        .first()
        .filter(|_| is_inverted)
        .map(|autoscaler| {
            let message = format!(
                "its floor of {} is above its ceiling of {}, which the API rejects",
                scale.floor, scale.ceiling
            );
            Report::new(autoscaler.resource, autoscaler.floor_path(), message)
                .advise(format!("raise its maximum to {} or more", scale.floor))
        });
    doubled.chain(inverted)
}
