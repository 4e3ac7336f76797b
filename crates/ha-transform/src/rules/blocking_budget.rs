use kustomize_krm::{Path, Resource, Severity};

use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::{Budget, OwnerKind, State};
use crate::kube::{Limit, Scale, served};
use crate::source::InResource;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "A disruption budget allows no eviction",
    documentation: "\
A node that runs one of its pods can never be drained, so upgrades and scale-downs hang. A
budget is judged at the autoscaler's minimum, with percentages rounded up as Kubernetes rounds
them: `minAvailable: 51%` of two is two.

Use `maxUnavailable: 1` as its only limit, or run more replicas. A PodDisruptionBudget that you
wrote is changed only if the policy's entry for its workload sets `budget`. One that the API rejects
is reported as `ineffective-budget` instead.

An operator's own budget counts too. Some never let the only instance of a database go.

In a running cluster it is also given for a budget that allows no disruption right now, as when a pod is not Ready.
That is an info where an operator runs the pods, and may lift the budget once their node is cordoned.",
    checks: &[Check::Workload(blocking_budget), Check::Input(right_now)],
};

/// Large enough that no limit but zero blocks an eviction.
const UNKNOWN_COUNT: u32 = 10_000;

fn blocking_budget<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let plan = context.plan;
    let budgets = plan
        .subject
        .inventory
        .budgets_of(context.workload)
        .filter(|budget| {
            !plan.replaces(budget.resource) && !plan.subject.is_reported_as_rejected(budget)
        });
    let reports = budgets.flat_map(|budget| match blockage(context, budget, &plan.scale) {
        Some(report) => vec![report],
        None => context.fixed_by_count(blockage(context, budget, &context.workload.scale())),
    });
    reports.collect()
}

fn blockage<'m>(
    context: &WorkloadContext<'_, 'm>,
    budget: &Budget<'m>,
    scale: &Scale,
) -> Option<Report<'m>> {
    let (workload, inventory) = (context.workload.resource, context.plan.subject.inventory);
    let pods = scale.floor.resolved().filter(|pods| *pods > 0)?;

    let operated = context
        .workload
        .declaration
        .operated()
        .filter(|_| budget.is_operators);
    let advice = operated.and_then(InResource::budget_advice);
    if operated.is_some_and(InResource::budget_keeps_last) && context.workload.members(pods) == 1 {
        let message =
            "its operator's budget protects its only member, so that one's node cannot be drained";
        return Some(
            context
                .report_count(message)
                .advise(advice.unwrap_or("run a second member")),
        );
    }

    let is_first = inventory.is_first_under(budget, context.workload);
    let (field, fault) = match &budget.limit {
        None if is_first
            && Limit::KEYS
                .iter()
                .all(|key| budget.resource.text(&["spec", key]).is_none()) =>
        {
            (
                Path::new(["spec"]),
                "it sets no limit, which allows no eviction".to_owned(),
            )
        }
        Some(limit)
            if is_first
                && limit.evictions_allowed(pods_under(context, budget, pods)) == Some(0) =>
        {
            let pods = pods_under(context, budget, pods);
            let when = match pods {
                1 => " at 1 replica".to_owned(),
                UNKNOWN_COUNT.. => String::new(),
                _ => format!(" at {pods} replicas"),
            };
            (
                Path::new(["spec", limit.key()]),
                format!("`{limit}` allows no eviction{when}"),
            )
        }
        Some(limit)
            if context.plan.subject.judgement.leader_only().is_some()
                && pods > 1
                && limit.evictions_allowed(pods)? < pods =>
        {
            (
                Path::new(["spec", limit.key()]),
                "only the leader is ever Ready, so it allows no eviction".to_owned(),
            )
        }
        _ => return None,
    };
    let message = format!("{fault}, so the nodes of {workload} cannot be drained");
    let remedy = if context.plan.subject.judgement.leader_only().is_some() {
        "remove the budget"
    } else {
        advice.unwrap_or(allow_one_eviction(budget.limit.as_ref()))
    };
    let report = Report::new(budget.resource, field, message)
        .see_count(context)
        .advise(remedy);
    Some(if pods_under(context, budget, pods) == 1 {
        report.note("with one replica, a drain then stops it until its new pod is Ready")
    } else {
        report
    })
}

