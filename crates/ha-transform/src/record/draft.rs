//! A resource as its author left it, to be planned for and written afresh.

use std::collections::BTreeMap;

use kustomize_krm::{FieldError, Path, Resource, Value};

use super::{Before, Entry, ManagedField, Record, mark, nested};
use crate::kube::Selector;
use crate::kube::pod::DEFAULT_GRACE_PERIOD;
use crate::policy::{APPLIED, GENERATED_FOR};
use crate::report::{ByPart, Change};

/// What becomes of the fields that an earlier run wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recorded {
    /// Those that nobody has edited are put back as they were, unless they are of these parts.
    SetAsideExcept(ByPart<bool>),
    Keep,
}

impl Recorded {
    pub(crate) const SET_ASIDE: Self = Self::SetAsideExcept(ByPart::all(false));

    pub(crate) fn except(self, parts: ByPart<bool>) -> Self {
        match self {
            Self::SetAsideExcept(_) => Self::SetAsideExcept(parts),
            Self::Keep => Self::Keep,
        }
    }

    fn keeps(self, field: &ManagedField) -> bool {
        match self {
            Self::SetAsideExcept(parts) => field.part().is_some_and(|part| parts[part]),
            Self::Keep => true,
        }
    }
}

/// What writing a field does to the text as it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WriteEffect {
    /// An earlier run wrote it already, or something else that this one revises.
    Repeat,
    New,
}

/// A field of an earlier run's that is now taken back or given another value.
#[derive(Clone, Debug)]
pub(crate) struct Revision {
    pub(crate) field: ManagedField,
    pub(crate) path: Path,
    pub(crate) from: Option<Value>,
    pub(crate) to: Option<Value>,
}

impl Revision {
    pub(crate) fn change(&self, resource: Resource<'_>) -> Change {
        Change::Revise {
            resource: resource.reference().into(),
            field: self.path.clone(),
            value: self
                .to
                .as_ref()
                .and_then(|to| serde_json::to_value(to).ok()),
        }
    }
}

pub(crate) struct Draft<'s> {
    value: Value,
    /// The entries that stay in the record.
    record: Record,
    /// The fields put back, with where they were and what they held.
    set_aside: Vec<(ManagedField, Path, Option<Value>)>,
    /// The selector of the workload.
    own: &'s Selector,
}

impl<'s> Draft<'s> {
    pub(crate) fn new(value: Value, own: &'s Selector) -> Self {
        Self {
            value,
            record: Record::default(),
            set_aside: Vec::new(),
            own,
        }
    }

    pub(crate) fn open(
        resource: Resource<'_>,
        recorded: Recorded,
        own: &'s Selector,
    ) -> Result<Self, FieldError> {
        Self::of(resource.value(), recorded, own, &|_| false)
    }

    /// Whatever `recorded` says, the fields that `stays` picks are not set aside.
    pub(crate) fn of(
        value: Value,
        recorded: Recorded,
        own: &'s Selector,
        stays: &dyn Fn(&ManagedField) -> bool,
    ) -> Result<Self, FieldError> {
        let mut draft = Self::new(value, own);
        let annotation = |key| draft.value.at(["metadata", "annotations", key])?.as_text();
        let is_generated = annotation(GENERATED_FOR).is_some();
        let Some(json) = annotation(APPLIED) else {
            return Ok(draft);
        };
        let Record(mut entries) = Record::parse(json).map_err(|cause| {
            let message = format!("this record of an earlier run cannot be read ({cause})");
            FieldError::new(Path::new(["metadata", "annotations", APPLIED]), message)
        })?;
        let own_entry = entries
            .remove(&ManagedField::Record)
            .map(|entry| entry.before);
        // Whoever takes this annotation off a generated resource has adopted its `spec`.
        if !is_generated {
            entries.retain(|field, _| {
                !matches!(field, ManagedField::BudgetSpec | ManagedField::PeerSpec)
            });
        }
        draft.follow_renamed_containers(&mut entries);
        draft.follow_renamed_items(&mut entries);
        entries.retain(|field, entry| draft.still_stands(field, entry));
        let edited: Vec<_> = (entries.iter())
            .filter(|(field, entry)| !draft.is_as_written(field, entry))
            .map(|(field, _)| field.clone())
            .collect();
        let needs_grace = (entries.get(&ManagedField::GracePeriod)).is_some_and(|grace| {
            draft.hook_outlasts(&grace.before, |field| entries.contains_key(field))
        });
        let mut taken = vec![(ManagedField::Record, own_entry.unwrap_or(Before::Nothing))];
        for (field, entry) in entries {
            let is_needed = edited
                .iter()
                .any(|edited| *edited == field || field.supports(edited));
            let is_needed = is_needed || (field == ManagedField::GracePeriod && needs_grace);
            if recorded.keeps(&field) || is_needed || stays(&field) {
                draft.record.0.insert(field, entry);
            } else {
                let path = nested::path(&draft.value, &field.steps());
                draft
                    .set_aside
                    .push((field.clone(), path, draft.get(&field).cloned()));
                taken.push((field, entry.before));
            }
        }
        draft.put_back(taken);
        Ok(draft)
    }

