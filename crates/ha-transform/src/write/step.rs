//! The rewrites of a rendered resource as single steps, which can be taken in the file that it came
//! from and then looked for in the next render.

use std::collections::BTreeSet;

use kustomize_krm::{Resource, Value};

use super::{Rewrite, Written};
use crate::plan::Plan;
use crate::policy::{GENERATED_FOR, SINGLETONS};
use crate::record::{self, ArgoSource, ManagedField};
use crate::report::{Part, Role};
use crate::source::Instance;
use crate::source::helm::ValuesFile;

/// `R` names a rendered resource.
#[derive(Clone, Debug)]
pub(crate) struct Step<R> {
    /// The one that it changes, or adds another beside.
    pub(crate) resource: R,
    /// The one that declares the workload which it is for.
    pub(crate) workload: R,
    pub(crate) action: Action,
    /// The parts that must be left out for this step not to be wanted.
    pub(crate) owners: Vec<(Instance, Part)>,
    /// Whether it only undoes an earlier run for a workload that is now skipped.
    pub(crate) gives_up: bool,
    /// Whether an earlier run wrote anything for one of its parts.
    pub(crate) revises: bool,
    /// Whether what it writes is the author's at once, with no record.
    pub(crate) disowns: bool,
    /// The file that it is taken in, if that holds the values of the resource's release.
    pub(crate) values_file: Option<ValuesFile>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// `None` removes the field.
    Set(ManagedField, Option<Value>),
    /// With what then stands there.
    TakeBack(ManagedField, Option<Value>),
    /// Drops what is left of the record.
    Forget,
    /// The new list of a release's singletons.
    MarkSingletons(String),
    Remove,
    /// A generated resource, beside its workload.
    Add(Value),
    Regenerate(Value),
}

/// What of a resource a step is about. Two steps for one slot are rivals.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slot {
    Whole,
    Field(ManagedField),
    Record,
    Singletons,
    /// By its kind and its owner's mark.
    Beside(String, String),
}

impl Action {
    pub(crate) fn slot(&self) -> Slot {
        match self {
            Self::Set(field, _) | Self::TakeBack(field, _) => Slot::Field(field.clone()),
            Self::Forget => Slot::Record,
            Self::MarkSingletons(_) => Slot::Singletons,
            Self::Remove | Self::Regenerate(_) => Slot::Whole,
            Self::Add(new) => {
                let [kind, mark] = [new.text("kind"), annotation(new, GENERATED_FOR)];
                Slot::Beside(
                    kind.unwrap_or_default().into(),
                    mark.unwrap_or_default().into(),
                )
            }
        }
    }
}

impl<R> Step<R> {
    pub(crate) fn map<S>(self, name: impl Fn(R) -> Option<S>) -> Option<Step<S>> {
        Some(Step {
            resource: name(self.resource)?,
            workload: name(self.workload)?,
            action: self.action,
            owners: self.owners,
            gives_up: self.gives_up,
            revises: self.revises,
            disowns: self.disowns,
            values_file: self.values_file,
        })
    }

    /// A generated resource as it is to come out of its build.
    pub(crate) fn finished(&self, generated: &Value) -> Value {
        if self.disowns {
            record::disowned(generated.clone())
        } else {
            generated.clone()
        }
    }

    /// The first of its parts.
    pub(crate) fn part(&self) -> Option<Part> {
        self.owners.iter().map(|(_, part)| *part).min()
    }
}

/// Takes the plans of the workloads that one resource declares, and what was written for each.
pub(crate) fn of<'m>(plans: &[Plan<'_, 'm>], all: &[Written<'m>]) -> Vec<Step<Resource<'m>>> {
    let gives_up = plans.iter().all(Plan::is_skipped);
    let disowns = (plans.iter()).any(Plan::disowns);
    let actions = |old: &Value, new: &Value| {
        let mut own = if gives_up {
            giving_up(old, new)
        } else {
            differences(old, new)
        };
        // Any other step takes the record along.
        own.extend((disowns && own.is_empty() && record::is_in(old)).then_some(Action::Forget));
        own.into_iter().chain(new_texts(old, new)).collect()
    };
    let mut steps = Vec::new();
    for (plan, written) in plans.iter().zip(all) {
        let declaration = plan.subject.workload.declaration;
        for rewrite in &written.rewrites {
            let (resource, actions) = match rewrite {
                Rewrite::Remove(resource) => (*resource, vec![Action::Remove]),
                Rewrite::AddBeside(resource, new) => (*resource, vec![Action::Add(new.clone())]),
                Rewrite::Replace(resource, new)
                    if annotation(new, GENERATED_FOR).is_some() && is_generated(new) =>
                {
                    (*resource, vec![Action::Regenerate(new.clone())])
                }
                Rewrite::Replace(resource, new) => (*resource, actions(&resource.value(), new)),
                Rewrite::Values(resource, _, [old, new]) => (*resource, actions(old, new)),
            };
            let (values_file, recorded) = match rewrite {
                Rewrite::Values(_, file, [old, _]) => (Some(file), record::fields_of(old)),
                _ if declaration.release_name().is_some() => {
                    (None, record::fields_of(&declaration.written().value()))
                }
                _ => (None, BTreeSet::new()),
            };
            let earlier: Vec<_> = recorded
                .iter()
                .flat_map(|own| owners_of_field(own, plans))
                .collect();
            steps.extend(actions.into_iter().map(|action| {
                let owners = owners(&action, resource, plan, plans);
                let has_own_record = matches!(
                    action,
                    Action::Set(ManagedField::ValuesText(_), _)
                        | Action::Regenerate(_)
                        | Action::Remove
                );
                Step {
                    revises: has_own_record || owners.iter().any(|own| earlier.contains(own)),
                    owners,
                    resource,
                    workload: declaration.written(),
                    action,
                    gives_up,
                    disowns,
                    values_file: values_file.cloned(),
                }
            }));
        }
    }
    steps
}

