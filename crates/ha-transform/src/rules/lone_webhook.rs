use kustomize_krm::Severity;

use super::held_workload::keeps_the_count;
use super::{Check, Definition, Report, WorkloadContext};
use crate::plan::Decision;
use crate::report::{Basis, Part, Role};
use crate::role::{Evidence, EvidenceKind};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "One pod serves a webhook or API that fails closed",
    documentation: "\
While that pod restarts or its node is drained, the API server rejects every request that the
webhook matches. If it matches pods, the webhook's own pod may be unable to come back.

Where the workload can be scaled, the fix for `too-few-replicas` puts this right. It is an info for
a workload that is held or a singleton, since a second replica may do more harm than the outage.
There are then three ways out:

- Make a second copy safe, as by turning on leader election, and declare the role if need be.
- Set `failurePolicy: Ignore`, if requests may skip the webhook while it is down. An APIService and
  a conversion webhook have no such field.
- Accept the outage, with the annotation `ha-transform.dev/ignore: lone-webhook` on the workload.",
    checks: &[Check::Workload(lone_webhook)],
};

fn lone_webhook<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let is_lone = |floor: Option<u32>| floor == Some(1);
    let Some(extension) = context
        .workload
        .api_extensions
        .iter()
        .find(|extension| extension.fails_closed)
    else {
        return Vec::new();
    };
    let report = || {
        // A map says only that its chart has one, and not what that is called.
        let served = if context
            .workload
            .declaration
            .also_deploys(extension.resource)
            && !context.workload.declaration.shows_whole_pod()
        {
            "a webhook or an API of its chart".to_owned()
        } else {
            extension.resource.to_string()
        };
        let message =
            format!("one pod serves {served}, and requests to the API fail while it is down");
        context
            .report_count(message)
            .see(extension.resource, &extension.field, "fails closed")
    };
    if is_lone(context.plan.scale.floor.resolved()) {
        return vec![with_next_steps(context, report())];
    }
    context.fixed_by_count(is_lone(context.workload.scale().floor.resolved()).then(report))
}

fn with_next_steps<'m>(context: &WorkloadContext<'_, 'm>, report: Report<'m>) -> Report<'m> {
    let judgement = &context.plan.subject.judgement;
    let mut extensions = context.workload.api_extensions.iter();
    // An APIService or a conversion webhook has no `failurePolicy`.
    let can_fail_open = extensions.all(|own| own.webhook.is_some());
    let fail_open = "set `failurePolicy: Ignore` on its webhooks, if requests may skip them";
    let accept = "accept the outage with the annotation `ha-transform.dev/ignore: lone-webhook`";
    let steps = [
        second_replica(context),
        can_fail_open.then(|| fail_open.to_owned()),
        Some(accept.to_owned()),
    ];
    let steps: Vec<_> = steps.into_iter().flatten().collect();
    let mut report = report.advise(steps.join("; or "));
    if matches!(judgement.role, Role::Hold | Role::Singleton) {
        report = report.severity(Severity::Info);
    }
    let why = match (
        judgement.role,
        judgement.hold_reasons().next(),
        &context.plan[Part::Replicas],
    ) {
        (Role::Hold, Some(reason), _) if judgement.basis != Basis::Declared => &*reason.fact,
        (_, _, Decision::Leave(why)) => why,
        (_, _, Decision::Blocked(obstacle)) => &obstacle.cause,
        (_, _, Decision::Change(_)) => return report,
    };
    report.note(format!("it is not raised, because {why}"))
}

/// How it would come to run two pods, if it safely can.
fn second_replica(context: &WorkloadContext<'_, '_>) -> Option<String> {
    let subject = &context.plan.subject;
    let step = match (subject.judgement.role, &context.plan[Part::Replicas]) {
        (Role::Singleton, _) => return None,
        (Role::Hold, _) => {
            return lift_hold(
                subject.judgement.hold_reasons().next(),
                subject.judgement.basis,
            );
        }
        (Role::Quorum, _) => "run three members",
        (_, Decision::Blocked(obstacle)) => &obstacle.remedy,
        _ if subject.settings.exact_replicas().is_some() => {
            "raise the `replicas` that is declared for it to 2"
        }
        _ => "give it a second replica",
    };
    Some(step.to_owned())
}

fn lift_hold(reason: Option<&Evidence<'_>>, basis: Basis) -> Option<String> {
    let declare = "declare `role: service` or `role: controller`";
    match reason.map(|own| (own.kind, own.remedy.as_deref())) {
        Some((_, Some(remedy))) if keeps_the_count(remedy) => None,
        Some((EvidenceKind::Harmful, None)) => None,
        Some((EvidenceKind::Delegated, Some(remedy))) => Some(remedy.to_owned()),
        Some((_, Some(remedy))) if basis == Basis::Declared => {
            Some(format!("{remedy}, and remove `role: hold`"))
        }
        Some((EvidenceKind::Harmful, Some(remedy))) => Some(remedy.to_owned()),
        Some((_, Some(remedy))) => Some(format!("{remedy}; or {declare}, if two copies are safe")),
        Some((_, None)) | None => Some(format!("{declare}, if two copies are safe")),
    }
}
