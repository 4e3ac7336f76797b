//! A release as its author left it, and how far it has been looked into.

use std::collections::{HashMap, HashSet};

use gitops_render::Unavailable;
use kustomize_krm::{FieldError, Manifests, NameIndex, Path, Reference, Resource, Value};

use super::flux::HelmRelease;
use super::installation::{Installation, releases_of};
use super::store::Stated;
use super::values::Values;
use super::workload::ChartWorkload;
use super::{DeadValue, Inspection};
use crate::kube::{Selector, WorkloadKind, is_release};
use crate::policy::chart_map::{ChartMap, ValuePath};
use crate::policy::{Annotations, ROLE, SETTINGS};
use crate::record::{Draft, ManagedField, Recorded};
use crate::source::patch::Patch;
use crate::source::{Place, Scope, WriteBlocker};

pub(crate) struct Release<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) installation: Installation,
    pub(crate) status: Status,
    pub(crate) recorded: Recorded,
    /// Whether the policy skips it as a whole.
    pub(crate) is_skipped: bool,
    /// What its store holds, less what is set aside.
    pub(crate) stated: Stated,
    /// The stated values, merged with those of the other layers.
    pub(crate) values: Values,
    /// The fields of an earlier run that stay as they are.
    pub(crate) kept: Vec<ManagedField>,
    pub(crate) workloads: Vec<ChartWorkload>,
    pub(super) manifests: Option<Manifests<'static>>,
    /// Its own post-renderers, unless its manifests have been through them.
    pub(crate) patches: Vec<(Patch, WriteBlocker)>,
    pub(crate) dead_values: Vec<DeadValue>,
    /// The workloads that its edits restart, though they are not for them.
    pub(crate) restarted: Vec<String>,
    pub(crate) lost_container: Option<String>,
}

pub(crate) enum Status {
    Rendered,
    /// Its chart cannot be fetched, or does not render, as this says.
    Failed(String),
    Mapped,
    /// Its values are understood, but not the names and selectors that come of them.
    Renamed(UntrustedReason),
    /// Nothing is safe to write.
    Untrusted(UntrustedReason),
    /// With why its chart is not rendered, if there was a try.
    Unmapped(Option<Unavailable>),
    Unreadable(kustomize_krm::Error),
    /// Its workloads are in the input themselves.
    InInput,
}

pub(crate) struct UntrustedReason {
    pub(crate) cause: String,
    pub(crate) remedy: &'static str,
    pub(crate) field: Path,
}

pub(super) struct Surroundings<'a, 'm> {
    names: NameIndex<'m>,
    pub(super) own_maps: &'a [ChartMap],
    pub(super) scope: &'a Scope<'m>,
    /// The namespaces of the releases of each name, as Flux labels their workloads.
    installed: HashMap<&'m str, HashSet<Option<&'m str>>>,
}

impl<'a, 'm> Surroundings<'a, 'm> {
    pub(super) fn new(
        deployed: impl Iterator<Item = Resource<'m>>,
        own_maps: &'a [ChartMap],
        scope: &'a Scope<'m>,
    ) -> Self {
        let deployed: Vec<_> = deployed.collect();
        let label = |resource: Resource<'m>, key| resource.text(&["metadata", "labels", key]);
        let is_workload =
            |own: &Resource<'_>| WorkloadKind::of(*own).is_some() || own.kind() == "DaemonSet";
        let mut installed = HashMap::<_, HashSet<_>>::new();
        for workload in deployed.iter().copied().filter(is_workload) {
            if let Some(name) = label(workload, "helm.toolkit.fluxcd.io/name") {
                let namespace = label(workload, "helm.toolkit.fluxcd.io/namespace");
                installed.entry(name).or_default().insert(namespace);
            }
        }
        Self {
            names: NameIndex::new(deployed),
            own_maps,
            scope,
            installed,
        }
    }

