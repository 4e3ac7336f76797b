//! One disruption budget, which always lets a drain finish.

use super::narrowing::narrow;
use super::{Decided, Decision, Intent, NewBudget, Subject, TURNED_OFF};
use crate::inventory::Budget;
use crate::kube::{Feature, Limit, Scale, WorkloadKind, majority};
use crate::policy::Setting;
use crate::record::Recorded;
use crate::report::{Role, Rule};
use crate::source::InResource;

pub(super) fn decide<'m>(subject: &Subject<'_, 'm>, scale: &Scale) -> Decided<'m> {
    let workload = subject.workload;
    let existing: Vec<_> = subject.inventory.budgets_of(workload).collect();
    if let Some(restated) = restate(subject, &existing, scale) {
        return Ok(restated);
    }
    let generated = workload.generated_budget.as_ref();
    let (limit, evicts_unhealthy) = match generated.filter(|_| workload.recorded == Recorded::Keep)
    {
        Some(kept) if existing.is_empty() && subject.judgement.role != Role::Singleton => (
            kept.limit.clone().unwrap_or(Limit::ONE_AT_A_TIME),
            kept.evicts_unhealthy,
        ),
        _ => {
            subject.require_movable()?;
            subject.require_rule(Rule::MissingBudget)?;
            let wanted = subject
                .settings
                .budget()
                .ok_or(Decision::leave(TURNED_OFF))?;
            // Never a second: the API refuses to evict a pod that has two.
            if let Some(first) = existing.first() {
                let is_ineffective = subject.is_ineffective(first, scale);
                return Err(
                    if is_ineffective && subject.enforces(Rule::IneffectiveBudget, first.resource) {
                        let cause = format!(
                            "{} is ineffective, and a second budget could block every eviction",
                            workload.name_for(first.resource)
                        );
                        Decision::blocked(cause, "correct that budget, or remove it")
                    } else {
                        Decision::leave(format!("it has {}", workload.name_for(first.resource)))
                    },
                );
            }
            if let Some(operated) = workload.declaration.operated()
                && let Some(decision) = decide_for_operator(subject, operated, &wanted.value, scale)
            {
                return Ok(decision);
            }
            (wanted.value, subject.has(Feature::UnhealthyPodEviction))
        }
    };
    // A lost quorum's sound members look unhealthy too, and a held StatefulSet may be a quorum.
    let role = subject.judgement.role;
    let may_be_quorum =
        role == Role::Quorum || (role == Role::Hold && workload.kind == WorkloadKind::StatefulSet);
    let selector = narrow(workload, &subject.inventory.pods).map_err(|other| {
        Decision::blocked(
            format!(
                "no selector can tell its pods from those of {other}, and a shared budget \
                 protects neither"
            ),
            "give the pods of each a label of their own",
        )
    })?;
    Ok(Decision::Change(vec![Intent::GenerateBudget(NewBudget {
        selector,
        limit: subject.suitable(limit, scale),
        evicts_unhealthy: evicts_unhealthy && !may_be_quorum,
    })]))
}

/// `None` if a budget may be generated beside the custom resource, as for any workload.
fn decide_for_operator<'m>(
    subject: &Subject<'_, 'm>,
    operated: InResource<'m>,
    wanted: &Limit,
    scale: &Scale,
) -> Option<Decision<'m>> {
    let workload = subject.workload;

    let may_select = |budget: &&Budget<'m>| {
        budget.selected.is_empty()
            && operated.may_run_in(budget.resource.namespace())
            && budget
                .selector
                .as_ref()
                .is_some_and(|own| workload.is_selected_by(own))
    };
    if let Some(budget) = subject.inventory.budgets.iter().find(may_select) {
        return Some(Decision::leave(format!(
            "{} may select its pods",
            budget.resource
        )));
    }
    operated.has_own_budget().then_some(())?;
    Some(if workload.declaration.can_set_budget() {
        Decision::Change(vec![Intent::GenerateBudget(NewBudget {
            selector: workload.selector.clone(),
            limit: subject.suitable(wanted.clone(), scale),
            evicts_unhealthy: false,
        })])
    } else {
        Decision::blocked(
            "its operator's own is switched off",
            operated.budget_advice().unwrap_or("switch that on"),
        )
    })
}

/// The author's budget changes if an entry names it, or if a lowered count would make it block.
fn restate<'m>(
    subject: &Subject<'_, 'm>,
    existing: &[&Budget<'m>],
    scale: &Scale,
) -> Option<Decision<'m>> {
    let [budget] = existing else { return None };
    let own = budget.limit.as_ref();
    let allows = |scale: &Scale| own?.evictions_allowed(scale.floor.resolved()?);
    let is_lowered_to_block = subject.judgement.role != Role::Singleton
        && allows(scale) == Some(0)
        && allows(&subject.workload.scale()) > Some(0);
    let named = subject
        .settings
        .budget()
        .filter(Setting::is_named)
        .filter(|_| subject.require_movable().is_ok());
    let wanted = named
        .map(|named| named.value)
        .or(is_lowered_to_block.then_some(Limit::ONE_AT_A_TIME))?;
    let limit = subject.suitable(wanted, scale);
    let is_allowed = budget.is_editable && !subject.settings.ignores(Rule::MissingBudget);
    (is_allowed && own != Some(&limit))
        .then(|| Decision::Change(vec![Intent::SetLimit(budget.resource, limit)]))
}

impl Subject<'_, '_> {
    /// Whether `limit` is sure to allow an eviction, and to keep a quorum's majority. More replicas
    /// never allow fewer evictions, but a quorum of an unsure size takes no chances.
    pub(crate) fn suits(&self, limit: &Limit, scale: &Scale) -> bool {
        let keeps_majority =
            |members: u32| limit.evictions_allowed(members) <= Some(members - majority(members));
        let is_fixed_and_kept = || {
            scale.floor == scale.ceiling
                && scale
                    .floor
                    .fixed()
                    .is_some_and(|members| members >= 3 && keeps_majority(members))
        };
        *limit == Limit::ONE_AT_A_TIME
            || (limit.evictions_allowed(scale.worst_case()) > Some(0)
                && (self.judgement.role != Role::Quorum || is_fixed_and_kept()))
    }

    /// Whether the API rejects the budget, or it lets all the pods under it go at once.
    pub(crate) fn is_ineffective(&self, budget: &Budget<'_>, scale: &Scale) -> bool {
        let others = (self.inventory.workloads_under(budget))
            .filter(|other| other.resource != self.workload.resource)
            .map(|other| other.scale().floor.resolved());
        let pods = others
            .chain([scale.floor.resolved()])
            .try_fold(0, |sum: u32, pods| sum.checked_add(pods?));
        let lets_all_go =
            (budget.limit.as_ref().zip(pods)).is_some_and(|(limit, pods)| limit.lets_all_go(pods));
        budget.rejection.is_some()
            || (lets_all_go
                && !budget.is_for_some_members()
                && self.judgement.leader_only().is_none())
    }

    /// Whether `ineffective-budget` reports that the API rejects the budget.
    pub(crate) fn is_reported_as_rejected(&self, budget: &Budget<'_>) -> bool {
        budget.rejection.is_some() && self.enforces(Rule::IneffectiveBudget, budget.resource)
    }

    fn suitable(&self, limit: Limit, scale: &Scale) -> Limit {
        if self.suits(&limit, scale) {
            limit
        } else {
            Limit::ONE_AT_A_TIME
        }
    }
}
