//! Writing each step into the file that its resource came from.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use gitops_render::{Build, Edits, File, path};
use kustomize_krm::{Edit, Resource, Value};

use super::case::{BY_HAND, Case, GIVE_ITS_PATH, Refusal};
use super::originals::{Index, Originals};
use super::proposals::{ChosenStep, Key, Selection, Site, Writer};
use super::transfer::{self, WorkloadForms};
use super::view::Document;
use super::{Job, Writing, patches};
use crate::report::Part;
use crate::write::step::Step;

const WITH_PATCHES: &str = "run `ha-transform render --patches --in-place`, which edits no base";
const LISTS: [&str; 2] = ["resources", "bases"];

pub(super) struct InPlace {
    /// For each case, those of its documents.
    sites: Vec<Vec<Result<Site, Refusal>>>,
    /// The parts that some build has in doubt, with why.
    doubts: BTreeMap<Site, Vec<(&'static [Part], String)>>,
    /// By path, each with whether it may be edited.
    kustomizations: BTreeMap<String, (Arc<File>, bool)>,
}

/// Whether any step is for a file that may be edited.
pub(super) fn would_edit(job: &Job<'_>, cases: &[Case<'_>]) -> bool {
    let writer = InPlace::new(job, cases);
    let mut cases = cases.iter().enumerate();
    cases.any(|(case, own)| {
        own.judgement
            .steps
            .iter()
            .any(|step| step.values_file.is_some() || writer.site(case, step.resource).is_ok())
    })
}

/// Why a file must not be edited, if that is so.
pub(super) fn against_editing(job: &Job<'_>, file: &File) -> Option<Refusal> {
    let path = &file.path;
    match job.writing {
        _ if job.is_excluded(path) => Some(Refusal::new(format!("{path} is excluded"))),
        Writing::Preview => None,
        _ if file.is_generated() => Some(Refusal::new(format!("{path} is marked as generated"))),
        _ if job.repository.is_given(path) => None,
        _ => Some(
            Refusal::new(format!("{path} is ignored, or outside the given paths"))
                .advise(GIVE_ITS_PATH),
        ),
    }
}

impl InPlace {
    pub(super) fn new(job: &Job<'_>, cases: &[Case<'_>]) -> Self {
        let builds = || cases.iter().flat_map(|case| &case.environment.builds);
        let failed = builds().filter(|build| build.failure.is_some());
        let unbuilt: HashMap<_, _> = failed
            .flat_map(|build| build.inputs.iter().map(|path| (path, &build.folder)))
            .collect();
        let site = |document: &Document| {
            let origin = document.rendered.origin.as_ref();
            let origin =
                origin.ok_or(Refusal::new("it is remote or generated, and has no file"))?;
            if let Some(folder) = unbuilt.get(&origin.file.path) {
                let cause = format!("{} uses its file, and does not build", path::shown(folder));
                return Err(Refusal::new(cause).advise("correct that build, or exclude it"));
            }
            against_editing(job, &origin.file).map_or(Ok(()), Err)?;
            Ok(Site {
                path: origin.file.path.clone(),
                resource: Selection::Position(origin.index),
            })
        };
        let (mut sites, mut doubts) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for case in cases {
            let own: Vec<_> = case.view.documents.iter().map(site).collect();
            for (site, document) in own.iter().zip(&case.view.documents) {
                if let (Ok(site), Some((parts, why))) = (site, &document.doubt) {
                    let why = format!("in {}, {why}", case.environment.name);
                    doubts.entry(site.clone()).or_default().push((*parts, why));
                }
            }
            sites.push(own);
        }
        let kustomization = |file: &Arc<File>| {
            let is_editable = !job.is_excluded(&file.path) && !file.is_generated();
            (file.path.clone(), (Arc::clone(file), is_editable))
        };
        Self {
            sites,
            doubts,
            kustomizations: builds()
                .flat_map(|own| &own.kustomizations)
                .map(kustomization)
                .collect(),
        }
    }

    /// Takes the steps for one site.
    fn edit<'o>(
        &self,
        steps: &[ChosenStep<'_>],
        index: &Index<'o>,
    ) -> Result<Vec<Edit<'o>>, Vec<(Key, Refusal)>> {
        let refuse_all = |refusal: Refusal| -> Vec<_> {
            steps
                .iter()
                .map(|own| (own.key.clone(), refusal.clone()))
                .collect()
        };
        let doubted: Vec<_> = steps
            .iter()
            .filter_map(|own| self.doubt_about(own))
            .collect();
        let original = |document: &Document| index.get(document.rendered.origin.as_ref());
        let Some((first, resource)) = steps
            .first()
            .and_then(|own| Some((own, original(own.document)?)))
            .filter(|_| doubted.is_empty())
        else {
            return Err(if doubted.is_empty() {
                refuse_all(Refusal::new("its file cannot be read"))
            } else {
                doubted
            });
        };
        let judged = first.workload.value();
        let forms = WorkloadForms {
            written: original(first.workload).map_or(judged.clone(), Resource::value),
            judged,
        };
        let own: Vec<_> = steps.iter().map(|own| own.step).collect();
        let taken = transfer::take(resource, &first.document.value(), &own, &forms);
        let taken = taken.map_err(|(slot, refusal)| transfer::refused(steps, &slot, &refusal))?;
        if taken.added.is_empty() && taken.value == Some(resource.value()) && first.step.gives_up {
            let cause = "what an earlier run wrote is in a patch, and not in its file";
            return Err(refuse_all(Refusal::new(cause)));
        }
        let own = taken
            .value
            .map_or_else(|| resource.remove(), |value| resource.replace(value));
        let added = taken.added.into_iter().map(|new| resource.add_beside(new));
        let edits: Result<_, _> = [own].into_iter().chain(added).collect();
        edits.map_err(|error| refuse_all(Refusal::new(error.to_string())))
    }

    fn doubt_about(&self, own: &ChosenStep<'_>) -> Option<(Key, Refusal)> {
        let mut doubts = self.doubts.get(&own.key.0)?.iter();
        let (_, why) = doubts
            .find(|(parts, _)| own.step.owners.iter().any(|(_, part)| parts.contains(part)))?;
        Some((own.key.clone(), Refusal::new(why)))
    }

    /// A file with no resource left loses its entries, and goes unless it still has comments. It stays
    /// if any kustomization may go on naming it.
    fn remove_emptied(&self, edits: &mut Edits) {
        let texts = edits
            .iter()
            .filter_map(|(path, text)| Some((path, text.as_deref()?)));
        let emptied: HashSet<_> = texts
            .filter(|(_, text)| has_only_comments(text))
            .map(|(path, _)| path.clone())
            .collect();
        if emptied.is_empty() {
            return;
        }
        let mut needed = HashSet::new();
        for (file, is_editable) in self.kustomizations.values() {
            let mut own = Vec::new();
            let text = kustomize_krm::rewrite(file.source(), |value| {
                own = unlist(value, &file.path, &emptied);
            });
            match text {
                Ok(text) if *is_editable && !own.is_empty() => {
                    edits.insert(file.path.clone(), Some(text));
                }
                _ => needed.extend(own),
            }
        }
        for (path, text) in edits.iter_mut().filter(|(path, _)| emptied.contains(*path)) {
            let is_free = !needed.contains(path);
            text.take_if(|text| is_free && is_blank(text));
        }
    }
}

