use gitops_render::{Build, Method, Omission, path};
use kustomize_krm::{Location, Manifests, Path, Severity};

use super::report::Site;
use super::{Check, Definition, InputContext, Report};
use crate::source::helm::Status;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A root or a Flux Kustomization does not build, or a chart does not render",
    documentation: "\
kustomize failed or ran out of time, or the build has a cycle, or a path or link that leaves the
repository. Its workloads are not judged, and none of its files is edited, since nothing shows what
an edit would do to it.

Correct it, or name it in `repository.exclude`. A build may need the remote entries that were left
out, which `--fetch` brings. It is an info for a Component that nothing uses.

A chart that cannot be fetched, or that Helm refuses, takes too long over or renders too much of, has
Helm's message. Its release is left as it is. That is an info where some of its values are not seen.",
    checks: &[Check::Input(failed_build), Check::Input(failed_chart)],
};

fn failed_chart<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let releases = input.inventory.sources.releases().iter();
    let reports = releases
        .filter(|own| !input.policy.skips(own.resource))
        .filter_map(|release| {
            let (Status::Failed(why), installation) = (&release.status, &release.installation)
            else {
                return None;
            };
            let site = Site::Placed(Some(release.resource), Box::new(release.place_of(None)));
            let report = Report::on(
                site,
                format!("{} does not render: {why}", installation.chart),
            );
            let report = report.advise(if release.kept.is_empty() {
                "correct it, or declare the release `skip`"
            } else {
                "correct it, or run `ha-transform render` with a policy, which writes an earlier run's values afresh"
            });
            Some(match release.unseen_values() {
                Some(holder) => report
                    .severity(Severity::Info)
                    .note(format!("it may need values from {holder}")),
                None => report,
            })
        });
    reports.collect()
}

fn failed_build<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let failed = input.builds().filter(|build| hides_resources(build));
    let reports = failed.map(|build| {
        let (folder, failure) = (path::shown(&build.folder), build.failure.as_deref());
        let message = format!("{folder} does not build: {}", failure.unwrap_or_default());
        let report = match (&build.applier, build.kustomization()) {
            (Some(applier), None) => Report::at(
                applier.reference.clone(),
                place(build),
                Path::new(["spec"]),
                message,
            ),
            _ => Report::on_kustomization(place(build), Path::default(), message),
        };
        let lacks_remotes = build
            .left_out
            .iter()
            .any(|own| own.cause == Omission::Remote);
        match build.method {
            Method::Component(_) => {
                (report.severity(Severity::Info)).advise("use the Component in an overlay")
            }
            _ if lacks_remotes => report.advise("give `--fetch`, if it needs its remote entries"),
            _ => report.advise("correct it, or name it in `repository.exclude`"),
        }
    });
    reports.collect()
}

/// A Component that only patches others has nothing to show alone.
pub(super) fn hides_resources(build: &Build) -> bool {
    let is_only_patches =
        matches!(build.method, Method::Component(_)) && build.manifests.is_empty();
    build.failure.is_some() && !is_only_patches
}

/// Its kustomization, or else what has it built.
pub(super) fn place(build: &Build) -> Location {
    let of_applier = || {
        let origin = build.applier.as_ref()?.origin.as_ref()?;
        let manifests = Manifests::parse([origin.file.source()]).ok()?;
        Some(
            manifests
                .resources()
                .nth(origin.index)?
                .location(&Path::new(["spec", "path"])),
        )
    };
    let own = build
        .kustomization()
        .map(|path| Location::new(Some(path.to_owned()), Some(1)));
    own.or_else(of_applier)
        .unwrap_or_else(|| Location::new(Some(path::shown(&build.folder).to_owned()), None))
}
