//! One workload of a release.

use std::sync::Arc;

use kustomize_krm::{Error, Manifests, Path, Reference, Resource, Source};

use super::blockers::blockers;
use super::hold_reasons::{HoldReason, hold_reasons};
use super::release::{MapStatus, Release};
use super::synthetic_manifest;
use super::values::Values;
use crate::kube::{HOSTNAME, ZONE};
use crate::policy::chart_map::{ChartField, ChartMap, ValuePath, WorkloadMap};
use crate::record::{ManagedField, Recorded};
use crate::report::Part;
use crate::source::{Scope, WriteBlockers};

pub(crate) struct ChartWorkload {
    pub(crate) map: Arc<WorkloadMap>,
    pub(crate) name: String,
    pub(crate) hold_reasons: Vec<HoldReason>,
    pub(crate) blockers: WriteBlockers,
    /// Whether a post-renderer can find it, and would stay in the release.
    pub(crate) is_patchable: bool,
    /// What an earlier run wrote for it and stays, as the fields of a manifest.
    pub(crate) kept: Vec<ManagedField>,
    /// The workload, and the Service, autoscaler and budget that come with it.
    synthetic_manifest: Manifests<'static>,
}

impl ChartWorkload {
    /// `None` if the values switch it off. `authored` are those without an earlier run's.
    pub(super) fn new(
        map: &Arc<WorkloadMap>,
        chart: &ChartMap,
        release: &Release<'_>,
        status: &MapStatus,
        authored: &Values,
        scope: &Scope<'_>,
    ) -> Result<Option<Self>, Error> {
        let is_on = map
            .when
            .iter()
            .all(|condition| release.values.meet(condition, &scope.policy) != Some(false));
        if !is_on {
            return Ok(None);
        }
        let no_patch = match status {
            MapStatus::Renamed(reason) => Some(reason.cause.clone()),
            _ => None,
        };
        let name = release.expand(&map.name);
        let outline = Source::new(synthetic_manifest::text(release, map, &name));
        Ok(Some(Self {
            name,
            synthetic_manifest: Manifests::parse([outline])?,
            hold_reasons: hold_reasons(map, &chart.workloads, authored, &scope.policy),
            blockers: blockers(map, release, status, no_patch.as_deref()),
            is_patchable: no_patch.is_none(),
            kept: kept(map, release),
            map: Arc::clone(map),
        }))
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        self.synthetic_manifest.resources()
    }

    pub(crate) fn deploys(&self, resource: Resource<'_>) -> bool {
        self.resources().any(|own| own == resource)
    }

    pub(super) fn reference<'a>(&'a self, release: &'a Release<'_>) -> Reference<'a> {
        Reference::new(
            self.map.kind.name(),
            release.namespace.as_deref(),
            &self.name,
        )
    }

    /// Each value that may be written, with its part of the pattern.
    pub(super) fn paths(map: &WorkloadMap) -> impl Iterator<Item = (Part, &ValuePath)> {
        let settings = (map.values.iter()).filter_map(|(field, path)| Some((field.part()?, path)));
        let counts = map
            .companions
            .keys()
            .chain(map.autoscaler.iter().map(|autoscaler| &autoscaler.value));
        let budget = map.budget.iter().flat_map(|budget| &budget.value);
        settings
            .chain(counts.map(|path| (Part::Replicas, path)))
            .chain(budget.map(|path| (Part::Budget, path)))
    }

    /// The part of the pattern that a value is for, or is inside the value for.
    pub(crate) fn part_of(&self, value: &ValuePath) -> Option<Part> {
        let is_within = |own: &ValuePath| value.in_release().starts_with(&own.in_release());
        let is_companion = || self.map.companions.keys().any(is_within);
        let found = Self::paths(&self.map).find(|(_, own)| is_within(own));
        found
            .map(|(part, _)| part)
            .or_else(|| is_companion().then_some(Part::Replicas))
    }

    /// The field of the release that stands for one of the synthetic manifest.
    pub(crate) fn field_for(&self, kind: &str, field: Path) -> Path {
        let written = field.to_string();
        let value = match kind {
            _ if written.starts_with("spec.values") => return field,
            "PodDisruptionBudget" => self
                .map
                .budget
                .as_ref()
                .and_then(|budget| budget.value.as_ref()),
            "HorizontalPodAutoscaler" => self
                .map
                .autoscaler
                .as_ref()
                .map(|autoscaler| &autoscaler.value),
            _ => self
                .map
                .values
                .iter()
                .find(|(setting, _)| written.starts_with(&setting.keys().join(".")))
                .map(|(_, path)| path),
        };
        value.map_or(Path::new(["metadata", "name"]), ValuePath::field)
    }
}

fn kept(map: &WorkloadMap, release: &Release<'_>) -> Vec<ManagedField> {
    let is_kept = |path: &ValuePath| release.kept.contains(&ManagedField::Value(path.clone()));
    let floor = map
        .autoscaler
        .iter()
        .filter(|autoscaler| is_kept(&autoscaler.value.join("minReplicas")))
        .map(|_| &ChartField::Replicas);
    let settings = map
        .values
        .iter()
        .filter(|(_, path)| is_kept(path))
        .map(|(setting, _)| setting);
    let fields = settings.chain(floor).flat_map(|setting| match setting {
        // An edited count is its author's again.
        ChartField::Replicas if release.recorded == Recorded::Keep => vec![ManagedField::Replicas],
        ChartField::Strategy => vec![ManagedField::StrategyType],
        ChartField::Spread => vec![
            ManagedField::Constraint(HOSTNAME.into()),
            ManagedField::Constraint(ZONE.into()),
        ],
        ChartField::AntiAffinity => vec![ManagedField::Constraint(ZONE.into())],
        ChartField::GracePeriod => vec![ManagedField::GracePeriod],
        ChartField::Lifecycle => vec![ManagedField::Sleep(String::new())],
        ChartField::Replicas
        | ChartField::NodeSelector
        | ChartField::NodeAffinity
        | ChartField::Tolerations
        | ChartField::Volumes
        | ChartField::PodLabels
        | ChartField::HostNetwork => Vec::new(),
    });
    fields.collect()
}
