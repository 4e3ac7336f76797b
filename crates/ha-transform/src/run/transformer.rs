//! The way in.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use gitops_render::{Charts, Edits, Repository};
use kustomize_krm::{Manifests, Source};

use super::charts::ChartLookup;
use super::engine::{Detail, RunOptions};
use super::repository::Job;
use super::{Build, Drills, Outcome, Review, StartingPolicy, Writing, build, engine};
use crate::policy::{Mode, Policy};
use crate::report::{ClusterKind, Cost, Error, Finding, Purpose, Unlisted};
use crate::simulation::drill;
use crate::source::Scope;

/// Applies a policy to manifests.
#[derive(Clone, Debug, Default)]
pub struct Transformer {
    pub(super) policy: Option<Policy>,
    pub(super) now: Option<SystemTime>,
    detail: Detail,
    charts: Option<Arc<dyn Charts>>,
    unlisted: Vec<Unlisted>,
}

const NO_ITEMS: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\n";

impl Transformer {
    /// Takes the policy from the input: its `functionConfig`, or else its one `HighAvailability`.
    /// With neither it applies the defaults, and keeps what an earlier run recorded.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses `policy`, whatever the input holds.
    pub fn with_policy(policy: Policy) -> Self {
        let policy = Some(policy);
        Self {
            policy,
            ..Self::default()
        }
    }

    /// Tells it the time, so that it can report entries whose `until` has passed. The manifests
    /// that it gives back never depend on this.
    #[must_use]
    pub fn at(self, now: SystemTime) -> Self {
        let now = Some(now);
        Self { now, ..self }
    }

    /// Has it render each release whose chart `charts` finds, and write that chart's own values. For any
    /// other release, a map applies.
    #[must_use]
    pub fn with_charts(self, charts: Arc<dyn Charts>) -> Self {
        let charts = Some(charts);
        Self { charts, ..self }
    }

    /// For the listing of a running cluster that lacks a kind, as for want of permission. A
    /// [review](Self::review) reports that, and what depends on it is unknown to a [drill](Self::drill).
    #[must_use]
    pub fn lacking(mut self, kind: ClusterKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        self.unlisted.push(Unlisted { kind, cause });
        self
    }

    /// For a caller that shows only a summary. Where a workload gets nothing but the default
    /// pattern, its fixes are counted in [`Outcome::routine`] and left out of the findings, which
    /// saves time and memory. A ResourceList and a repository still have every fix listed.
    #[must_use]
    pub fn counting_routine_fixes(self) -> Self {
        let detail = Detail::Counted;
        Self { detail, ..self }
    }

    /// Transforms YAML or JSON text: a stream, a `kind: List` or a ResourceList.
    ///
    /// # Errors
    /// If the text is not YAML, or the policy in it has a mistake.
    pub fn transform(&self, text: &str) -> Result<Outcome<String>, Error> {
        let outcome = self.transform_sources([Source::new(text)])?;
        outcome.map(|mut texts| Ok(texts.pop().unwrap_or_default()))
    }

