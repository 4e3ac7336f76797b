use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::report::{Basis, Role};
use crate::role::{Evidence, EvidenceKind};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A workload is left below the minimum, because a second copy is not shown to be safe",
    documentation: "\
Two copies of a database, a scheduler or a controller without leader election do harm that is
worse than an outage. The finding gives the strongest evidence, and `explain` gives all of it.

Make a second copy safe as the finding suggests. If the manifests cannot show that it is, declare
`role: service`, or `role: controller` if its copies elect a leader. To leave the count as it is,
declare `role: hold`. `role: singleton` also keeps a rollout from starting a second pod.

It also reports a held workload that an earlier run raised, where no policy is given to take that
back. In a repository that is a warning.",
    checks: &[Check::Workload(held_workload)],
};

const DECLARE: &str = "declare its `role`: service or controller if copies are safe, hold if not";
const HOLD: &str = "declare `role: hold`";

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
    let mut report = report.advise(next_step(context, hold_reason));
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

fn next_step(context: &WorkloadContext<'_, '_>, reason: &Evidence<'_>) -> String {
    let is_harmful = reason.kind == EvidenceKind::Harmful;
    match reason.remedy.as_deref() {
        // No role lifts Flagger's hold.
        Some(remedy) if reason.kind == EvidenceKind::Delegated => {
            format!("{remedy}; then annotate it `ha-transform.dev/ignore: held-workload`")
        }
        Some(remedy) if remedy.contains("`role: hold`") => remedy.to_owned(),
        Some(remedy) if keeps_the_count(remedy) => format!("{HOLD} to {remedy}"),
        // Declaring that copies are safe would raise what is known to go wrong.
        Some(remedy) if is_harmful || reason.source.is_some() => {
            format!("{remedy}, or {HOLD} to leave it as it is")
        }
        Some(remedy) => format!("{remedy}, or {DECLARE}"),
        None if is_harmful && context.plan.subject.can_be_pinned() => {
            "declare `role: singleton` to keep it at one".to_owned()
        }
        None if is_harmful => format!("{HOLD} to leave it as it is"),
        None => DECLARE.to_owned(),
    }
}

/// Where software has no safe second copy, its row in `known.yaml` advises against one.
pub(super) fn keeps_the_count(remedy: &str) -> bool {
    ["keep one replica", "leave the "]
        .iter()
        .any(|start| remedy.starts_with(start))
}
