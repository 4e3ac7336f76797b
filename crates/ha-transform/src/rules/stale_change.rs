use kustomize_krm::{Location, Path, ResourceRef, Severity, Value};

use super::report::Site;
use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::policy::{Policy, RuleLevel};
use crate::record::Revision;
use crate::report::{Change, FailCriteria, Finding, Purpose, Rule};
use crate::write::StaleFix;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "Something that an earlier run wrote is no longer called for",
    documentation: "\
The policy or the workload has changed since the field was written.

The fix updates the field, or puts back what the author had. Ignoring this rule keeps everything
that was recorded. It is an info where a generated resource only lacks labels of its workload.

The patches that `render --patches` generated are stale once it would write others, and only that
command updates them.",
    checks: &[
        Check::Workload(stale_change),
        Check::Input(of_releases),
        Check::Input(of_custom_resources),
    ],
};

/// What is stale in a release, and is not fixed by this run.
fn of_releases<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = input.inventory.sources.releases().iter().filter_map(|release| {
        let (message, remedy) = match (&release.lost_container, release.against_taking_back()) {
            (_, Some(why)) => (format!("what an earlier run wrote is not taken back, because {why}"), "give its chart, or take the recorded values out by hand"),
            (Some(name), None) => (
                format!("an earlier run's post-renderer patches the container `{name}`, which its chart no longer has, so the API rejects the workload"),
                "run `ha-transform render` with your policy, or with an empty one",
            ),
            (None, None) => return None,
        };
        let site = Site::Placed(Some(release.resource), Box::new(release.place_of(None)));
        Some(Report::on(site, message).advise(remedy))
    });
    reports.collect()
}

/// Recorded fields that a custom resource would no longer be given. A run with no policy keeps them.
fn of_custom_resources<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let reports = input.inventory.sources.outdated().filter_map(|(resource, fields)| {
        let first = fields.first()?;
        let message = format!("an earlier run wrote `{first}`, which its operator may now reject, or which may hide another setting");
        Some(Report::new(resource, first.clone(), message).advise("run `ha-transform render` with your policy, or with an empty one"))
    });
    reports.collect()
}

fn stale_change<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let fields = context
        .written
        .revisions
        .iter()
        .map(|(resource, revision)| {
            let from = revision
                .from
                .as_ref()
                .and_then(Value::as_text)
                .map(|text| format!(" as {text}"));
            let message = format!(
                "an earlier run wrote `{}`{}, which is no longer called for",
                revision.field,
                from.unwrap_or_default()
            );
            let remedy = match revision.to.as_ref().filter(|to| **to != Value::Null) {
                Some(to) => to
                    .as_text()
                    .map_or("rewrite it".to_owned(), |text| format!("set it to {text}")),
                None => "take it out".to_owned(),
            };
            let report = Report::new(*resource, revision.path.clone(), message)
                .fixed_by(vec![revision.change(*resource)], remedy);
            match lowering(context, revision) {
                Some(note) => report.note(note),
                None => report,
            }
        });
    let generated = context.written.stale.iter().map(|&(resource, fix)| {
        let message = format!(
            "an earlier run generated it for {}, and it no longer fits",
            context.workload.resource
        );
        match fix {
            StaleFix::Relabelled => {
                let message = format!(
                    "it lacks labels of {}",
                    context.workload.declaration.written()
                );
                Report::new(resource, Path::new(["metadata", "labels"]), message)
                    .severity(Severity::Info)
            }
            StaleFix::Disowned => {
                let message = "it has the annotations of an earlier run, and `record` is false";
                let field = Path::new(["metadata", "annotations"]);
                return Report::new(resource, field, message)
                    .severity(Severity::Info)
                    .fixed_by(
                        vec![fix.change(resource)],
                        "remove them, which makes what that run wrote your own",
                    );
            }
            StaleFix::Updated | StaleFix::Removed => {
                Report::new(resource, Path::new(["spec"]), message)
            }
        }
        .fixed_by(vec![fix.change(resource)], format!("{fix} it"))
    });
    fields.chain(generated).collect()
}

/// For a file that `render --patches` would change. Only that command fixes it.
pub(crate) fn stale_patches(file: String, purpose: Purpose, policy: &Policy) -> Finding {
    let mut resource = ResourceRef::default();
    (resource.kind, resource.name) = ("Patches".into(), file.clone());
    let is_fix = purpose == Purpose::Transform;
    let (severity, remedy) = if is_fix {
        (Severity::Info, "generate them again")
    } else {
        let severity = policy
            .level(Rule::StaleChange)
            .and_then(RuleLevel::severity)
            .unwrap_or(RULE.severity);
        (
            severity,
            "run `ha-transform render --patches --in-place` on their root",
        )
    };
    let change = Change::Regenerate {
        resource: resource.clone().into(),
    };
    Finding {
        rule: Rule::StaleChange,
        severity,
        message: "an earlier run generated them, and they no longer fit the root or the policy"
            .into(),
        fixable: is_fix,
        remedy: remedy.into(),
        changes: Vec::from_iter(is_fix.then_some(change)),
        notes: Vec::new(),
        resource,
        workload: None,
        field: Path::default(),
        location: Location::new(Some(file), Some(1)),
        related: Vec::new(),
        builds: Vec::new(),
        accepted: false,
        criteria: FailCriteria::new(severity),
    }
}

/// A note for a fix that lowers a count, since applying it stops running pods.
fn lowering(context: &WorkloadContext<'_, '_>, revision: &Revision) -> Option<String> {
    let is_count = context.workload.declaration.is_count(&revision.field);
    let count = |value: &Option<Value>| value.as_ref()?.read::<u32>().ok();
    let from = count(&revision.from).filter(|_| is_count)?;
    match count(&revision.to) {
        Some(to) => (to < from).then(|| format!("this lowers the count from {from} to {to}")),
        None if revision.field.value_path().is_some() => (from > 1).then(|| {
            format!("this takes the count from {from} back to what its other values give")
        }),
        None => (from > 1).then(|| format!("this lowers the count from {from} to its default")),
    }
}

/// For generated patches in a kustomization that has since become the base of another.
pub(crate) fn stranded_patches(file: String, policy: &Policy) -> Finding {
    Finding {
        message: "an earlier run generated them for a root that is now a base, so they are no \
                  longer kept up"
            .into(),
        remedy: "move what is shared to a base of its own, or delete them with their entries"
            .into(),
        ..stale_patches(file, Purpose::Review, policy)
    }
}
