//! What differs between the reviews of two versions of the same manifests.

use std::collections::{BTreeMap, HashSet};

use super::{Baseline, Review};
use crate::report::{Cost, Deployed, Finding, Occurrence, WorkloadState};

/// What a pull request changes. Findings are matched as by a [`Baseline`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// The findings that are new or more severe, each with only the builds in which it is.
    pub new: Vec<Finding>,
    /// The previous findings that are gone or less severe, likewise.
    pub cured: Vec<Finding>,
    /// The workloads that come, go, or get another role or count, by build and name.
    pub workloads: Vec<WorkloadChange>,
    /// The replicas that the input has gained.
    pub added: Cost,
    /// Those that it has lost.
    pub removed: Cost,
    /// Those that a transform would add, beyond what it would have before.
    pub pending: Cost,
}

/// One workload of one build, before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkloadChange {
    /// As [`Finding::subject`].
    pub subject: String,
    /// In a repository, its root or cluster.
    pub build: Option<String>,
    /// `None` if it is new.
    pub before: Option<WorkloadState>,
    /// `None` if it is gone.
    pub after: Option<WorkloadState>,
}

/// Whether the two sides name their builds alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Builds {
    Matched,
    /// As between a root and its saved render.
    Disregarded,
}

impl Review {
    /// What has changed since the `previous` version, which the same transformer should have reviewed.
    pub fn since(&self, previous: &Self) -> Comparison {
        let [now, then] = [self, previous].map(|own| {
            let builds = own.policies.iter().flat_map(|own| &own.builds);
            builds.collect::<HashSet<_>>().len()
        });
        let builds = if now.min(then) == 0 || now.max(then) == 1 {
            Builds::Disregarded
        } else {
            Builds::Matched
        };
        let mut comparison = Comparison {
            new: builds.only_in(&self.findings, &previous.findings),
            cured: builds.only_in(&previous.findings, &self.findings),
            ..Comparison::default()
        };
        let key = |own: &Deployed| (builds.key(own.build.clone()), own.subject.clone());
        let earlier: BTreeMap<_, _> = previous
            .deployed
            .iter()
            .map(|own| (key(own), own))
            .collect();
        let present: HashSet<_> = self.deployed.iter().map(key).collect();
        for after in &self.deployed {
            comparison.add(earlier.get(&key(after)).copied(), Some(after));
        }
        for before in (previous.deployed.iter()).filter(|own| !present.contains(&key(own))) {
            comparison.add(Some(before), None);
        }
        comparison
    }
}

impl Builds {
    fn key(self, build: Option<String>) -> Option<String> {
        build.filter(|_| self == Self::Matched)
    }

    fn only_in(self, these: &[Finding], others: &[Finding]) -> Vec<Finding> {
        let keyed = |mut own: Occurrence| {
            own.key.build = self.key(own.key.build);
            own
        };
        let known =
            Baseline::of_occurrences(others.iter().flat_map(Finding::occurrences).map(keyed));
        let unknown = these.iter().filter_map(|finding| {
            let mut own = finding.occurrences();
            own.retain(|own| !known.has(&keyed(own.clone())));
            let severity = own.iter().map(|own| own.severity).max()?;
            let mut builds: Vec<_> = own.iter().filter_map(|own| own.key.build.clone()).collect();
            builds.dedup();
            let mut finding = Finding {
                severity,
                builds,
                ..finding.clone()
            };
            finding.weight.occurrences = own.into();
            Some(finding)
        });
        unknown.collect()
    }
}

impl Comparison {
    fn add(&mut self, before: Option<&Deployed>, after: Option<&Deployed>) {
        let [was, is] = [before, after].map(|own| own.map(|own| own.state));
        let Some(latest) = after.or(before).filter(|_| was != is) else {
            return;
        };
        let count = |own: Option<WorkloadState>| own.map_or(Some(0), |own| own.replicas.min);
        if let Some((was, is)) = count(was).zip(count(is)) {
            (self.added).add_pods(is.saturating_sub(was), latest.requests.as_ref());
            let requests = before.and_then(|own| own.requests.as_ref());
            self.removed.add_pods(was.saturating_sub(is), requests);
        }
        let [was_pending, is_pending] =
            [was, is].map(|own| own.map_or(0, WorkloadState::pending_replicas));
        (self.pending).add_pods(
            is_pending.saturating_sub(was_pending),
            latest.requests.as_ref(),
        );
        self.workloads.push(WorkloadChange {
            subject: latest.subject.clone(),
            build: latest.build.clone(),
            before: was,
            after: is,
        });
    }
}
