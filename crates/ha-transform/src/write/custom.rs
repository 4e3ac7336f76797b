//! The writer for the workloads of a custom resource.

use kustomize_krm::{Error, Value};

use super::{Rewrite, Written, fields, manifest};
use crate::inventory::Workload;
use crate::plan::{Intent, Plan};
use crate::record::{Draft, ManagedField, Recorded, WriteEffect};
use crate::report::Role;
use crate::source::{InResource, Outline, record_selector};

/// `first` is any of the workloads that the plans are for.
pub(super) fn write<'m>(
    first: InResource<'m>,
    plans: &[Plan<'_, 'm>],
) -> Result<Vec<Written<'m>>, Error> {
    if first.is_rendered() {
        return Ok(plans.iter().map(|_| Written::default()).collect());
    }
    let (resource, selector) = (first.holder, record_selector(first.holder));
    let draft = Draft::open(resource, first.recorded(), &selector);
    let mut draft = draft.map_err(|error| resource.locate(&error))?;
    let outline_of = |plan: &Plan<'_, 'm>| {
        plan.subject
            .workload
            .declaration
            .operated()
            .unwrap_or(first)
            .outline()
    };

    let mut all = Vec::new();
    for plan in plans {
        let (workload, outline) = (plan.subject.workload, outline_of(plan));
        let (inside, beside): (Vec<_>, Vec<_>) =
            plan.intents().partition(|own| is_inside(own, workload));
        let mut written = manifest::write(plan, beside)?;
        let new = inside
            .into_iter()
            .filter(|own| carry_out(own, workload, outline, &mut draft) == WriteEffect::New);
        written.new.extend(new.cloned());
        add_required(outline, &mut draft);
        all.push(written);
    }

    let is_skipped = |plan: &Plan<'_, '_>| plan.subject.judgement.role == Role::Skip;
    if plans.iter().all(is_skipped) && first.recorded() == Recorded::SET_ASIDE {
        draft.forget();
    }
    for revision in draft.revisions() {
        let owner = plans
            .iter()
            .position(|plan| outline_of(plan).has(&revision.field));
        if let Some(written) = all.get_mut(owner.unwrap_or(0)) {
            written.revisions.push((resource, revision));
        }
    }
    let value = draft.into_value();
    if let Some(written) = all.first_mut().filter(|_| value != resource.value()) {
        written.rewrites.push(Rewrite::Replace(resource, value));
    }
    Ok(all)
}

/// Whether it is for the custom resource, and not for one beside it.
fn is_inside<'m>(intent: &Intent<'m>, workload: &Workload<'m>) -> bool {
    match intent {
        Intent::GenerateBudget(_) => workload.declaration.can_set_budget(),
        Intent::RemoveAutoscaler(_) | Intent::RemoveBudget(_) | Intent::AdmitPeers(_) => false,
        _ => (workload.declaration).also_deploys(fields::edited_resource(intent, workload)),
    }
}

fn carry_out(
    intent: &Intent<'_>,
    workload: &Workload<'_>,
    outline: &Outline,
    draft: &mut Draft<'_>,
) -> WriteEffect {
    let assignments = match intent {
        Intent::GenerateBudget(new) => fields::of_limit(&new.limit),
        _ => fields::assignments(intent, workload, &workload.resource.value()),
    };
    let effects = assignments.into_iter().filter_map(|(field, value)| {
        let field = outline.relocate(field)?;
        let text = value
            .as_ref()
            .and_then(Value::as_text)
            .filter(|_| field.holds_text());
        let value = text.map(Value::from).or(value);
        Some(draft.set(field, value))
    });
    effects.max().unwrap_or(WriteEffect::Repeat)
}

/// What the schema demands beside the fields that a run has written.
fn add_required(outline: &Outline, draft: &mut Draft<'_>) {
    for (way, value) in outline.required.iter().filter(|(way, _)| way.is_lasting()) {
        let [field, around] = [way.clone(), way.parent()].map(|own| ManagedField::Required.at(own));
        let (resource, around) = (draft.value(), around.path_in(draft.value()));
        let is_beside =
            |own: &ManagedField| own.path_in(resource).rebased(&around, &around).is_some();
        if draft.get(&field).is_none_or(|own| *own == Value::Null) && draft.kept().any(is_beside) {
            draft.set(field, Some(value.clone()));
        }
    }
}
