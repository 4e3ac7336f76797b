use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::report::{Basis, Role};
use crate::role::EvidenceKind;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A workload is left below the minimum, because a second copy is not shown to be safe",
    documentation: "\
Two copies of a database, a scheduler or a controller without leader election do harm that is
worse than an outage. The finding gives the strongest evidence, and `explain` gives all of it.

Make a second copy safe as the finding suggests, or declare the role: `service` or `controller`
to scale the workload, `singleton` to pin it, `hold` or `skip` to leave it be.

It also reports a held workload that an earlier run raised, where no policy is given to take that
back. In a repository that is a warning.",
    checks: &[Check::Workload(held_workload)],
};

const DECLARE: &str =
    "declare its `role`: service or controller if copies are safe, singleton if not";

fn held_workload<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (subject, scale) = (&context.plan.subject, &context.plan.scale);
    let is_held =
        subject.judgement.role == Role::Hold && subject.judgement.basis != Basis::Declared;
    let Some(hold_reason) = subject
        .judgement
        .hold_reasons()
        .next()
        .filter(|_| is_held && !scale.is_zero())
    else {
        return Vec::new();
    };
    let minimum = subject.settings.min_replicas();
    let is_short = scale
        .floor
        .resolved()
        .is_some_and(|floor| context.workload.members(floor) < minimum.value);
    let is_overruled = match subject.settings.exact_replicas() {
        Some(exact) => *exact != scale.floor,
        None => is_short && minimum.is_named(),
    };
    let is_delegated = hold_reason.kind == EvidenceKind::Delegated;
    if context.workload.keeps_count() && scale.may_run_several() && !is_short && !is_delegated {
        let message = format!(
            "an earlier run raised it to {scale}, though {}",
            hold_reason.fact
        );
        let report = context
            .report_evidence(hold_reason, message)
            .advise("give a policy, which takes the raise back unless it declares the `role`");
        // In a pipe, the policy that declared it is more often just not given.
        let is_built = context.workload.declaration.written().origin().is_some();
        return vec![if is_built {
            report.severity(Severity::Warning)
        } else {
            report
        }];
    }
    if !is_short && !is_overruled && !is_delegated {
        return Vec::new();
    }
    let report = context.report_evidence(
        hold_reason,
        format!("it is left at {scale}, because {}", hold_reason.fact),
    );
    let mut report = report.advise(match &hold_reason.remedy {
        Some(remedy) if is_delegated || hold_reason.source.is_some() => remedy.clone(),
        Some(remedy) => format!("{remedy}, or {DECLARE}"),
        None if hold_reason.kind == EvidenceKind::Harmful => {
            "declare it a `singleton` to keep it at one".to_owned()
        }
        None => DECLARE.to_owned(),
    });
    let is_guarded = context
        .workload
        .declaration
        .operated()
        .is_some_and(|own| own.outline().is_guarded());
    if is_guarded && hold_reason.source.is_none() {
        report = report.note(format!(
            "an entry for it must give `kind: {}`",
            context.workload.resource.kind()
        ));
    }
    let note = "the count that is declared for it is not applied: only a role lifts a hold";
    vec![if is_overruled {
        report.severity(Severity::Warning).note(note)
    } else {
        report
    }]
}
