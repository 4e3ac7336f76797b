//! A repository, judged by what it renders.
//!
//! ```text
//! render ─▶ view ─▶ judge ─▶ proposals ─▶ write ─▶ render again ─▶ compare
//!                     ▲                                               │
//!                     └───── block each part that went wrong ─────────┘
//! ```
//!
//! `settle` goes round until every edit does just what was meant. `in_place` and `patches` are the
//! two ways to write, and files that nothing builds are `loose`.

mod bisect;
mod case;
mod chart_sources;
mod compare;
mod drill;
mod in_place;
mod judge;
mod live;
mod loose;
mod merge;
mod originals;
mod patches;
mod policies;
mod proposals;
mod settle;
mod strays;
mod survey;
mod transfer;
mod values_files;
mod variables;
mod view;

use std::collections::HashSet;
use std::time::SystemTime;

use gitops_render::{
    Charts, Edits, Environment, GitSource, Reach, Rendering, Repository, Settings, path,
};

use kustomize_krm::Manifests;

use self::case::Case;
use self::chart_sources::ChartSources;
pub use self::drill::Drills;
use self::in_place::InPlace;
use self::live::Live;
pub(super) use self::merge::Merged;
use self::patches::{Existing, Patches};
use self::policies::Policies;
pub use self::policies::PolicyUse;
use self::strays::Strays;
use super::charts::ChartLookup;
use super::engine::Detail;
use crate::policy::{self, Policy};
use crate::report::{Error, Purpose};
use crate::source::{Scope, Sources};

/// Where the changes to a repository go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Writing {
    /// Into each workload's own file, if that is under the given paths and is not generated.
    InPlace,
    /// Into a generated folder in each root under the given paths.
    Patches,
    /// Into each workload's own file, wherever and whatever that is, for texts that are only shown.
    /// The edits then have every file of manifests that is given, or that a given root takes in.
    Preview,
}

/// One command on one repository.
pub(super) struct Job<'r> {
    repository: &'r dyn Repository,
    policies: Policies<'r>,
    scope: policy::Repository,
    chart_sources: ChartSources,
    charts: Option<&'r dyn Charts>,
    /// More files that are neither judged nor edited.
    context: HashSet<String>,
    purpose: Purpose,
    detail: Detail,
    writing: Writing,
    now: Option<SystemTime>,
}

impl<'r> Job<'r> {
    pub(super) fn new(
        repository: &'r dyn Repository,
        given: Option<&'r Policy>,
        now: Option<SystemTime>,
    ) -> Self {
        let policies = Policies::new(repository, given);
        Self {
            repository,
            scope: policies.scope(),
            policies,
            chart_sources: ChartSources::new(repository),
            charts: None,
            context: HashSet::new(),
            purpose: Purpose::Review,
            detail: Detail::Listed,
            writing: Writing::InPlace,
            now,
        }
    }

    pub(super) fn with_context(self, context: HashSet<String>) -> Self {
        Self { context, ..self }
    }

    pub(super) fn with_charts(self, charts: Option<&'r dyn Charts>) -> Self {
        Self { charts, ..self }
    }

    pub(super) fn transform(mut self, writing: Writing) -> Result<Merged, Error> {
        (self.purpose, self.writing) = (Purpose::Transform, writing);
        match writing {
            Writing::Patches => self.write_patches(),
            Writing::InPlace | Writing::Preview => Ok(self.write_in_place(None)?.0),
        }
    }

    /// Verifies as a transform does, so that it calls nothing fixable that is not.
    pub(super) fn review(self, live: Option<&Job<'_>>) -> Result<Merged, Error> {
        let live = live.map(Live::new).transpose()?;
        let (mut merged, rendering) = self.write_in_place(live.as_ref())?;
        let found = Existing::find(&self, &rendering);
        if !found.is_empty() {
            // A root outside the given paths has the patches that suit all the clusters that use it.
            let (existing, rendering) = found.take_out(&self, Reach::AllClusters)?;
            let mut cases = self.cases(&rendering, None)?;
            let edits = Patches::new(&self, &cases, &existing)
                .only_existing()
                .settle(&mut cases)?;
            merged.add_findings(patches::stale(&self, &cases, &existing, &edits));
        }
        Ok(merged)
    }

