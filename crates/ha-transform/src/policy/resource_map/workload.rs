//! What a resource map says of one group of pods.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use kustomize_krm::{FieldError, Path, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Condition, ITEM, Lookup, Template};
use crate::kube::pod::Strength;
use crate::kube::{HOSTNAME, IntOrPercent, Limit, ZONE};
use crate::policy::layer::Level;

type LabelTemplates = IndexMap<String, Template>;

/// One group of pods, or a case of one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Workload")]
pub(crate) struct WorkloadMap {
    /// Tells it from the other workloads of its resource.
    pub(crate) name: Option<String>,
    /// A list. There is a workload for each item, named by its `name`, and `item` leads to it.
    pub(crate) each: Option<Lookup>,
    /// The workload exists, or the case applies, if all of these hold.
    pub(crate) when: Vec<Condition>,
    /// The page or file of the operator's that says all this.
    pub(crate) source: Option<String>,
    pub(crate) makes: Option<Makes>,
    /// Unset: it is judged as a Deployment if it has a `template`, and is `unknown` if not.
    pub(crate) copy: Option<SecondCopy>,
    /// Why, as a clause: "a second instance takes a volume of its own".
    pub(crate) because: Option<String>,
    /// What to do about a workload that is held, or a quorum that is too small.
    pub(crate) advice: Option<String>,
    /// Labels that pick its pods, and that last.
    #[schemars(with = "BTreeMap<String, Template>")]
    pub(crate) selector: LabelTemplates,
    /// Those that its pods have besides. A last `*` stands for what cannot be known.
    #[schemars(with = "BTreeMap<String, Template>")]
    pub(crate) labels: LabelTemplates,
    /// Labels of the pods of other workloads that are members of the same set.
    #[schemars(with = "BTreeMap<String, Template>")]
    pub(crate) peers: LabelTemplates,
    /// Where the resource keeps each field.
    pub(crate) fields: BTreeMap<Field, Lookup>,
    /// What the operator takes for a field that is missing.
    #[schemars(with = "BTreeMap<Field, serde_json::Value>")]
    pub(crate) defaults: BTreeMap<Field, Value>,
    /// The claims that each pod gets.
    pub(crate) claims: Option<Vec<Claim>>,
    pub(crate) spread: Spread,
    /// Whether the operator gives a spread constraint that has no selector its own.
    pub(crate) fills_selectors: Option<bool>,
    pub(crate) budget: Option<Budget>,
    /// The names of the budgets that the operator may make or delete, which no other is given.
    pub(crate) budget_names: Option<Vec<Template>>,
    /// What may be written. Unset: nothing.
    pub(crate) writes: Option<BTreeSet<Writable>>,
    /// Fields that must be there once anything is written beside them.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub(crate) requires: BTreeMap<Lookup, Value>,
    /// Each that applies is laid over the workload, in order.
    pub(crate) cases: Vec<Self>,
}

/// What runs the pods. Default: `Pods`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) enum Makes {
    /// The operator itself.
    #[default]
    Pods,
    Deployment,
    StatefulSet,
    DaemonSet,
}

/// What a second copy is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SecondCopy {
    /// It serves as the first does. The count is raised.
    Stateless,
    /// It waits to be elected, and keeps no data. The count is raised.
    Standby,
    /// It has its own copy of the data or the work. The count is raised only if that is declared.
    Replica,
    /// A member of a quorum. The count is never changed.
    Voter,
    /// It may well go wrong.
    Unknown,
    /// It is known to go wrong.
    Unsafe,
}

impl SecondCopy {
    pub(crate) fn is_harmless(self) -> bool {
        matches!(self, Self::Stateless | Self::Standby)
    }

    pub(crate) fn holds_data(self) -> bool {
        matches!(self, Self::Replica | Self::Voter)
    }
}

/// What a Deployment, its autoscaler or its budget has. Each is laid over those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Field {
    Replicas,
    MinReplicas,
    MaxReplicas,
    Selector,
    Template,
    Pod,
    Labels,
    Resources,
    Ports,
    NodeSelector,
    Tolerations,
    PriorityClassName,
    TopologySpreadConstraints,
    Affinity,
    NodeAffinity,
    PodAntiAffinity,
    Strategy,
    MaxSurge,
    MaxUnavailable,
    Budget,
}