    /// Transforms several files as one set of manifests, and gives the new text of each.
    ///
    /// # Errors
    /// As [`transform`](Self::transform).
    pub fn transform_sources<'t>(
        &self,
        sources: impl IntoIterator<Item = Source<'t>>,
    ) -> Result<Outcome<Vec<String>>, Error> {
        let manifests = Manifests::parse(sources).map_err(Error::Input)?;
        let scope = Scope::new(&manifests, self.policy.as_ref())?;
        let mode = scope.policy.mode();
        if mode == Mode::KustomizeValidator && manifests.is_from_kpt() {
            return Err(Error::ValidatorUnderKpt);
        }
        let purpose = scope.policy.purpose(Purpose::Transform);
        let sources = self.chart_lookup().read(&manifests, &scope)?;
        let is_resource_list = manifests.is_resource_list();
        let mut run = engine::run(
            &sources,
            &scope,
            RunOptions {
                purpose,
                live: None,
                now: self.now,
                detail: if is_resource_list {
                    Detail::Listed
                } else {
                    self.detail
                },
            },
        );
        let fail_on = scope.policy.fail_on(purpose);
        let failed = run.conclude(purpose, fail_on);
        let findings = run.take_findings();
        let results = findings.iter().map(Finding::to_result);
        let mut output = manifests
            .render(run.take_edits(), results.clone())
            .map_err(Error::Input)?;
        // kustomize takes any item that a validator returns for a change, and fails.
        if let ([only], Mode::KustomizeValidator, true) = (&mut output[..], mode, is_resource_list)
        {
            let empty =
                Manifests::parse([Source::new(NO_ITEMS)]).and_then(|m| m.render([], results));
            *only = empty.map_err(Error::Input)?.concat();
        }
        Ok(Outcome {
            output,
            findings,
            routine: run.tally,
            added: if purpose == Purpose::Transform {
                run.added
            } else {
                Cost::default()
            },
            fail_on,
            failed,
            is_resource_list,
            mode,
            not_inspected: run.not_inspected.len(),
            policies: Vec::new(),
        })
    }

    /// Says what [`transform_sources`](Self::transform_sources) would do, and why.
    ///
    /// ```
    /// use ha_transform::{Role, Source, Transformer};
    ///
    /// let review = Transformer::new().review([Source::new("
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: operator}
    /// spec:
    ///   selector: {matchLabels: {app: operator}}
    ///   template:
    ///     metadata: {labels: {app: operator}}
    ///     spec:
    ///       containers: [{name: manager, image: example/operator, args: [--leader-elect=false]}]
    /// ")])?;
    ///
    /// assert_eq!(review.workloads[0].role, Role::Hold);
    /// let evidence = &review.workloads[0].evidence;
    /// assert_eq!(evidence, &["leader election is off (`--leader-elect=false`)"]);
    /// # Ok::<(), ha_transform::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`transform`](Self::transform).
    pub fn review<'t>(
        &self,
        sources: impl IntoIterator<Item = Source<'t>>,
    ) -> Result<Review, Error> {
        self.judge(&Manifests::parse(sources).map_err(Error::Input)?, None)
    }

    /// Like [`review`](Self::review), and also judges the upgrade from the render that is `live`.
    ///
    /// # Errors
    /// As [`transform`](Self::transform), or if `live` is not YAML.
    pub fn review_upgrade<'t>(
        &self,
        live: impl IntoIterator<Item = Source<'t>>,
        sources: impl IntoIterator<Item = Source<'t>>,
    ) -> Result<Review, Error> {
        let live = Manifests::parse(live).map_err(Error::Input)?;
        self.judge(
            &Manifests::parse(sources).map_err(Error::Input)?,
            Some(&live),
        )
    }

    /// Transforms a repository by what it renders, and gives the edits to its files. Each is kept only
    /// if every build that it reaches then changes just as planned. If the run fails there are none.
    ///
    /// The policy is this one's, or else the one that the repository has for each build. Files are
    /// named by their paths from the top of the repository.
    ///
    /// # Errors
    /// As [`transform`](Self::transform). A build that fails is only a finding.
    pub fn transform_repository(
        &self,
        repository: &dyn Repository,
        writing: Writing,
    ) -> Result<Outcome<Edits>, Error> {
        Ok(self.job(repository).transform(writing)?.into_outcome())
    }

    /// Says what [`transform_repository`](Self::transform_repository) would do in place, and why. With
    /// the checkout that is `live`, it also judges the upgrade from that.
    ///
    /// # Errors
    /// As [`transform`](Self::transform), or if `live` does not build or has no root in common.
    pub fn review_repository(
        &self,
        repository: &dyn Repository,
        live: Option<&dyn Repository>,
    ) -> Result<Review, Error> {
        let live = live.map(|live| self.job(live));
        Ok(self.job(repository).review(live.as_ref())?.into_review())
    }

    /// A short policy with comments, to start from. It raises nothing on a guess, and has an entry to
    /// confirm for each workload that the defaults would. With a listing of a cluster's `nodes` it
    /// describes those, and their version.
    ///
    /// # Errors
    /// As [`transform`](Self::transform), or if a Node cannot be read.
    pub fn starting_policy(
        &self,
        repository: &dyn Repository,
        nodes: Option<Source<'_>>,
    ) -> Result<StartingPolicy, Error> {
        // Whatever policies the repository has, this one starts from the defaults.
        let policy = Policy::default().then(self.policy.clone().unwrap_or_default());
        let job = Job::new(repository, Some(&policy), None).with_charts(self.charts.as_deref());
        StartingPolicy::new(job.survey()?, nodes)
    }

    /// Rehearses each cluster or root of a repository apart.
    ///
    /// # Errors
    /// As [`drill`](Self::drill).
    pub fn drill_repository(
        &self,
        repository: &dyn Repository,
        setup: &drill::Setup<'_>,
    ) -> Result<Drills, Error> {
        self.job(repository).drill(setup)
    }

    /// Like [`transform_repository`](Self::transform_repository), for builds that the caller has put
    /// together. It gives by name the new text of each file that it may change. No kustomize runs, so
    /// whatever a patch could reach is left alone. If the run fails, the output is empty.
    ///
    /// # Errors
    /// As [`transform`](Self::transform).
    pub fn transform_builds(
        &self,
        builds: &[Build<'_>],
    ) -> Result<Outcome<BTreeMap<String, String>>, Error> {
        let (assembly, context) = build::assemble(builds)?;
        let job = self.job(&assembly).with_context(context);
        let outcome = job.transform(Writing::Preview)?.into_outcome();
        let files = assembly.given_files().iter().filter(|_| !outcome.failed);
        let mut texts: BTreeMap<_, _> = files
            .map(|own| (own.path.clone(), own.text().to_owned()))
            .collect();
        outcome.map(|edits| {
            texts.extend(
                edits
                    .into_iter()
                    .map(|(name, text)| (name, text.unwrap_or_default())),
            );
            Ok(texts)
        })
    }

    /// Says what [`transform_builds`](Self::transform_builds) would do, and why.
    ///
    /// # Errors
    /// As [`transform`](Self::transform).
    pub fn review_builds(&self, builds: &[Build<'_>]) -> Result<Review, Error> {
        let (assembly, context) = build::assemble(builds)?;
        Ok(self
            .job(&assembly)
            .with_context(context)
            .review(None)?
            .into_review())
    }

    /// Rehearses drains, lost nodes and rollouts. [`drill`] has an example.
    ///
    /// # Errors
    /// As [`transform`](Self::transform), or if the nodes of the setup cannot be read.
    pub fn drill<'t>(
        &self,
        sources: impl IntoIterator<Item = Source<'t>>,
        setup: drill::Setup<'_>,
    ) -> Result<drill::Report, Error> {
        let manifests = Manifests::parse(sources).map_err(Error::Input)?;
        let scope =
            setup.applied_to(Scope::new(&manifests, self.policy.as_ref())?.lacking(&self.unlisted));
        drill::run(
            &self.chart_lookup().read(&manifests, &scope)?,
            &scope,
            setup,
        )
    }

    pub(super) fn chart_lookup(&self) -> ChartLookup<'_> {
        ChartLookup::new(self.charts.as_deref())
    }

    fn job<'r>(&'r self, repository: &'r dyn Repository) -> Job<'r> {
        Job::new(repository, self.policy.as_ref(), self.now).with_charts(self.charts.as_deref())
    }

    fn judge(
        &self,
        manifests: &Manifests<'_>,
        live: Option<&Manifests<'_>>,
    ) -> Result<Review, Error> {
        let scope = Scope::new(manifests, self.policy.as_ref())?.lacking(&self.unlisted);
        let sources = self.chart_lookup().read(manifests, &scope)?;
        let mut run = engine::run(
            &sources,
            &scope,
            RunOptions {
                purpose: Purpose::Review,
                live,
                now: self.now,
                detail: Detail::Listed,
            },
        );
        let fail_on = scope.policy.fail_on(Purpose::Review);
        Ok(Review {
            failed: run.conclude(Purpose::Review, fail_on),
            findings: run.take_findings(),
            workloads: run.workloads,
            added: run.added,
            deployed: run.deployed,
            builds: Vec::new(),
            passed_over: run.passed_over,
            not_inspected: run.not_inspected.len(),
            policies: Vec::new(),
        })
    }
}
