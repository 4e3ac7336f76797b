//! Running the engine on a view.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use gitops_render::{Build, Environment, path};
use kustomize_krm::{Location, Manifests, Resource, Source};

use super::live::LiveSet;
use super::originals::{Index, Originals};
use super::policies::ChosenPolicy;
use super::strays::Strays;
use super::values_files::Reader;
use super::view::{Document, View};
use super::{Job, transfer};
use crate::policy::Policy;
use crate::report::{Deployed, Error, Explanation, Finding, PassedOver, Purpose};
use crate::rules::Matches;
use crate::run::charts::ChartLookup;
use crate::run::engine::{self, Detail, Run, RunOptions};
use crate::run::starting_policy::Profile;
use crate::source::{Blocked, Layout, Scope, WorkloadKey, WriteBlocker};
use crate::write::step::Step;

#[derive(Default)]
pub(super) struct Judgement {
    /// Each with the policy that it was found under.
    pub(super) findings: Vec<(Finding, Rc<ChosenPolicy>)>,
    pub(super) workloads: Vec<Explanation>,
    pub(super) deployed: Vec<Deployed>,
    pub(super) profiles: Vec<Profile>,
    pub(super) passed_over: Vec<PassedOver>,
    pub(super) not_inspected: Vec<WorkloadKey>,
    /// Each policy that applied, with what its entries have met.
    pub(super) policies: Vec<(Rc<ChosenPolicy>, Matches)>,
    /// A resource is named by its position among the documents.
    pub(super) steps: Vec<Step<usize>>,
    pub(super) readers: Vec<Reader>,
}

/// What an environment is judged with.
#[derive(Clone, Copy)]
pub(super) struct JudgeInput<'h> {
    pub(super) environment: &'h Environment,
    pub(super) view: &'h View,
    pub(super) blocked: &'h Blocked,
    pub(super) live: Option<&'h LiveSet>,
    pub(super) strays: &'h Strays<'h>,
}

impl Judgement {
    pub(super) fn add(&mut self, mut run: Run<'_>, chosen: &Rc<ChosenPolicy>) {
        let findings = run.take_findings().into_iter();
        self.findings
            .extend(findings.map(|own| (own, Rc::clone(chosen))));
        self.policies.push((Rc::clone(chosen), run.matches));
        self.workloads.append(&mut run.workloads);
        self.deployed.append(&mut run.deployed);
        self.profiles.append(&mut run.profiles);
        self.passed_over.append(&mut run.passed_over);
        self.not_inspected.append(&mut run.not_inspected);
    }
}

/// The whole environment is one set. Where its builds have several policies, each is applied in
/// turn, with the other builds as context.
pub(super) fn run(job: &Job<'_>, input: JudgeInput<'_>) -> Result<Judgement, Error> {
    let JudgeInput {
        environment, view, ..
    } = input;
    let originals = originals_of(&view.documents);
    let borrowed = job.chart_sources.lacking(&view.documents);
    let sources = sources(&environment.builds, &view.documents, &originals.index());
    let sources = sources
        .into_iter()
        .chain(borrowed.into_iter().map(Source::new))
        .chain(input.strays.sources());
    let manifests = Manifests::parse(sources).map_err(Error::Input)?;
    let live = input.live.map(|live| Manifests::parse(live.sources()));
    let live = live.transpose().map_err(Error::Input)?;
    let positions: HashMap<_, _> = manifests.resources().zip(0..).collect();

    let mut judgement = Judgement::default();
    for chosen in view.distinct_policies() {
        let policy = chosen.policy.with_variables(&view.counts);
        let layout = layout(input, &manifests, chosen);
        let scope = Scope::new(&manifests, Some(&policy))?
            .within(&layout)
            .with_context(context(view, &manifests, chosen));
        let options = RunOptions {
            purpose: policy.purpose(job.purpose),
            live: live.as_ref(),
            now: job.now,
            detail: job.detail,
        };
        let sources = job.sources(&manifests, &scope)?;
        for release in sources
            .releases()
            .iter()
            .filter(|own| !scope.is_context(own.resource))
        {
            let readings = release.installation.readings.iter().cloned();
            let readers = readings.filter_map(|reading| {
                Some(Reader {
                    document: *positions.get(&release.resource)?,
                    reading,
                    is_skipped: release.is_skipped,
                })
            });
            judgement.readers.extend(readers);
        }
        let mut run = engine::run(&sources, &scope, options);
        let steps = std::mem::take(&mut run.steps).into_iter();
        (judgement.steps)
            .extend(steps.filter_map(|step| step.map(|own| positions.get(&own).copied())));
        judgement.add(run, chosen);
    }
    forget_false_lines(&mut judgement, input);
    Ok(judgement)
}

