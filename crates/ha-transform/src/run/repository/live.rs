//! What another checkout deploys, to judge the upgrade from it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use gitops_render::{Edits, Environment, Reach, Rendering};
use kustomize_krm::{Location, Manifests, Resource, Source};

use super::case::Case;
use super::policies::ChosenPolicy;
use super::view::{RUN_PODS, View};
use super::{Job, judge};
use crate::report::{Error, Finding};
use crate::rules::unjudged_upgrade;

pub(super) struct Live {
    sets: Vec<LiveSet>,
    /// By folder, why each build that has resources fails there.
    failures: HashMap<String, String>,
}

/// The resources of one environment, or the files that nothing builds.
pub(super) struct LiveSet {
    name: Option<String>,
    folder: Option<String>,
    /// Each with the name of its file, and its namespace if it states none.
    texts: Vec<(String, String, Option<String>)>,
    is_rendered: bool,
}

impl Live {
    pub(super) fn new(job: &Job<'_>) -> Result<Self, Error> {
        let rendering = job.render(Reach::Given, &Edits::new());
        job.policies.learn(&rendering);
        let mut sets = Vec::new();
        for environment in &rendering.environments {
            let documents = View::new(job, environment)?.documents.into_iter();
            let texts = documents.map(|own| {
                let origin = own.rendered.origin.map(|own| own.file.content.name.clone());
                let name = origin.unwrap_or(environment.name.clone());
                (name, own.text.to_string(), own.rendered.reference.namespace)
            });
            sets.push(LiveSet {
                name: Some(environment.name.clone()),
                folder: Some(environment.folder.clone()),
                texts: texts.collect(),
                is_rendered: true,
            });
        }
        let files = rendering.loose.iter().map(|file| &file.content);
        let texts: Vec<_> = files
            .map(|own| (own.name.clone(), own.text.clone(), None))
            .collect();
        sets.extend((!texts.is_empty()).then_some(LiveSet {
            name: None,
            folder: None,
            texts,
            is_rendered: false,
        }));
        let builds = rendering.environments.iter().flat_map(|own| &own.builds);
        let failed = builds.filter(|own| !own.manifests.is_empty());
        let failed: Vec<_> = failed
            .filter_map(|own| Some((own, own.failure.clone()?)))
            .collect();
        if let Some((build, why)) = failed
            .first()
            .filter(|_| sets.iter().all(|own| own.texts.is_empty()))
        {
            let place = Location::new(Some(judge::name_of(build).to_owned()), None);
            let message = format!("this does not build in the previous checkout: {why}");
            return Err(Error::Input(kustomize_krm::Error::new(place, message)));
        }
        let failures = failed
            .into_iter()
            .map(|(own, why)| (own.folder.clone(), why));
        Ok(Self {
            sets,
            failures: failures.collect(),
        })
    }

    /// A finding for each build that has nothing to be compared with. One that still fails has its own.
    pub(super) fn unjudged(&self, cases: &[Case<'_>]) -> Vec<(Finding, Rc<ChosenPolicy>)> {
        let mut findings = Vec::new();
        for case in cases {
            let builds = case.environment.builds.iter().zip(&case.view.policies);
            for (build, chosen) in builds.filter(|(own, _)| own.failure.is_none()) {
                let why = self.failures.get(&build.folder);
                if let Some(mut finding) =
                    why.and_then(|why| unjudged_upgrade(build, why, &chosen.policy))
                {
                    finding.builds.push(case.environment.name.clone());
                    findings.push((finding, Rc::clone(chosen)));
                }
            }
        }
        findings
    }

    /// The counterpart of an environment, or with no name of the loose files. Where each side is one
    /// set, names do not matter. A saved render is also that of each root that has one of its workloads.
    pub(super) fn of(&self, name: Option<&str>, next: &Rendering) -> Option<&LiveSet> {
        let is_alone = next.environments.len() == usize::from(name.is_some());
        let builds = self.sets.iter().filter(|own| own.is_rendered);
        let only = match (builds.count(), &self.sets[..]) {
            (0 | 1, [first, ..]) if is_alone => Some(first),
            _ => None,
        };
        let namesake = || self.sets.iter().find(|own| own.name.as_deref() == name);
        let environment = || {
            next.environments
                .iter()
                .find(|own| Some(own.name.as_str()) == name)
        };
        // A policy may have named the cluster since.
        let renamed = || {
            let folder = &environment()?.folder;
            let is_gone = |set: &&LiveSet| {
                next.environments
                    .iter()
                    .all(|own| Some(&own.name) != set.name.as_ref())
            };
            self.sets
                .iter()
                .filter(|own| own.folder.as_ref() == Some(folder))
                .find(is_gone)
        };
        let saved = || match &self.sets[..] {
            [saved] if !saved.is_rendered => {
                saved.shares_a_workload(environment()?).then_some(saved)
            }
            _ => None,
        };
        only.or_else(namesake).or_else(renamed).or_else(saved)
    }

    /// Fails if nothing would be compared.
    pub(super) fn require_counterpart(&self, next: &Rendering) -> Result<(), Error> {
        let names = next.environments.iter().map(|own| Some(own.name.as_str()));
        let mut names = names.chain((!next.loose.is_empty()).then_some(None));
        if self.sets.is_empty() || names.any(|name| self.of(name, next).is_some()) {
            return Ok(());
        }
        let message = "no root or cluster has a counterpart in what is given as previous; give the \
                       same paths of another checkout, or one root and its earlier render";
        Err(Error::Input(kustomize_krm::Error::new(
            Location::default(),
            message,
        )))
    }
}

impl LiveSet {
    pub(super) fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        self.texts.iter().map(|(name, text, namespace)| {
            let source = Source::named(name, text);
            namespace.iter().fold(source, Source::in_namespace)
        })
    }

    fn shares_a_workload(&self, environment: &Environment) -> bool {
        let manifests = Manifests::parse(self.sources());
        let resources = manifests.iter().flat_map(Manifests::resources);
        let workloads = resources.filter(|own| RUN_PODS.contains(&own.kind()));
        let known: HashSet<_> = workloads.map(Resource::reference).collect();
        let mut built = environment.builds.iter().flat_map(|own| &own.resources);
        built.any(|own| known.contains(&own.reference))
    }

    /// Whether the lines of its texts are not those of the file of this name.
    pub(super) fn has_render_of(&self, file: &str) -> bool {
        self.is_rendered && self.texts.iter().any(|(name, ..)| name == file)
    }
}
