use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "The pods, as the policy leaves them, do not fit on the nodes or in a quota",
    documentation: "\
A Pending pod protects nothing, holds up its budget's drains, and keeps a Flux layer from becoming
ready. It is judged where `cluster.nodes` is given or the input has a ResourceQuota.

The finding names the workload that was left unscheduled, which need not be the cause.
`ha-transform drill` shows how full each node is, and how much comes from added replicas and from
`cluster.requestFloor`.",
    checks: &[Check::Input(over_capacity)],
};

fn over_capacity<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = input
        .capacity
        .unschedulable
        .iter()
        .map(|(resource, cause)| {
            Report::new(*resource, Path::new(["metadata", "name"]), cause).advise(
                "add nodes or quota, lower requests, or cut a count with a `replicas` entry; \
                 `ha-transform drill` shows what takes the room",
            )
        });
    reports.collect()
}