/// What the function makes of a build, under this policy.
pub(super) fn transformed(
    build: &Build,
    documents: Vec<Document>,
    policy: &Policy,
) -> Result<Vec<Document>, Error> {
    let steps = {
        let originals = originals_of(&documents);
        let index = originals.index();
        let sources = documents.iter().map(|own| source(build, own, &index));
        let manifests = Manifests::parse(sources).map_err(Error::Input)?;
        let positions: HashMap<_, _> = manifests.resources().zip(0..).collect();
        let layout = Layout {
            is_of_render: true,
            ..Layout::default()
        };
        let scope = Scope::new(&manifests, Some(policy))?.within(&layout);
        let options = RunOptions {
            purpose: Purpose::Transform,
            live: None,
            now: None,
            detail: Detail::Counted,
        };
        let sources = ChartLookup::NONE.read(&manifests, &scope)?;
        let mut run = engine::run(&sources, &scope, options);
        let has_failed = run.conclude(Purpose::Transform, policy.fail_on(Purpose::Transform));
        let steps = run.steps.into_iter().filter(|_| !has_failed);
        steps
            .filter_map(|step| step.map(|own| positions.get(&own).copied()))
            .collect::<Vec<_>>()
    };
    Ok(transfer::to_documents(documents, &steps))
}

pub(super) fn originals_of(documents: &[Document]) -> Originals<'_> {
    Originals::of(
        documents
            .iter()
            .filter_map(|own| own.rendered.origin.as_ref()),
    )
}

pub(super) fn sources<'s>(
    builds: &[Build],
    documents: &'s [Document],
    index: &Index<'s>,
) -> Vec<Source<'s>> {
    documents
        .iter()
        .map(|own| source(&builds[own.build], own, index))
        .collect()
}

fn source<'s>(build: &Build, document: &'s Document, index: &Index<'s>) -> Source<'s> {
    let source = match index.get(document.rendered.origin.as_ref()) {
        Some(origin) => Source::new(&*document.text).built_from(origin),
        None => Source::named(name_of(build), &*document.text),
    };
    let namespace = document.rendered.reference.namespace.as_ref();
    let applied_to = namespace.filter(|_| build.default_namespace.is_some());
    applied_to.into_iter().fold(source, Source::in_namespace)
}

/// What stands for the file of a resource that has none.
pub(super) fn name_of(build: &Build) -> &str {
    build.kustomization().unwrap_or(path::shown(&build.folder))
}

pub(super) fn layout<'m>(
    input: JudgeInput<'m>,
    manifests: &'m Manifests<'m>,
    chosen: &Rc<ChosenPolicy>,
) -> Layout<'m> {
    let JudgeInput {
        environment, view, ..
    } = input;
    let builds = environment.builds.iter().zip(&view.policies);
    let mut layout = Layout {
        builds: builds
            .filter(|(_, own)| Rc::ptr_eq(own, chosen))
            .map(|(build, _)| build)
            .collect(),
        is_of_render: true,
        unfollowed: Some(&environment.unfollowed),
        blocked: Some(input.blocked),
        ..Layout::default()
    };
    for (resource, document) in manifests.resources().zip(&view.documents) {
        let applier = environment.builds[document.build].applier.as_ref();
        layout
            .appliers
            .extend(applier.map(|own| (resource, &own.reference)));
        if !document.rendered.releases.is_empty() {
            layout
                .releases
                .insert(resource, &document.rendered.releases);
        }
        if let Some((parts, why)) = &document.doubt {
            let blocker = WriteBlocker::InDoubt(why.clone());
            layout.unwritable.insert(resource, (parts, blocker));
        }
    }
    layout
}

/// The resources that are under another policy, and the borrowed ones that follow the documents.
pub(super) fn context<'m>(
    view: &View,
    manifests: &'m Manifests<'m>,
    chosen: &Rc<ChosenPolicy>,
) -> HashSet<Resource<'m>> {
    let is_own = |position: usize| {
        let document = view.documents.get(position);
        document.is_some_and(|own| Rc::ptr_eq(&view.policies[own.build], chosen))
    };
    let all = manifests.resources().zip(0..);
    all.filter(|(_, position)| !is_own(*position))
        .map(|(resource, _)| resource)
        .collect()
}

/// The lines of a resource with no origin are those of its render, which nobody can open.
fn forget_false_lines(judgement: &mut Judgement, input: JudgeInput<'_>) {
    let placeholder_files: HashSet<_> = input.environment.builds.iter().map(name_of).collect();
    let forget = |location: &mut Location| {
        let is_false = |file| {
            placeholder_files.contains(file)
                || input.live.is_some_and(|own| own.has_render_of(file))
        };
        if location.file.as_deref().is_some_and(is_false) {
            location.line = None;
        }
    };
    for (finding, _) in &mut judgement.findings {
        // A finding on a kustomization itself has no API version, and its true line. So has one on its charts.
        if !finding.resource.api_version.is_empty() && finding.resource.kind != "HelmChart" {
            forget(&mut finding.location);
        }
        finding
            .related
            .iter_mut()
            .for_each(|own| forget(&mut own.location));
    }
    (judgement.workloads.iter_mut()).for_each(|own| forget(&mut own.location));
}
