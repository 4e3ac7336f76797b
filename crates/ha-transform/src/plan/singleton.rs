//! One replica, `Recreate`, and nothing left that could start a second.

use super::{Decided, Decision, Intent, Subject};
use crate::inventory::{Delegate, Workload};
use crate::kube::{Count, WorkloadKind};
use crate::policy::resource_map::Writable;
use crate::policy::{DeclaredRole, GENERATED_FOR};
use crate::record::ManagedField;
use crate::report::{Part, Role, Rule};

/// The parts that pinning writes.
pub(super) const PARTS: [Part; 2] = [Part::Replicas, Part::Rollout];

pub(super) fn decide<'m>(subject: &Subject<'_, 'm>) -> Decided<'m> {
    if subject.judgement.role != Role::Singleton {
        return Err(Decision::leave("it is not a singleton"));
    }
    pin(subject)
}

impl Subject<'_, '_> {
    /// Whether declaring `role: singleton` would take effect.
    pub(crate) fn can_be_pinned(&self) -> bool {
        let workload = self.workload;
        let is_blocked = |part| workload.blockers.contains_key(part);
        !matches!(workload.delegate, Some(Delegate::Canary(_)))
            && !PARTS.iter().any(is_blocked)
            && pin(self).is_ok()
    }
}

fn pin<'m>(subject: &Subject<'_, 'm>) -> Decided<'m> {
    let workload = subject.workload;
    if !workload.is_pinned() {
        subject.require_rule(Rule::UnpinnedSingleton)?;
    }
    if let Some(rollout) = workload.rollout() {
        let cause = format!("{rollout} has no strategy that stops the old pod first");
        return Err(Decision::blocked(
            cause,
            "run it as a plain Deployment or StatefulSet",
        ));
    }
    if let Some((autoscaler, why)) = workload
        .autoscalers
        .iter()
        .find_map(|a| Some((a.resource, a.off_limits?)))
    {
        let cause = format!("{autoscaler} cannot be removed, because {why}");
        return Err(Decision::blocked(cause, "remove the autoscaler by hand"));
    }

    // A missing namespace may equal any, which is reason to hold back but not to delete.
    let mut autoscalers = workload
        .autoscalers
        .iter()
        .map(|autoscaler| autoscaler.resource);
    if let Some(unsure) =
        autoscalers.find(|autoscaler| autoscaler.namespace() != workload.resource.namespace())
    {
        let cause = format!(
            "{unsure} may be another workload's, since only one of the two states a namespace"
        );
        return Err(Decision::blocked(
            cause,
            "give both a namespace, or remove the autoscaler by hand",
        ));
    }

    let mut intents = Vec::new();
    // A zero that an earlier run replaced was an autoscaler's starting count, not a switch.
    let is_switched_off =
        workload.scale().is_zero() && !workload.set_aside.contains(&ManagedField::Replicas);
    // A custom resource may have no field for a count that is always one.
    let is_one = workload
        .replicas
        .as_ref()
        .map_or(workload.declaration.operated().is_some(), |own| {
            *own == Count::Fixed(1)
        });
    if !is_one && !is_switched_off {
        intents.push(Intent::SetReplicas(Count::Fixed(1)));
    }
    let is_recreate = workload.strategy.is_recreate() && workload.strategy.rolling_update.is_none();
    if workload.kind == WorkloadKind::Deployment && !is_recreate {
        intents.push(Intent::Recreate);
    }
    intents.extend(
        workload
            .autoscalers
            .iter()
            .map(|a| Intent::RemoveAutoscaler(a.resource)),
    );
    // Even one that a person has edited: it could only block drains now.
    let budgets = subject
        .inventory
        .budgets_of(workload)
        .filter(|b| b.selected == [workload.resource]);
    for budget in budgets.filter(|b| b.resource.annotation(GENERATED_FOR).is_some()) {
        if let Some(why) = budget.off_limits {
            let cause = format!("{} cannot be removed, because {why}", budget.resource);
            return Err(Decision::blocked(cause, "remove the budget by hand"));
        }
        intents.push(Intent::RemoveBudget(budget.resource));
    }
    if workload.declaration.operated().is_some() {
        // An annotation would be for every workload of the custom resource.
        require_fields(workload, &intents)?;
    } else if workload.is_pinned() || workload.annotations.role() != Some(DeclaredRole::Singleton) {
        intents.push(Intent::Pin);
    }
    Ok(Decision::change_or(intents, "it is pinned already"))
}

fn require_fields<'m>(workload: &Workload<'m>, intents: &[Intent<'m>]) -> Result<(), Decision<'m>> {
    let declaration = workload.declaration;
    let cause = intents.iter().find_map(|intent| match intent {
        Intent::SetReplicas(_) => declaration.fixed_count(),
        Intent::Recreate if !declaration.has_field(Writable::Rollout) => {
            Some("its operator starts a new pod before the old one stops")
        }
        Intent::RemoveAutoscaler(own) if declaration.also_deploys(*own) => {
            Some("it has an autoscaler of its own")
        }
        _ => None,
    });
    cause.map_or(Ok(()), |cause| {
        Err(Decision::blocked(
            cause,
            "keep it at one by hand, and declare `replicas: 1` in place of the role",
        ))
    })
}
