//! Taking steps that were planned on a render in a resource as it is written.
//!
//! There its name, namespace and selector may lack what the build adds, and may be variables. What
//! is written uses those, and so gets the same from the build.

use std::collections::BTreeMap;

use kustomize_krm::{Manifests, Resource, Source, Value};

use super::case::Refusal;
use super::proposals::{ChosenStep, Key};
use super::view::Document;
use crate::kube::{Labels, Selector};
use crate::policy::{APPLIED, GENERATED_FOR, SINGLETONS};
use crate::record::{self, Draft, ManagedField, Recorded};
use crate::write::step::{Action, Slot, Step};

const MATCH_LABELS: [&str; 3] = ["spec", "selector", "matchLabels"];

/// A workload as it was judged, and as it is written.
pub(super) struct WorkloadForms {
    pub(super) judged: Value,
    pub(super) written: Value,
}

/// What a resource and its neighbours become.
#[derive(Default)]
pub(super) struct Transferred {
    /// `None` if it is removed.
    pub(super) value: Option<Value>,
    pub(super) added: Vec<Value>,
}

/// `judged` is what `resource` was rendered to.
pub(super) fn take(
    resource: Resource<'_>,
    judged: &Value,
    steps: &[&Step<usize>],
    forms: &WorkloadForms,
) -> Result<Transferred, (Slot, Refusal)> {
    let actions: Vec<_> = steps.iter().map(|own| &own.action).collect();
    let mut taken = take_actions(resource, judged, &actions, forms)?;
    if steps.iter().any(|own| own.disowns) {
        taken.value = taken.value.map(record::disowned);
        taken.added = taken.added.into_iter().map(record::disowned).collect();
    }
    Ok(taken)
}

fn take_actions(
    resource: Resource<'_>,
    judged: &Value,
    actions: &[&Action],
    forms: &WorkloadForms,
) -> Result<Transferred, (Slot, Refusal)> {
    let unreadable = |error| {
        (
            Slot::Record,
            Refusal::new(resource.locate(&error).to_string()),
        )
    };
    let selector = forms.selector();
    let mut draft = Draft::open(resource, Recorded::Keep, &selector).map_err(unreadable)?;
    let recorded = record::fields_of(&resource.value());
    // A list item is always added anew.
    draft.take_back(actions.iter().filter_map(|action| match action {
        Action::Set(field, _) => Some(field).filter(|field| field.is_item()),
        Action::TakeBack(field, _) => Some(field),
        _ => None,
    }));
    let mut added = Vec::new();
    for action in actions {
        match action {
            Action::Set(field, value) => {
                let present = draft
                    .get(field)
                    .filter(|_| !field.is_item() && !recorded.contains(field));
                if present.is_some_and(|own| has_variable(own) && Some(own) != field.get(judged)) {
                    let refusal = Refusal::new("a variable sets this").advise("set the variable");
                    return Err((action.slot(), refusal));
                }
                if matches!(field, ManagedField::ValuesText(_)) && present != field.get(judged) {
                    return Err((
                        action.slot(),
                        Refusal::new("a step of its build changes its `values`"),
                    ));
                }
                draft.set(field.clone(), value.clone().map(|own| forms.translate(own)));
                if value.is_some() && draft.get(field).is_none() {
                    let cause = format!(
                        "`{field}` is for a container or a constraint that only its build adds"
                    );
                    return Err((action.slot(), Refusal::new(cause)));
                }
            }
            Action::TakeBack(..) => {}
            Action::Forget => draft.forget(),
            Action::MarkSingletons(all) => draft.annotate(SINGLETONS, all.clone()),
            Action::Add(new) => added.push(forms.generated(new, forms.head(new))),
            Action::Remove => return Ok(Transferred::default()),
            Action::Regenerate(new) => {
                let value = Some(forms.generated(new, resource.value()));
                return Ok(Transferred { value, added });
            }
        }
    }
    let only_adds = actions
        .iter()
        .all(|action| matches!(action, Action::Add(_)));
    let value = Some(if only_adds {
        resource.value()
    } else {
        draft.into_value()
    });
    Ok(Transferred { value, added })
}