    /// A missing namespace may equal any.
    fn has_workloads_of(&self, release: Resource<'_>) -> bool {
        let own = release.namespace();
        let all = self
            .installed
            .get(release.name())
            .filter(|_| is_release(release));
        all.is_some_and(|all| own.is_none() || all.contains(&None) || all.contains(&own))
    }
}

impl<'m> Release<'m> {
    /// Those that a resource declares. The `inspections` start with theirs.
    pub(super) fn all_in(
        resource: Resource<'m>,
        around: &Surroundings<'_, 'm>,
        inspections: &[Inspection],
    ) -> Vec<Self> {
        let chart = |position: usize| inspections.get(position).and_then(Inspection::chart);
        let installations = if is_release(resource) {
            let (names, policy) = (&around.names, &*around.scope.policy);
            vec![
                HelmRelease {
                    resource,
                    names,
                    policy,
                }
                .installation(chart(0)),
            ]
        } else {
            let all = releases_of(resource, around.scope).into_iter().zip(0..);
            all.map(|(own, position)| Installation::of(&own, resource, chart(position)))
                .collect()
        };
        let each = installations.into_iter().zip(0..);
        each.map(|(own, position)| Self::read(resource, own, around, inspections.get(position)))
            .collect()
    }

    fn read(
        resource: Resource<'m>,
        installation: Installation,
        around: &Surroundings<'_, 'm>,
        inspection: Option<&Inspection>,
    ) -> Self {
        let mut release = Self {
            resource,
            installation,
            status: Status::Mapped,
            recorded: Recorded::Keep,
            is_skipped: around.scope.policy.skips(resource),
            stated: Stated::default(),
            values: Values::default(),
            kept: Vec::new(),
            workloads: Vec::new(),
            manifests: None,
            patches: Vec::new(),
            dead_values: Vec::new(),
            restarted: Vec::new(),
            lost_container: None,
        };
        let status = resource.check_unambiguous().and_then(|()| {
            let status = release.look_into(around, inspection);
            status.map_err(|error| resource.locate(&error))
        });
        release.status = status.unwrap_or_else(Status::Unreadable);
        if !matches!(
            release.status,
            Status::Rendered | Status::Mapped | Status::Renamed(_)
        ) {
            (release.workloads, release.manifests) = (Vec::new(), None);
        }
        release
    }

