use gitops_render::{Build, FunctionKind, LeftOut, Omission, path};
use indexmap::{IndexMap, IndexSet};
use kustomize_krm::{Location, Path, Severity};

use super::{Check, Definition, InputContext, Report, failed_build};
use crate::inventory::{Uninspected, names_a_chart};
use crate::policy::{Policy, RuleLevel, runs_us};
use crate::report::{Finding, Purpose, Rule, Unlisted, without_credentials};
use crate::source::Place;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A kustomization or an Application takes in resources that are not in the input",
    documentation: "\
In a repository, remote entries are left out unless `--fetch` is given, and
no plugin or function is run. A Flux Kustomization or an Argo CD Application is followed only if
its source is the repository itself; `repository.sources` says which are. In a pipe none is
followed. What they would bring is neither checked nor hardened.

Give the repository's folder, or pipe the whole build in.

With `--previous` it is given for a build that fails in that checkout, whose upgrade is then not judged.

With `--live` it is given for each kind that could not be listed, as a warning unless that kind only helps to tell a
workload's role. The rules that would miss it are silent.",
    checks: &[
        Check::Input(left_out),
        Check::Input(functions),
        Check::Input(unfollowed),
        Check::Input(unlisted),
    ],
};

const MOST_NAMED: usize = 3;

/// For a build that fails in the checkout of `--previous`. A warning would stop the change that mends it.
pub(crate) fn unjudged_upgrade(build: &Build, failure: &str, policy: &Policy) -> Option<Finding> {
    let folder = path::shown(&build.folder);
    let message =
        format!("{folder} does not build in the previous checkout, so its upgrade is not judged");
    let mut report = Report::on_kustomization(failed_build::place(build), Path::default(), message)
        .advise("compare it with what is deployed, as by `kubectl diff`")
        .note(failure);
    report.level = policy.level(Rule::UnseenResources);
    (report.level != Some(RuleLevel::Ignore))
        .then(|| report.placed_by(Place::in_manifest, Rule::UnseenResources, Purpose::Review))
}

/// Once for each kustomization and cause.
fn left_out<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let mut grouped = IndexMap::<_, (&LeftOut, IndexSet<_>)>::new();
    for own in input.builds().flat_map(|build| &build.left_out) {
        let key = (&own.place.file, own.cause);
        let (_, entries) = grouped.entry(key).or_insert((own, IndexSet::new()));
        entries.insert(without_credentials(&own.entry));
    }
    let reports = grouped.into_values().map(|(first, entries)| {
        let mut named: Vec<_> = entries
            .iter()
            .take(MOST_NAMED)
            .map(|own| format!("`{own}`"))
            .collect();
        named.extend(
            (entries.len() > MOST_NAMED).then(|| format!("{} more", entries.len() - MOST_NAMED)),
        );
        let (named, is) = (
            named.join(", "),
            if entries.len() == 1 { "is" } else { "are" },
        );
        let (what, remedy) = match first.cause {
            Omission::Remote => (
                "remote",
                "give `--fetch`, or copy the files into the repository",
            ),
            Omission::Chart => (
                "for Helm to render",
                "pipe `kustomize build --enable-helm` in",
            ),
            _ => (
                "not a file of manifests in the repository",
                "pipe the build in",
            ),
        };
        let message = format!("{named} {is} {what}, and {is} not seen");
        Report::on_kustomization(first.place.clone(), Path::new(["resources"]), message)
            .advise(remedy)
    });
    reports.collect()
}

fn functions<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let all = input
        .builds()
        .flat_map(|build| build.functions.iter().map(move |own| (build, own)));
    let reports = all.filter_map(|(build, function)| {
        let (message, remedy) = match (runs_us(function), function.kind) {
            (true, _) if build.is_by_flux() => (
                "Flux runs no functions, and refuses a build that lists one",
                "take it out of the kustomization, and run `ha-transform render --patches`",
            ),
            (true, _) | (false, FunctionKind::Validator) => return None,
            (false, _) => (
                "this plugin is not run, so what it does is not seen",
                "pipe the build in",
            ),
        };
        let place = function
            .origin
            .file
            .place_of(&format!("kind: {}", function.reference.kind));
        Some(
            Report::at(
                function.reference.clone(),
                place,
                Path::new(["kind"]),
                message,
            )
            .advise(remedy),
        )
    });
    reports.collect()
}

fn unfollowed<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = input
        .uninspected(Uninspected::Unfollowed)
        .filter(|resource| !names_a_chart(*resource) && !input.policy.skips(*resource))
        .map(|resource| {
            let unfollowed = input.layout.and_then(|layout| layout.unfollowed);
            let (message, remedy) = match unfollowed.and_then(|all| all.get(&resource.reference())) {
                Some(why) => (
                    format!("{why}, so what it deploys is not inspected"),
                    "name its source in `repository.sources` if that is this repository, or pipe its build in",
                ),
                None => (
                    "what it deploys is not in the input, and is not inspected".to_owned(),
                    "give the repository's folder, or pipe its build in",
                ),
            };
            Report::new(resource, Path::new(["kind"]), message).advise(remedy)
        });
    reports.collect()
}

fn unlisted<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = input
        .inventory
        .unlisted
        .iter()
        .map(|own @ Unlisted { kind, cause }| {
            let message = "they could not be listed, and what depends on them is not checked";
            let report = Report::at(
                own.reference(),
                Location::default(),
                Path::default(),
                message,
            );
            let report = report
                .advise(format!(
                    "use an account that may list `{kind}` in all namespaces"
                ))
                .note(cause);
            if kind.only_tells_roles() {
                report
            } else {
                report.severity(Severity::Warning)
            }
        });
    reports.collect()
}
