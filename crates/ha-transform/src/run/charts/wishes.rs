//! What the plans of one round want of each rendered release, free of the input that they borrow.

use std::ptr;

use super::renderer::{Changes, SEVERAL};
use crate::inventory::Inventory;
use crate::plan::{Decision, Intent, Plan};
use crate::record::Recorded;
use crate::report::{Basis, Part, Role};
use crate::simulation::capacity;
use crate::source::helm::Stated;
use crate::source::{Scope, Sources};
use crate::write::{self, Carried, Written, in_release};

#[derive(Default)]
pub(super) struct Wishes {
    pub(super) workloads: Vec<Wish>,
    /// What the release's store holds now, and what it would hold.
    pub(super) present: Stated,
    pub(super) wanted: Stated,
}

pub(super) struct Wish {
    /// Among the release's workloads.
    pub(super) position: usize,
    pub(super) count: CountWish,
    /// The parts that the plan changes.
    pub(super) parts: Vec<Part>,
    /// What must be set for several copies to be safe.
    pub(super) companions: Changes,
    pub(super) carried: Carried,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum CountWish {
    Set(u32),
    /// It is to be a singleton.
    Pin,
    /// It is held for this reason. With a count, that may no longer hold there.
    Held(String, Option<u32>),
    /// It stays, though it should change, because of this.
    Blocked(String),
    Stays,
}

impl Wishes {
    /// For each release, in order.
    pub(super) fn of_each<'m>(sources: &'m Sources<'m>, scope: &Scope<'m>) -> Vec<Self> {
        let (policy, inventory) = (&*scope.policy, Inventory::new(sources, scope));
        let capacity = capacity::rehearse(&inventory, policy);
        let mut all: Vec<_> = sources.releases().iter().map(|_| Self::default()).collect();
        let by_resource = inventory
            .workloads
            .chunk_by(|a, b| a.declaration.is_written_with(b.declaration));
        for workloads in
            by_resource.filter(|all| all.iter().any(|own| own.declaration.is_in_a_render()))
        {
            let plans = workloads
                .iter()
                .map(|own| Plan::new(own, &inventory, own.settings(policy), &capacity));
            let plans: Vec<_> = plans.collect();
            for (plan, written) in plans.iter().zip(write::write(&plans).unwrap_or_default()) {
                let Some((release, wish)) = Wish::of(plan, written) else {
                    continue;
                };
                let Some(position) = sources
                    .releases()
                    .iter()
                    .position(|own| ptr::eq(own, release))
                else {
                    continue;
                };
                let own = &mut all[position];
                if own.workloads.is_empty() {
                    own.present = release.stated_with(Recorded::Keep).unwrap_or_default();
                    own.wanted = wish.carried.stated.clone();
                }
                own.workloads.push(wish);
            }
        }
        all
    }

    pub(super) fn needs(&self, position: usize, part: Part) -> bool {
        let own = self.workloads.iter().find(|own| own.position == position);
        own.is_some_and(|own| {
            own.parts.contains(&part) || matches!(own.count, CountWish::Held(_, Some(_)))
        })
    }

    pub(super) fn are_any(&self) -> bool {
        let needs_any = |own: &Wish| {
            Part::ALL
                .into_iter()
                .any(|part| self.needs(own.position, part))
        };
        self.present != self.wanted || self.workloads.iter().any(needs_any)
    }
}

impl Wish {
    fn of<'m>(
        plan: &Plan<'_, 'm>,
        written: Written<'m>,
    ) -> Option<(&'m crate::source::helm::Release<'m>, Self)> {
        let found = in_release(plan)?;
        let (own, carried) = (found.workload?, *written.carried?);
        let in_values = carried.values.iter().map(|(part, _)| part);
        let mut parts: Vec<_> = in_values
            .chain(&carried.patched)
            .chain(carried.dropped.iter().map(|(part, _)| part))
            .copied()
            .collect();
        let adds_a_budget = written
            .new
            .iter()
            .any(|own| matches!(own, Intent::GenerateBudget(_)));
        parts.extend(adds_a_budget.then_some(Part::Budget));
        let count = match CountWish::of(plan) {
            // It is the floor of an autoscaler beside the release.
            CountWish::Set(_) if !parts.contains(&Part::Replicas) => CountWish::Stays,
            other => other,
        };
        let wish = Self {
            position: found
                .release
                .workloads
                .iter()
                .position(|other| ptr::eq(other, own))?,
            count,
            parts,
            companions: own.map.companions.clone().into_iter().collect(),
            carried,
        };
        Some((found.release, wish))
    }
}

impl CountWish {
    fn of(plan: &Plan<'_, '_>) -> Self {
        let (subject, workload) = (&plan.subject, plan.subject.workload);
        if !plan.pin.intents().is_empty() {
            return Self::Pin;
        }
        let hold_reasons = || subject.judgement.hold_reasons();
        match (&plan[Part::Replicas], hold_reasons().next()) {
            (Decision::Change(_), _) => Self::Set(plan.scale.floor.resolved().unwrap_or(SEVERAL)),
            (Decision::Blocked(obstacle), _) => Self::Blocked(obstacle.cause.clone()),
            (_, Some(reason)) if subject.judgement.role == Role::Hold => {
                let wanted = subject.settings.exact_replicas().map_or(
                    Some(subject.settings.min_replicas().value),
                    crate::kube::Count::resolved,
                );
                // Charts turn election on with the count. They do not give up a claim, or a strategy.
                let may_lift = subject.judgement.basis != Basis::Declared
                    && workload.scale().floor.fixed() == Some(1)
                    && !workload.blockers.contains_key(&Part::Replicas)
                    && hold_reasons().any(crate::role::Evidence::is_about_election)
                    && !workload.strategy.is_recreate();
                Self::Held(
                    reason.fact.clone(),
                    wanted.filter(|count| may_lift && *count > 1),
                )
            }
            _ => Self::Stays,
        }
    }
}