    fn look_into(
        &mut self,
        around: &Surroundings<'_, 'm>,
        inspection: Option<&Inspection>,
    ) -> Result<Status, FieldError> {
        let (resource, scope) = (self.resource, around.scope);
        if around.has_workloads_of(resource) {
            return Ok(Status::InInput);
        }
        let annotations = Annotations::read(resource)?;
        let is_editable =
            self.installation.layers.unseen.is_none() && scope.off_limits(resource).is_none();
        if is_editable && !scope.blocks_record(resource) {
            self.recorded = scope.recorded(resource, &annotations, &Selector::default());
        }
        let draft = self.open(self.recorded)?;
        self.stated = self.installation.store.stated(draft.value())?;
        self.values = Values::new(self.installation.layers.merged(&self.stated.values));
        self.kept = draft.kept().cloned().collect();
        let status = match inspection {
            Some(Inspection::Rendered(_, seen)) => self.take_render(seen, around)?,
            Some(
                Inspection::Failed(_, why) | Inspection::Unavailable(Unavailable::Failed(why)),
            ) => Status::Failed(why.clone()),
            Some(Inspection::Found(_)) => Status::Unmapped(None),
            Some(Inspection::Unavailable(why)) => self.apply_map(around, Some(why))?,
            None => self.apply_map(around, None)?,
        };
        let is_there = |own: Resource<'_>| {
            let reference = Reference::new(own.kind(), own.namespace(), own.name());
            WorkloadKind::of(own).is_some() && !around.names.resolve(resource, reference).is_empty()
        };
        Ok(if self.resources().any(is_there) {
            Status::InInput
        } else {
            status
        })
    }

    /// Its store, for editing. Of the record, what is another source's stays, and so does a value
    /// that this release overrides, since another that shares the file may rely on it.
    pub(crate) fn open(&self, recorded: Recorded) -> Result<Draft<'static>, FieldError> {
        self.installation
            .store
            .open(self.resource, recorded, &|field| !self.may_take_back(field))
    }

    pub(super) fn has_record(&self) -> bool {
        self.open(Recorded::Keep)
            .is_ok_and(|own| own.kept().next().is_some())
    }

    pub(crate) fn may_take_back(&self, field: &ManagedField) -> bool {
        let Installation { store, layers, .. } = &self.installation;
        match store.value_of(field) {
            Some(path) => {
                self.is_skipped
                    || self.installation.readings.is_empty()
                    || layers.overrider(path).is_none()
            }
            None => field.value_path().is_none(),
        }
    }

    /// What its store holds, with what becomes of an earlier run's work.
    pub(crate) fn stated_with(&self, recorded: Recorded) -> Result<Stated, FieldError> {
        self.installation.store.stated(self.open(recorded)?.value())
    }

    pub(crate) fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        self.manifests.iter().flat_map(Manifests::resources)
    }

    pub(crate) fn name(&self) -> &str {
        self.installation
            .name
            .as_deref()
            .unwrap_or(gitops_render::Release::UNNAMED)
    }

    pub(crate) fn is_rendered(&self) -> bool {
        matches!(self.status, Status::Rendered)
    }

    /// Whether its workloads are judged, or else the fault that keeps them from that is reported.
    pub(crate) fn is_opened(&self) -> bool {
        !matches!(
            self.status,
            Status::Unmapped(_) | Status::Untrusted(_) | Status::Failed(_)
        )
    }

    /// Why what an earlier run wrote stays though it is skipped, if that is so.
    pub(crate) fn against_taking_back(&self) -> Option<String> {
        let why = match (&self.installation.layers.unseen, &self.status) {
            (Some(holder), _) => format!("it takes values from {holder}"),
            (None, Status::Unmapped(_)) => "its chart is not at hand".into(),
            (None, Status::Failed(_)) => "its chart does not render".into(),
            _ => return None,
        };
        (self.is_skipped && self.has_record()).then_some(why)
    }

    /// Whether its chart fails with the very values that it is installed with.
    pub(crate) fn is_broken(&self) -> bool {
        matches!(self.status, Status::Failed(_)) && self.unseen_values().is_none()
    }

    /// What may give it values that the input does not show.
    pub(crate) fn unseen_values(&self) -> Option<&str> {
        let has_variables = self
            .values
            .leaves()
            .iter()
            .any(|own| own.value.to_yaml().contains("${"));
        let of_installer = self
            .installation
            .name
            .is_none()
            .then_some("whoever installs it");
        (self.installation.layers.unseen.as_deref())
            .or(has_variables.then_some("a variable or a Secret"))
            .or(of_installer)
    }

    /// Where a value is written or, for `None`, the release.
    pub(crate) fn place_of(&self, value: Option<&ValuePath>) -> Place {
        self.installation.store.place(self.resource, value)
    }

    /// What its author has declared of a workload, as the annotations that this would have.
    pub(crate) fn annotations_for(&self, workload: &str) -> Vec<(&'static str, Value)> {
        let declared = SETTINGS
            .into_iter()
            .filter_map(|key| Some((key, self.resource.annotation(key)?)));
        let is_pinned = self.stated.singletons.iter().any(|own| own == workload);
        let all = declared.chain(is_pinned.then_some((ROLE, "singleton")));
        all.map(|(key, text)| (key, text.into())).collect()
    }

    /// Whether this value is the count of one of its workloads, or the floor of an autoscaler.
    pub(crate) fn is_count(&self, path: &ValuePath) -> bool {
        self.workloads
            .iter()
            .any(|own| own.map.counts().any(|count| count == *path))
    }
}
