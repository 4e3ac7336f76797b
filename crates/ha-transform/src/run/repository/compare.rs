//! Whether each difference between two renders of an environment is one that its plan has.

use std::collections::{BTreeMap, HashMap};

use gitops_render::{Environment, path};
use kustomize_krm::Value;

use super::Job;
use super::case::{Case, Refusal};
use super::proposals::{Key, Proposals, Writer};
use super::view::{Document, View};
use crate::policy::{GENERATED_FOR, SINGLETONS};
use crate::record::ManagedField;
use crate::report::Error;
use crate::write::step::{Action, Slot, Step};

/// What `buildMetadata` has kustomize note about a resource.
const BUILD_NOTES: [&str; 2] = [
    "config.kubernetes.io/origin",
    "alpha.config.kubernetes.io/transformations",
];
const OVERRIDDEN: &str = "a patch or another step of its build overrides this";
const DISTORTED: &str = "the change would not come out of its build as meant";

/// The proposals, as they bear on the case at one position.
#[derive(Clone, Copy)]
pub(super) struct Trial<'t> {
    pub(super) job: &'t Job<'t>,
    pub(super) writer: &'t dyn Writer,
    pub(super) cases: &'t [Case<'t>],
    pub(super) proposals: &'t Proposals,
    pub(super) position: usize,
}

#[derive(Default)]
pub(super) struct RenderDiff {
    /// The case's own steps that did not come out as meant, by position.
    pub(super) missed: Vec<(usize, Refusal)>,
    /// What was written for others, and changes this environment too.
    pub(super) unwanted: Vec<(Key, Refusal)>,
    /// A failed build, or a difference that is not in the field of any step.
    pub(super) unexplained: Option<String>,
}

/// A document's own steps by slot, each with its position.
type Wanted<'s> = BTreeMap<Slot, (usize, &'s Step<usize>)>;

impl<'t> Trial<'t> {
    pub(super) fn case(self) -> &'t Case<'t> {
        &self.cases[self.position]
    }

