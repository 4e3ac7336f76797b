//! What rendering has shown of a release. `run::charts` finds that out.

use std::sync::Arc;

use gitops_render::{Chart, Unavailable};

use super::DeadValue;
use crate::policy::chart_map::WorkloadMap;
use crate::source::WriteBlockers;

pub(crate) enum Inspection {
    Unavailable(Unavailable),
    /// It has yet to be rendered.
    Found(Arc<dyn Chart>),
    /// With Helm's message.
    Failed(Arc<dyn Chart>, String),
    Rendered(Arc<dyn Chart>, Arc<Seen>),
}

/// A release's render, and which value sets what in it.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    /// As they are at the counts that are planned, but with the counts that the author gave.
    pub(crate) manifests: String,
    pub(crate) workloads: Vec<SeenWorkload>,
    /// Why what the values would really be is not known.
    pub(crate) doubt: Option<String>,
    pub(crate) dead_values: Vec<DeadValue>,
    /// The workloads that the edits restart, though they are not for them.
    pub(crate) restarted: Vec<String>,
    /// One that an earlier run's post-renderer patches, and that the chart no longer has.
    pub(crate) lost_container: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct SeenWorkload {
    /// It has no values until they have been looked for.
    pub(crate) map: Arc<WorkloadMap>,
    pub(crate) is_probed: bool,
    /// Among the manifests, its own and those of its autoscalers and budgets.
    pub(crate) positions: Vec<usize>,
    /// What the chart showed against a second copy.
    pub(crate) hold_reason: Option<String>,
    /// Why no value can change its count.
    pub(crate) fixed_count: Option<String>,
    pub(crate) blockers: WriteBlockers,
}

impl Inspection {
    pub(super) fn chart(&self) -> Option<&dyn Chart> {
        match self {
            Self::Unavailable(_) => None,
            Self::Found(chart) | Self::Failed(chart, _) | Self::Rendered(chart, _) => {
                Some(&**chart)
            }
        }
    }
}
