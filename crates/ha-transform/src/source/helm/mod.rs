//! Workloads inside Helm releases: Flux's, Argo CD's, kustomize's, and charts by themselves.
//!
//! A release's manifests are what its chart was seen to render, or else synthetic ones that are
//! made from the chart's map. Roles, plans and rules see those like any other, and `write::release`
//! carries the plan back into the release's values.

mod blockers;
mod built_in;
mod dead_values;
mod flux;
mod hold_reasons;
mod inspection;
mod installation;
mod layers;
mod mapped;
mod reference;
mod release;
mod rendered;
mod store;
mod synthetic_manifest;
mod values;
mod values_text;
mod workload;

use kustomize_krm::{Manifests, Path, Resource};

pub(crate) use self::blockers::is_opaque;
pub(crate) use self::dead_values::DeadValue;
pub(crate) use self::inspection::{Inspection, Seen, SeenWorkload};
pub(crate) use self::layers::{Layers, Reading, lay};
use self::release::Surroundings;
pub(crate) use self::release::{Release, Status};
pub(crate) use self::store::{Stated, Store, ValuesFile};
pub(crate) use self::values::is_truthy;
pub(crate) use self::values_text::ValuesText;
pub(crate) use self::workload::{ChartWorkload, Hints};
use super::{Place, Scope};
use crate::policy::chart_map::{ChartMap, is_map};
use crate::report::Error;

#[derive(Default)]
pub(super) struct Releases<'m> {
    pub(super) all: Vec<Release<'m>>,
    /// The positions of those that have manifests.
    opened: Vec<usize>,
}

/// A resource that a release deploys, with where it comes from.
#[derive(Clone, Copy)]
pub(crate) struct InRelease<'m> {
    pub(super) resource: Resource<'m>,
    pub(crate) release: &'m Release<'m>,
    /// The workload that it is, or that it scales, protects or exposes.
    pub(crate) workload: Option<&'m ChartWorkload>,
}

impl<'m> Releases<'m> {
    /// `inspections` are in the order in which an earlier call gave the releases.
    pub(super) fn read(
        manifests: &'m Manifests<'m>,
        scope: &Scope<'m>,
        inspections: &[Inspection],
    ) -> Result<Self, Error> {
        let in_input = manifests.resources().filter(|own| is_map(*own));
        let own_maps: Result<Vec<_>, _> = in_input.map(ChartMap::read).collect();
        let mut own_maps = own_maps.map_err(Error::Policy)?;
        own_maps.extend_from_slice(scope.policy.maps());

        let deployed = || manifests.resources().filter(|own| !own.is_local_config());
        let installers: Vec<_> = deployed()
            .filter(|own| installation::may_install(*own, scope) && !scope.has_pods_of(*own))
            .collect();
        if installers.is_empty() {
            return Ok(Self::default());
        }
        let around = Surroundings::new(deployed(), &own_maps, scope);
        let mut all = Vec::new();
        for resource in installers {
            let later = inspections.get(all.len()..).unwrap_or_default();
            all.extend(Release::all_in(resource, &around, later));
        }
        let opened = (0..all.len()).filter(|&own| all[own].resources().next().is_some());
        Ok(Self {
            opened: opened.collect(),
            all,
        })
    }

    pub(super) fn manifests(&self) -> impl Iterator<Item = Resource<'_>> {
        self.all.iter().flat_map(Release::resources)
    }

    pub(super) fn find(&'m self, resource: Resource<'m>) -> Option<InRelease<'m>> {
        // Resources sort in the order in which they were parsed.
        let starts_by_then = |&own: &usize| self.all[own].resources().next() <= Some(resource);
        let nearest = self.opened[..self.opened.partition_point(starts_by_then)].last()?;
        let release = &self.all[*nearest];
        let position = release.resources().position(|own| own == resource)?;
        let mut workloads = release.workloads.iter();
        Some(InRelease {
            resource,
            release,
            workload: workloads.find(|own| own.positions.contains(&position)),
        })
    }
}

impl InRelease<'_> {
    /// Where the user would set one of its fields.
    pub(super) fn place(self, field: &Path) -> Place {
        let value = self
            .workload
            .and_then(|own| own.value_for(self.resource.kind(), field));
        Place {
            workload: Some(self.name()),
            ..self.release.place_of(value.as_ref())
        }
    }

    pub(super) fn name(self) -> String {
        let of_workload = self.workload.map(|own| own.name.as_str());
        of_workload.unwrap_or(self.resource.name()).to_owned()
    }
}
