//! Writing steps as patches in each root, and editing no base.
//!
//! The patches are built-in transformers, which run last: they see final names and selectors, and no
//! other step of the root can undo them. New resources are ordinary ones of the root.

mod diff;
mod existing;
mod folder;
mod targets;

use std::collections::{BTreeSet, HashMap};

use gitops_render::{Build, Edits, Environment, Root, path};
use kustomize_krm::{Location, Manifests, Source, Value};

pub(super) use self::existing::Existing;
use self::folder::Contents;
pub(super) use self::folder::is_listed_in;
use super::case::{BY_HAND, Case, GIVE_ITS_PATH, Refusal};
use super::proposals::{ChosenStep, Key, Site, Writer};
use super::transfer::{self, WorkloadForms};
use super::view::Document;
use super::{Job, policies, settle};
use crate::report::{Error, Finding, Purpose, Rule};
use crate::rules::{stale_patches, stranded_patches};
use crate::write::step::Step;

pub(super) struct Patches<'p> {
    job: &'p Job<'p>,
    existing: &'p Existing,
    /// For each case, those of its documents.
    sites: Vec<Vec<Result<Site, Refusal>>>,
}

impl<'p> Patches<'p> {
    pub(super) fn new(job: &'p Job<'p>, cases: &[Case<'_>], existing: &'p Existing) -> Self {
        let roots = users_of_roots(cases.iter().map(|case| case.environment));
        let refusals: HashMap<_, _> = (roots.into_iter())
            .filter_map(|(folder, users)| {
                let kept = existing.kept.get(folder).cloned();
                Some((folder, kept.or_else(|| against(job, folder, &users))?))
            })
            .collect();
        let sites = cases.iter().map(|case| targets::sites(case, &refusals));
        Self {
            job,
            existing,
            sites: sites.collect(),
        }
    }

    /// Leaves the roots that have no patches yet without them.
    pub(super) fn only_existing(mut self) -> Self {
        for site in self.sites.iter_mut().flatten() {
            if site
                .as_ref()
                .is_ok_and(|own| !self.existing.open.contains(path::parent(&own.path)))
            {
                *site = Err(Refusal::new("its root has no patches"));
            }
        }
        self
    }

    /// Gives only what differs from the files as they are.
    pub(super) fn settle(self, cases: &mut [Case<'_>]) -> Result<Edits, Error> {
        settle::run(self.job, &self, cases, &self.existing.removal(self.job))
    }
}

/// By the folder of each root, the builds that use it.
fn users_of_roots<'e>(
    environments: impl IntoIterator<Item = &'e Environment>,
) -> HashMap<&'e str, Vec<&'e Build>> {
    let mut users = HashMap::<_, Vec<_>>::new();
    for build in environments.into_iter().flat_map(|own| &own.builds) {
        for root in &build.roots {
            users.entry(root.folder.as_str()).or_default().push(build);
        }
    }
    users
}

/// Why a root, which these builds use, must not be given patches.
fn against(job: &Job<'_>, folder: &str, users: &[&Build]) -> Option<Refusal> {
    let shown = path::shown(folder);
    let mut roots = users.iter().flat_map(|build| &build.roots);
    let kustomization = job
        .repository
        .file(&roots.find(|own| own.folder == folder)?.kustomization)?;
    let cause = if users
        .iter()
        .any(|own| own.failure.is_some() || own.doubt.is_some())
    {
        format!("not every build of {shown} can be seen")
    } else if users.len() > 1 && users.iter().any(|own| own.is_approximate) {
        format!("{shown} is built in several ways, and there is no kustomize to try them")
    } else if folder::is_taken(job, folder) {
        format!("{shown} has other files where the patches would go")
    } else {
        let refusal = super::in_place::against_editing(job, &kustomization)?;
        return match (refusal.remedy, job.purpose) {
            // A review looks at a cluster's patches wherever they are.
            (Some(GIVE_ITS_PATH), Purpose::Review) => None,
            (Some(GIVE_ITS_PATH), _) => Some(refusal.advise("give that path too")),
            _ => Some(refusal),
        };
    };
    Some(Refusal::new(cause))
}

impl Writer for Patches<'_> {
    fn site(&self, case: usize, document: usize) -> &Result<Site, Refusal> {
        &self.sites[case][document]
    }

    fn write(&self, steps: &[ChosenStep<'_>]) -> Result<Edits, Vec<(Key, Refusal)>> {
        let (mut edits, mut refused) = (self.existing.removal(self.job), Vec::new());
        for in_root in steps.chunk_by(|a, b| a.key.0.path == b.key.0.path) {
            let mut contents = Contents::default();
            for at_site in in_root.chunk_by(|a, b| a.key.0 == b.key.0) {
                refused.extend(add(at_site, &mut contents).err().into_iter().flatten());
            }
            let kustomization = in_root
                .first()
                .and_then(|own| self.job.repository.file(&own.key.0.path));
            let written =
                kustomization.map(|own| folder::write(self.job, &own, &contents, &mut edits));
            if let Some(Err(error)) = written {
                refused.extend(
                    in_root
                        .iter()
                        .map(|own| (own.key.clone(), Refusal::new(error.to_string()))),
                );
            }
        }
        if refused.is_empty() {
            Ok(edits)
        } else {
            Err(refused)
        }
    }

    fn remedy(&self, _: &Build, _: &Step<usize>) -> &'static str {
        BY_HAND
    }
}

