//! Chart maps, as `docs/charts.md` describes them.

mod field;
mod value_path;
mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use kustomize_krm::{Error, Resource, Value};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub(crate) use self::field::ChartField;
pub(crate) use self::value_path::{ValuePath, keys_of};
pub(crate) use self::version::Versions;
use super::{GROUP, is_unset};
use crate::kube::{Count, IntOrPercent, Labels, Limit, WorkloadKind};
use crate::report::Part;

pub(crate) fn is_map(resource: Resource<'_>) -> bool {
    resource.group() == GROUP && resource.kind() == "ChartMap"
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct ChartMap {
    pub(crate) chart: String,
    #[serde(default)]
    pub(crate) sources: Vec<String>,
    #[serde(default)]
    /// Those that it was made on.
    pub(crate) versions: Vec<Versions>,
    /// The ranges that it was seen to fit.
    #[serde(default)]
    pub(crate) fits: Vec<Versions>,
    /// Values besides the usual overrides that change names or selectors.
    #[serde(default)]
    pub(crate) renamed_by: Vec<ValuePath>,
    #[serde(deserialize_with = "shared")]
    pub(crate) workloads: Vec<Arc<WorkloadMap>>,
}

fn shared<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Arc<WorkloadMap>>, D::Error> {
    Ok(Vec::deserialize(deserializer)?
        .into_iter()
        .map(Arc::new)
        .collect())
}

impl ChartMap {
    /// The versions that it may be applied to. None means any.
    pub(crate) fn ranges(&self) -> Vec<Versions> {
        if self.fits.is_empty() {
            self.versions
                .iter()
                .map(Versions::and_later_minors)
                .collect()
        } else {
            self.fits.clone()
        }
    }

    pub(crate) fn read(resource: Resource<'_>) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Document {
            #[serde(rename = "apiVersion")]
            _api_version: IgnoredAny,
            #[serde(rename = "kind")]
            _kind: IgnoredAny,
            #[serde(default, rename = "metadata")]
            _metadata: IgnoredAny,
            spec: ChartMap,
        }
        resource.check_unambiguous()?;
        resource
            .value()
            .read::<Document>()
            .map(|document| document.spec)
            .map_err(|error| resource.locate(&error))
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct WorkloadMap {
    pub(crate) name: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) kind: WorkloadKind,
    pub(crate) selector: Labels,
    /// Those that its pods have besides.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) labels: Labels,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) when: Vec<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<MappedRole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) because: Option<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) hold_if: Vec<Condition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) serves: Option<Traffic>,
    pub(crate) containers: Vec<Value>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) defaults: BTreeMap<ChartField, Value>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) values: BTreeMap<ChartField, ValuePath>,
    /// The lifecycles of its other containers, by name. Only a render shows which it has.
    #[serde(skip)]
    pub(crate) lifecycles: BTreeMap<String, ValuePath>,
    /// The value for its count, where a render shows that to be its autoscaler's floor too.
    #[serde(skip)]
    pub(crate) count_as_floor: Option<ValuePath>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) quirks: BTreeSet<Quirk>,
    /// What must be set for several copies to be safe.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) companions: IndexMap<ValuePath, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) budget: Option<ChartBudget>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) autoscaler: Option<ChartAutoscaler>,
}

/// How a chart wants a value to be spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Quirk {
    /// It gives each spread constraint a selector, so none may have one.
    OwnSelector,
    /// It takes a `maxUnavailable` or `maxSurge` of 0 for unset, but not one of "0".
    ZeroAsText,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MappedRole {
    Service,
    Controller,
    Quorum,
    Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Traffic {
    Service,
    /// Or an APIService. Either way, requests fail while it is down.
    Webhook,
}

/// A test of one value. With neither `in` nor `contains`, it is whether a template's `if` would pass.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Condition {
    pub(crate) value: ValuePath,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) default: Value,
    #[serde(default, rename = "in", skip_serializing_if = "is_unset")]
    pub(crate) among: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) contains: Option<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) not: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) because: Option<String>,
}

