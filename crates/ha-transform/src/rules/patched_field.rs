use std::collections::BTreeMap;

use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::source::WriteBlocker;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A step that is not carried out could change a workload, which is therefore left alone",
    documentation: "\
A release's post-renderers are not applied without its chart, and in a repository remote steps and
plugins never are. Without `kustomize` or `kubectl` on the `PATH`, nor are patches. What such a step sets is
not known, and one that could change the workload's role stops every change.

Give the chart, install kustomize, or pipe in the build that is really deployed.",
    checks: &[Check::Workload(patched_field)],
};

fn patched_field<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let mut by_patcher = BTreeMap::<_, Vec<_>>::new();
    for (part, blocker) in &context.workload.blockers {
        let remedy = match blocker {
            WriteBlocker::InDoubt(_) => "put `kustomize` on the PATH, or pipe the whole build in",
            WriteBlocker::PostRendered => "pipe the patched render in to judge what is deployed",
            _ => continue,
        };
        let parts = by_patcher.entry((blocker.to_string(), remedy)).or_default();
        parts.push(part.name());
    }
    let reports = by_patcher.into_iter().map(|((cause, remedy), parts)| {
        let message = format!("{cause}, so this is left alone: {}", parts.join(", "));
        context
            .report(Path::new(["metadata", "name"]), message)
            .advise(remedy)
    });
    reports.collect()
}