/// The API rejects a budget that has both limits, so `minAvailable` has to go.
pub(super) fn allow_one_eviction(limit: Option<&Limit>) -> &'static str {
    match limit {
        Some(Limit::MinAvailable(_)) => "use `maxUnavailable: 1` in place of `minAvailable`",
        Some(Limit::MaxUnavailable(_)) | None => "use `maxUnavailable: 1`",
    }
}

/// Its own `pods`, and the most that the floors of the other workloads under `budget` may come to.
fn pods_under(context: &WorkloadContext<'_, '_>, budget: &Budget<'_>, pods: u32) -> u32 {
    let subject = &context.plan.subject;
    let under = subject.inventory.workloads_under(budget);
    let others = under.filter(|other| other.resource != context.workload.resource);
    let floors = others.map(|other| {
        let settings = other.settings(subject.settings.policy);
        let floor = match settings.exact_replicas() {
            Some(exact) => exact.resolved(),
            None => other
                .scale()
                .floor
                .resolved()
                .map(|floor| floor.max(settings.min_replicas().value)),
        };
        floor.unwrap_or(UNKNOWN_COUNT)
    });
    floors.fold(pods, u32::saturating_add)
}

fn right_now<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let all = input.inventory.all("policy", "PodDisruptionBudget");
    all.filter_map(|budget| exhausted(input, budget)).collect()
}

fn exhausted<'m>(input: &InputContext<'_, 'm>, budget: Resource<'m>) -> Option<Report<'m>> {
    let running = &input.inventory.running;
    let status = running
        .status_of(budget)
        .filter(|own| own.allowed == Some(0))?;
    let pods = || {
        running
            .under(status)
            .map(|(set, position)| (set, &set.pods[position]))
    };
    // A drain passes over the pods that belong to their node, and no budget holds a Pending one.
    let (set, pod) = pods().find(|(set, pod)| {
        pod.state <= State::Unready
            && !matches!(set.owner_kind, OwnerKind::DaemonSet | OwnerKind::Kubelet)
    })?;
    let ready = pods().filter(|(_, pod)| pod.state == State::Ready).count();
    (ready > 0 || !status.evicts_unhealthy()).then_some(())?;
    let is_ever_open = status.is_open_when_all_are_ready;
    // A budget that never allows an eviction is reported with its workload.
    (is_ever_open || status.leaves_pods_out || set.owner_kind != OwnerKind::Workload)
        .then_some(())?;

    let failure = served::condition(budget, "DisruptionAllowed")
        .filter(|own| own.text("reason") == Some("SyncFailed"));
    let (cause, remedy) = match &failure {
        Some(failure) => (
            format!(
                "Kubernetes cannot count its pods ({})",
                failure.text("message").unwrap_or_default()
            ),
            "narrow its selector, or make a whole number in `minAvailable` its only limit",
        ),
        None if is_ever_open => (
            format!("{ready} of its {} pods are Ready", status.expected),
            "get the other pods Ready before you drain",
        ),
        None => (
            "it needs every one of its pods".to_owned(),
            "make `maxUnavailable: 1` its only limit, or move the pods by hand",
        ),
    };
    let message = format!(
        "it allows no disruption right now, because {cause}, so the nodes of {} cannot be drained",
        set.reference
    );
    let report = Report::new(budget, Path::new(["spec"]), message).see(
        pod.resource,
        &Path::new(["spec", "nodeName"]),
        "cannot be evicted",
    );
    Some(if status.may_be_lifted && !is_ever_open {
        report
            .advise("see whether its operator lifts it once the node is cordoned")
            .severity(Severity::Info)
    } else {
        report.advise(remedy)
    })
}