impl Field {
    /// Where a manifest has it.
    pub(crate) fn keys(self) -> Vec<&'static str> {
        let (pod, rolling) = (
            ["spec", "template", "spec"],
            ["spec", "strategy", "rollingUpdate"],
        );
        let (start, rest): (&[_], &[_]) = match self {
            Self::Replicas => (&["spec"], &["replicas"]),
            Self::MinReplicas => (&["spec"], &["minReplicas"]),
            Self::MaxReplicas => (&["spec"], &["maxReplicas"]),
            Self::Selector => (&["spec"], &["selector"]),
            Self::Template => (&["spec"], &["template"]),
            Self::Pod => (&pod, &[]),
            Self::Labels => (&["spec", "template"], &["metadata", "labels"]),
            Self::Resources => (&pod, &["resources"]),
            Self::Ports => (&pod, &["ports"]),
            Self::NodeSelector => (&pod, &["nodeSelector"]),
            Self::Tolerations => (&pod, &["tolerations"]),
            Self::PriorityClassName => (&pod, &["priorityClassName"]),
            Self::TopologySpreadConstraints => (&pod, &["topologySpreadConstraints"]),
            Self::Affinity => (&pod, &["affinity"]),
            Self::NodeAffinity => (&pod, &["affinity", "nodeAffinity"]),
            Self::PodAntiAffinity => (&pod, &["affinity", "podAntiAffinity"]),
            Self::Strategy => (&["spec"], &["strategy"]),
            Self::MaxSurge => (&rolling, &["maxSurge"]),
            Self::MaxUnavailable => (&rolling, &["maxUnavailable"]),
            Self::Budget => (&["spec"], &[]),
        };
        [start, rest].concat()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Writable {
    Replicas,
    Constraints,
    AntiAffinity,
    Rollout,
    Budget,
    Shutdown,
    Failover,
}

impl Writable {
    /// It needs one of these.
    fn fields(self) -> &'static [Field] {
        use Field::{Affinity, Pod, PodAntiAffinity, Template, TopologySpreadConstraints};
        match self {
            Self::Replicas => &[Field::Replicas, Field::MinReplicas],
            Self::Constraints => &[TopologySpreadConstraints, Pod, Template],
            Self::AntiAffinity => &[PodAntiAffinity, Affinity, Pod, Template],
            Self::Rollout => &[Field::Strategy],
            Self::Budget => &[Field::Budget],
            Self::Shutdown => &[Template],
            Self::Failover => &[Field::Tolerations, Pod, Template],
        }
    }
}

/// There is a claim wherever its size is stated, or has a default, and is not 0.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    /// The mapping that describes it, or a list of such.
    pub(crate) at: Lookup,
    /// Here `item` is that mapping. Default: `item.spec.storageClassName`.
    pub(crate) class: Option<Lookup>,
    /// Default: `item.spec.resources.requests.storage`.
    pub(crate) size: Option<Lookup>,
    /// The size that the operator takes for a missing one.
    pub(crate) default: Option<String>,
}

/// How the operator keeps the pods apart by itself.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spread {
    hostname: Option<Level>,
    zone: Option<Level>,
}

impl Spread {
    /// By topology key.
    pub(crate) fn levels(self) -> impl Iterator<Item = (&'static str, Strength)> {
        let all = [(HOSTNAME, self.hostname), (ZONE, self.zone)].into_iter();
        all.filter_map(|(key, level)| Some((key, level?.strength()?)))
    }
}

/// The operator's own budget. With no limit here or in the field `budget`, it is switched off.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Budget {
    max_unavailable: Option<IntOrPercent>,
    min_available: Option<IntOrPercent>,
    /// Its labels, if it is for several workloads together.
    #[schemars(with = "BTreeMap<String, Template>")]
    pub(crate) selector: LabelTemplates,
    /// Whether it never lets the last member go, whatever its limit.
    pub(crate) keeps_last: bool,
    /// What to do if it blocks drains, or is switched off.
    pub(crate) advice: Option<String>,
}