fn annotation<'v>(resource: &'v Value, key: &str) -> Option<&'v str> {
    resource.at(["metadata", "annotations", key])?.as_text()
}

fn is_generated(resource: &Value) -> bool {
    let fields = record::fields_of(resource);
    fields.contains(&ManagedField::BudgetSpec) || fields.contains(&ManagedField::PeerSpec)
}

/// A run changes nothing that neither record lists.
fn differences(old: &Value, new: &Value) -> Vec<Action> {
    let written = record::fields_of(new);
    let mut fields = Vec::from_iter(&record::fields_of(old) | &written);
    fields.retain(|field| field.get(old) != field.get(new));
    fields.sort_by_cached_key(|field| field.position(new));
    let actions = fields.into_iter().map(|field| {
        let value = field.get(new).cloned();
        if written.contains(&field) {
            Action::Set(field, value)
        } else {
            Action::TakeBack(field, value)
        }
    });
    let singletons =
        annotation(new, SINGLETONS).filter(|new| Some(*new) != annotation(old, SINGLETONS));
    actions
        .chain(singletons.map(|all| Action::MarkSingletons(all.to_owned())))
        .collect()
}

/// An Application's `values` are in no record of its own.
fn new_texts(old: &Value, new: &Value) -> impl Iterator<Item = Action> {
    let texts = ArgoSource::all_of(new).map(ManagedField::ValuesText);
    texts.filter(|own| own.get(old) != own.get(new)).map(|own| {
        let text = own.get(new).cloned();
        Action::Set(own, text)
    })
}

/// Even a field that the build sets anew is taken out of the file.
fn giving_up(old: &Value, new: &Value) -> Vec<Action> {
    let staying = record::fields_of(new);
    let mut going = &record::fields_of(old) - &staying;
    let forget = (staying.is_empty() && !going.is_empty()).then_some(Action::Forget);
    // In a custom resource, these stay where its author's own fields need them.
    let may_be_needed = |own: &ManagedField| {
        matches!(own, ManagedField::At(..)) && own.part().is_none_or(|part| part == Part::Budget)
    };
    going.retain(|own| !may_be_needed(own) || own.get(old) != own.get(new));
    let take_back = |field: ManagedField| {
        let value = field.get(new).cloned();
        Action::TakeBack(field, value)
    };
    going.into_iter().map(take_back).chain(forget).collect()
}

fn all_with(parts: &[Part], plans: &[Plan<'_, '_>]) -> Vec<(Instance, Part)> {
    let each = plans
        .iter()
        .map(|plan| plan.subject.workload.declaration.instance());
    each.flat_map(|own| parts.iter().map(move |part| (own.clone(), *part)))
        .collect()
}

/// What is written in a release may be for any of its workloads.
fn owners_of_field(field: &ManagedField, plans: &[Plan<'_, '_>]) -> Vec<(Instance, Part)> {
    let declarations = plans.iter().map(|plan| plan.subject.workload.declaration);
    let known = declarations.filter_map(|own| Some((own.instance(), own.part_of(field)?)));
    Some(known.collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| all_with(&Part::ALL, plans))
}

fn owners<'m>(
    action: &Action,
    resource: Resource<'m>,
    own: &Plan<'_, 'm>,
    plans: &[Plan<'_, 'm>],
) -> Vec<(Instance, Part)> {
    let only = |part| vec![(own.subject.workload.declaration.instance(), part)];
    match action {
        Action::Set(field, _) | Action::TakeBack(field, _) => owners_of_field(field, plans),
        Action::Forget => all_with(&Part::ALL, plans),
        Action::MarkSingletons(_) => all_with(&[Part::Replicas], plans),
        // A singleton's autoscaler and budget go with its pin.
        Action::Remove
            if resource.annotation(GENERATED_FOR).is_none()
                || own.subject.judgement.role == Role::Singleton =>
        {
            only(Part::Replicas)
        }
        Action::Remove | Action::Add(_) | Action::Regenerate(_) => only(Part::Budget),
    }
}
