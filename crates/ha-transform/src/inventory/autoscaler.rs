//! What owns a workload's count in place of `replicas`.

use kustomize_krm::{Path, Reference, Resource, Value};

use super::{Catalog, Delegate, Workload, with_setter};
use crate::kube::{Count, Scale, Selector};
use crate::policy::Policy;
use crate::record::{Draft, ManagedField, Recorded};
use crate::source::{Declaration, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AutoscalerKind {
    Horizontal,
    Keda,
    KedaHttp,
    /// No autoscaler, but it owns the count of the Deployment that it refers to just as one would.
    Rollout,
    /// cluster-proportional-autoscaler, or an unknown kind with a `scaleTargetRef`. It is never changed.
    Other,
}

pub(crate) struct Autoscaler<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) kind: AutoscalerKind,
    pub(crate) scale: Scale,
    /// Why it must not be changed, if that is so.
    pub(crate) off_limits: Option<&'static str>,
    /// Whether its floor is an earlier run's, and stays.
    pub(super) keeps_floor: bool,
}

/// The keys of a floor or ceiling, and its default.
type Bound = (&'static [&'static str], Option<u32>);

impl AutoscalerKind {
    fn of(group: &str, kind: &str) -> Option<Self> {
        match (group, kind) {
            ("autoscaling", "HorizontalPodAutoscaler") => Some(Self::Horizontal),
            ("keda.sh", "ScaledObject") => Some(Self::Keda),
            ("http.keda.sh", "HTTPScaledObject") => Some(Self::KedaHttp),
            _ => (group.contains('.') && !group.ends_with(".k8s.io")).then_some(Self::Other),
        }
    }

    pub(crate) fn floor_field(self) -> Option<ManagedField> {
        match self {
            Self::Horizontal => Some(ManagedField::MinReplicas),
            Self::Keda => Some(ManagedField::MinReplicaCount),
            Self::KedaHttp => Some(ManagedField::HttpMinReplicas),
            Self::Rollout => Some(ManagedField::Replicas),
            Self::Other => None,
        }
    }

    /// Whether it scales up a workload that is at zero, as a HorizontalPodAutoscaler does not.
    pub(super) fn starts_from_zero(self) -> bool {
        self != Self::Horizontal
    }

    /// The floor and the ceiling.
    fn bounds(self) -> [Bound; 2] {
        match self {
            Self::Rollout => [(&["spec", "replicas"], Some(1)); 2],
            Self::Horizontal => [
                (&["spec", "minReplicas"], Some(1)),
                (&["spec", "maxReplicas"], None),
            ],
            Self::Keda => [
                (&["spec", "minReplicaCount"], Some(0)),
                (&["spec", "maxReplicaCount"], Some(100)),
            ],
            Self::KedaHttp => [
                (&["spec", "replicas", "min"], Some(0)),
                (&["spec", "replicas", "max"], Some(100)),
            ],
            Self::Other => [(&["spec"], None); 2],
        }
    }
}

impl<'m> Autoscaler<'m> {
    pub(crate) fn floor_path(&self) -> Path {
        Path::new(self.kind.bounds()[0].0.iter().copied())
    }

    pub(super) fn other(resource: Resource<'m>, scale: Scale) -> Self {
        Self {
            resource,
            kind: AutoscalerKind::Other,
            scale,
            off_limits: Some("it keeps its bounds in a form of its own"),
            keeps_floor: false,
        }
    }
}

fn all<'m>(catalog: &Catalog<'m>) -> Vec<(Resource<'m>, AutoscalerKind)> {
    let kinds = (catalog.by_kind.0.iter())
        .filter_map(|((group, kind), all)| Some((all, AutoscalerKind::of(group, kind)?)));
    let mut all: Vec<_> = kinds
        .flat_map(|(all, kind)| all.iter().map(move |resource| (*resource, kind)))
        .filter(|(resource, _)| {
            // With this annotation it only routes, and a ScaledObject of the author's scales.
            let only_routes =
                resource.annotation("httpscaledobject.keda.sh/skip-scaledobject-creation");
            resource.has(&["spec", "scaleTargetRef"]) && only_routes != Some("true")
        })
        .collect();
    all.sort_by_key(|(resource, _)| *resource);
    all
}