impl Writer for InPlace {
    fn site(&self, case: usize, document: usize) -> &Result<Site, Refusal> {
        &self.sites[case][document]
    }

    fn write(&self, steps: &[ChosenStep<'_>]) -> Result<Edits, Vec<(Key, Refusal)>> {
        let (mut edits, mut refused) = (Edits::new(), Vec::new());
        for in_file in steps.chunk_by(|a, b| a.key.0.path == b.key.0.path) {
            let documents = in_file.iter().flat_map(|own| [own.document, own.workload]);
            let originals = Originals::of(documents.filter_map(|own| own.rendered.origin.as_ref()));
            let (index, mut splices) = (originals.index(), Vec::new());
            for at_site in in_file.chunk_by(|a, b| a.key.0 == b.key.0) {
                match self.edit(at_site, &index) {
                    Ok(own) => splices.extend(own),
                    Err(own) => refused.extend(own),
                }
            }
            let Some(origin) = in_file
                .first()
                .and_then(|own| own.document.rendered.origin.as_ref())
            else {
                continue;
            };
            let file = &origin.file;
            match originals
                .file(&file.path)
                .map(|own| own.render(splices, []))
            {
                Some(Ok(texts)) if texts.concat() != file.text() => {
                    edits.insert(file.path.clone(), Some(texts.concat()));
                }
                Some(Err(error)) => {
                    refused.extend(
                        in_file
                            .iter()
                            .map(|own| (own.key.clone(), Refusal::new(error.to_string()))),
                    );
                }
                _ => {}
            }
        }
        self.remove_emptied(&mut edits);
        if refused.is_empty() {
            Ok(edits)
        } else {
            Err(refused)
        }
    }

    fn remedy(&self, build: &Build, step: &Step<usize>) -> &'static str {
        // A skipped workload gets no patches, and only loses those that it has.
        if build.roots.is_empty() || (step.gives_up && !patches::is_listed_in(build)) {
            BY_HAND
        } else {
            WITH_PATCHES
        }
    }
}

/// Takes the `emptied` files out of the kustomization at `path`, and gives those that it had.
fn unlist(kustomization: &mut Value, path: &str, emptied: &HashSet<String>) -> Vec<String> {
    let mut found = Vec::new();
    for key in LISTS {
        if let Some(Value::Sequence(entries)) = kustomization.get_mut(key) {
            entries.retain(|entry| {
                let named = entry
                    .as_text()
                    .and_then(|own| path::join(path::parent(path), own));
                let named = named.filter(|own| emptied.contains(own));
                found.extend(named.clone());
                named.is_none()
            });
        }
    }
    found
}

fn is_filler(line: &str) -> bool {
    line.trim_start_matches(['\u{feff}', '-', '.'])
        .trim()
        .is_empty()
}

pub(super) fn is_blank(text: &str) -> bool {
    text.lines().all(is_filler)
}

fn has_only_comments(text: &str) -> bool {
    text.lines()
        .all(|line| is_filler(line) || line.trim_start().starts_with('#'))
}