    /// What a person deleted is missing like anything else, and may be added again.
    fn still_stands(&self, field: &ManagedField, entry: &Entry) -> bool {
        (field.remembers_edits() && self.get(field).is_some()) || self.is_as_written(field, entry)
    }

    fn is_as_written(&self, field: &ManagedField, entry: &Entry) -> bool {
        // As text, because substituting a variable makes a number of the field but not of the mark.
        mark(self.get(field), self.own).as_text() == entry.wrote.as_text()
    }

    /// The sleep of each container, whether or not it has one.
    fn sleeps(&self) -> Vec<ManagedField> {
        let keys = ["spec", "template", "spec", "containers"];
        let containers = self.value.at(keys);
        let names = containers
            .into_iter()
            .flat_map(Value::items)
            .filter_map(|c| c.text("name"));
        names
            .map(|name| ManagedField::Sleep(name.to_owned()))
            .collect()
    }

    fn follow_renamed_containers(&self, entries: &mut BTreeMap<ManagedField, Entry>) {
        let sleeps = self.sleeps();
        for new in &sleeps {
            let is_its_old_name = |(old, entry): &(&ManagedField, &Entry)| {
                matches!(old, ManagedField::Sleep(_))
                    && !sleeps.contains(old)
                    && self.is_as_written(new, entry)
            };
            let old = entries
                .iter()
                .find(is_its_old_name)
                .map(|(old, _)| old.clone());
            if let Some(entry) = old
                .filter(|_| !entries.contains_key(new))
                .and_then(|old| entries.remove(&old))
            {
                entries.insert(new.clone(), entry);
            }
        }
    }

    /// Only a checksum shows that a field has moved. Another item may well have the same count.
    fn follow_renamed_items(&self, entries: &mut BTreeMap<ManagedField, Entry>) {
        let lost = entries
            .iter()
            .filter(|(field, _)| field.is_item() && self.get(field).is_none());
        let moves = lost.filter_map(|(old, entry)| {
            let mut others = old.in_other_items(&self.value).into_iter();
            let new =
                others.find(|new| !entries.contains_key(new) && self.is_as_written(new, entry))?;
            Some((old.clone(), new))
        });
        for (old, new) in moves.collect::<Vec<_>>() {
            if let Some(entry) = entries.remove(&old) {
                entries.insert(new, entry);
            }
        }
    }

    /// Whether a sleep that a person has added since needs more than the grace period of `before`.
    fn hook_outlasts(&self, before: &Before, is_ours: impl Fn(&ManagedField) -> bool) -> bool {
        let grace = match before {
            Before::Value(value) => value.read().unwrap_or(DEFAULT_GRACE_PERIOD),
            Before::Nothing | Before::Blank { .. } => DEFAULT_GRACE_PERIOD,
        };
        let theirs = self.sleeps().into_iter().filter(|field| !is_ours(field));
        let sidecars = self
            .value
            .at(["spec", "template", "spec", "initContainers"]);
        let of_sidecars = (sidecars.into_iter().flat_map(Value::items))
            .filter_map(|sidecar| sidecar.at(["lifecycle", "preStop", "sleep", "seconds"]));
        (theirs
            .filter_map(|field| self.get(&field))
            .chain(of_sidecars))
        .any(|seconds| seconds.read::<u32>().is_ok_and(|seconds| seconds > grace))
    }

