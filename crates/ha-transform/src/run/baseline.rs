//! The findings that a team has accepted, so that only new ones fail a check.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use kustomize_krm::{Location, Manifests, Resource, Severity, Source, Value};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Review;
use crate::policy::{API_VERSION, BASELINE_KIND, is_baseline};
use crate::report::{Error, Finding, FindingKey, Occurrence, Rule};

/// Findings, each known by its rule, resource and build. It prints as a sorted YAML file with a line
/// for each.
///
/// ```
/// use ha_transform::{Baseline, Source, Transformer};
///
/// let web = "
/// apiVersion: apps/v1
/// kind: Deployment
/// metadata: {name: web}
/// spec:
///   selector: {matchLabels: {app: web}}
///   template:
///     metadata: {labels: {app: web}}
///     spec: {containers: [{name: web, image: example/web}]}
/// ";
/// let mut review = Transformer::new().review([Source::new(web)])?;
/// let file = Baseline::of(&review).to_string();
/// assert!(review.failed);
///
/// Baseline::from_source(Source::new(file))?.apply(&mut review);
/// assert!(!review.failed);
/// # Ok::<(), ha_transform::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline {
    /// Each with the worst severity at which it is accepted.
    entries: BTreeMap<FindingKey, Severity>,
}

/// What became of a baseline's entries in one review.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BaselineUse {
    /// How many no finding needs any more.
    pub unneeded: usize,
    /// How many are for builds that the review does not have.
    pub unchecked: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "apiVersion")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(default, rename = "metadata")]
    _metadata: IgnoredAny,
    accepted: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    build: Option<String>,
    resource: String,
    rule: Rule,
    severity: Severity,
}

/// To accept one of these would be to pass every later empty input, every later upgrade of the resource,
/// or the same fault in every other entry of the policy.
const NEVER_ACCEPTED: [Rule; 4] = [
    Rule::NothingChecked,
    Rule::DestructiveUpgrade,
    Rule::UnmatchedTarget,
    Rule::ExpiredOverride,
];

impl Baseline {
    /// One that accepts what the review found, but for `nothing-checked`, `destructive-upgrade` and
    /// faults of the policy's entries.
    pub fn of(review: &Review) -> Self {
        let findings = review.findings.iter();
        let acceptable = findings.filter(|own| !NEVER_ACCEPTED.contains(&own.rule));
        Self::of_keys(
            acceptable
                .flat_map(Finding::occurrences)
                .map(|own| (own.key, own.severity)),
        )
    }

    pub(super) fn of_keys(all: impl Iterator<Item = (FindingKey, Severity)>) -> Self {
        let mut entries = BTreeMap::new();
        for (key, severity) in all {
            let worst = entries.entry(key).or_insert(severity);
            *worst = severity.max(*worst);
        }
        Self { entries }
    }

    /// Reads the file that one prints as.
    ///
    /// # Errors
    /// If the file is not a baseline, or has a mistake.
    pub fn from_source(source: Source<'_>) -> Result<Self, Error> {
        let location = Location::new(source.name().map(str::to_owned), None);
        let manifests = Manifests::parse([source]).map_err(Error::Baseline)?;
        let is_one = |own: Resource<'_>| is_baseline(own) && own.api_version() == API_VERSION;
        let other = manifests.resources().find(|own| !is_one(*own));
        if manifests.resources().next().is_none() || other.is_some() {
            let found = other.map_or("nothing".into(), |own| {
                format!("`{}` and `{}`", own.api_version(), own.kind())
            });
            let message = format!(
                "this is no baseline: one has `apiVersion: {API_VERSION}` and `kind: {BASELINE_KIND}`, and this has {found}"
            );
            return Err(Error::Baseline(kustomize_krm::Error::new(
                location, message,
            )));
        }
        let mut entries = Vec::new();
        for resource in manifests.resources() {
            resource.check_unambiguous().map_err(Error::Baseline)?;
            let document = resource.value().read::<Document>();
            let document = document.map_err(|own| Error::Baseline(resource.locate(&own)))?;
            entries.extend(document.accepted.into_iter().flatten());
        }
        Ok(Self::of_keys(entries.into_iter().map(Entry::into_pair)))
    }

    /// Marks the findings that it has as [`accepted`](Finding::accepted), and has the review fail only
    /// on the others. A finding that has become more severe is a new one.
    pub fn apply(&self, review: &mut Review) -> BaselineUse {
        let mut needed = HashSet::new();
        review.failed = false;
        for finding in &mut review.findings {
            let all = finding.occurrences();
            let is_acceptable = !NEVER_ACCEPTED.contains(&finding.rule);
            let new: Vec<_> = (all
                .iter()
                .filter(|own| !is_acceptable || !self.has(&own.key, own.severity)))
            .collect();
            review.failed |= new.iter().any(|own| own.fails);
            finding.accepted = new.is_empty();
            if !new.is_empty() && new.len() < all.len() {
                finding.notes.push(new_in(&new));
            }
            needed.extend(all.into_iter().map(|own| own.key));
        }
        let builds: HashSet<_> = (review.builds.iter().filter(|own| own.is_given))
            .map(|own| &own.name)
            .collect();
        let unused = self.entries.keys().filter(|own| !needed.contains(own));
        let (unneeded, unchecked): (Vec<_>, Vec<_>) =
            unused.partition(|own| own.build.as_ref().is_none_or(|own| builds.contains(own)));
        BaselineUse {
            unneeded: unneeded.len(),
            unchecked: unchecked.len(),
        }
    }

    pub(super) fn has(&self, key: &FindingKey, severity: Severity) -> bool {
        self.entries.get(key) >= Some(&severity)
    }
}

fn new_in(occurrences: &[&Occurrence]) -> String {
    let each = occurrences.iter().map(|own| match &own.key.build {
        Some(build) => format!("{} in {build}", own.key.resource),
        None => own.key.resource.clone(),
    });
    let all = each.collect::<Vec<_>>().join(", ");
    format!("the baseline lacks it only for {all}")
}

impl Entry {
    fn into_pair(self) -> (FindingKey, Severity) {
        let key = FindingKey {
            build: self.build,
            resource: self.resource,
            rule: self.rule.name(),
        };
        (key, self.severity)
    }
}

/// It is a local resource, so that kustomize, kpt and Flux pass over it wherever it lies.
impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "# The findings that `ha-transform check --baseline` accepts. `--write-baseline` writes it anew.\n\
             apiVersion: {API_VERSION}\nkind: {BASELINE_KIND}\nmetadata:\n  name: baseline\n  \
             annotations: {{config.kubernetes.io/local-config: \"true\"}}\naccepted:"
        )?;
        writeln!(f, "{}", if self.entries.is_empty() { " []" } else { "" })?;
        for (key, severity) in &self.entries {
            let build = key.build.as_deref().map(|own| ("build", own.into()));
            let entry = Value::mapping(build.into_iter().chain([
                ("resource", key.resource.as_str().into()),
                ("rule", key.rule.into()),
                ("severity", severity.to_string().into()),
            ]));
            writeln!(f, "- {}", entry.to_flow_yaml())?;
        }
        Ok(())
    }
}