/// The kind and the name of what it scales.
pub(super) fn target_of(autoscaler: Resource<'_>) -> (&str, &str) {
    let text = |key| autoscaler.text(&["spec", "scaleTargetRef", key]);
    let kind = match text("kind") {
        // The API's mapper knows each kind in lower case too.
        None | Some("deployment") => "Deployment",
        Some("statefulset") => "StatefulSet",
        Some(kind) => kind,
    };
    // KEDA's HTTP add-on said `deployment` before 0.7.
    (
        kind,
        text("name").or(text("deployment")).unwrap_or_default(),
    )
}

/// Gives the autoscalers whose targets are not in the input.
pub(super) fn relate<'m>(
    catalog: &Catalog<'m>,
    scope: &Scope<'m>,
    workloads: &mut [Workload<'m>],
) -> Vec<Resource<'m>> {
    let mut strays = Vec::new();
    for (resource, kind) in all(catalog) {
        let (target_kind, name) = target_of(resource);
        let reference = Reference::new(target_kind, resource.namespace(), name);
        if kind != AutoscalerKind::Other && catalog.names.resolve(resource, reference).is_empty() {
            strays.push(resource);
        }
        let targets: Vec<_> = catalog.resolve_workloads(resource, reference).collect();
        for &position in &targets {
            let mut autoscaler = Autoscaler::read(
                catalog.sources.declaration(resource),
                kind,
                workloads[position].recorded,
                scope,
            );
            autoscaler.off_limits = autoscaler
                .off_limits
                .or((targets.len() > 1).then_some("its target is ambiguous"))
                .or(catalog
                    .is_foreign(resource, &workloads[position])
                    .then_some("another release deploys it"));
            workloads[position].autoscalers.reserve_exact(1);
            workloads[position].autoscalers.push(autoscaler);
        }
    }
    for workload in workloads {
        if let Some(Delegate::Rollout(rollout)) = workload.delegate {
            workload.count_owner = Some(Autoscaler::read(
                catalog.sources.declaration(rollout),
                AutoscalerKind::Rollout,
                workload.recorded,
                scope,
            ));
        }
    }
    strays
}

impl<'m> Autoscaler<'m> {
    fn read(
        declaration: Declaration<'m>,
        kind: AutoscalerKind,
        recorded: Recorded,
        scope: &Scope<'m>,
    ) -> Self {
        let resource = declaration.deployed();
        if kind == AutoscalerKind::Other {
            return Self::other(resource, Scale::unknown());
        }
        let no_selector = Selector::default();
        let draft = Draft::open(resource, recorded, &no_selector).ok();
        let draft = draft.filter(|_| resource.check_unambiguous().is_ok());
        let scale = draft
            .as_ref()
            .and_then(|draft| read_scale(declaration, kind, draft.value(), &scope.policy));
        Self {
            resource,
            kind,
            off_limits: scope
                .off_limits(resource)
                .or(scale.is_none().then_some("it cannot be read")),
            scale: scale.unwrap_or_else(Scale::unknown),
            keeps_floor: draft.is_some_and(|draft| draft.kept().next().is_some()),
        }
    }
}

fn read_scale(
    declaration: Declaration<'_>,
    kind: AutoscalerKind,
    value: &Value,
    policy: &Policy,
) -> Option<Scale> {
    let spec = value.get("spec")?;
    let [floor, ceiling] = kind.bounds().map(|(keys, default)| {
        let stated: Option<Count> = value
            .at(keys.iter().copied())
            .unwrap_or(&Value::Null)
            .read()
            .ok()?;
        let count = stated.or(default.map(Count::Fixed))?;
        Some(with_setter(
            policy.resolve(count),
            declaration,
            &Path::new(keys.iter().copied()),
        ))
    });
    // KEDA drops to this count, which can only be zero, while there is no work.
    let idles = spec
        .get("idleReplicaCount")
        .is_some_and(|count| *count != Value::Null);
    Some(Scale {
        floor: if idles { Count::Fixed(0) } else { floor? },
        ceiling: ceiling?,
    })
}
