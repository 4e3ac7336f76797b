use std::collections::HashSet;

use kustomize_krm::{Path, Resource, Severity, Value};

use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::{StorageIndex, Workload};
use crate::kube::Scale;
use crate::report::Role;
use crate::role;
use crate::source::InResource;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A claim's data lies on one node's own disk",
    documentation: "\
Its pod can never move, so a drain leaves it Pending and a lost node loses the data. The claim
may name such a class, get it as the default, or be bound to a `local` or `hostPath` volume. A
quorum of three or more, whose members each hold a copy, is fine there, and so are two or more
replicas of a database that an operator runs.

Move the data to a class whose volumes can follow a pod; the finding names one if the input has
it. No claim and no default class is ever changed for you.",
    checks: &[Check::Input(claims), Check::Workload(claim_templates)],
};

fn claims<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let (inventory, storage) = (input.inventory, &input.inventory.storage);
    // Where each member is a workload, it names its claim instead of having a template.
    let members = inventory.workloads.iter().filter(|workload| {
        let settings = || workload.settings(input.policy);
        workload.service_mates > 0
            && is_replicated(
                workload,
                role::judge(workload, inventory, &settings()).role,
                &workload.scale(),
            )
    });
    let replicated: HashSet<_> = members
        .flat_map(|member| member.volumes.iter().filter_map(|volume| volume.claim))
        .collect();
    storage
        .claims
        .iter()
        .filter(|claim| !replicated.contains(claim))
        .filter_map(|&claim| report(storage, claim, Path::default(), &claim.value()))
        .collect()
}

fn is_replicated(workload: &Workload<'_>, role: Role, scale: &Scale) -> bool {
    let own = scale.floor.resolved().unwrap_or(0);
    let members = workload.members(own).saturating_add(workload.service_mates);
    match role {
        Role::Quorum => members >= 3,
        _ => {
            members >= 2
                && workload
                    .declaration
                    .operated()
                    .is_some_and(InResource::replicates_data)
        }
    }
}

fn claim_templates<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    if is_replicated(
        context.workload,
        context.plan.subject.judgement.role,
        &context.plan.scale,
    ) {
        return Vec::new();
    }
    let (storage, resource, keys) = (
        &context.plan.subject.inventory.storage,
        context.workload.resource,
        ["spec", "volumeClaimTemplates"],
    );
    let templates = resource.get(&keys);
    let templates = templates.items().iter().enumerate();
    templates
        .filter_map(|(index, template)| {
            report(storage, resource, Path::new(keys).index(index), template)
        })
        .map(|mut report| {
            if context
                .workload
                .declaration
                .operated()
                .is_some_and(InResource::replicates_data)
            {
                report
                    .remedy
                    .push_str(", or run enough members to hold each other's data");
            }
            report
        })
        .collect()
}

fn report<'m>(
    storage: &StorageIndex<'m>,
    resource: Resource<'m>,
    field: Path,
    claim: &Value,
) -> Option<Report<'m>> {
    let local = storage.node_local(claim)?;
    let message = format!(
        "{} keeps its data on one node's disk, so its pod can never leave that node",
        local.source
    );
    let mut report = Report::new(resource, field.key("spec").key("storageClassName"), message);
    if let Some((source, field)) = &local.shown_by {
        report = report.see(*source, field, "node-local");
    }
    Some(report.advise(match storage.better_class() {
        Some(class) => format!("move the data to a claim of the class `{}`", class.name()),
        None => "move the data to a class whose volumes can follow a pod".to_owned(),
    }))
}