    /// The keys that are written at a document's site.
    pub(super) fn keys_of(self, document: usize) -> impl Iterator<Item = &'t Key> {
        let site = self.writer.site(self.position, document).iter();
        site.flat_map(move |site| self.proposals.at(site))
    }

    /// A new resource always shows, so no build is needed to see that it is not wanted here. A build
    /// that runs this tool makes its own of it.
    pub(super) fn unwanted_additions(self) -> Vec<(Key, Refusal)> {
        let wanted = self.wanted();
        let documents = self.case().view.documents.iter().enumerate();
        let each = documents
            .filter(|(_, own)| !own.is_wired)
            .flat_map(|(position, _)| {
                let own = wanted.get(&position);
                let is_unwanted = move |(_, slot): &&Key| {
                    matches!(slot, Slot::Beside(..))
                        && own.is_none_or(|own| !own.contains_key(slot))
                };
                let unwanted = self.keys_of(position).filter(is_unwanted);
                unwanted.map(move |key| (key.clone(), self.shared(position)))
            });
        each.collect()
    }

    /// `None` is a render that no edit reaches.
    pub(super) fn compare(self, after: Option<&Environment>) -> Result<RenderDiff, Error> {
        let (case, mut comparison) = (self.case(), RenderDiff::default());
        if let Some(why) = after.and_then(|after| new_failure(case.environment, after)) {
            comparison.unexplained = Some(why);
            return Ok(comparison);
        }
        let view = after.map(|after| View::new(self.job, after)).transpose()?;
        let mut others = HashMap::<_, Vec<_>>::new();
        for document in view.as_ref().unwrap_or(&case.view).documents.iter().rev() {
            others
                .entry(&document.rendered.reference)
                .or_default()
                .push(document);
        }
        let (wanted, nothing) = (self.wanted(), Wanted::new());
        for (position, before) in case.view.documents.iter().enumerate() {
            let after = others
                .get_mut(&before.rendered.reference)
                .and_then(Vec::pop);
            let wanted = wanted.get(&position).unwrap_or(&nothing);
            self.compare_one(position, after, wanted, &mut comparison);
        }
        self.find_additions(others.into_values().flatten(), &wanted, &mut comparison);
        self.keep_first_parts(&mut comparison.missed);
        Ok(comparison)
    }

    fn wanted(self) -> BTreeMap<usize, Wanted<'t>> {
        let mut wanted = BTreeMap::<_, Wanted<'_>>::new();
        let steps = self.case().judgement.steps.iter().enumerate();
        for (position, step) in steps.filter(|(_, own)| own.values_file.is_none()) {
            let own = wanted.entry(step.resource).or_default();
            own.insert(step.action.slot(), (position, step));
        }
        wanted
    }

    fn compare_one(
        self,
        position: usize,
        after: Option<&Document>,
        wanted: &Wanted<'_>,
        comparison: &mut RenderDiff,
    ) {
        let before = &self.case().view.documents[position];
        let is_same = after.is_some_and(|after| after.text == before.text);
        // Without kustomize, the patches that were just written cannot be built.
        let is_unseen = after
            .is_some_and(|after| after.rendered.doubt.is_some() && before.rendered.doubt.is_none());
        if is_unseen || (is_same && wanted.is_empty()) {
            return;
        }
        let (mut old, mut new) = (
            before.value(),
            after.map(Document::value).unwrap_or_default(),
        );
        let written: BTreeMap<_, _> = self.keys_of(position).map(|key| (&key.1, key)).collect();
        for (slot, key) in &written {
            let [was, is] = [&old, &new].map(|own| content(slot, own));
            match wanted.get(slot) {
                Some(&(own, step)) if !is_done(step, &new) => match is == was {
                    true if step.gives_up => {}
                    true => comparison.missed.push((own, Refusal::new(OVERRIDDEN))),
                    false => comparison.missed.push((own, Refusal::new(DISTORTED))),
                },
                None if is != was => {
                    (comparison.unwanted).push(((*key).clone(), self.shared(position)));
                }
                _ => {}
            }
        }
        if written.contains_key(&Slot::Whole) {
            return;
        }
        for own in [&mut old, &mut new] {
            strip(own, written.keys().copied());
        }
        if old != new {
            let (resource, name) = (&before.rendered.reference, &self.case().environment.name);
            comparison
                .unexplained
                .get_or_insert(format!("it would also change {resource} in {name}"));
        }
    }

    /// A build may give a new resource any name and labels.
    fn find_additions<'d>(
        self,
        new: impl Iterator<Item = &'d Document>,
        wanted: &BTreeMap<usize, Wanted<'_>>,
        comparison: &mut RenderDiff,
    ) {
        let mut unclaimed = BTreeMap::<_, Vec<_>>::new();
        for document in new {
            unclaimed
                .entry(meaning(&document.value()))
                .or_default()
                .push(document);
        }
        for (position, step) in wanted.values().flat_map(BTreeMap::values) {
            let Action::Add(added) = &step.action else {
                continue;
            };
            if unclaimed
                .get_mut(&meaning(&step.finished(added)))
                .and_then(Vec::pop)
                .is_none()
            {
                comparison.missed.push((*position, Refusal::new(DISTORTED)));
            }
        }
        if let Some(stray) = unclaimed.into_values().flatten().next() {
            let (resource, name) = (&stray.rendered.reference, &self.case().environment.name);
            comparison
                .unexplained
                .get_or_insert(format!("it would put an unplanned {resource} in {name}"));
        }
    }

    /// A later part may have gone wrong only because it was planned for the earlier one.
    fn keep_first_parts(self, missed: &mut Vec<(usize, Refusal)>) {
        let steps = &self.case().judgement.steps;
        let mut first = HashMap::new();
        for (position, _) in &*missed {
            let (workload, part) = (steps[*position].workload, steps[*position].part());
            first
                .entry(workload)
                .and_modify(|own| *own = part.min(*own))
                .or_insert(part);
        }
        missed.retain(|(position, _)| {
            first.get(&steps[*position].workload) == Some(&steps[*position].part())
        });
    }

    fn shared(self, document: usize) -> Refusal {
        let name = &self.case().environment.name;
        let resource = &self.case().view.documents[document].rendered.reference;
        Refusal::new(format!(
            "{resource} in {name} is built from it too, and must not get this"
        ))
    }
}

