//! One workload of a release.

use std::sync::Arc;

use kustomize_krm::Path;

use super::hold_reasons::HoldReason;
use super::release::Release;
use crate::kube::{HOSTNAME, ZONE};
use crate::policy::chart_map::{ChartField, MappedRole, ValuePath, WorkloadMap};
use crate::record::{ManagedField, Recorded};
use crate::report::Part;
use crate::source::WriteBlockers;

pub(crate) struct ChartWorkload {
    pub(crate) map: Arc<WorkloadMap>,
    /// Whether the chart's values have been looked for. Until then any may exist.
    pub(super) is_probed: bool,
    pub(super) name: String,
    pub(crate) hints: Hints,
    pub(crate) blockers: WriteBlockers,
    /// Why no value can change its count.
    pub(crate) fixed_count: Option<String>,
    /// Whether a post-renderer can find it, and would stay in the release.
    pub(crate) is_patchable: bool,
    /// What an earlier run wrote for it and stays, as the fields of a manifest.
    pub(crate) kept: Vec<ManagedField>,
    /// Among the release's manifests, its own and then those that come with it.
    pub(super) positions: Vec<usize>,
}

/// What is known of a workload's role, and is not in its manifest.
#[derive(Default)]
pub(crate) struct Hints {
    pub(crate) role: Option<MappedRole>,
    pub(crate) because: Option<String>,
    pub(crate) hold_reasons: Vec<HoldReason>,
}

impl ChartWorkload {
    pub(super) fn new(name: String, map: &Arc<WorkloadMap>, release: &Release<'_>) -> Self {
        Self {
            map: Arc::clone(map),
            is_probed: true,
            name,
            hints: Hints::default(),
            blockers: WriteBlockers::new(),
            fixed_count: None,
            is_patchable: false,
            kept: kept(map, release),
            positions: Vec::new(),
        }
    }

    pub(crate) fn can_set_budget(&self) -> bool {
        !self.is_probed || self.map.can_set_budget()
    }

    /// The value that stands for a field of its manifest, or of one of this kind that comes with it.
    pub(super) fn value_for(&self, kind: &str, field: &Path) -> Option<ValuePath> {
        let written = field.to_string();
        if let Some(value) = written.strip_prefix("spec.values.") {
            return Some(value.to_owned().into());
        }
        let stands_for = |(setting, _): &(&ChartField, _)| {
            let own = setting.keys().join(".");
            written.starts_with(&own)
                || (written == "spec.strategy" && setting.part() == Some(Part::Rollout))
        };
        match kind {
            "PodDisruptionBudget" => self.map.budget.as_ref()?.value.clone(),
            "HorizontalPodAutoscaler" | "ScaledObject" => {
                Some(self.map.autoscaler.as_ref()?.value.clone())
            }
            _ => Some(self.map.values.iter().find(stands_for)?.1.clone()),
        }
    }
}

fn kept(map: &WorkloadMap, release: &Release<'_>) -> Vec<ManagedField> {
    let is_kept = |path: &ValuePath| {
        release
            .kept
            .contains(&release.installation.store.field(path.clone()))
    };
    let floors = map
        .autoscaler
        .iter()
        .filter(|own| is_kept(&own.floor_value()));
    let hooks = map.lifecycles.values().filter(|own| is_kept(own));
    let settings = map.values.iter().filter(|(_, path)| is_kept(path));
    let settings = (settings.map(|(setting, _)| setting))
        .chain(floors.map(|_| &ChartField::Replicas))
        .chain(hooks.map(|_| &ChartField::Lifecycle));
    let fields = settings.flat_map(|setting| match setting {
        // An edited count is its author's again.
        ChartField::Replicas if release.recorded == Recorded::Keep => vec![ManagedField::Replicas],
        ChartField::Strategy
        | ChartField::StrategyType
        | ChartField::MaxSurge
        | ChartField::MaxUnavailable => vec![ManagedField::StrategyType],
        ChartField::Spread => vec![
            ManagedField::Constraint(HOSTNAME.into()),
            ManagedField::Constraint(ZONE.into()),
        ],
        ChartField::AntiAffinity => vec![ManagedField::Constraint(ZONE.into())],
        ChartField::GracePeriod => vec![ManagedField::GracePeriod],
        ChartField::Lifecycle => vec![ManagedField::Sleep(String::new())],
        ChartField::Tolerations => vec![ManagedField::Toleration(String::new())],
        ChartField::Replicas
        | ChartField::NodeSelector
        | ChartField::NodeAffinity
        | ChartField::Volumes
        | ChartField::PodLabels
        | ChartField::HostNetwork => Vec::new(),
    });
    fields.collect()
}
