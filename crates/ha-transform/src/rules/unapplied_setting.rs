use kustomize_krm::{Path, Severity};

use super::report::Site;
use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::plan::Decision;
use crate::policy::DeclaredRole;
use crate::report::{Basis, Part, Role};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A role or count that is declared for a workload has no effect",
    documentation: "\
A declared count never overrides zero, an autoscaler's maximum, a hold or a singleton. A singleton
that an earlier run pinned stays pinned until its `ha-transform.dev/role` annotation is removed. Helm
hooks, encrypted documents and workloads that a controller owns are never changed.

It is also given for a release's value that looks like a count, a budget, a spread or a strategy,
and changes nothing in its chart. With only the chart's map, that is known of counts alone.",
    checks: &[
        Check::Workload(unapplied_setting),
        Check::Input(dead_values),
    ],
};

fn unapplied_setting<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (plan, workload) = (context.plan, context.workload);
    let (settings, role) = (&plan.subject.settings, plan.subject.judgement.role);
    let is_scaled = matches!(
        settings.role(),
        DeclaredRole::Service | DeclaredRole::Controller
    );
    let is_held_by_choice = role == Role::Hold && plan.subject.judgement.basis == Basis::Declared;
    let count = settings
        .exact_replicas()
        .filter(|exact| exact.to_string() != plan.scale.floor.to_string());
    let report = match (workload.off_limits, count, &plan[Part::Replicas]) {
        (Some(why), ..)
            if is_scaled || count.is_some() || settings.role() == DeclaredRole::Singleton =>
        {
            let report = context.report(
                Path::default(),
                format!("what is declared for it is not applied, because {why}"),
            );
            report
                .advise(
                    "remove what is declared, and make the change in whatever creates the workload",
                )
                .severity(Severity::Info)
        }
        _ if workload.is_pinned() && is_scaled => {
            let report = context.report(
                Path::new(["metadata", "annotations"]),
                "an earlier run pinned it as a singleton, and it stays so",
            );
            report.advise("remove its `ha-transform.dev/role` annotation to unpin it")
        }
        (_, Some(count), _)
            if is_held_by_choice && !settings.ignores(super::Rule::OverriddenReplicas) =>
        {
            let report = context.report_count(format!(
                "the count of {count} that is declared for it is not applied, because `role: hold` leaves it at {}",
                plan.scale
            ));
            report.advise("remove the count, or change the workload itself")
        }
        // Other rules speak for an inferred hold, a skip and a count that cannot be set at all.
        _ if matches!(role, Role::Hold | Role::Skip) => return Vec::new(),
        (_, Some(count), Decision::Leave(why))
            if !settings.ignores(super::Rule::OverriddenReplicas) =>
        {
            let report = context.report_count(format!(
                "the count of {count} that is declared for it is not applied, because {why}"
            ));
            report.advise("remove the count, or change the workload itself")
        }
        (_, Some(count), Decision::Change(_)) => {
            let report = context.report_count(format!(
                "{count} is declared for it, but its autoscaler's ceiling is {}",
                plan.scale.ceiling
            ));
            report.advise(format!("raise the autoscaler's maximum to {count}"))
        }
        _ => return Vec::new(),
    };
    vec![report]
}

fn dead_values<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let releases = input.inventory.sources.releases().iter();
    let releases = releases.filter(|own| !input.policy.skips(own.resource));
    let all =
        releases.flat_map(|release| release.dead_values.iter().map(move |own| (release, own)));
    let reports = all.map(|(release, dead)| {
        let instead: Vec<_> = dead.instead.iter().map(|own| format!("`{own}`")).collect();
        let site = Site::Placed(
            Some(release.resource),
            Box::new(release.place_of(Some(&dead.value))),
        );
        Report::on(site, format!("`{}` does nothing in this chart", dead.value)).advise(
            match instead[..] {
                [] => "remove it".to_owned(),
                _ => format!("remove it, or use {}", instead.join(" or ")),
            },
        )
    });
    reports.collect()
}
