//! Rendering releases, and finding by experiment which of a chart's values set what.
//!
//! ```text
//! render ─▶ plan ─▶ probe ─▶ render at the new counts ─▶ plan ─▶ write ─▶ render ─▶ verify
//!                                                          ▲                          │
//!                                                          └── try the next best way ─┘
//! ```
//!
//! All releases are planned together, as part of their cluster. Between two plans each one's `study`
//! takes its next step, side by side with the others.

mod candidates;
mod control;
mod counts;
mod dead_values;
mod fallback;
mod probe;
mod render;
mod renderer;
mod study;
mod verify;
mod view;
mod wishes;

use std::sync::Arc;

use gitops_render::{ChartRef, ChartSource, Charts, GitSource, Task};
use kustomize_krm::Manifests;

pub(super) use self::candidates::Sought;
pub(super) use self::fallback::weaken;
pub(super) use self::probe::Probe;
pub(super) use self::render::{Render, differences, name_of, protects, selects, text};
pub(super) use self::renderer::{Changes, Renderer};
use self::study::Study;
pub(super) use self::verify::meaning;
use self::wishes::Wishes;
use crate::report::Error;
use crate::source::helm::{Inspection, Release, Status};
use crate::source::{Records, Scope, Sources};

/// Each step leaves a release with fewer ways to try, and no real chart comes near this.
const MOST_STEPS: usize = 64;

/// Where charts come from.
#[derive(Clone, Copy)]
pub(super) struct ChartLookup<'s> {
    pub(super) charts: Option<&'s dyn Charts>,
    /// The chart in a git repository, if that is the one at hand.
    pub(super) own_chart: &'s dyn Fn(&GitSource) -> Option<ChartRef>,
}

impl<'s> ChartLookup<'s> {
    pub(super) const NONE: Self = Self::new(None);

    /// For input that is in no repository.
    pub(super) const fn new(charts: Option<&'s dyn Charts>) -> Self {
        Self {
            charts,
            own_chart: &|_| None,
        }
    }

    /// The input, with each release whose chart is at hand rendered, and its edits verified.
    pub(super) fn read<'m>(
        self,
        manifests: &'m Manifests<'m>,
        scope: &Scope<'m>,
    ) -> Result<Sources<'m>, Error> {
        let unrendered = Sources::read(manifests, scope, &[])?;
        let Some(charts) = self.charts.filter(|_| !unrendered.releases().is_empty()) else {
            return Ok(unrendered);
        };
        let wanted = unrendered.releases().iter().map(|own| self.reference(own));
        let mut inspections = side_by_side(charts, wanted, |wanted| {
            charts
                .find(&wanted)
                .map_or_else(Inspection::Unavailable, Inspection::Found)
        });
        let found = Sources::read(manifests, scope, &inspections)?;
        let served = renderer::served_apis(manifests);
        let starts = found
            .releases()
            .iter()
            .zip(&inspections)
            .map(|(release, own)| match own {
                Inspection::Found(chart) if matches!(release.status, Status::Unmapped(_)) => Some(
                    Study::prepare(release, Arc::clone(chart), &scope.policy, &served),
                ),
                _ => None,
            });
        let mut studies = side_by_side(charts, starts, |start| start.map(Study::start));
        let mut step = 0;
        loop {
            for (inspection, study) in inspections.iter_mut().zip(&studies) {
                if let Some(study) = study {
                    *inspection = study.inspection();
                }
            }
            let sources = Sources::read(manifests, scope, &inspections)?;
            if studies.iter().all(Option::is_none)
                || scope.records == Records::Keep
                || step > MOST_STEPS
            {
                return Ok(sources);
            }
            let wishes = Wishes::of_each(&sources, scope);
            let have_changed =
                side_by_side(charts, studies.iter_mut().zip(wishes), |(study, wishes)| {
                    study.as_mut().is_some_and(|own| match step {
                        MOST_STEPS => own.give_up(&wishes),
                        _ => own.advance(&wishes),
                    })
                });
            if !have_changed.contains(&true) {
                return Ok(sources);
            }
            step += 1;
        }
    }

    fn reference(self, release: &Release<'_>) -> ChartRef {
        let chart = &release.installation.chart.chart;
        match &chart.source {
            ChartSource::Git(source) => (self.own_chart)(source).unwrap_or_else(|| chart.clone()),
            _ => chart.clone(),
        }
    }
}

/// The result of `work` for each item, in order.
fn side_by_side<T: Send, R: Send>(
    charts: &dyn Charts,
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let (items, work) = (items.collect::<Vec<_>>(), &work);
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    let tasks = results.iter_mut().zip(items);
    let tasks =
        tasks.map(|(result, item)| Box::new(move || *result = Some(work(item))) as Task<'_>);
    charts.side_by_side(tasks.collect());
    results.into_iter().flatten().collect()
}
