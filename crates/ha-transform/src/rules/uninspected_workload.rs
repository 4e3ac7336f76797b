use std::collections::HashMap;

use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report};
use crate::inventory::Uninspected;
use crate::source::Coverage;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A workload is inside a resource that is not inspected",
    documentation: "\
A controller makes the pods from this resource, and no resource map fits it, so the tool can neither
see nor harden them.

Set replicas, topology spread and a PodDisruptionBudget through the resource's own fields, and
declare `role: skip` to say that this is done. Or give its kind a `ResourceMap`.",
    checks: &[Check::Input(uninspected_workload)],
};

fn uninspected_workload<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let coverage: HashMap<_, _> = input.inventory.sources.declaring().collect();
    let reports = input
        .uninspected(Uninspected::Custom)
        .filter(|resource| !input.policy.skips(*resource))
        .map(|resource| {
            let is_rendered = input.inventory.sources.declaration(resource).written() != resource;
            let pods = if is_rendered {
                format!("the pods of its {}", resource.kind())
            } else {
                "its pods".to_owned()
            };
            let remedy = match resource.kind() {
                "Gateway" => "set its replicas, spread and budget through a `parametersRef`, then declare `role: skip`",
                _ => "set its replicas, spread and budget through its own fields and declare `role: skip`, or write a `ResourceMap`",
            };
            let message = format!("a controller makes {pods}, so they are neither checked nor hardened");
            let report = Report::new(resource, Path::new(["kind"]), message).advise(remedy);
            match coverage.get(&resource) {
                Some(Coverage::None(why)) => report.note(*why),
                _ => report,
            }
        });
    reports.collect()
}
