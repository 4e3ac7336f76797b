//! What a resource map says a second copy is, as evidence.

use kustomize_krm::Path;

use super::{Evidence, EvidenceKind};
use crate::inventory::Workload;
use crate::policy::resource_map::{SecondCopy, Writable};

pub(super) fn copy(workload: &Workload<'_>) -> Option<SecondCopy> {
    workload.declaration.operated()?.outline().copy()
}

pub(super) fn evidence<'m>(workload: &Workload<'m>) -> Option<Evidence<'m>> {
    let operated = workload.declaration.operated()?;
    let map = &operated.outline().map;
    let (kind, fact) = match copy(workload)? {
        SecondCopy::Stateless => (EvidenceKind::Serves, "its copies keep no state"),
        SecondCopy::Standby => (EvidenceKind::Elects, "a second copy stands by"),
        SecondCopy::Replica => (
            EvidenceKind::Doubtful,
            "a second copy repeats its data or its work",
        ),
        SecondCopy::Voter => (EvidenceKind::Doubtful, "its members vote"),
        SecondCopy::Unknown => (
            EvidenceKind::Doubtful,
            "its map does not say that a second copy is safe",
        ),
        SecondCopy::Unsafe => (
            EvidenceKind::Harmful,
            "its map says that a second copy goes wrong",
        ),
    };
    let declare = || {
        let target = format!(
            "{{kind: {}, name: {}}}",
            workload.resource.kind(),
            workload.resource.name()
        );
        let raise = if operated.is_rendered() {
            "raise it in the release's values".to_owned()
        } else if workload.declaration.has_field(Writable::Replicas) {
            format!("declare `role: service` for `{target}` to have it raised")
        } else {
            "raise it by hand".to_owned()
        };
        Some(format!("{raise}, or declare `role: hold` to leave it"))
            .filter(|_| kind == EvidenceKind::Doubtful)
    };
    let field = Path::new(["spec", "replicas"]);
    Some(Evidence {
        remedy: map.advice.clone().or_else(declare),
        source: map.source.as_deref(),
        ..Evidence::from_map(kind, map.because.as_deref().unwrap_or(fact), field)
    })
}