/// The chart's own disruption budget.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct ChartBudget {
    /// The mapping with its `maxUnavailable` and `minAvailable`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<ValuePath>,
    /// The key there that turns it on. With none, stating a limit does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) switch: Option<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) default: BudgetDefaults,
    /// Whether one replica goes without it, and whether several get it in any case.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) several: Several,
    /// What stands in for the default limit so that the other can be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unset: Option<Value>,
    /// The fields of a budget that it passes on as they are.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub(crate) takes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct BudgetDefaults {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_unavailable: Option<IntOrPercent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) min_available: Option<IntOrPercent>,
    #[serde(skip_serializing_if = "is_unset")]
    pub(crate) enabled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Several {
    #[default]
    Ignored,
    Needed,
    Suffice,
}

impl ChartBudget {
    pub(crate) const UNHEALTHY: &str = "unhealthyPodEvictionPolicy";

    /// The mapping, if either limit can be set through it.
    pub(crate) fn writable(&self) -> Option<&ValuePath> {
        let takes = |key| self.takes.iter().any(|taken| taken == key);
        self.value
            .as_ref()
            .filter(|_| takes("maxUnavailable") && takes("minAvailable"))
    }

    pub(crate) fn has_default(&self, key: &str) -> bool {
        [
            ("maxUnavailable", &self.default.max_unavailable),
            ("minAvailable", &self.default.min_available),
        ]
        .iter()
        .any(|(name, limit)| *name == key && limit.is_some())
    }
}

/// The chart's own HorizontalPodAutoscaler.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct ChartAutoscaler {
    /// The mapping with its `enabled`, `minReplicas` and `maxReplicas`.
    pub(crate) value: ValuePath,
    /// What it calls `minReplicas`, if not that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) floor: Option<String>,
    #[serde(default)]
    pub(crate) enabled: bool,
    pub(crate) min_replicas: Count,
    pub(crate) max_replicas: Count,
}

impl ChartAutoscaler {
    pub(crate) fn floor_value(&self) -> ValuePath {
        self.value
            .join(self.floor.as_deref().unwrap_or("minReplicas"))
    }
}

impl WorkloadMap {
    pub(crate) fn floor_value(&self) -> Option<ValuePath> {
        let own = self.autoscaler.as_ref().map(ChartAutoscaler::floor_value);
        own.or(self.count_as_floor.clone())
    }

    /// A strategy may be in several.
    pub(crate) fn has_value(&self, field: ChartField) -> bool {
        let has = |field| self.values.contains_key(&field);
        has(field)
            || (field == ChartField::Strategy
                && has(ChartField::MaxSurge)
                && has(ChartField::MaxUnavailable))
    }

    /// The values of its count and of its autoscaler's floor.
    pub(crate) fn counts(&self) -> impl Iterator<Item = ValuePath> {
        let own = self.values.get(&ChartField::Replicas).cloned();
        own.into_iter().chain(self.floor_value())
    }

    /// Each value that may be written, or that holds those, with its part of the pattern.
    pub(crate) fn written(&self) -> impl Iterator<Item = (Part, &ValuePath)> {
        let settings = (self.values.iter()).filter_map(|(field, path)| Some((field.part()?, path)));
        let counts = self
            .companions
            .keys()
            .chain(&self.count_as_floor)
            .chain(self.autoscaler.iter().map(|own| &own.value));
        let budget = self.budget.iter().flat_map(|own| &own.value);
        settings
            .chain(self.lifecycles.values().map(|path| (Part::Shutdown, path)))
            .chain(counts.map(|path| (Part::Replicas, path)))
            .chain(budget.map(|path| (Part::Budget, path)))
    }

    /// The part of the pattern that a value is for.
    pub(crate) fn part_of(&self, value: &ValuePath) -> Option<Part> {
        let is_for_budget = || {
            Limit::KEYS.contains(&value.last())
                || ["enabled", "enable", "create", ChartBudget::UNHEALTHY].contains(&value.last())
        };
        let holding = self.written().filter(|(part, own)| match part {
            Part::Budget => value.parent() == **own && is_for_budget(),
            _ => value.is_within(own),
        });
        // An autoscaler's or a budget's keys may lie among all the others.
        holding
            .max_by_key(|(_, own)| own.keys().count())
            .map(|(part, _)| part)
    }

    pub(crate) fn can_set_budget(&self) -> bool {
        self.budget
            .as_ref()
            .is_some_and(|budget| budget.writable().is_some())
    }
}
