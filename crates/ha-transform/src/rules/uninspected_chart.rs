use gitops_render::{ChartSource, Unavailable};
use indexmap::IndexMap;
use kustomize_krm::{Path, Severity};

use super::report::Site;
use super::{Check, Definition, InputContext, Report};
use crate::inventory::{Uninspected, names_a_chart};
use crate::source::helm::{Release, Status};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A Helm chart is not at hand and has no map, so its workloads are neither checked nor hardened",
    documentation: "\
A release holds only values, and every chart spells those differently. There is one finding for
each chart, however many releases install it.

Run the command again with `--fetch`, or with `--charts` and a folder that has the chart. Without a
network, make a map with `ha-transform chart-map`. Or declare the release `skip`, with a reason.",
    checks: &[Check::Input(of_releases), Check::Input(of_others)],
};

fn of_releases<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let mut by_chart = IndexMap::<_, (Option<&Unavailable>, Vec<&Release<'m>>)>::new();
    for release in input.inventory.sources.releases() {
        if let (Status::Unmapped(why), false) =
            (&release.status, input.policy.skips(release.resource))
        {
            // Charts that have no name may well be different ones.
            let chart = &release.installation.chart.chart;
            let (_, releases) = by_chart
                .entry((chart, chart.name.is_empty().then_some(release.resource)))
                .or_insert((why.as_ref(), Vec::new()));
            releases.push(release);
        }
    }
    let reports = by_chart.into_values().filter_map(|(why, releases)| {
        let (first, others) = releases.split_first()?;
        let chart = &first.installation.chart;
        let version = Some(&chart.chart.version).filter(|own| !own.is_empty()).map(|own| format!(" at `{own}`"));
        let users = match others.len() {
            0 => "its release is".to_owned(),
            more => format!("its {} releases are", more + 1),
        };
        let message = format!("{chart}{} is not at hand and has no map, so {users} not inspected", version.unwrap_or_default());
        let message = match why {
            Some(own @ (Unavailable::NoHelm | Unavailable::MissingDependency(_))) => format!("{chart} is not rendered, because {own}, so {users} not inspected"),
            _ => message,
        };
        let site = Site::Placed(Some(first.resource), Box::new(first.place_of(None)));
        let mut report = Report::on(site, message).advise(remedy(why, &chart.chart.source));
        report.notes.extend(chart.mapped_source.iter().map(|source| {
            format!("a map exists for the chart of this name from {source}; if yours is a mirror of it, list its URL in the policy's `mirrors`")
        }));
        let name = Path::new(["metadata", "name"]);
        Some(others.iter().fold(report, |report, own| report.see(own.resource, &name, "installs it too")))
    });
    reports.collect()
}

fn remedy(why: Option<&Unavailable>, source: &ChartSource) -> &'static str {
    match (why, source) {
        (Some(Unavailable::NoHelm), _) => "put `helm` on the PATH",
        (_, ChartSource::Unknown) => {
            "give its source too and run `ha-transform check --fetch`, or give `--charts` and a folder that has it"
        }
        _ => {
            "run `ha-transform check --fetch` on the same input, or give `--charts` and a folder that has it"
        }
    }
}

/// Resources that install a chart but are not read as releases, such as an ApplicationSet.
fn of_others<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let is_read = |resource| {
        input
            .inventory
            .sources
            .releases()
            .iter()
            .any(|own| own.resource == resource)
    };
    let sets = input
        .uninspected(Uninspected::Unfollowed)
        .filter(|own| names_a_chart(*own));
    let others = input.uninspected(Uninspected::Chart).chain(sets);
    let reports = others
        .filter(|own| !is_read(*own) && !input.policy.skips(*own))
        .map(|resource| {
            let remedy = match resource.kind() {
                "ApplicationSet" if input.layout.is_none_or(|own| !own.is_of_render) => {
                    "give the repository's folder, and `--fetch`"
                }
                _ => "pipe `helm template` into `ha-transform check`",
            };
            Report::new(resource, Path::new(["kind"]), "its chart is not inspected").advise(remedy)
        });
    reports.collect()
}
