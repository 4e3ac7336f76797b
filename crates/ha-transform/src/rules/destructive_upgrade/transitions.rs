//! End states that are sound, reached by a step that is not.

use kustomize_krm::{Path, Resource, Severity};

use crate::inventory::is_default_class;
use crate::kube::{Count, WorkloadKind};
use crate::plan::Intent;
use crate::report::{Part, Role};
use crate::rules::{InputContext, Report, WorkloadContext, commands};

pub(super) fn transitions<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let Some(live) = context
        .live
        .filter(|_| context.workload.declaration.operated().is_none())
    else {
        return Vec::new();
    };
    let reports = [
        resized_quorum(context, live),
        deleted_claims(context, live),
        dropped_replicas(context, live),
        switch_to_recreate(context, live),
    ];
    reports
        .into_iter()
        .flatten()
        .map(|report| report.severity(Severity::Warning))
        .collect()
}

fn live_count(context: &WorkloadContext<'_, '_>, live: Resource<'_>) -> Option<u32> {
    let count: Count = live.get(&["spec", "replicas"]).read().ok()?;
    context
        .plan
        .subject
        .settings
        .policy
        .resolve(count)
        .resolved()
}

/// The live count and the next, if both are known.
fn resize(context: &WorkloadContext<'_, '_>, live: Resource<'_>) -> Option<(u32, u32)> {
    let was = if live.text(&["spec", "replicas"]).is_some() {
        live_count(context, live)?
    } else {
        // What an autoscaler has made of it is not in the render.
        context.workload.autoscalers.is_empty().then_some(1)?
    };
    Some((was, context.plan.scale.floor.resolved()?))
}

fn deleted_claims<'m>(context: &WorkloadContext<'_, 'm>, live: Resource<'m>) -> Option<Report<'m>> {
    let (was, is) = resize(context, live)?;
    let resource = context.workload.resource;
    let policy = resource.text(&["spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"]);
    let has_claims = !resource.get(&["spec", "volumeClaimTemplates"]).is_blank();
    (is < was && has_claims && policy == Some("Delete")).then(|| {
        context.report_count(format!(
            "it goes from {was} replicas to {is}, and `whenScaled: Delete` deletes the claims of \
             those that go"
        ))
        .see(live, &Path::new(["spec", "replicas"]), "what is live")
        .advise("move their data first, or set `whenScaled: Retain`")
    })
}

fn resized_quorum<'m>(context: &WorkloadContext<'_, 'm>, live: Resource<'m>) -> Option<Report<'m>> {
    let (was, is) = resize(context, live)?;
    let is_quorum = context.plan.subject.judgement.role == Role::Quorum;
    (is_quorum && was > 0 && was.abs_diff(is) > 1).then(|| {
        let message =
            format!("it goes from {was} to {is} members in one step, which can lose the majority");
        let remedy = "change it by one member at a time, and register or remove each as the \
                      software requires";
        context
            .report_count(message)
            .see(live, &Path::new(["spec", "replicas"]), "what is live")
            .advise(remedy)
    })
}

fn dropped_replicas<'m>(
    context: &WorkloadContext<'_, 'm>,
    live: Resource<'m>,
) -> Option<Report<'m>> {
    let is_set = context.workload.replicas.is_some()
        || context
            .plan
            .intents()
            .any(|intent| matches!(intent, Intent::SetReplicas(_)));
    let was = live_count(context, live)
        .filter(|was| !is_set && (*was > 1 || !context.workload.autoscalers.is_empty()))?;
    let command = commands::edit_last_applied(context.workload.resource);
    let report = context.report(
        Path::new(["spec"]),
        "`replicas` is dropped, so applying it resets the count to 1",
    );
    Some(
        report
            .see(
                live,
                &Path::new(["spec", "replicas"]),
                format!("live, it is {was}"),
            )
            .advise(format!("first remove the field there with `{command}`")),
    )
}

fn switch_to_recreate<'m>(
    context: &WorkloadContext<'_, 'm>,
    live: Resource<'m>,
) -> Option<Report<'m>> {
    let plan = context.plan;
    let is_recreate = plan.pin.intents().contains(&Intent::Recreate)
        || (context.workload.strategy.is_recreate() && plan[Part::Rollout].intents().is_empty());
    // An applier removes the fields that it set itself, but nobody owns a default.
    let owns_both = ["maxSurge", "maxUnavailable"].iter().all(|key| {
        live.text(&["spec", "strategy", "rollingUpdate", key])
            .is_some()
    });
    let was_recreate = live.text(&["spec", "strategy", "type"]) == Some("Recreate");
    (context.workload.kind == WorkloadKind::Deployment
        && is_recreate
        && !was_recreate
        && !owns_both)
        .then(|| {
            let message = "it switches to `Recreate`, which server-side apply rejects while the \
                           defaulted `rollingUpdate` is live";
            context
                .report(Path::new(["spec", "strategy", "type"]), message)
                .advise(format!(
                    "run this once beforehand: `{}`",
                    commands::switch_to_recreate(context.workload.resource)
                ))
        })
}

pub(super) fn default_class<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let Some(upgrade) = input.upgrade else {
        return Vec::new();
    };
    let [before, after] = [&upgrade.live, &upgrade.next].map(|render| {
        let classes = render.resources.iter().copied();
        classes
            .filter(|r| r.kind() == "StorageClass" && is_default_class(*r))
            .collect::<Vec<_>>()
    });
    // Of several defaults Kubernetes takes the newest, so one that comes or goes may be the one.
    let changed_or_first = |own: &[Resource<'m>], others: &[Resource<'m>]| {
        let is_changed =
            |class: &&Resource<'_>| others.iter().all(|other| other.name() != class.name());
        own.iter()
            .find(is_changed)
            .or(own.iter().min_by_key(|class| class.name()))
            .copied()
    };
    let (was, is) = (
        changed_or_first(&before, &after),
        changed_or_first(&after, &before),
    );
    let marks = Path::new(["metadata", "annotations"]);
    let report = match (was, is) {
        (Some(was), Some(is)) if was.name() != is.name() => {
            let message = format!(
                "it replaces `{}` as the default, so every new claim that names no class lands on \
                 it",
                was.name()
            );
            Report::new(is, marks.clone(), message).see(was, &marks, "the live default")
        }
        (None, Some(is)) => Report::new(
            is,
            marks,
            "it becomes the default, so every new claim that names no class lands on it",
        ),
        (Some(was), None) => Report::at(
            was.reference(),
            was.location(&marks),
            marks,
            "it stops being the default, so new claims that name no class may stay Pending",
        ),
        _ => return Vec::new(),
    };
    vec![
        report
            .advise("make sure that this is meant, and name the class in claims that must not move")
            .severity(Severity::Warning),
    ]
}
