use kustomize_krm::{Path, Resource, Severity};

use super::{Check, Definition, InputContext, Report, WorkloadContext, commands};
use crate::kube::pod::PodSpec;
use crate::kube::{DaemonStrategy, WorkloadKind};
use crate::plan::{Intent, SurgeObstacle, surge_obstacle};
use crate::policy::resource_map::Writable;
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: true,
    summary: "A rollout may wait for ever for a surge pod that cannot start",
    documentation: "\
With `maxUnavailable` at zero, which the default of 25% is up to three replicas, no old pod goes
until a new one is Ready. Host ports, required anti-affinity or a device such as a GPU leave that
pod no place once every node or device is taken, which makes this an info. It is a warning where
the new pod needs a ReadWriteOnce volume that the old one holds, where only the leader is ever
Ready, and on a DaemonSet that surges with a host port.

Set `maxUnavailable: 1`, or use `Recreate` for a volume. It is done for you where `cluster.nodes`
or a ResourceQuota leaves no room for the surge pod, and where raising the count or adding
anti-affinity would cause the fault.",
    checks: &[
        Check::Workload(stuck_rollout),
        Check::Input(surging_daemon_sets),
    ],
};

fn stuck_rollout<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (plan, workload) = (context.plan, context.workload);
    let obstacle = surge_obstacle(&plan.subject, &plan[Part::Spread]);
    let report = |message: String| context.report(Path::new(["spec", "strategy"]), message);
    let no_place = |why: SurgeObstacle| {
        let mut report = report(format!(
            "{why}, so at {} a surge pod may find no place and the rollout never ends",
            plan.scale
        ));
        report
            .notes
            .extend(plan.subject.no_surge_capacity.map(str::to_owned));
        report
    };
    if let ([Intent::FreePods(_)], Some(why)) = (plan[Part::Rollout].intents(), obstacle) {
        return context.report_on(&plan[Part::Rollout], || no_place(why));
    }
    let pods = plan.scale.floor.resolved().filter(|pods| *pods > 0);
    let rolls_itself = workload.kind == WorkloadKind::Deployment && workload.rollout().is_none();
    if !rolls_itself
        || plan
            .rolling()
            .zip(pods)
            .and_then(|(rolling, pods)| rolling.pods_down(pods))
            != Some(0)
    {
        return Vec::new();
    }
    let recreate = |report: Report<'m>| {
        let mut report =
            report.advise("use `Recreate` as its `strategy.type`, with no `rollingUpdate`");
        if workload.declaration.operated().is_none() {
            report = report.note(commands::before_recreate(workload.resource));
        }
        report.severity(Severity::Warning)
    };
    let mut report = match (plan.subject.judgement.leader_only(), obstacle) {
        (Some(software), _) => recreate(report(format!(
            "a new pod of {} is not Ready until the old one goes, and its rollout waits for that \
             first",
            software.name
        ))),
        (_, Some(SurgeObstacle::Volume)) => recreate(report(
            "its rollout starts a new pod first, which on another node waits for ever for the \
             volume that the old one holds"
                .into(),
        )),
        (_, Some(why @ SurgeObstacle::NoCapacity)) => no_place(why)
            .advise("set `maxUnavailable: 1`, or make room for one more pod")
            .severity(Severity::Warning),
        (_, Some(why @ (SurgeObstacle::HostPorts | SurgeObstacle::AntiAffinity))) => {
            match plan.subject.usable_node_count() {
                None => no_place(why).advise(
                    "set `maxUnavailable: 1`, unless there are always more nodes than replicas",
                ),
                Some(nodes) if Some(nodes) > pods => return Vec::new(),
                Some(_) => no_place(why)
                    .advise("set `maxUnavailable: 1`, or add a node")
                    .severity(Severity::Warning),
            }
        }
        // The simulation found a spare device, or the obstacle would be `NoCapacity`.
        (_, Some(SurgeObstacle::Device)) if describes_device(context) => return Vec::new(),
        (_, Some(why @ SurgeObstacle::Device)) => no_place(why)
            .advise("set `maxUnavailable: 1`, unless there is always such a device to spare"),
        (_, Some(SurgeObstacle::AntiAffinityByRevision) | None) => return Vec::new(),
    };
    if !workload.declaration.has_field(Writable::Rollout) {
        report.remedy =
            "leave a place for one more pod, since its operator chooses the strategy".into();
    }
    vec![report]
}

fn describes_device(context: &WorkloadContext<'_, '_>) -> bool {
    let mut nodes = context.plan.subject.all_nodes().iter();
    (context.workload.pod.device())
        .is_some_and(|name| nodes.any(|n| n.allocatable.get(name).is_some()))
}

fn surging_daemon_sets<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let field = ["spec", "updateStrategy", "rollingUpdate", "maxSurge"];
    let is_stuck = |resource: &Resource<'m>| {
        resource.kind() == "DaemonSet"
            && matches!(DaemonStrategy::of(*resource), DaemonStrategy::Surge)
            && resource
                .get(&["spec", "template", "spec"])
                .read::<PodSpec>()
                .is_ok_and(|pod| pod.declares_host_ports())
    };
    let stuck = input
        .inventory
        .uninspected
        .iter()
        .map(|(resource, _)| *resource)
        .filter(is_stuck);
    let message =
        "it starts a new pod beside the old one, which holds the host port, so it never rolls";
    stuck
        .map(|resource| {
            Report::new(resource, Path::new(field), message)
                .advise("set `maxSurge: 0` and `maxUnavailable: 1`")
                .severity(Severity::Warning)
        })
        .collect()
}
