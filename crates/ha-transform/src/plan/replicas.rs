//! How many copies run.

use kustomize_krm::{Path, Resource};

use super::{Decided, Decision, Intent, KEPT, Subject};
use crate::inventory::{Autoscaler, AutoscalerKind, Workload};
use crate::kube::pod::{AffinityTerm, Strength};
use crate::kube::{Count, HOSTNAME, Scale};
use crate::record::ManagedField;
use crate::report::Rule;

pub(super) fn decide<'m>(subject: &Subject<'_, 'm>) -> Decided<'m> {
    subject.require_scalable()?;
    let workload = subject.workload;
    let floor = workload.scale().floor;
    if floor.resolved() == Some(0) {
        return Err(Decision::leave("its autoscaler may scale it to zero"));
    }
    let minimum = subject.settings.min_replicas().value;
    let wanted = match (subject.settings.exact_replicas(), &floor) {
        (Some(exact), _) if exact.to_string() == floor.to_string() => {
            return Err(Decision::leave("it has the count that is declared"));
        }
        (Some(exact), _) => {
            subject.require_rule(Rule::OverriddenReplicas)?;
            exact.clone()
        }
        (None, _) if workload.keeps_count() => return Err(Decision::leave(KEPT)),
        (None, _) if floor.resolved().is_some_and(|floor| floor >= minimum) => {
            return Err(Decision::leave("it runs enough replicas"));
        }
        (None, Count::Variable { default: None, .. }) if workload.autoscalers.len() <= 1 => {
            return Err(match workload.autoscalers.first() {
                Some(owner) if owner.kind == AutoscalerKind::Other => {
                    Decision::leave(format!("{} owns its count", owner.resource))
                }
                _ => Decision::leave("its count is a variable with no default"),
            });
        }
        (
            None,
            Count::Variable {
                default: Some(_), ..
            },
        ) => {
            let remedy = format!("set the variable to {minimum} or more");
            return Err(Decision::blocked(
                "a variable or setter controls the count",
                remedy,
            ));
        }
        (None, _) => {
            subject.require_rule(Rule::TooFewReplicas)?;
            require_no_stray_autoscaler(subject)?;
            Count::Fixed(minimum)
        }
    };
    let wanted = fit_to_nodes(subject, wanted)?;
    require_one_budget(subject)?;
    if let Some(why) = workload.declaration.fixed_count() {
        return Err(Decision::blocked(
            why,
            format!("give it {wanted} replicas by hand, if that is safe"),
        ));
    }
    match workload.autoscalers.as_slice() {
        [] => match workload
            .count_owner
            .as_ref()
            .and_then(|owner| Some((owner.resource, owner.off_limits?)))
        {
            Some((owner, why)) => Err(unchangeable(owner, why, &wanted)),
            None => Ok(Decision::Change(vec![Intent::SetReplicas(wanted)])),
        },
        [autoscaler] => set_floor(workload, autoscaler, &wanted),
        [first, second, ..] => {
            let cause = format!(
                "both {} and {} scale it",
                workload.name_for(first.resource),
                workload.name_for(second.resource)
            );
            Err(Decision::blocked(cause, "keep one autoscaler"))
        }
    }
}

/// Writing `replicas` would hide an autoscaler's wrong target, and fight the autoscaler once that is
/// corrected. A count that an earlier run wrote stays, since taking it back would stop pods.
fn require_no_stray_autoscaler<'m>(subject: &Subject<'_, 'm>) -> Result<(), Decision<'m>> {
    let workload = subject.workload;
    let stray = workload.stray_autoscaler.filter(|stray| {
        subject.enforces(Rule::UnmatchedAutoscaler, *stray)
            && !workload.set_aside.contains(&ManagedField::Replicas)
    });
    stray.map_or(Ok(()), |stray| {
        Err(Decision::blocked(
            format!("{stray} seems to be meant for it"),
            "correct that autoscaler's `scaleTargetRef`",
        ))
    })
}

