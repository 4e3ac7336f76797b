//! A drill for each cluster or root.

use std::rc::Rc;

use gitops_render::{Edits, Environment, Reach};
use kustomize_krm::{Manifests, ResourceRef, Source};

use super::judge::{self, JudgeInput};
use super::policies::{PolicyUse, Uses};
use super::strays::Strays;
use super::view::View;
use super::{Job, loose};
use crate::report::Error;
use crate::simulation::drill::{self, Report, Setup};
use crate::source::{Blocked, Scope};

/// The drills of a repository.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drills {
    /// One for each cluster or root that has pods, and one for the files that nothing builds. If
    /// nothing has pods, there is one for each all the same.
    pub reports: Vec<Report>,
    /// What deploys pods that were not rehearsed, in the clusters and roots that have no report.
    pub not_inspected: Vec<ResourceRef>,
    /// The policies that applied.
    pub policies: Vec<PolicyUse>,
}

impl Job<'_> {
    pub(in crate::run) fn drill(self, setup: &Setup<'_>) -> Result<Drills, Error> {
        let rendering = self.render(Reach::Given, &Edits::new());
        self.policies.learn(&rendering);
        let (mut reports, mut uses) = (Vec::new(), Uses::default());
        for environment in &rendering.environments {
            let view = View::new(&self, environment)?;
            view.distinct_policies()
                .for_each(|own| uses.add(own.file.clone(), Some(&environment.name)));
            reports.push(self.drill_one(environment, view, setup)?);
        }
        let (files, chosen) = loose::choose(&self, &rendering)?;
        if !files.is_empty() || reports.is_empty() {
            let manifests =
                Manifests::parse(files.iter().map(|file| file.source())).map_err(Error::Input)?;
            let scope = Scope::new(&manifests, loose::given(&self, chosen.as_deref()))?;
            uses.add(
                chosen
                    .as_ref()
                    .and_then(|own| own.file.clone())
                    .or(scope.policy_file.clone()),
                None,
            );
            reports.push(self.rehearse(&manifests, scope, setup)?);
        }
        let has_pods = |own: &Report| !own.outcomes.is_empty() || !own.failed_builds.is_empty();
        let has_any = reports.iter().any(has_pods);
        let idle = reports.extract_if(.., |own| has_any && !has_pods(own));
        let not_inspected = idle.flat_map(|own| own.not_inspected).collect();
        let policies = uses.into_list();
        Ok(Drills {
            reports,
            not_inspected,
            policies,
        })
    }

    /// The cluster's policy describes the nodes. Builds under another are hardened by that first.
    fn drill_one(
        &self,
        environment: &Environment,
        mut view: View,
        setup: &Setup<'_>,
    ) -> Result<Report, Error> {
        let main = view
            .policies
            .first()
            .cloned()
            .map_or_else(|| self.policies.of_folder(&environment.folder), Ok)?;
        for (position, build) in environment.builds.iter().enumerate() {
            let chosen = &view.policies[position];
            if !Rc::ptr_eq(chosen, &main) && !setup.is_as_written() {
                let own = view
                    .documents
                    .extract_if(.., |own| own.build == position)
                    .collect();
                view.documents
                    .extend(judge::transformed(build, own, &chosen.policy)?);
            }
        }
        let originals = judge::originals_of(&view.documents);
        let sources = judge::sources(&environment.builds, &view.documents, &originals.index());
        let borrowed = self.chart_sources.lacking(&view.documents).into_iter();
        let sources = sources.into_iter().chain(borrowed.map(Source::new));
        let manifests = Manifests::parse(sources).map_err(Error::Input)?;
        let input = JudgeInput {
            environment,
            view: &view,
            blocked: &Blocked::default(),
            live: None,
            strays: &Strays::default(),
        };
        let mut layout = judge::layout(input, &manifests, &main);
        layout.builds = environment.builds.iter().collect();
        let policy = main.policy.with_variables(&view.counts);
        let scope = Scope::new(&manifests, Some(&policy))?.within(&layout);
        let scope = scope.with_context(judge::context(&view, &manifests, &main));
        Ok(Report {
            build: Some(environment.name.clone()),
            ..self.rehearse(&manifests, scope, setup)?
        })
    }

    fn rehearse<'m>(
        &self,
        manifests: &'m Manifests<'m>,
        scope: Scope<'m>,
        setup: &Setup<'_>,
    ) -> Result<Report, Error> {
        let scope = setup.applied_to(scope);
        drill::run(&self.sources(manifests, &scope)?, &scope, setup.clone())
    }
}
