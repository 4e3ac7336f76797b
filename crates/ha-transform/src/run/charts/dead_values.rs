//! The user's values that look like they make a workload available, and change nothing.

use gitops_render::Schema;
use kustomize_krm::Value;

use super::candidates::{Finder, Sought};
use super::control::Control;
use super::render::{BUDGET, Id, Render, with_template};
use super::renderer::Renderer;
use crate::policy::chart_map::{ChartField, ValuePath, WorkloadMap};
use crate::source::helm::DeadValue;

/// Each costs a render.
const MOST_TRIED: usize = 4;
const MARK: u32 = 7;

/// Whether there may be any, which shows without another render.
pub(super) fn are_likely(renderer: &Renderer<'_>, base: &Render) -> bool {
    let finder = Finder::new(renderer);
    suspects(&finder).any(|own| !seems_in_effect(&own, &finder, base))
}

/// `maps` have the values that do have an effect.
pub(super) fn find(renderer: &Renderer<'_>, base: &Render, maps: &[WorkloadMap]) -> Vec<DeadValue> {
    let finder = Finder::new(renderer);
    let instead = |control: &Control| -> Vec<ValuePath> {
        let own = maps.iter().filter_map(|map| match control {
            Control::Field(field, _) => map.values.get(field).cloned(),
            Control::Budget(_) => map.budget.as_ref()?.value.clone(),
            Control::Apart { .. } | Control::Floor(_) => None,
        });
        own.collect()
    };
    let open = suspects(&finder)
        // Not the live value, nor one that an alias may have passed on to that.
        .filter(|own| {
            instead(own).iter().all(|live| {
                finder.is_unset(live) || finder.value(live) != finder.value(&own.path())
            })
        })
        // That some workload has the same count may be chance.
        .filter(|own| is_count(own) || !seems_in_effect(own, &finder, base));
    let dead = open
        .take(MOST_TRIED)
        .filter(|own| changes_nothing(own, renderer, base, maps));
    dead.map(|own| DeadValue {
        value: own.path(),
        instead: instead(&own),
    })
    .collect()
}

fn is_count(control: &Control) -> bool {
    matches!(control, Control::Field(ChartField::Replicas, _))
}

fn suspects(finder: &Finder<'_>) -> impl Iterator<Item = Control> {
    finder.controls(Sought::Stated).into_iter().filter(|own| {
        let is_on = match own {
            // Charts pass these on to their Jobs and tests too, which may be switched off.
            Control::Field(field, _) => *field != ChartField::Tolerations,
            Control::Budget(budget) => (budget.switch.iter())
                .all(|key| finder.value(&own.path().join(key)) != &false.into()),
            Control::Apart { .. } | Control::Floor(_) => false,
        };
        is_on && finder.is_unlisted(&own.path())
    })
}

fn seems_in_effect(control: &Control, finder: &Finder<'_>, base: &Render) -> bool {
    let Control::Field(field, path) = control else {
        return base.of_kind(&[BUDGET]).next().is_some();
    };
    let mut rendered = base
        .objects
        .iter()
        .filter_map(|own| with_template(own).at(field.keys()));
    rendered.any(|own| match field {
        ChartField::Replicas => own.as_text() == finder.value(path).as_text(),
        _ => !own.is_blank(),
    })
}

fn changes_nothing(
    control: &Control,
    renderer: &Renderer<'_>,
    base: &Render,
    maps: &[WorkloadMap],
) -> bool {
    // Under an autoscaler a chart leaves its count out.
    let is_idle = is_count(control) && maps.iter().any(|own| own.autoscaler.is_some());
    let is_same = |changed: Render| {
        let is_as_before = |own: &Value| {
            let id = Id::of(own);
            base.get(&id)
                .is_some_and(|before| !renderer.differ(&id, [before, own], |_| true))
        };
        changed.objects.len() == base.objects.len() && changed.objects.iter().all(is_as_before)
    };
    !is_idle
        && renderer
            .render(&control.changes(MARK), Schema::Skipped)
            .is_ok_and(is_same)
}
