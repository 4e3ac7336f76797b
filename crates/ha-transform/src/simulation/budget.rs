//! Disruption budgets as the plans leave them, and when they refuse an eviction.

use std::collections::HashMap;

use kustomize_krm::Resource;

use super::cluster_state::ClusterState;
use super::group::{Controller, Group};
use crate::inventory::Inventory;
use crate::kube::Limit;
use crate::plan::{Intent, Plan};

pub(super) struct Budget<'m> {
    /// `None` if it is yet to be generated, or an operator's.
    resource: Option<Resource<'m>>,
    limit: Option<Limit>,
    members: Vec<usize>,
    /// Something that it selects and whose controller cannot say how many pods it should have.
    unscalable: Option<Resource<'m>>,
}

#[derive(Default)]
pub(super) struct Changes<'m> {
    /// By workload.
    generated: Vec<(Resource<'m>, Limit)>,
    /// By budget. One with no limit is removed.
    restated: HashMap<Resource<'m>, Option<Limit>>,
}

impl<'m> Changes<'m> {
    pub(super) fn note(&mut self, plan: &Plan<'_, 'm>) {
        for intent in plan.intents() {
            match intent {
                Intent::GenerateBudget(new) => self
                    .generated
                    .push((plan.subject.workload.resource, new.limit.clone())),
                Intent::SetLimit(budget, limit) => {
                    _ = self.restated.insert(*budget, Some(limit.clone()));
                }
                Intent::RemoveBudget(budget) => _ = self.restated.insert(*budget, None),
                _ => {}
            }
        }
    }
}

pub(super) fn relate<'m>(
    groups: &mut [Group<'m>],
    mut changes: Changes<'m>,
    positions: &HashMap<Resource<'m>, usize>,
    inventory: &Inventory<'m>,
) -> Vec<Budget<'m>> {
    let members = |selected: &[Resource<'m>]| -> Vec<_> {
        selected
            .iter()
            .filter_map(|r| positions.get(r).copied())
            .collect()
    };
    let mut budgets = Vec::new();
    for own in &inventory.budgets {
        let limit = match changes.restated.remove(&own.resource) {
            Some(None) => continue,
            None if own.rejection.is_some() => continue,
            restated => restated.unwrap_or(own.limit.clone()),
        };
        let is_unsure = own.is_for_some_members()
            || limit
                .as_ref()
                .is_some_and(|limit| limit.evictions_allowed(1).is_none());
        for member in members(&own.selected).into_iter().filter(|_| is_unsure) {
            groups[member].doubt.get_or_insert_with(|| {
                format!(
                    "{} picks members or has a variable limit, which is not modelled",
                    own.resource
                )
            });
        }
        if !is_unsure {
            let unscalable = own
                .selected
                .iter()
                .copied()
                .find(|r| ["Job", "CronJob", "DaemonSet"].contains(&r.kind()));
            budgets.push(Budget {
                resource: Some(own.resource).filter(|_| !own.is_operators),
                limit,
                members: members(&own.selected),
                unscalable,
            });
        }
    }
    budgets.extend(
        changes
            .generated
            .into_iter()
            .map(|(workload, limit)| Budget {
                resource: None,
                limit: Some(limit),
                members: members(&[workload]),
                unscalable: None,
            }),
    );
    for (position, budget) in budgets.iter().enumerate() {
        for &member in &budget.members {
            groups[member].budgets.push(position);
        }
    }
    budgets
}

impl ClusterState<'_, '_> {
    /// Why the API would now refuse to evict a Ready pod of this group.
    pub(super) fn refusal_to_evict(&self, group: usize) -> Option<String> {
        let groups = &self.fleet.groups;
        let budget = match groups[group].budgets.as_slice() {
            _ if groups[group].controller == Controller::None => {
                return Some("no controller would replace it, so `kubectl drain` refuses".into());
            }
            _ if groups[group].keeps_last && self.ready(group) + self.ready_peers(group) <= 1 => {
                return Some("its operator's budget never lets the last member go".into());
            }
            [] => return None,
            [only] => &self.fleet.budgets[*only],
            _ => {
                return Some(
                    "more than one budget selects its pods, so none can be evicted".into(),
                );
            }
        };
        let name = || {
            budget
                .resource
                .map_or("its budget".to_owned(), |resource| resource.to_string())
        };
        let Some(limit) = &budget.limit else {
            return Some(format!(
                "{} states no limit, so it allows no eviction",
                name()
            ));
        };
        if let Some(other) = budget.unscalable.filter(|_| limit.needs_total()) {
            return Some(format!(
                "{} also selects the pods of {other}, so it allows no eviction",
                name()
            ));
        }
        let members = || budget.members.iter().copied();
        let expected: u32 = members()
            .filter(|&m| groups[m].controller != Controller::None)
            .map(|m| groups[m].count)
            .sum();
        let ready: u32 = members().map(|member| self.ready(member)).sum();
        let amount = limit.amount().rounded_up(expected)?;
        let needed = match limit {
            Limit::MaxUnavailable(_) => expected.saturating_sub(amount),
            Limit::MinAvailable(_) => amount,
        };
        (ready <= needed).then(|| {
            format!(
                "{} (`{limit}`) allows no eviction with {ready} of {expected} Ready",
                name()
            )
        })
    }
}
