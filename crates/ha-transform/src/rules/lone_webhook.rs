use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "One pod serves a webhook or API that fails closed",
    documentation: "\
While that pod restarts or its node is drained, the API server rejects every request that the
webhook matches. If it matches pods, the webhook's own pod may be unable to come back.

Where the workload can be scaled, the fix for `too-few-replicas` puts this right. Otherwise make
a second copy safe, or set `failurePolicy: Ignore` if the check may be skipped.",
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
        return vec![report().advise("run two copies once that is safe")];
    }
    context.fixed_by_count(is_lone(context.workload.scale().floor.resolved()).then(report))
}
