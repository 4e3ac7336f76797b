use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::LoadBalancer;
use crate::kube::{DaemonStrategy, node};
use crate::plan::Intent;
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "A small workload's rollout may take pods down before new ones are Ready",
    documentation: "\
A rollout ignores disruption budgets, so at two replicas `maxUnavailable: 1` leaves no spare.

The fix writes `maxSurge: 1` and `maxUnavailable: 0`, or what `rollout` asks for. It does so
where the workload never exceeds three replicas, or where its rollout could take the last Ready
pod. It is an info where the rollout already comes to no pod down, as the default of 25% does up
to three replicas.

It is an info too where an AWS load balancer has the pods as its targets and no readiness gate
is to be seen: old pods then go before the load balancer sends requests to the new ones.

It is also given, with no fix, for a DaemonSet behind a Service whose `maxUnavailable` covers all its pods.",
    checks: &[
        Check::Input(of_daemon_sets),
        Check::Workload(disruptive_rollout),
        Check::Workload(without_readiness_gate),
    ],
};

fn disruptive_rollout<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    if matches!(context.plan[Part::Rollout].intents(), [Intent::FreePods(_)]) {
        return Vec::new();
    }
    context.report_on(&context.plan[Part::Rollout], || {
        let pods = context.plan.scale.floor.resolved().unwrap_or(1).max(1);
        let message = match context.workload.strategy.rolling() {
            None => "`Recreate` stops every pod before it starts a new one".to_owned(),
            Some(rolling) => match rolling.pods_down(pods) {
                Some(down @ 1..) => format!(
                    "its rollout ({rolling}) may take {} of {pods} pods down",
                    down.min(pods)
                ),
                _ if context.workload.strategy.rolling_update.is_none() => {
                    "its rollout is left to the default of 25%, which takes pods down once it is \
                     scaled to four"
                        .to_owned()
                }
                _ => format!("its rollout ({rolling}) is not the policy's"),
            },
        };
        let report = context.report(Path::new(["spec", "strategy"]), message);
        let down = (context.workload.strategy.rolling()).and_then(|own| own.pods_down(pods));
        let is_named = (context.plan.subject.settings.rollout()).is_some_and(|own| own.is_named());
        if down == Some(0) && !is_named {
            report.severity(Severity::Info)
        } else {
            report
        }
    })
}

fn without_readiness_gate<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    const INJECT: &str = "elbv2.k8s.aws/pod-readiness-gate-inject";
    let (workload, inventory) = (context.workload, context.plan.subject.inventory);
    let Some((LoadBalancer::Aws, router)) = workload.routing.load_balancer else {
        return Vec::new();
    };
    let namespace = inventory.namespace(workload);
    if namespace.and_then(|own| own.text(&["metadata", "labels", INJECT])) == Some("enabled")
        || !workload.pod.readiness_gates.is_empty()
        || context.plan.scale.is_zero()
    {
        return Vec::new();
    }
    let message = "no readiness gate is to be seen, so a rollout may stop old pods before the load \
                   balancer has taken in the new ones";
    let report = context.report(Path::new(["spec", "strategy"]), message);
    let report = report.see(
        router,
        &Path::new(["metadata", "name"]),
        "has pods as its targets",
    );
    let unseen = namespace.map_or(", and include that in the input", |_| "");
    let step = format!("label its Namespace `{INJECT}: enabled`{unseen}");
    vec![report.advise(step).severity(Severity::Info)]
}

fn of_daemon_sets<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    /// Stands for a number of nodes that is not known.
    const MANY: u32 = 1000;
    let inventory = input.inventory;
    let report = |resource| {
        let strategy = DaemonStrategy::of(resource);
        let pod = resource.get(&["spec", "template", "spec"]).read().ok()?;
        let pods = match (
            inventory.running.pods_of(resource),
            inventory.nodes(input.policy),
        ) {
            (Some(set), _) => u32::try_from(set.active().len()).ok()?,
            (None, []) => MANY,
            (None, nodes) => u32::try_from(node::eligible(nodes, &pod).len()).ok()?,
        };
        (pods > 1 && strategy.can_take_every_pod(pods) && !input.policy.skips(resource))
            .then_some(())?;
        let service = inventory.caller_of(resource, &pod)?;
        let field = Path::new(["spec", "updateStrategy", "rollingUpdate", "maxUnavailable"]);
        let report = Report::new(
            resource,
            field,
            format!("its rollout may stop every pod at once, which leaves {service} with none"),
        );
        Some(
            report
                .see(
                    service,
                    &Path::new(["spec", "selector"]),
                    "selects its pods",
                )
                .advise("set `maxUnavailable: 1`, or a share such as 25%"),
        )
    };
    inventory
        .all("apps", "DaemonSet")
        .filter_map(report)
        .collect()
}
