//! The writer for the workloads of a custom resource.

use kustomize_krm::{Error, Value};

use super::{Rewrite, Written, fields, manifest};
use crate::inventory::Workload;
use crate::plan::{Intent, Plan};
use crate::policy::resource_map::FieldPath;
use crate::record::{self, Draft, ManagedField, Recorded, WriteEffect};
use crate::source::{InResource, Outline, open_record, record_selector};

/// `first` is any of the workloads that the plans are for.
pub(super) fn write<'m>(
    first: InResource<'m>,
    plans: &[Plan<'_, 'm>],
) -> Result<Vec<Written<'m>>, Error> {
    if first.is_rendered() {
        return Ok(plans.iter().map(|_| Written::default()).collect());
    }
    let (resource, selector) = (first.holder, record_selector(first.holder));
    let draft = open_record(resource, first.recorded(), &selector);
    let mut draft = draft.map_err(|error| resource.locate(&error))?;
    let authors = draft.value().clone();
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
        add_required(&outline.required, &authors, &mut draft);
        all.push(written);
    }

    keep_required(&resource.value(), &mut draft);

    if plans.iter().all(Plan::is_skipped) && first.recorded() == Recorded::SET_ASIDE {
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
    let loses_record = record::is_in(&value) && plans.iter().any(Plan::disowns);
    if let Some(written) = all
        .first_mut()
        .filter(|_| loses_record || value != resource.value())
    {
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

/// The mapping that holds a required field, unless that is `spec`, which never goes.
fn holder_of(way: &FieldPath) -> Option<ManagedField> {
    Some(ManagedField::Required.at(way.parent())).filter(|own| *own != ManagedField::Required)
}

fn is_filled(field: &ManagedField, resource: &Value) -> bool {
    field.get(resource).is_some_and(|own| !own.is_blank())
}

/// What the schema demands beside the fields that a run has written.
fn add_required(required: &[(FieldPath, Value)], authors: &Value, draft: &mut Draft<'_>) {
    for (way, value) in required {
        let field = ManagedField::Required.at(way.clone());
        let is_due = match holder_of(way) {
            Some(holder) => !is_filled(&holder, authors) && is_filled(&holder, draft.value()),
            None => draft.kept().next().is_some(),
        };
        if is_due && draft.get(&field).is_none_or(|own| *own == Value::Null) {
            draft.set(field, Some(value.clone()));
        }
    }
}

/// Whatever its author has put beside such a field since needs it too.
fn keep_required(before: &Value, draft: &mut Draft<'_>) {
    let is_needed = |field: &&ManagedField| match field {
        ManagedField::At(way, inner) if **inner == ManagedField::Required => {
            holder_of(way).is_some_and(|own| is_filled(&own, draft.value()))
        }
        _ => false,
    };
    let needed: Vec<_> = draft.set_aside().filter(is_needed).cloned().collect();
    for field in needed {
        let value = field.get(before).cloned();
        draft.set(field, value);
    }
}