/// Some charts render their budget only from two replicas.
fn require_one_budget<'m>(subject: &Subject<'_, 'm>) -> Result<(), Decision<'m>> {
    let workload = subject.workload;
    let (charts, others): (Vec<_>, Vec<_>) = (subject.inventory.budgets_of(workload))
        .map(|budget| budget.resource)
        .partition(|budget| workload.declaration.also_deploys(*budget));
    let maker = workload
        .declaration
        .operated()
        .map_or("chart", |_| "operator");
    match others
        .first()
        .filter(|_| !charts.is_empty() && !workload.scale().may_run_several())
    {
        Some(other) => Err(Decision::blocked(
            format!("a second replica may switch on the {maker}'s own budget, beside {other}"),
            format!("remove that budget, or switch the {maker}'s off"),
        )),
        None => Ok(()),
    }
}

/// The minimum never asks for a pod that could only stay Pending, and hold up every drain.
fn fit_to_nodes<'m>(subject: &Subject<'_, 'm>, wanted: Count) -> Result<Count, Decision<'m>> {
    let workload = subject.workload;
    let excludes = |(strength, term): (Strength, &AffinityTerm)| {
        strength == Strength::Hard && term.topology_key == HOSTNAME
    };
    let is_one_per_node = workload.pod.uses_host_ports() || workload.self_avoidance().any(excludes);
    let is_declared = subject.settings.exact_replicas().is_some();
    match subject
        .described_node_count()
        .filter(|nodes| is_one_per_node && !is_declared && Some(*nodes) < wanted.resolved())
    {
        Some(nodes) if Some(nodes) > workload.scale().floor.resolved() => Ok(Count::Fixed(nodes)),
        Some(_) => Err(Decision::leave(
            "it runs one pod a node, and the described nodes have no room for more",
        )),
        None => Ok(wanted),
    }
}

fn unchangeable<'m>(owner: Resource<'_>, why: &str, wanted: &Count) -> Decision<'m> {
    let cause = format!("{owner} cannot be changed, because {why}");
    Decision::blocked(cause, format!("give it {wanted} replicas by hand"))
}

/// `replicas` is never written under an autoscaler: every apply would undo its work.
fn set_floor<'m>(
    workload: &Workload<'m>,
    autoscaler: &Autoscaler<'m>,
    wanted: &Count,
) -> Decided<'m> {
    let (resource, Scale { floor, ceiling }) = (autoscaler.resource, &autoscaler.scale);
    if let Some(why) = autoscaler.off_limits {
        return Err(unchangeable(resource, why, wanted));
    }
    let is_raised = wanted.resolved() > floor.resolved();
    let capped = match (wanted.resolved(), ceiling.fixed()) {
        (Some(wanted), Some(ceiling)) if wanted > ceiling => Count::Fixed(ceiling),
        // The API rejects a floor above the ceiling, and a variable may be anything.
        (_, None) if is_raised => floor.clone(),
        _ => wanted.clone(),
    };
    if capped == *floor {
        let cause = format!(
            "the ceiling of {} is {ceiling}",
            workload.name_for(resource)
        );
        return Err(Decision::blocked(
            cause,
            format!("set the autoscaler's minimum to {wanted}, and its maximum no lower"),
        ));
    }
    Ok(Decision::Change(vec![Intent::SetFloor(capped)]))
}

pub(super) fn end_scale<'i, 'm: 'i>(
    workload: &Workload<'_>,
    intents: impl Iterator<Item = &'i Intent<'m>>,
) -> Scale {
    let mut scale = workload.scale();
    let replicas = Path::new(["spec", "replicas"]);
    for intent in intents {
        match intent {
            // The setter's comment stays, and with it the doubt.
            Intent::SetReplicas(count) if workload.has_setter(&replicas) => {
                scale = Scale::exactly(count.clone().under_setter());
            }
            Intent::SetReplicas(count) => scale = Scale::exactly(count.clone()),
            Intent::SetFloor(count) => scale.floor = count.clone(),
            Intent::RemoveAutoscaler(_) if !scale.is_zero() => {
                scale = Scale::exactly(Count::Fixed(1));
            }
            _ => {}
        }
    }
    scale
}