/// The step for a slot, or all of them if the resource has none for it.
pub(super) fn refused(
    steps: &[ChosenStep<'_>],
    slot: &Slot,
    refusal: &Refusal,
) -> Vec<(Key, Refusal)> {
    let is_known = steps.iter().any(|own| own.key.1 == *slot);
    let own = steps.iter().filter(|own| !is_known || own.key.1 == *slot);
    own.map(|own| (own.key.clone(), refusal.clone())).collect()
}

/// The documents with the steps that were planned on them taken.
pub(super) fn to_documents(documents: Vec<Document>, steps: &[Step<usize>]) -> Vec<Document> {
    let mut by_document = BTreeMap::<_, (Value, Vec<_>)>::new();
    for step in steps {
        let new = || (documents[step.workload].value(), Vec::new());
        by_document
            .entry(step.resource)
            .or_insert_with(new)
            .1
            .push(step);
    }
    let mut all = Vec::new();
    for (position, document) in documents.into_iter().enumerate() {
        let taken = by_document.remove(&position).and_then(|(workload, steps)| {
            let forms = WorkloadForms {
                judged: workload.clone(),
                written: workload,
            };
            let manifests = Manifests::parse([Source::new(&*document.text)]).ok()?;
            take(
                manifests.resources().next()?,
                &document.value(),
                &steps,
                &forms,
            )
            .ok()
        });
        let Some(Transferred { value, added }) = taken else {
            all.push(document);
            continue;
        };
        all.extend(value.into_iter().chain(added).map(|value| {
            let mut own = document.clone();
            own.set(&value);
            let text = |keys: &[&str]| value.at(keys.iter().copied())?.as_text().map(str::to_owned);
            let reference = &mut own.rendered.reference;
            reference.api_version = text(&["apiVersion"]).unwrap_or_default();
            reference.kind = text(&["kind"]).unwrap_or_default();
            reference.name = text(&["metadata", "name"]).unwrap_or_default();
            own
        }));
    }
    all
}

fn has_variable(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("${"),
        _ => (value
            .items()
            .iter()
            .chain(value.entries().map(|(_, own)| own)))
        .any(has_variable),
    }
}

impl WorkloadForms {
    /// A file with no selector leaves that to its build, which extends only labels that are there.
    fn match_labels(&self) -> Option<&Value> {
        let written = self.written.at(MATCH_LABELS).filter(|own| !own.is_blank());
        written.or(self.judged.at(MATCH_LABELS))
    }

    fn selector(&self) -> Selector {
        Selector {
            match_labels: self
                .match_labels()
                .and_then(|own| own.read().ok())
                .unwrap_or_default(),
            match_expressions: Vec::new(),
        }
    }

    fn translate(&self, mut value: Value) -> Value {
        let judged = self
            .judged
            .at(MATCH_LABELS)
            .and_then(|own| own.read::<Labels>().ok());
        if let Some((judged, written)) = judged.zip(self.match_labels()) {
            replace_labels(&mut value, &judged, written);
        }
        value
    }

    /// A new resource's type, name and namespace.
    fn head(&self, new: &Value) -> Value {
        let [own, judged, written] = [new, &self.judged, &self.written]
            .map(|own| own.get("metadata").unwrap_or(&Value::Null));
        let name = own.text("name").unwrap_or_default();
        let suffix = judged
            .text("name")
            .and_then(|workload| name.strip_prefix(workload));
        let name = (written.text("name").zip(suffix))
            .map_or(name.to_owned(), |(stem, suffix)| format!("{stem}{suffix}"));
        let holder = if own.get("namespace") == judged.get("namespace") {
            written
        } else {
            own
        };
        let namespace = holder
            .get("namespace")
            .map(|own| ("namespace", own.clone()));
        let metadata = Value::mapping([("name", name.into())].into_iter().chain(namespace));
        let of_type =
            ["apiVersion", "kind"].map(|key| (key, new.get(key).cloned().unwrap_or_default()));
        Value::mapping(of_type.into_iter().chain([("metadata", metadata)]))
    }

    /// `head` with the labels, marks and `spec` of `new`.
    fn generated(&self, new: &Value, mut head: Value) -> Value {
        let labels = self
            .written
            .at(["metadata", "labels"])
            .into_iter()
            .flat_map(Value::entries);
        for (key, value) in labels.filter(|(key, _)| new.at(["metadata", "labels", key]).is_some())
        {
            head.set(["metadata", "labels", key], value.clone());
        }
        for keys in [GENERATED_FOR, APPLIED].map(|key| ["metadata", "annotations", key]) {
            head.set(keys, new.at(keys).cloned().unwrap_or_default());
        }
        head.set(
            ["spec"],
            self.translate(new.get("spec").cloned().unwrap_or_default()),
        );
        head
    }
}

fn replace_labels(value: &mut Value, judged: &Labels, written: &Value) {
    match value {
        Value::Mapping(fields) => fields.retain(|key, own| {
            if key == "matchLabels" && own.read::<Labels>().is_ok_and(|own| own == *judged) {
                own.clone_from(written);
            } else {
                replace_labels(own, judged, written);
            }
            true
        }),
        Value::Sequence(items) => items
            .iter_mut()
            .for_each(|own| replace_labels(own, judged, written)),
        _ => {}
    }
}
