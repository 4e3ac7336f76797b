//! Disruption budgets as the plans leave them.

use std::collections::{HashMap, HashSet};

use kustomize_krm::{Resource, ResourceRef};

use super::group::{Controller, Group};
use crate::inventory::{BudgetStatus, Inventory, State};
use crate::kube::{IntOrPercent, Limit};
use crate::plan::{Intent, NewBudget, Plan};

pub(super) struct Budget<'m> {
    /// `None` if it is yet to be generated, or an operator's.
    resource: Option<Resource<'m>>,
    pub(super) limit: Option<Limit>,
    pub(super) members: Vec<Member>,
    /// Something that it selects and whose controller cannot say how many pods it should have.
    pub(super) unscalable: Option<ResourceRef>,
    pub(super) evicts_unhealthy: bool,
    /// The Ready pods that it insists on in the running cluster, for whatever reason.
    pub(super) needed_now: u32,
    /// Whether an operator may lift it once a node is cordoned.
    pub(super) may_be_lifted: bool,
}

pub(super) struct Member {
    pub(super) group: usize,
    /// The positions of the pods that it selects, unless that is all of them.
    pub(super) only: Option<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Changes<'m> {
    /// By workload.
    generated: Vec<(Resource<'m>, NewBudget)>,
    /// By budget. One with no limit is removed.
    restated: HashMap<Resource<'m>, Option<Limit>>,
}

impl<'m> Changes<'m> {
    pub(super) fn note(&mut self, plan: &Plan<'_, 'm>) {
        for intent in plan.intents() {
            match intent {
                Intent::GenerateBudget(new) => self
                    .generated
                    .push((plan.subject.workload.resource, new.clone())),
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
    let whole = |selected: &[Resource<'m>]| -> Vec<_> {
        let groups = selected.iter().filter_map(|own| positions.get(own));
        groups.map(|&group| Member { group, only: None }).collect()
    };
    let (mut budgets, mut handed_over) = (Vec::new(), HashSet::new());
    for own in &inventory.budgets {
        let restated = changes.restated.remove(&own.resource);
        let limit = match &restated {
            Some(None) => continue,
            None if own.rejection.is_some() => continue,
            Some(limit) => limit.clone(),
            None => own.limit.clone(),
        };
        let mut budget = Budget {
            resource: Some(own.resource).filter(|_| !own.is_operators),
            limit,
            members: whole(&own.selected),
            unscalable: own
                .selected
                .iter()
                .find(|own| has_no_scale(own.kind()))
                .map(|own| own.reference()),
            evicts_unhealthy: false,
            needed_now: 0,
            may_be_lifted: false,
        };
        let status = inventory.running.status_of(own.resource);
        if let Some(status) = status {
            budget.observe(status, inventory, groups, positions);
            if restated.is_some() {
                budget.needed_now = 0;
            }
        }
        let is_variable = budget
            .limit
            .as_ref()
            .is_some_and(|own| own.evictions_allowed(1).is_none());
        if is_variable || (own.is_for_some_members() && status.is_none()) {
            let doubt = format!(
                "{} picks members or has a variable limit, which is not modelled",
                own.resource
            );
            for member in &budget.members {
                groups[member.group]
                    .general_doubt
                    .get_or_insert_with(|| doubt.clone());
            }
        } else if budget.is_handed_over(groups) {
            handed_over.extend(budget.members.iter().map(|own| own.group));
        } else {
            budgets.push(budget);
        }
    }
    // An operator keeps its last member only while its budget exists, and that can be switched off.
    for (position, group) in groups.iter_mut().enumerate() {
        group.keeps_last &=
            group.controller != Controller::Operator || handed_over.contains(&position);
    }
    budgets.extend(changes.generated.into_iter().map(|(workload, new)| Budget {
        resource: None,
        limit: Some(new.limit),
        members: whole(&[workload]),
        unscalable: None,
        evicts_unhealthy: new.evicts_unhealthy,
        needed_now: 0,
        may_be_lifted: false,
    }));
    for (position, budget) in budgets.iter().enumerate() {
        for member in &budget.members {
            groups[member.group].budgets.push(position);
        }
    }
    budgets
}

fn has_no_scale(kind: &str) -> bool {
    ["Job", "CronJob", "DaemonSet"].contains(&kind)
}

impl<'m> Budget<'m> {
    /// Goes by the pods that it selects in the running cluster, and by its status there.
    fn observe(
        &mut self,
        status: &BudgetStatus,
        inventory: &Inventory<'m>,
        groups: &[Group<'m>],
        positions: &HashMap<Resource<'m>, usize>,
    ) {
        let selected: Vec<_> = inventory.running.under(status).collect();
        self.members.retain(|own| {
            let set = inventory.running.pods_of(groups[own.group].resource);
            set.is_none_or(|own| own.active().is_empty())
        });
        let mut ready = 0;
        for pods in selected.chunk_by(|a, b| a.0.resource == b.0.resource) {
            let (set, active) = (pods[0].0, pods[0].0.active());
            let only: Vec<_> = pods
                .iter()
                .map(|(_, own)| *own)
                .filter(|own| *own < active.len())
                .collect();
            ready += only
                .iter()
                .map(|&own| u32::from(active[own].state == State::Ready))
                .sum::<u32>();
            if let Some(&group) = positions.get(&set.resource).filter(|_| !only.is_empty()) {
                let only = Some(only).filter(|own| own.len() < active.len());
                self.members.push(Member { group, only });
            }
        }
        // Even a Job's finished pod counts here.
        let mut owners = selected.iter().map(|(set, _)| &set.reference);
        self.unscalable = owners.find(|own| has_no_scale(&own.kind)).cloned();
        self.evicts_unhealthy = status.evicts_unhealthy();
        self.may_be_lifted = status.may_be_lifted;
        let is_as_observed = self
            .members
            .iter()
            .all(|own| groups[own.group].count == groups[own.group].authored);
        self.needed_now = status
            .allowed
            .filter(|_| is_as_observed)
            .map_or(0, |own| ready.saturating_sub(own));
    }

    /// Whether it is the one by which an operator holds a leader only until it has chosen another.
    fn is_handed_over(&self, groups: &[Group<'m>]) -> bool {
        let is_operators = self
            .resource
            .is_some_and(|own| own.has(&["metadata", "ownerReferences"]));
        let [Member { group, only }] = &self.members[..] else {
            return false;
        };
        is_operators
            && groups[*group].keeps_last
            && groups[*group].controller == Controller::Operator
            && only.as_ref().is_none_or(|own| own.len() == 1)
            && self.limit == Some(Limit::MinAvailable(IntOrPercent::Int(1)))
    }

    pub(super) fn selects(&self, group: usize, pod: usize) -> bool {
        let mut members = self.members.iter().filter(|own| own.group == group);
        members.any(|own| own.only.as_ref().is_none_or(|only| only.contains(&pod)))
    }

    pub(super) fn name(&self) -> String {
        self.resource
            .map_or("its budget".to_owned(), |resource| resource.to_string())
    }
}
