use std::collections::BTreeMap;

use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report};
use crate::inventory::Access;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "Several workloads mount one ReadWriteOnce claim",
    documentation: "\
Only one node can attach the volume. The workloads run only while the scheduler happens to put
them together, and after a drain one of them may never start.

Move the data to a ReadWriteMany claim, or keep the pods on one node with a required pod affinity.
If they share no files, give each a claim of its own.",
    checks: &[Check::Input(shared_claim)],
};

fn shared_claim<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for workload in input
        .inventory
        .workloads
        .iter()
        .filter(|workload| !workload.scale().is_zero())
    {
        for volume in workload
            .volumes
            .iter()
            .filter(|volume| volume.storage.access() == Some(Access::OneNode))
        {
            if let Some(claim) = volume.claim {
                users
                    .entry(claim)
                    .or_default()
                    .push((workload, &volume.field));
            }
        }
    }
    let reports = users.into_iter().filter_map(|(claim, mut users)| {
        users.dedup_by_key(|(workload, _)| workload.resource);
        users.retain(|(workload, _)| !workload.pod.follows_other_pods());
        let [(first, first_field), (second, second_field), ..] = users[..] else {
            return None;
        };
        let message = format!(
            "both {} and {} mount it, and only one node can attach it",
            first.resource, second.resource
        );
        let report = Report::new(claim, Path::new(["spec", "accessModes"]), message);
        Some(
            report
                .see(first.resource, first_field, "mounts it")
                .see(second.resource, second_field, "mounts it too")
                .advise("use a ReadWriteMany claim or, if they share no files, give each its own"),
        )
    });
    reports.collect()
}
