use kustomize_krm::Severity;

use super::{Check, Definition, InputContext, Report};
use crate::source::helm::Status;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A chart's map may not hold for a release, so only what is safe regardless is done",
    documentation: "\
With a name override, only the chart's own values that need no name or selector are set. With a
version that the map is not known to fit, or with values that are not in the input, nothing is: any
value may mean something else there, or already be set to something that makes a second copy unsafe.

Give the chart itself, with `--fetch` or `--charts`, and put the ConfigMaps and Secrets of
`valuesFrom` in the input.",
    checks: &[Check::Input(untrusted_chart_map)],
};

fn untrusted_chart_map<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let releases = input
        .inventory
        .sources
        .releases()
        .iter()
        .filter(|release| !input.policy.skips(release.resource));
    let reports = releases.filter_map(|release| {
        let (reason, effect) = match &release.status {
            Status::Renamed(reason) => {
                (reason, "it gets no spread, patch or budget that needs them")
            }
            Status::Untrusted(reason) => (reason, "it is left as it is"),
            _ => return None,
        };
        Some(
            Report::new(
                release.resource,
                reason.field.clone(),
                format!("{}, so {effect}", reason.cause),
            )
            .advise(reason.remedy),
        )
    });
    reports.collect()
}