/// Takes the steps for one site. They are taken before Flux's substitution, as the patches will be.
fn add(steps: &[ChosenStep<'_>], contents: &mut Contents) -> Result<(), Vec<(Key, Refusal)>> {
    fn template(document: &Document) -> Source<'_> {
        let rendered = &document.rendered;
        Source::new(&**rendered.template.as_ref().unwrap_or(&rendered.text))
    }
    let Some(first) = steps.first() else {
        return Ok(());
    };
    let refuse = |refusal: Refusal| {
        let each = steps.iter().map(|own| (own.key.clone(), refusal.clone()));
        Err(each.collect())
    };
    if first.step.gives_up {
        let refusal = Refusal::new("a skipped workload gets no patches");
        return refuse(refusal.advise("run `ha-transform render --in-place`"));
    }
    let manifests = Manifests::parse([template(first.document)]).ok();
    let Some(resource) = manifests.as_ref().and_then(|own| own.resources().next()) else {
        return Ok(());
    };
    let mut written = Value::parse(template(first.workload)).unwrap_or_default();
    let root = first
        .build
        .roots
        .iter()
        .find(|own| own.kustomization == first.key.0.path);
    root.inspect(|root| strip_affixes(&mut written, root));
    let forms = WorkloadForms {
        judged: first.workload.value(),
        written,
    };
    let own: Vec<_> = steps.iter().map(|own| own.step).collect();
    let taken = transfer::take(resource, &first.document.value(), &own, &forms);
    let taken = taken.map_err(|(slot, refusal)| transfer::refused(steps, &slot, &refusal))?;
    let old = resource.value();
    let touches_pods = |new| changes_common_annotation(&old, new);
    if first.build.is_approximate && taken.value.as_ref().is_some_and(touches_pods) {
        let cause = "its pods share the annotation, and there is no kustomize to try a patch of it";
        return refuse(Refusal::new(cause));
    }
    for patch in diff::patches(&old, taken.value.as_ref()) {
        contents.add_patch(resource.group(), &first.key.0.resource, &patch);
    }
    contents.add_resources(taken.added);
    contents.covers_remotes |= first.workload.rendered.origin.is_none();
    Ok(())
}

/// kustomize gives a workload and its pods one value from `commonAnnotations`, and a patch changes both.
fn changes_common_annotation(old: &Value, new: &Value) -> bool {
    let of_pods = old.at(["spec", "template", "metadata", "annotations"]);
    let mut keys = of_pods.into_iter().flat_map(Value::entries);
    keys.any(|(key, _)| {
        let path = ["metadata", "annotations", key];
        old.at(path).is_some_and(|own| new.at(path) != Some(own))
    })
}

/// The root will give them to a new resource too.
fn strip_affixes(workload: &mut Value, root: &Root) {
    let [prefix, suffix] = &root.affixes;
    let name = workload.at(["metadata", "name"]).and_then(Value::as_text);
    let stem = name.and_then(|own| own.strip_prefix(prefix)?.strip_suffix(suffix));
    if let Some(stem) = stem.map(Value::from) {
        workload.set(["metadata", "name"], stem);
    }
}

/// A finding for each root whose patches the `edits` change or remove, and for each base that has
/// any, with its policy.
pub(super) fn stale(
    job: &Job<'_>,
    cases: &[Case<'_>],
    existing: &Existing,
    edits: &Edits,
) -> Vec<(Finding, std::rc::Rc<policies::ChosenPolicy>)> {
    let mut findings = Vec::new();
    for case in cases {
        for (build, chosen) in case.environment.builds.iter().zip(&case.view.policies) {
            let is_reported =
                job.purpose == Purpose::Transform || !chosen.policy.ignores(Rule::StaleChange);
            let roots = build
                .roots
                .iter()
                .filter(|own| is_reported && existing.open.contains(&own.folder));
            let changed = roots.filter_map(|root| folder::first_changed(root, edits));
            let changed = changed.map(|file| stale_patches(file, job.purpose, &chosen.policy));
            let bases = (build.kustomizations.iter())
                .map(|own| path::parent(&own.path))
                .filter(|own| existing.in_bases.contains(*own))
                .filter(|_| !chosen.policy.ignores(Rule::StaleChange));
            let stranded = bases.filter_map(|own| folder::files_of(job, own).next());
            let stranded = stranded.map(|file| stranded_patches(file.path.clone(), &chosen.policy));
            for mut finding in changed.chain(stranded) {
                finding.builds.push(case.environment.name.clone());
                findings.push((finding, chosen.clone()));
            }
        }
    }
    findings
}

/// The `cases` are of builds without their patches, but what is deployed is what the `present` ones have.
pub(super) fn count_from(present: &[Case<'_>], cases: &mut [Case<'_>]) {
    let mut counts = HashMap::new();
    for case in present {
        let all = case.judgement.deployed.iter();
        counts.extend(all.map(|own| {
            (
                (&case.environment.name, own.subject.clone()),
                own.state.replicas,
            )
        }));
    }
    for case in cases {
        for own in &mut case.judgement.deployed {
            let known = counts.get(&(&case.environment.name, own.subject.clone()));
            own.state.replicas = known.copied().unwrap_or(own.state.replicas);
        }
    }
}

/// What is planned afresh and comes out as it was is no change.
pub(super) fn forget_fixes_in_place(cases: &mut [Case<'_>], edits: &Edits) {
    for case in cases {
        let roots = case
            .environment
            .builds
            .iter()
            .flat_map(|build| &build.roots);
        let changed = roots.filter(|root| folder::first_changed(root, edits).is_some());
        let files: BTreeSet<_> = changed.flat_map(|root| root.inputs.iter()).collect();
        let is_changed = |own: &Location| own.file.as_ref().is_some_and(|own| files.contains(own));
        (case.judgement.findings).retain(|(own, _)| !own.fixable || is_changed(&own.location));
    }
}