fn new_failure(before: &Environment, after: &Environment) -> Option<String> {
    let failed = |own: &Environment| {
        own.builds
            .iter()
            .filter(|own| own.failure.is_some())
            .count()
    };
    let had_failed = |folder: &str| {
        before
            .builds
            .iter()
            .any(|own| own.folder == folder && own.failure.is_some())
    };
    let mut builds = after
        .builds
        .iter()
        .filter(|_| failed(after) > failed(before));
    let build = builds.find(|own| own.failure.is_some() && !had_failed(&own.folder))?;
    let (folder, why) = (path::shown(&build.folder), build.failure.as_ref()?);
    Some(format!("{folder} would no longer build ({why})"))
}

/// What a resource has in a slot. Null stands for a resource that is gone.
fn content<'v>(slot: &Slot, resource: &'v Value) -> Option<&'v Value> {
    match slot {
        Slot::Whole => resource.get("spec"),
        Slot::Field(field) => field.get(resource),
        Slot::Singletons => resource.at(["metadata", "annotations", SINGLETONS]),
        Slot::Record | Slot::Beside(..) => None,
    }
}

fn is_done(step: &Step<usize>, after: &Value) -> bool {
    let is = content(&step.action.slot(), after);
    match &step.action {
        Action::Set(_, value) | Action::TakeBack(_, value) => is == value.as_ref(),
        Action::MarkSingletons(all) => is.and_then(Value::as_text) == Some(all),
        Action::Remove => *after == Value::Null,
        Action::Regenerate(new) => {
            let new = step.finished(new);
            let has_all = |map| {
                let mut wanted = new
                    .at(["metadata", map])
                    .into_iter()
                    .flat_map(Value::entries);
                wanted.all(|(key, own)| after.at(["metadata", map, key]) == Some(own))
            };
            is == new.get("spec") && has_all("labels") && has_all("annotations")
        }
        Action::Forget | Action::Add(_) => true,
    }
}

/// Leaves what no step is about.
fn strip<'s>(resource: &mut Value, slots: impl Iterator<Item = &'s Slot>) {
    for slot in slots {
        if let Slot::Field(field) = slot {
            field.remove(resource);
        }
    }
    ManagedField::Record.remove(resource);
    let annotations = resource
        .get_mut("metadata")
        .and_then(|own| own.get_mut("annotations"));
    if let Some(annotations) = annotations.and_then(Value::as_mapping_mut) {
        annotations.retain(|key, _| key != SINGLETONS && !BUILD_NOTES.contains(&key));
    }
    // In a chart's values a null removes a default.
    let keeps_nulls = matches!(resource.text("kind"), Some("HelmRelease" | "Application"));
    drop_blanks(resource, &|own| {
        own.is_blank() && !(keeps_nulls && *own == Value::Null)
    });
}

/// A field is often written into `{}`, and a merge patch drops nulls.
fn drop_blanks(value: &mut Value, is_blank: &dyn Fn(&Value) -> bool) {
    match value {
        Value::Mapping(fields) => fields.retain(|_, own| {
            drop_blanks(own, is_blank);
            !is_blank(own)
        }),
        Value::Sequence(items) => items.iter_mut().for_each(|own| drop_blanks(own, is_blank)),
        _ => {}
    }
}

/// Its kind, namespace and `spec`, whatever the order of their keys, and whether it is still marked.
/// No later run could take back one that a patch has stripped of its annotations.
fn meaning(resource: &Value) -> String {
    let mark = resource.at(["metadata", "annotations", GENERATED_FOR]);
    let parts = [
        resource.get("kind"),
        resource.at(["metadata", "namespace"]),
        resource.get("spec"),
    ];
    let mut json = serde_json::to_value((parts, mark.is_some())).unwrap_or_default();
    json.sort_all_objects();
    json.to_string()
}