    fn put_back(&mut self, taken: Vec<(ManagedField, Before)>) {
        for (field, before) in &taken {
            match before {
                // Substituting a variable in the record leaves a count in quotes.
                Before::Value(Value::String(text))
                    if text.parse::<u32>().is_ok() && !field.holds_text() =>
                {
                    nested::set(&mut self.value, &field.steps(), Value::plain(text));
                }
                Before::Value(value) => nested::set(&mut self.value, &field.steps(), value.clone()),
                Before::Nothing | Before::Blank { .. } => {
                    nested::remove(&mut self.value, &field.steps());
                }
            }
        }
        // Only now, since several fields may have gone into one blank.
        for (field, before) in taken {
            let steps = field.steps();
            if let Before::Blank { value, levels } = before
                && let Some(steps) = steps.get(..steps.len().saturating_sub(levels))
                && nested::get(&self.value, steps).is_none()
            {
                nested::set(&mut self.value, steps, value);
            }
        }
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    pub(crate) fn get(&self, field: &ManagedField) -> Option<&Value> {
        nested::get(&self.value, &field.steps())
    }

    /// The recorded fields that stay as they are: all of them, or those that a person has edited.
    pub(crate) fn kept(&self) -> impl Iterator<Item = &ManagedField> {
        self.record.0.keys()
    }

    pub(crate) fn set_aside(&self) -> impl Iterator<Item = &ManagedField> {
        self.set_aside.iter().map(|(field, ..)| field)
    }

    /// Writes a field, or removes it, and records that. A field that is a list item is appended.
    pub(crate) fn set(&mut self, field: ManagedField, new: Option<Value>) -> WriteEffect {
        let steps = field.steps();
        let is_item = field.is_item();
        let present = nested::before(&self.value, &steps);
        if !is_item && present.value() == new.as_ref() {
            return WriteEffect::Repeat;
        }
        let kept = self
            .record
            .0
            .get(&field)
            .filter(|entry| self.is_as_written(&field, entry));
        let before = match kept {
            Some(entry) => entry.before.clone(),
            // An item that has the same key stays where it is.
            None if is_item && present.value().is_some() => Before::Nothing,
            None => present,
        };
        let wrote = mark(new.as_ref(), self.own);
        match new {
            Some(new) if is_item => nested::append(&mut self.value, &steps, new),
            Some(new) => nested::set(&mut self.value, &steps, new),
            None => nested::remove(&mut self.value, &steps),
        }
        let effect = if self.set_aside().any(|aside| *aside == field) {
            WriteEffect::Repeat
        } else {
            WriteEffect::New
        };
        // They borrow the field.
        drop(steps);
        if !matches!(field, ManagedField::ValuesText(_)) {
            self.record.0.insert(field, Entry { wrote, before });
        }
        effect
    }

    /// Whether this run has written the field, and no earlier one had.
    pub(crate) fn is_new(&self, field: &ManagedField) -> bool {
        self.record.0.contains_key(field) && self.set_aside().all(|aside| aside != field)
    }

    /// Puts these fields back as the author had them, unless a person has edited them.
    pub(crate) fn take_back<'f>(&mut self, fields: impl Iterator<Item = &'f ManagedField>) {
        let mut taken = Vec::new();
        for field in fields {
            let entry = self.record.0.get(field);
            if entry.is_some_and(|entry| self.is_as_written(field, entry)) {
                let entry = self.record.0.remove_entry(field);
                taken.extend(entry.map(|(field, entry)| (field, entry.before)));
            }
        }
        self.put_back(taken);
    }

    /// Hands the fields that were kept over to the author.
    pub(crate) fn forget(&mut self) {
        self.record = Record::default();
    }

    /// Sets an annotation that is not recorded, because it goes when the resource does.
    pub(crate) fn annotate(&mut self, key: &str, text: String) {
        let steps = ["metadata", "annotations", key].map(nested::Step::Key);
        nested::set(&mut self.value, &steps, text.into());
    }

    pub(crate) fn revisions(&self) -> Vec<Revision> {
        let revision = |(field, path, from): &(ManagedField, Path, Option<Value>)| {
            // Another item may have the same key as one that is gone.
            let is_item = field.is_item();
            let to = self
                .get(field)
                .filter(|_| !is_item || self.record.0.contains_key(field));
            (to != from.as_ref()).then(|| Revision {
                field: field.clone(),
                path: path.clone(),
                from: from.clone(),
                to: to.cloned(),
            })
        };
        self.set_aside.iter().filter_map(revision).collect()
    }

    /// The resource with its new record.
    pub(crate) fn into_value(mut self) -> Value {
        let Record(mut entries) = std::mem::take(&mut self.record);
        entries.retain(|field, entry| self.still_stands(field, entry));
        self.record = Record(entries);
        if !self.record.0.is_empty() {
            let before = nested::before(&self.value, &ManagedField::Record.steps());
            if matches!(before, Before::Blank { .. }) {
                let wrote = Value::Null;
                self.record
                    .0
                    .insert(ManagedField::Record, Entry { wrote, before });
            }
            self.annotate(APPLIED, self.record.to_json());
        }
        self.value
    }
}
