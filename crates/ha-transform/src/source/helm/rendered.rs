//! A release whose chart has been rendered.

use std::sync::Arc;

use kustomize_krm::{FieldError, Manifests, Path, Resource, Source};

use super::hold_reasons::HoldReason;
use super::mapped::{Names, patches_in};
use super::reference::Choice;
use super::release::{Release, Status, Surroundings};
use super::store::Store;
use super::workload::{ChartWorkload, Hints};
use super::{Seen, SeenWorkload};
use crate::record::ManagedField;
use crate::report::Part;
use crate::source::{WriteBlocker, WriteBlockers};

impl<'m> Release<'m> {
    pub(super) fn take_render(
        &mut self,
        seen: &Seen,
        around: &Surroundings<'_, 'm>,
    ) -> Result<Status, FieldError> {
        let manifests = Manifests::parse([Source::new(seen.manifests.clone())]);
        let manifests =
            manifests.map_err(|error| FieldError::new(Path::new(["spec"]), error.message))?;
        let resources: Vec<_> = manifests.resources().collect();
        for own in &seen.workloads {
            let resource = own
                .positions
                .first()
                .and_then(|first| resources.get(*first));
            if let Some(resource) = resource {
                let workload = self.rendered_workload(own, *resource, seen, around)?;
                self.workloads.push(workload);
            }
        }
        self.manifests = Some(manifests);
        self.dead_values.clone_from(&seen.dead_values);
        self.restarted.clone_from(&seen.restarted);
        self.lost_container.clone_from(&seen.lost_container);
        Ok(Status::Rendered)
    }

    fn rendered_workload(
        &self,
        own: &SeenWorkload,
        resource: Resource<'_>,
        seen: &Seen,
        around: &Surroundings<'_, 'm>,
    ) -> Result<ChartWorkload, FieldError> {
        // A map may know what no manifest shows, and what a second copy needs.
        let (mut hints, mut map) = (Hints::default(), Arc::clone(&own.map));
        if let Choice::Map(chart) = self.choose_map(around) {
            let names = Names::new(self.name(), &chart.chart);
            let is_the_only = chart.workloads.len() == 1 && seen.workloads.len() == 1;
            let mut all = chart.workloads.iter();
            if let Some(known) =
                all.find(|known| is_the_only || names.expand(&known.name) == own.map.name)
            {
                hints = self.hints(known, chart, around)?;
                Arc::make_mut(&mut map)
                    .companions
                    .clone_from(&known.companions);
            }
        }
        hints
            .hold_reasons
            .extend(own.hold_reason.clone().map(|fact| HoldReason {
                fact,
                remedy: None,
                value: None,
            }));
        let is_patchable = matches!(self.installation.store, Store::Release)
            && self.installation.is_name_known()
            && !self.kept.contains(&ManagedField::PostRenderer);
        Ok(ChartWorkload {
            hints,
            blockers: self.rendered_blockers(own, resource, seen),
            fixed_count: own.fixed_count.clone(),
            is_patchable,
            is_probed: own.is_probed,
            positions: own.positions.clone(),
            ..ChartWorkload::new(own.map.name.clone(), &map, self)
        })
    }

    fn rendered_blockers(
        &self,
        own: &SeenWorkload,
        resource: Resource<'_>,
        seen: &Seen,
    ) -> WriteBlockers {
        let doubt = seen.doubt.clone().map(|cause| WriteBlocker::Refused {
            cause,
            remedy: "set it in the values by hand",
        });
        if let Some(blocker) = self
            .installation
            .edit_blocker(&self.stated.values)
            .or(doubt)
        {
            return Part::ALL.map(|part| (part, blocker.clone())).into();
        }
        let mut blockers = own.blockers.clone();
        let patches = self.stated.post_renderers.iter().flat_map(patches_in);
        for (patch, blocker) in patches.filter(|(patch, _)| patch.target.matches_identity(resource))
        {
            let blocker = match blocker {
                WriteBlocker::PostRendered => WriteBlocker::Refused {
                    cause: "its post-renderer sets this".into(),
                    remedy: "change the post-renderer",
                },
                other => other,
            };
            blockers.extend(patch.set_parts().map(|part| (part, blocker.clone())));
        }
        if own.is_probed && !own.map.can_set_budget() {
            let is_unnamed = !self.installation.is_name_known();
            let blocker = self.installation.no_budget_beside.clone();
            if let Some(blocker) = blocker.or(is_unnamed.then(WriteBlocker::no_value)) {
                blockers.entry(Part::Budget).or_insert(blocker);
            }
        }
        blockers
    }
}
