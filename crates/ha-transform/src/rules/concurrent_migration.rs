use kustomize_krm::Severity;

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::WorkloadKind;
use crate::kube::pod::{self, Container};
use crate::software::{Process, SIGNS};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "Replicas that start together each run a schema migration",
    documentation: "\
An init container or a start command migrates the database with a tool that is not known to take a
lock, such as Django's or Alembic. Two pods that start at once may both apply a step, and one then
fails or leaves the schema half changed.

Run the migration once, in a Job, or wrap it in a lock.",
    checks: &[Check::Workload(concurrent_migration)],
};

fn concurrent_migration<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let workload = context.workload;
    let starts_in_turn = || {
        workload.kind == WorkloadKind::StatefulSet
            && workload.resource.text(&["spec", "podManagementPolicy"]) != Some("Parallel")
    };
    if !context.plan.scale.may_run_several() || starts_in_turn() {
        return Vec::new();
    }
    let lists = [
        ("initContainers", &workload.pod.init_containers),
        ("containers", &workload.pod.containers),
    ];
    let containers = lists.into_iter().flat_map(|(list, containers)| {
        (containers.iter().enumerate()).map(move |(index, container)| (list, index, container))
    });
    let has_words =
        |container: &Container| !container.command.is_empty() || !container.args.is_empty();
    let reports =
        containers
            .filter(|(.., c)| has_words(c))
            .filter_map(|(list, index, container)| {
                let field = pod::spec_path().key(list).index(index);
                let process = context
                    .plan
                    .subject
                    .inventory
                    .process(workload, field, container);
                let migration = migration(&process)?.join(" ");
                let message = format!(
                    "`{}` runs `{migration}` in each pod, and those that start together race",
                    container.name
                );
                Some(
                    context.report(process.field, message).advise(
                        "run it once in a Job, or take a lock around it and ignore this rule",
                    ),
                )
            });
    reports.take(1).collect()
}

fn migration(process: &Process<'_>) -> Option<&'static [String]> {
    let has = |wanted: &String| {
        (process.words.iter()).any(|word| word.text.rsplit('/').next() == Some(wanted))
    };
    let migration = SIGNS
        .migrations
        .iter()
        .find(|words| words.iter().all(has))?;
    (!SIGNS.harmless_migration_flags.iter().any(has)).then_some(migration)
}