    fn write_in_place(&self, live: Option<&Live>) -> Result<(Merged, Rendering), Error> {
        let mut rendering = self.render(Reach::Given, &Edits::new());
        live.map(|live| live.require_counterpart(&rendering))
            .transpose()?;
        if rendering.is_partial && in_place::would_edit(self, &self.cases(&rendering, live)?) {
            rendering = self.render(Reach::AllUsers, &Edits::new());
        }
        let mut cases = self.cases(&rendering, live)?;
        let edits = settle::run(self, &InPlace::new(self, &cases), &mut cases, &Edits::new())?;
        let loose = loose::run(self, &rendering, live)?;
        let unjudged = live.map(|own| own.unjudged(&cases));
        let mut merged = Merged::new(self, cases, loose, edits);
        merged.add_findings(unjudged.unwrap_or_default());
        if self.writing == Writing::Preview {
            merged.add_unchanged(self, &rendering);
        }
        Ok((merged, rendering))
    }

    fn write_patches(&self) -> Result<Merged, Error> {
        let patched = self.render(Reach::AllUsers, &Edits::new());
        let found = Existing::find(self, &patched);
        let present = (!found.is_empty())
            .then(|| self.cases(&patched, None))
            .transpose()?;
        let (existing, rendering) = found.take_out(self, Reach::AllUsers)?;
        let mut cases = self.cases(&rendering, None)?;
        let edits = Patches::new(self, &cases, &existing).settle(&mut cases)?;
        let stale = patches::stale(self, &cases, &existing, &edits);
        patches::forget_fixes_in_place(&mut cases, &edits);
        patches::count_from(&present.unwrap_or_default(), &mut cases);
        let loose = loose::run(self, &rendering, None)?;
        let mut merged = Merged::new(self, cases, loose, edits);
        merged.add_findings(stale);
        Ok(merged)
    }

    fn cases<'e>(
        &self,
        rendering: &'e Rendering,
        live: Option<&'e Live>,
    ) -> Result<Vec<Case<'e>>, Error> {
        self.policies.learn(rendering);
        let strays = Strays::of_applications(rendering);
        let case = |environment: &'e Environment| {
            let live = live.and_then(|live| live.of(Some(&environment.name), rendering));
            Case::new(self, environment, live, &strays)
        };
        rendering.environments.iter().map(case).collect()
    }

    fn sources<'m>(
        &self,
        manifests: &'m Manifests<'m>,
        scope: &Scope<'m>,
    ) -> Result<Sources<'m>, Error> {
        let own_chart = |source: &GitSource| {
            self.with_settings(|settings| self.repository.own_chart(settings, source))
        };
        ChartLookup {
            charts: self.charts,
            own_chart: &own_chart,
        }
        .read(manifests, scope)
    }

    fn is_excluded(&self, path: &str) -> bool {
        self.scope.excludes(path) || self.context.contains(path)
    }

    /// Even if it is ignored.
    fn is_under_paths(&self, file: &str) -> bool {
        let mut paths = self.repository.given_paths().iter();
        self.repository.is_given(file) || paths.any(|own| path::is_within(file, own))
    }

    fn render(&self, reach: Reach, edits: &Edits) -> Rendering {
        self.with_settings(|settings| self.repository.render(settings, reach, edits))
    }

    fn render_again(&self, environments: &[&Environment], edits: &Edits) -> Vec<Environment> {
        self.with_settings(|settings| self.repository.render_again(settings, environments, edits))
    }

    fn with_settings<T>(&self, act: impl FnOnce(&Settings<'_>) -> T) -> T {
        let scope = &self.scope;
        act(&Settings {
            is_excluded: &|path| scope.excludes(path),
            clusters: &scope.clusters,
            sources: &scope.sources,
        })
    }
}
