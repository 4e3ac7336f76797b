//! One thing that a run has changed, or that needs a person.

use std::collections::BTreeSet;
use std::fmt;

use kustomize_krm::{FunctionResult, Location, Path, ResourceRef, Severity};
use serde::Serialize;

use super::{Change, Rule};

/// A change and its reason, or something that needs a person. It serialises as in
/// `check --format json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: Rule,
    /// How much it matters. What a transform has fixed is [`Severity::Info`].
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Whether transforming puts it right.
    pub fixable: bool,
    /// The change that transforming makes or, if it is not fixable, the next step for a person.
    pub remedy: String,
    /// What transforming does to put it right, as data. One change may fix several findings.
    pub changes: Vec<Change>,
    /// What else a person has to know about the remedy.
    pub notes: Vec<String>,
    /// The object that it is about.
    pub resource: ResourceRef,
    /// If that is a HelmRelease, the name of the workload inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<String>,
    /// The field of that object.
    pub field: Path,
    /// Where that field is, or would be.
    #[serde(flatten)]
    pub location: Location,
    /// The other side of a conflict.
    pub related: Vec<Related>,
    /// In a repository, the roots or clusters that it holds for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
    /// Whether a [`Baseline`](crate::Baseline) has it, for all its builds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    #[serde(skip)]
    pub(crate) criteria: FailCriteria,
}

/// What decides whether a finding fails a run.
#[derive(Clone, Debug)]
pub(crate) struct FailCriteria {
    /// Its severity for as long as it is not fixed.
    pub(crate) unfixed: Severity,
    /// The `failOn` of its policy.
    pub(crate) fail_on: Severity,
    /// In a repository, how each build has it, if several do. They may differ in names and in severity.
    pub(crate) occurrences: Vec<Occurrence>,
}

/// A finding in one build.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) key: FindingKey,
    pub(crate) severity: Severity,
    /// Whether that reaches the `failOn` of its build's policy.
    pub(crate) fails: bool,
    pub(crate) resource: ResourceRef,
    pub(crate) message: String,
}

/// What a finding is known by from one run to the next. Lines and wording may change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FindingKey {
    pub(crate) build: Option<String>,
    /// As [`Finding::subject`].
    pub(crate) resource: String,
    pub(crate) rule: &'static str,
}

/// Findings that look the same to a caller are equal.
impl PartialEq for FailCriteria {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for FailCriteria {}

impl FailCriteria {
    pub(crate) fn new(unfixed: Severity) -> Self {
        Self {
            unfixed,
            fail_on: Severity::Error,
            occurrences: Vec::new(),
        }
    }
}

/// Another place that a [`Finding`] is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Related {
    /// The object there.
    pub resource: ResourceRef,
    /// The place.
    #[serde(flatten)]
    pub location: Location,
    /// What it has to do with the finding.
    pub label: String,
}

/// The fixes that [`counting_routine_fixes`](crate::Transformer::counting_routine_fixes) left out
/// of the findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How many there were.
    pub fixes: usize,
    /// How many workloads they were for. No fix among the findings is for one of these.
    pub workloads: usize,
}

impl Finding {
    /// The message, the remedy and the notes as one paragraph.
    pub fn text(&self) -> String {
        let lead = if self.fixable { "Fix" } else { "Next" };
        let notes = self.notes.iter().flat_map(|note| [" Note: ", note, "."]);
        let notes: String = notes.collect();
        format!("{}. {lead}: {}.{notes}", self.message, self.remedy)
    }

    /// What it is about: `Deployment shop/web`, or `HelmRelease shop/store (store-api)`.
    pub fn subject(&self) -> String {
        subject(&self.resource, self.workload.as_deref())
    }

    /// The fault and, where the message goes on to say it, what stands in the way of the fix.
    pub fn fault_and_obstacle(&self) -> (&str, Option<&str>) {
        match self.message.split_once("; ") {
            Some((fault, obstacle)) if self.rule.is_fixable() => (fault, Some(obstacle)),
            _ => (&self.message, None),
        }
    }

    /// What a [`Baseline`](crate::Baseline) knows it by, as `rule|resource|build`, for each build in
    /// order of name.
    pub fn fingerprints(&self) -> Vec<String> {
        let keys: BTreeSet<_> = self.occurrences().into_iter().map(|own| own.key).collect();
        let each = keys.into_iter().map(|own| {
            let build = own.build.unwrap_or_default();
            format!("{}|{}|{build}", own.rule, own.resource)
        });
        each.collect()
    }

    pub(crate) fn occurrences(&self) -> Vec<Occurrence> {
        if !self.criteria.occurrences.is_empty() {
            return self.criteria.occurrences.clone();
        }
        let key = FindingKey {
            build: self.builds.first().cloned(),
            resource: self.subject(),
            rule: self.rule.name(),
        };
        vec![Occurrence {
            key,
            severity: self.severity,
            fails: self.severity >= self.criteria.fail_on,
            resource: self.resource.clone(),
            message: self.message.clone(),
        }]
    }

    /// The finding as only these builds have it, in the words of the first where it is worst.
    pub(crate) fn narrowed_to(&self, occurrences: Vec<Occurrence>) -> Option<Self> {
        let worst = occurrences.iter().rev().max_by_key(|own| own.severity)?;
        let mut finding = self.clone();
        finding.severity = worst.severity;
        finding.resource.clone_from(&worst.resource);
        finding.message.clone_from(&worst.message);
        finding.builds = (occurrences.iter().filter_map(|own| own.key.build.clone())).collect();
        finding.builds.dedup();
        finding.criteria.occurrences = occurrences;
        Some(finding)
    }

    pub(crate) fn is_open(&self, purpose: Purpose) -> bool {
        !self.fixable || purpose == Purpose::Review
    }

    pub(crate) fn fails(&self, purpose: Purpose) -> bool {
        self.is_open(purpose)
            && match &self.criteria.occurrences[..] {
                [] => self.severity >= self.criteria.fail_on,
                several => several.iter().any(|own| own.fails),
            }
    }

    pub(crate) fn to_result(&self) -> FunctionResult {
        let mut result = FunctionResult::new(self.severity, self.text());
        result.resource = Some(self.resource.clone());
        result.field = self.field.clone();
        // A line means that this is a place in the ResourceList, not one of the package's files.
        result.file = (self.location.file.clone()).filter(|_| self.location.line.is_none());
        result.tags.insert("rule".into(), self.rule.name().into());
        result
            .tags
            .extend(self.workload.clone().map(|name| ("workload".into(), name)));
        result
    }
}

pub(crate) fn subject(resource: &ResourceRef, workload: Option<&str>) -> String {
    workload.map_or_else(
        || resource.to_string(),
        |workload| format!("{resource} ({workload})"),
    )
}

/// One line, such as `warning[blocking-budget] PodDisruptionBudget shop/web: ...`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (severity, rule, resource) = (self.severity, self.rule, self.subject());
        write!(f, "{severity}[{rule}] {resource}: {}", self.text())
    }
}

/// A URL as a finding may show it: without its user, password and query.
pub(crate) fn without_credentials(url: &str) -> &str {
    let bare = url.split('?').next().unwrap_or_default();
    bare.rsplit('@').next().unwrap_or_default()
}

/// Whether a run makes its edits, or only reports them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Transform,
    Review,
}
