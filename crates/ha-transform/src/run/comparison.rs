//! What differs between the reviews of two versions of the same manifests.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::outcome::BuildFolder;
use super::{Baseline, Review};
use crate::report::{Cost, Deployed, Finding, FindingKey, Occurrence, WorkloadState};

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

/// How the builds of the two sides are matched.
enum Builds<'r> {
    /// By name, and by folder where a cluster has been named since. It has the new name for each old one.
    Matched(HashMap<&'r str, &'r str>),
    /// Not at all, as between a root and its saved render.
    Disregarded,
}

impl Review {
    /// What has changed since the `previous` version, which the same transformer should have reviewed.
    pub fn since(&self, previous: &Self) -> Comparison {
        let builds = Builds::of(&self.builds, &previous.builds);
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

impl<'r> Builds<'r> {
    fn of(now: &'r [BuildFolder], then: &'r [BuildFolder]) -> Self {
        if now.len().min(then.len()) == 0 || now.len().max(then.len()) == 1 {
            return Self::Disregarded;
        }
        let [names_now, names_then] =
            [now, then].map(|all| all.iter().map(|own| &own.name).collect::<HashSet<_>>());
        let gone = then.iter().filter(|own| !names_now.contains(&own.name));
        let renamed = gone.filter_map(|old| {
            let new = now
                .iter()
                .find(|own| own.folder == old.folder && !names_then.contains(&own.name))?;
            Some((old.name.as_str(), new.name.as_str()))
        });
        Self::Matched(renamed.collect())
    }

    fn key(&self, build: Option<String>) -> Option<String> {
        match self {
            Self::Matched(renamed) => {
                build.map(|own| renamed.get(&*own).map_or(own, |new| (*new).to_owned()))
            }
            Self::Disregarded => None,
        }
    }

    fn only_in(&self, these: &[Finding], others: &[Finding]) -> Vec<Finding> {
        let key = |own: &Occurrence| FindingKey {
            build: self.key(own.key.build.clone()),
            ..own.key.clone()
        };
        let known = others.iter().flat_map(Finding::occurrences);
        let known = Baseline::of_keys(known.map(|own| (key(&own), own.severity)));
        let unknown = these.iter().filter_map(|finding| {
            let mut own = finding.occurrences();
            own.retain(|own| !known.has(&key(own), own.severity));
            finding.narrowed_to(own)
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
