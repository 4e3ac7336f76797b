use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Input, Report};
use crate::chart::Standing;
use crate::inventory::Uninspected;

pub(super) const RULE: Definition = Definition {
    name: "uninspected-chart",
    severity: Severity::Info,
    is_fixable: false,
    summary: "A Helm chart has no map, so its workloads are neither checked nor hardened",
    documentation: "\
A HelmRelease holds only values, and every chart spells those differently.

Make a map with `ha-transform chart-map`, and give it with `--config` or in the input. Or declare
the release `skip`, with a reason.",
    checks: &[Check::Input(uninspected_chart)],
};

fn uninspected_chart<'m>(input: &Input<'_, 'm>) -> Vec<Report<'m>> {
    let report = |resource, message: String, remedy| {
        Report::new(resource, Path::new(["kind"]), message).advise(remedy)
    };
    let unmapped = input
        .inventory
        .releases
        .iter()
        .filter_map(|release| match &release.standing {
            Standing::Unmapped(chart) => Some(report(
                release.resource,
                format!("there is no map of {chart}"),
                "make one with `ha-transform chart-map CHART`",
            )),
            _ => None,
        });
    let others = input
        .uninspected(Uninspected::Chart)
        .filter(|resource| !crate::chart::is_release(*resource));
    let others = others.map(|resource| {
        report(
            resource,
            "only Flux's releases are looked into".into(),
            "pipe `helm template` into `ha-transform check`",
        )
    });
    unmapped
        .chain(others)
        .filter(|report| {
            !report
                .site
                .resource()
                .is_some_and(|resource| input.policy.skips(resource))
        })
        .collect()
}
