//! Steps that are taken in a file of values. The release's own renders have verified them, so all that
//! is left to ask is whether every other release that reads the file agrees.

use std::collections::{BTreeMap, BTreeSet};

use gitops_render::{Edits, File, path};
use kustomize_krm::{Error, Source, Value};

use super::case::{BY_HAND, Case, Refusal};
use super::in_place::against_editing;
use super::{Job, Writing};
use crate::kube::Selector;
use crate::policy::SINGLETONS;
use crate::record::{Draft, ManagedField, Recorded};
use crate::source::WriteBlocker;
use crate::source::helm::{Reading, ValuesFile, ValuesText};
use crate::write::step::{Action, Step};

/// A release that takes values from a file.
pub(super) struct Reader {
    /// The position of the resource that declares it.
    pub(super) document: usize,
    pub(super) reading: Reading,
    pub(super) is_skipped: bool,
}

const OF_ITS_OWN: &str =
    "give the release a file or a `valuesObject` of its own and run again, or set it by hand";

/// The positions of steps in each case, with why each is refused.
pub(super) fn refusals(
    job: &Job<'_>,
    cases: &[Case<'_>],
) -> BTreeMap<usize, Vec<(usize, WriteBlocker)>> {
    let mut readers = BTreeMap::<_, Vec<_>>::new();
    for case in cases {
        for reader in &case.judgement.readers {
            readers
                .entry(reader.reading.file.key())
                .or_default()
                .push((case, reader));
        }
    }
    let objection = |step: &Step<usize>, file: &ValuesFile| {
        let (mut others, path) = (
            readers.get(&file.key()).into_iter().flatten(),
            &file.file.path,
        );
        let known = others
            .find(|(case, reader)| !agrees(case, reader, step))
            .map(|(case, reader)| {
                let resource = &case.view.documents[reader.document].rendered.reference;
                format!(
                    "{resource} in {} takes values from {path} too, and must not get this",
                    case.environment.name
                )
            });
        let other_reader =
            || job.with_settings(|settings| job.repository.other_reader(settings, path));
        let unknown = || {
            Some(format!(
                "{} too",
                other_reader().filter(|_| !step.gives_up)?
            ))
        };
        Some(Refusal::new(known.or_else(unknown)?).advise(OF_ITS_OWN))
    };
    let refusal = |step: &Step<usize>| {
        let Refusal { cause, remedy } = match &step.values_file {
            Some(file) => against_writing(job, &file.file).or_else(|| objection(step, file)),
            None => against_patching(job, step),
        }?;
        Some(WriteBlocker::Refused {
            cause,
            remedy: remedy.unwrap_or(BY_HAND),
        })
    };
    let of_case = |(position, case): (usize, &Case<'_>)| {
        let steps = case.judgement.steps.iter().enumerate();
        let refused: Vec<_> = steps
            .filter_map(|(position, own)| Some((position, refusal(own)?)))
            .collect();
        (!refused.is_empty()).then_some((position, refused))
    };
    cases.iter().enumerate().filter_map(of_case).collect()
}

fn against_patching(job: &Job<'_>, step: &Step<usize>) -> Option<Refusal> {
    let is_text = matches!(step.action, Action::Set(ManagedField::ValuesText(_), _));
    let refusal =
        Refusal::new("a patch would replace all its `values`, and hide any later change to them");
    (is_text && job.writing == Writing::Patches)
        .then(|| refusal.advise("move them to `valuesObject`"))
}

fn against_writing(job: &Job<'_>, file: &File) -> Option<Refusal> {
    let out_of_reach = match job.writing {
        Writing::Patches => Some("no patch reaches"),
        Writing::Preview => Some("is not printed"),
        Writing::InPlace => None,
    };
    if let Some(why) = out_of_reach {
        let refusal = Refusal::new(format!("its values are in {}, which {why}", file.path));
        return Some(refusal.advise("run `ha-transform render` with `--diff` or `--in-place`"));
    }
    // A chart need not have a `values.yaml` yet.
    let is_new = job.repository.file(&file.path).is_none()
        && job
            .repository
            .is_given(&path::child(path::parent(&file.path), "Chart.yaml"));
    let refusal = against_editing(job, file).filter(|_| !is_new)?;
    Some(if refusal.remedy.is_some() {
        refusal.advise("give that path too")
    } else {
        refusal
    })
}

/// Whether the reader wants the same, or has a value of its own that wins.
fn agrees(case: &Case<'_>, reader: &Reader, step: &Step<usize>) -> bool {
    let is_the_same = |own: &Step<usize>| {
        own.workload == reader.document
            && own.action == step.action
            && own.values_file.as_ref().map(ValuesFile::key) == Some(reader.reading.file.key())
    };
    let is_overridden = match &step.action {
        Action::Set(field, new) | Action::TakeBack(field, new) => {
            field.value_path().is_some_and(|path| {
                let would_merge = |own: &Value| {
                    own.as_mapping().is_some()
                        && new.as_ref().is_none_or(|new| new.as_mapping().is_some())
                };
                let is_set_in = |values: &Value| {
                    path.is_set_in(values) && !path.get(values).is_some_and(would_merge)
                };
                // With no record, what this run gives the reader is its author's in the next.
                let sets_it = |own: &Step<usize>| match &own.action {
                    Action::Set(ManagedField::ValuesText(_), Some(Value::String(text))) => {
                        Value::parse(Source::new(text)).is_ok_and(|own| is_set_in(&own))
                    }
                    Action::Set(field, Some(value)) => {
                        field.value_path() == Some(path) && !would_merge(value)
                    }
                    _ => false,
                };
                is_set_in(&reader.reading.above) || unrecorded_steps(case, reader).any(sets_it)
            })
        }
        // These change no value.
        _ => true,
    };
    is_overridden
        || (step.gives_up && reader.is_skipped)
        || case.judgement.steps.iter().any(is_the_same)
}

/// Those for the reader that go elsewhere than into its file. In a resource with several releases they
/// may be for another, so there are none.
fn unrecorded_steps<'c>(
    case: &'c Case<'_>,
    reader: &'c Reader,
) -> impl Iterator<Item = &'c Step<usize>> {
    let is_alone = case.view.documents[reader.document].rendered.releases.len() <= 1;
    case.judgement.steps.iter().filter(move |own| {
        is_alone
            && own.disowns
            && own.workload == reader.document
            && own.values_file.as_ref().map(ValuesFile::key) != Some(reader.reading.file.key())
    })
}