impl Budget {
    pub(crate) fn limit(&self) -> Option<Limit> {
        Limit::stated(self.max_unavailable.clone(), self.min_available.clone())
    }
}

impl WorkloadMap {
    /// Mappings are merged key by key, but for `peers` and `budget`. Anything else is replaced.
    pub(crate) fn under(mut self, case: &Self) -> Self {
        let case = case.clone();
        self.selector.extend(case.selector);
        self.labels.extend(case.labels);

        self.fields.extend(case.fields);
        self.defaults.extend(case.defaults);
        self.requires.extend(case.requires);
        // A reason is for one verdict.
        if case.copy.is_some() {
            (self.because, self.advice) = (None, None);
        }
        Self {
            source: case.source.or(self.source),
            makes: case.makes.or(self.makes),
            copy: case.copy.or(self.copy),
            because: case.because.or(self.because),
            advice: case.advice.or(self.advice),
            peers: if case.peers.is_empty() {
                self.peers
            } else {
                case.peers
            },
            claims: case.claims.or(self.claims),
            spread: Spread {
                hostname: case.spread.hostname.or(self.spread.hostname),
                zone: case.spread.zone.or(self.spread.zone),
            },
            fills_selectors: case.fills_selectors.or(self.fills_selectors),
            budget: case.budget.or(self.budget),
            budget_names: case.budget_names.or(self.budget_names),
            writes: case.writes.or(self.writes),
            ..self
        }
    }

    pub(super) fn validate(&self, path: &Path) -> Result<(), FieldError> {
        let fail = |path: &Path, key, message| Err(FieldError::new(path.clone().key(key), message));
        let has = |field| self.fields.contains_key(&field);
        if self.source.is_none() {
            return fail(
                path,
                "source",
                "missing; name the page or file that says all this",
            );
        } else if self.selector.is_empty() && !has(Field::Selector) {
            return fail(
                path,
                "selector",
                "missing; give the labels that pick its pods",
            );
        } else if !has(Field::Replicas) && !self.defaults.contains_key(&Field::Replicas) {
            return fail(
                path,
                "fields",
                "it lacks `replicas`; say where the count is",
            );
        } else if self.name.is_some() && self.each.is_some() {
            return fail(path, "name", "with `each`, the items give the names");
        } else if self.each.is_none() && self.fields.values().any(|own| own.starts_at(ITEM)) {
            return fail(path, "fields", "`item` stands for nothing without `each`");
        } else if !self.name.as_deref().is_none_or(is_a_name) {
            return fail(path, "name", "expected lower-case letters, digits and `-`");
        }
        self.validate_writes(self, path)?;
        for (index, case) in self.cases.iter().enumerate() {
            let path = &path.clone().key("cases").index(index);
            if case.when.is_empty() {
                return fail(path, "when", "missing; say when the case applies");
            } else if case.name.is_some() || case.each.is_some() || !case.cases.is_empty() {
                return fail(
                    path,
                    "when",
                    "a case has no `name`, `each` or `cases` beside this",
                );
            }
            case.validate_writes(self, path)?;
        }
        Ok(())
    }

    fn validate_writes(&self, whole: &Self, path: &Path) -> Result<(), FieldError> {
        let all = || whole.cases.iter().chain([whole]);
        let has = |field: &Field| all().any(|own| own.fields.contains_key(field));
        let mut writes = self.writes.iter().flatten();
        writes
            .find(|own| !own.fields().iter().any(has))
            .map_or(Ok(()), |own| {
                let name = heck::AsLowerCamelCase(format!("{own:?}"));
                let message = format!("`fields` does not say where `{name}` would go");
                Err(FieldError::new(path.clone().key("writes"), message))
            })
    }
}

fn is_a_name(text: &str) -> bool {
    let is_allowed = |own: char| own.is_ascii_lowercase() || own.is_ascii_digit() || own == '-';
    !text.is_empty() && text.chars().all(is_allowed)
}
