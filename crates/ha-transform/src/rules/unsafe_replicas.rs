use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::report::{Basis, Role};
use crate::role::EvidenceKind;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A workload runs several copies that are known to go wrong together",
    documentation: "\
Its leader election is off, its pods share a ReadWriteOnce claim, or its software supports one
copy only. Such copies race, repeat work or never become Ready. An autoscaler's maximum counts.

No count is ever lowered without being asked. Make the copies safe, or declare
`role: singleton`, which sets one replica and removes the autoscaler.",
    checks: &[Check::Workload(unsafe_replicas)],
};

fn unsafe_replicas<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (judgement, scale) = (&context.plan.subject.judgement, &context.plan.scale);
    // Someone who declares a role knows their install better than a table of software does.
    let is_overruled = judgement.basis == Basis::Declared && judgement.role != Role::Hold;
    let mut harms = judgement
        .evidence
        .iter()
        .filter(|evidence| evidence.kind == EvidenceKind::Harmful);
    let harm =
        harms.find(|harm| scale.may_run_several() && !(is_overruled && harm.source.is_some()));
    let report = harm.map(|harm| {
        let pin = if context.plan.subject.can_be_pinned() {
            "declare `role: singleton`, which cuts it to one replica"
        } else {
            "cut it to one replica with no autoscaler, and declare `role: hold`"
        };
        let remedy = harm
            .remedy
            .as_ref()
            .map_or(pin.to_owned(), |remedy| format!("{remedy}, or {pin}"));
        context
            .report_evidence(harm, format!("it runs {scale}, but {}", harm.fact))
            .advise(remedy)
            .see_count(context)
    });
    report.into_iter().collect()
}