/// Adds the files' new texts to the `edits`, which may have changed the same kustomization.
pub(super) fn write(cases: &[Case<'_>], edits: &mut Edits) -> Result<(), Error> {
    let mut by_file = BTreeMap::<_, (&ValuesFile, Vec<&Step<usize>>)>::new();
    for step in cases.iter().flat_map(|own| &own.judgement.steps) {
        let Some(file) = &step.values_file else {
            continue;
        };
        let (_, steps) = by_file.entry(file.key()).or_insert((file, Vec::new()));
        let is_repeat = steps.iter().any(|own| own.action == step.action);
        steps.extend((!is_repeat).then_some(step));
    }
    for (ValuesFile { file, entry }, steps) in by_file.into_values() {
        let old = edits
            .get(&file.path)
            .cloned()
            .flatten()
            .unwrap_or(file.text().to_owned());
        let text = ValuesText::new(Source::named(&file.path, &old), *entry);
        let new = text.write(&taken(text.read()?, &steps))?;
        if new != old {
            edits.insert(file.path.clone(), Some(new));
        }
    }
    Ok(())
}

fn taken(document: Value, steps: &[&Step<usize>]) -> Value {
    let no_selector = Selector::default();
    let Ok(mut draft) = Draft::of(document.clone(), Recorded::Keep, &no_selector, &|_| false)
    else {
        return document;
    };
    draft.take_back(steps.iter().filter_map(|step| match &step.action {
        Action::TakeBack(field, _) => Some(field),
        _ => None,
    }));
    // Each release that shares the file lists its own.
    let mut singletons = BTreeSet::new();
    for step in steps {
        match &step.action {
            Action::Set(field, value) => _ = draft.set(field.clone(), value.clone()),
            Action::Forget => draft.forget(),
            Action::MarkSingletons(all) => singletons.extend(all.split(',')),
            Action::TakeBack(..) | Action::Remove | Action::Add(_) | Action::Regenerate(_) => {}
        }
    }
    if !singletons.is_empty() {
        draft.annotate(SINGLETONS, Vec::from_iter(singletons).join(","));
    }
    if steps.iter().any(|own| own.disowns) {
        draft.forget();
    }
    draft.into_value()
}
