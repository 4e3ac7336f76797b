use std::collections::BTreeMap;

use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::inventory::Access;
use crate::kube::{WorkloadKind, majority};
use crate::report::Part;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "In a running cluster, one node has all of a workload's Ready pods, or a quorum's majority",
    documentation: "\
A spread constraint is only a preference unless it has `DoNotSchedule`, and nothing moves a pod once it
runs. After a drain or an outage the replicas often share a node, and stay there.

Evict one of them so that it is placed again, and give the workload a topology spread constraint. It is
an info where the pods have no other node to go to.",
    checks: &[Check::Workload(co_located_replicas)],
};

fn co_located_replicas<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (workload, subject) = (context.workload, &context.plan.subject);
    let Some(set) = subject.inventory.running.pods_of(workload.resource) else {
        return Vec::new();
    };
    let mut by_node = BTreeMap::<_, u32>::new();
    set.ready_on()
        .for_each(|node| *by_node.entry(node).or_default() += 1);
    let ready: u32 = by_node.values().sum();
    let Some((node, here)) = by_node
        .into_iter()
        .max_by_key(|(_, pods)| *pods)
        .filter(|(_, pods)| *pods > 1 && set.wanted > 1)
    else {
        return Vec::new();
    };
    let members = workload.scale().floor.resolved().unwrap_or(ready);
    let is_whole = workload.service_mates == 0 && workload.peers.pods == 0;
    let message = if here == ready {
        format!("all {ready} of its Ready pods run on the node `{node}`")
    } else if subject.judgement.votes(workload) && is_whole && ready - here < majority(members) {
        format!(
            "{here} of its {members} members run on the node `{node}`, and its majority goes with that"
        )
    } else {
        return Vec::new();
    };

    let mut there = set.active().iter().filter(|own| own.node == Some(node));
    let pod = there.next().map_or(set.resource, |own| own.resource);
    let report = context
        .report(Path::new(["metadata", "name"]), message)
        .see(pod, &Path::new(["spec", "nodeName"]), "one of them");
    let shares_a_disk = workload
        .volumes
        .iter()
        .any(|own| own.storage.access() == Some(Access::OneNode));
    if subject.usable_node_count() == Some(1) || workload.pod.only_node().is_some() || shares_a_disk
    {
        let report = report.advise("give them a second node that they can run on");
        return vec![report.severity(Severity::Info)];
    }
    let step = match workload.kind {
        WorkloadKind::StatefulSet => "delete one of those pods if its volume can follow it",
        // With `Recreate`, a restart would stop them all.
        _ if workload.strategy.is_recreate() => "delete one of those pods",
        _ => "restart its rollout so that the pods are placed again",
    };
    vec![if context.plan[Part::Spread].intents().is_empty() {
        report.advise(step)
    } else {
        report.advise(format!("give it a topology spread constraint, and {step}"))
    }]
}
