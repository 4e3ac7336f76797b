//! What a chart or its map says about a workload, as evidence.

use kustomize_krm::Path;

use super::{Evidence, EvidenceKind};
use crate::policy::chart_map::{MappedRole, ValuePath};
use crate::source::helm::Hints;

pub(super) fn evidence<'m>(hints: &Hints) -> impl Iterator<Item = Evidence<'m>> {
    let mapped = hints
        .role
        .filter(|role| hints.hold_reasons.is_empty() || *role == MappedRole::Hold)
        .map(|role| {
            let kind = match role {
                MappedRole::Service => EvidenceKind::Serves,
                MappedRole::Controller => EvidenceKind::Elects,
                MappedRole::Quorum | MappedRole::Hold => EvidenceKind::Doubtful,
            };
            Evidence::from_map(
                kind,
                hints
                    .because
                    .as_deref()
                    .unwrap_or("its chart's map says so"),
                Path::default(),
            )
        });
    let hold_reasons = hints.hold_reasons.iter().map(|hold_reason| Evidence {
        remedy: hold_reason.remedy.clone(),
        ..Evidence::from_map(
            EvidenceKind::Harmful,
            &hold_reason.fact,
            hold_reason
                .value
                .as_ref()
                .map(ValuePath::field)
                .unwrap_or_default(),
        )
    });
    hold_reasons.chain(mapped)
}
