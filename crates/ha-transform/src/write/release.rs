//! Carries the plans of a resource's releases into wherever each keeps its values.

use std::ptr;

use kustomize_krm::{Error, FieldError, Path, Resource, Source, Value};

use super::values::ValuesWriter;
use super::{Rewrite, StaleFix, Written, manifest};
use crate::plan::{Intent, Plan};
use crate::policy::{APPLIED, SINGLETONS};
use crate::record::{Draft, ManagedField, Recorded, Revision, WriteEffect};
use crate::source::Declaration;
use crate::source::helm::{InRelease, Release, Store, ValuesText};

pub(crate) fn in_release<'m>(plan: &Plan<'_, 'm>) -> Option<InRelease<'m>> {
    match plan.subject.workload.declaration {
        Declaration::HelmValues(own) => Some(own),
        Declaration::Manifest(_) | Declaration::CustomResource(_) => None,
    }
}

/// Whether two plans are for workloads of the same release.
fn share_a_release<'m>(a: &Plan<'_, 'm>, b: &Plan<'_, 'm>) -> bool {
    (in_release(a).zip(in_release(b))).is_some_and(|(a, b)| ptr::eq(a.release, b.release))
}

/// One for each plan. The first has the edit to the resource itself.
pub(super) fn write<'m>(
    resource: Resource<'m>,
    plans: &[Plan<'_, 'm>],
) -> Result<Vec<Written<'m>>, Error> {
    let located = |error: FieldError| resource.locate(&error);
    let releases: Vec<_> = (plans.chunk_by(share_a_release))
        .filter_map(|own| Some((in_release(own.first()?)?.release, own)))
        .collect();
    // An Application's sources share its record.
    let in_resource = || {
        releases
            .iter()
            .filter(|(own, _)| own.installation.store.is_in_resource())
    };
    let recorded = in_resource()
        .next()
        .map_or(Recorded::Keep, |(own, _)| own.recorded);
    let stays = |field: &ManagedField| !in_resource().any(|(own, _)| own.may_take_back(field));
    let mut holder = Store::Release
        .open(resource, recorded, &stays)
        .map_err(located)?;
    let (mut all, mut is_edited) = (Vec::new(), false);
    for &(release, plans) in &releases {
        let store = &release.installation.store;
        if store.is_in_resource() {
            all.extend(carry(release, plans, &mut holder)?);
            is_edited = true;
            continue;
        }
        let mut draft = release.open(release.recorded).map_err(located)?;
        let mut written = carry(release, plans, &mut draft)?;
        // A text is written whole, so its record cannot be taken out later.
        let is_disowned = matches!(store, Store::Text(_)) && (plans.iter()).any(Plan::disowns);
        let revisions = draft.revisions().into_iter().map(|own| of_text(own, plans));
        let revisions: Vec<_> = revisions.flatten().collect();
        if is_disowned || is_given_up(release, plans) {
            draft.forget();
        }
        let (document, Some(first)) = (draft.into_value(), written.first_mut()) else {
            continue;
        };
        first.revisions.extend(revisions);
        match store {
            Store::Text(source) => {
                let old = Store::text_in(source, holder.value());
                let new = ValuesText::new(Source::new(&old), None).write(&document);
                let new = new.map_err(|error| {
                    located(FieldError::new(Path::new(["spec"]), error.message))
                })?;
                is_edited |= new != old;
                let loses_record = is_disowned && old.contains(APPLIED);
                (first.stale).extend(loses_record.then_some((resource, StaleFix::Disowned)));
                holder.set(ManagedField::ValuesText(source.clone()), Some(new.into()));
            }
            Store::File(file) => {
                let text = file.text();
                // This only tests the edit. The file is written once all its readers agree.
                text.write(&document)?;
                first.rewrites.push(Rewrite::Values(
                    resource,
                    file.clone(),
                    [text.read()?, document],
                ));
            }
            Store::Release | Store::Object(_) | Store::Nowhere(_) => {}
        }
        all.extend(written);
    }
    if in_resource().next().is_some()
        && in_resource().all(|(own, plans)| is_given_up(own, plans))
        && !holder.kept().any(stays)
    {
        holder.forget();
    }
    if let Some(first) = all.first_mut().filter(|_| is_edited) {
        first
            .revisions
            .extend(holder.revisions().into_iter().map(|own| (resource, own)));
        first
            .rewrites
            .push(Rewrite::Replace(resource, holder.into_value()));
    }
    Ok(all)
}

fn is_given_up(release: &Release<'_>, plans: &[Plan<'_, '_>]) -> bool {
    release.recorded == Recorded::SET_ASIDE && plans.iter().all(Plan::is_skipped)
}

/// A value in a text has no field in any resource, so it is placed through a workload.
fn of_text<'m>(revision: Revision, plans: &[Plan<'_, 'm>]) -> Option<(Resource<'m>, Revision)> {
    let workloads = || plans.iter().map(|plan| plan.subject.workload);
    let owner = workloads().find(|own| own.declaration.part_of(&revision.field).is_some());
    Some((owner.or(workloads().next())?.resource, revision))
}

/// Writes the plans of one release into the `draft` of its store.
fn carry<'m>(
    release: &Release<'m>,
    plans: &[Plan<'_, 'm>],
    draft: &mut Draft<'_>,
) -> Result<Vec<Written<'m>>, Error> {
    let had_a_patch = draft
        .set_aside()
        .any(|own| *own == ManagedField::PostRenderer);
    let patch_effect = if had_a_patch {
        WriteEffect::Repeat
    } else {
        WriteEffect::New
    };
    let store = &release.installation.store;
    let stated = |draft: &Draft<'_>| {
        store
            .stated(draft.value())
            .map_err(|error| release.resource.locate(&error))
    };
    let (mut all, mut patches, mut singletons) =
        (Vec::new(), Vec::new(), stated(draft)?.singletons);
    let pinned_before = singletons.len();
    for plan in plans {
        let Some(mut writer) = ValuesWriter::new(plan, draft, patch_effect) else {
            continue;
        };
        let name = plan.subject.workload.resource.name();
        let (own, others): (Vec<_>, Vec<_>) =
            plan.intents().partition(|intent| writer.takes(intent));
        let mut written = manifest::write(plan, others)?;
        writer.aim_at(&own);
        for intent in own {
            let effect = match intent {
                Intent::Pin if singletons.iter().all(|own| own != name) => {
                    singletons.push(name.to_owned());
                    WriteEffect::New
                }
                intent => writer.write(intent),
            };
            written
                .new
                .extend((effect == WriteEffect::New).then(|| intent.clone()));
        }
        let (patch, carried) = writer.finish();
        patches.extend(patch);
        written.carried = release.is_rendered().then(|| Box::new(carried));
        all.push(written);
    }
    if !patches.is_empty() {
        let steps = Value::mapping([("patches", patches.into())]);
        draft.set(
            ManagedField::PostRenderer,
            Some(Value::mapping([("kustomize", steps)])),
        );
    }
    if singletons.len() > pinned_before {
        singletons.sort();
        draft.annotate(SINGLETONS, singletons.join(","));
    }
    if let Some(first) = all.first_mut().and_then(|own| own.carried.as_mut()) {
        first.stated = stated(draft)?;
    }
    Ok(all)
}
