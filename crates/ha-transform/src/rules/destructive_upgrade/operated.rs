//! What a change to a custom resource does to the data that its operator keeps.

use kustomize_krm::{Path, Resource, Severity};

use crate::kube::{Count, Quantity};
use crate::policy::resource_map::SecondCopy;
use crate::rules::{InputContext, Report, WorkloadContext};
use crate::source::Outline;

fn has_data(outline: &Outline) -> bool {
    !outline.claims.is_empty() || outline.copy() == Some(SecondCopy::Voter)
}

/// What goes with a custom resource that is deleted.
pub(super) fn loss(resource: Resource<'_>, input: &InputContext<'_, '_>) -> Option<String> {
    let outlines = input.inventory.sources.outlines_of(resource)?;
    let loss = "with all its members and, unless its operator keeps their claims, their data";
    outlines.iter().any(has_data).then(|| loss.to_owned())
}

pub(super) fn dropped_sets<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let (sources, mut reports) = (input.inventory.sources, Vec::new());
    let pairs = input.upgrade.into_iter().flat_map(|upgrade| {
        let next = upgrade.next.resources.iter();
        next.filter_map(|&new| {
            Some((
                new,
                sources.outlines_of(new)?,
                upgrade.live.counterpart(new)?,
            ))
        })
    });
    for (new, staying, old) in pairs {
        let all = sources.outlines_of(old).unwrap_or_default();
        let gone = all
            .iter()
            .filter(|own| has_data(own) && staying.iter().all(|other| other.name != own.name));
        reports.extend(gone.map(|own| {
            let name = own.name.as_deref().unwrap_or(old.name());
            Report::new(
                new,
                Path::new(["spec"]),
                format!("it no longer has `{name}`, so those members go, and their data with them"),
            )
            .see(old, &own.count_path(), "what is live")
            .advise("make sure that the other members have that data, or room to take it over")
            .severity(Severity::Warning)
        }));
    }
    reports
}

pub(super) fn shrinking<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let Some((live, operated)) = context.live.zip(context.workload.declaration.operated()) else {
        return Vec::new();
    };
    let (is, sources) = (operated.outline(), context.plan.subject.inventory.sources);
    let all = sources.outlines_of(live).unwrap_or_default();
    let Some(was) = all.iter().find(|own| own.name == is.name) else {
        return Vec::new();
    };
    let count =
        resize(context, was).map(|report| report.see(live, &was.count_path(), "what is live"));
    let claims = was.claims.iter().filter_map(|old| {
        let new = is.claims.iter().find(|own| own.name == old.name);
        let [old_size, new_size] = [Some(old), new].map(|own| Quantity::parse(&own?.size));
        let (field, before, change) = match new {
            // An operator's default claim has been written out.
            None if is.claims.len() >= was.claims.len() => return None,
            None => (
                &old.size_path,
                &old.size_path,
                "loses a claim, and the data in it".to_owned(),
            ),
            Some(new) if new_size.is_some() && new_size < old_size => (
                &new.size_path,
                &old.size_path,
                format!(
                    "shrinks a claim from {} to {}, which no volume can do",
                    old.size, new.size
                ),
            ),
            Some(new) if new.class != old.class && new.class.is_some() && old.class.is_some() => (
                &new.class_path,
                &old.class_path,
                "gives a claim another class, which its volume cannot change".to_owned(),
            ),
            Some(_) => return None,
        };
        let report = Report::new(operated.holder, field.clone(), format!("it {change}"));
        Some(
            report
                .see(live, before, "what is live")
                .advise("keep the live value, or move the data to new members"),
        )
    });
    (count.into_iter().chain(claims))
        .map(|report| report.severity(Severity::Warning))
        .collect()
}

fn resize<'m>(context: &WorkloadContext<'_, 'm>, live: &Outline) -> Option<Report<'m>> {
    let policy = context.plan.subject.settings.policy;
    let was = live
        .count()
        .map(|own| policy.resolve(own))
        .as_ref()
        .and_then(Count::resolved)?;
    let is = context.plan.scale.floor.resolved()?;
    (is < was && has_data(live)).then_some(())?;
    let harm = if live.copy() == Some(SecondCopy::Voter) {
        "which its operator may refuse, and which can lose the majority"
    } else {
        "and the data of those that go may go with them"
    };
    let report = context.report_count(format!("it goes from {was} members to {is}, {harm}"));
    Some(report.advise("keep the count, or lower it as its operator's documentation says"))
}
