//! Replacing pods without losing the last Ready one, and without getting stuck.

use std::fmt;

use kustomize_krm::Path;

use super::spread::required_anti_affinity;
use super::{Decided, Decision, Intent, KEPT, Subject, TURNED_OFF};
use crate::inventory::{Access, Workload};
use crate::kube::pod::Strength;
use crate::kube::{IntOrPercent, REVISION, Rolling, Scale, WorkloadKind};
use crate::policy::SetBy;
use crate::policy::resource_map::Writable;
use crate::record::ManagedField;
use crate::report::Rule;

/// From four replicas the default of 25% lets a pod go, which a full cluster may depend on.
const SMALL: u32 = 3;

pub(super) fn decide<'m>(
    subject: &Subject<'_, 'm>,
    scale: &Scale,
    spread: &Decision<'m>,
) -> Decided<'m> {
    subject.require_scalable()?;
    let workload = subject.workload;
    if workload.kind == WorkloadKind::StatefulSet {
        return Err(Decision::leave("a StatefulSet replaces one pod at a time"));
    }
    subject.require_field(Writable::Rollout)?;
    if workload.rollout().is_some() {
        return Err(Decision::leave("an Argo Rollout's strategy is its own"));
    }
    let wanted = subject
        .settings
        .rollout()
        .ok_or(Decision::leave(TURNED_OFF))?;
    let current = workload.strategy.rolling();
    let roll = || {
        subject.require_rule(Rule::DisruptiveRollout)?;
        if wanted.value.is_all_zero() {
            let cause = "its entries together set both `maxSurge` and `maxUnavailable` to 0";
            return Err(Decision::blocked(cause, "set both in the last entry"));
        }
        let is_there = current.as_ref() == Some(&wanted.value);
        let intents = (!is_there).then(|| Intent::Roll(wanted.value.clone()));
        Ok(Decision::change_or(
            intents.into_iter().collect(),
            "it already has this rollout",
        ))
    };
    if wanted.is_named() {
        return roll();
    }
    if workload.keeps(ManagedField::is_rollout) {
        return Err(Decision::leave(KEPT));
    }
    if is_variable(workload, current.as_ref()) {
        return Err(Decision::leave("a variable or setter controls its rollout"));
    }
    if let Some(cause) = surge_obstacle(subject, spread) {
        return allow_unavailable(subject, scale, spread, current.as_ref(), cause);
    }

    let fewest = scale.floor.resolved().unwrap_or(1).max(1);
    let is_small = scale.ceiling.resolved().is_some_and(|most| most <= SMALL);
    let reason = match &current {
        Some(own) if own.max_surge.is_zero() => "its author allows no surge",
        Some(own) if own.max_unavailable.is_zero() && wanted.set_by == SetBy::BuiltIn => {
            "it keeps every pod Ready"
        }
        Some(_) if scale.floor.resolved().is_none() => "its count is unknown",
        Some(own) if !is_small && !own.can_take_every_pod(fewest) => {
            "it is large, and keeps pods Ready as it is"
        }
        _ if wanted.value.can_take_every_pod(scale.worst_case()) => {
            "the policy's rollout could take its last Ready pod"
        }
        _ => return roll(),
    };
    Err(Decision::leave(reason))
}

fn is_variable(workload: &Workload<'_>, rolling: Option<&Rolling>) -> bool {
    let field = |keys: &[&str]| Path::new(["spec", "strategy"].iter().chain(keys).copied());
    let fields: [&[&str]; 3] = [
        &["type"],
        &["rollingUpdate", "maxSurge"],
        &["rollingUpdate", "maxUnavailable"],
    ];
    let mut amounts = rolling
        .into_iter()
        .flat_map(|r| [&r.max_surge, &r.max_unavailable]);
    amounts.any(|amount| matches!(amount, IntOrPercent::Variable(_)))
        || (workload.resource.has(&["spec", "strategy"])
            && fields.iter().any(|keys| workload.has_setter(&field(keys))))
}

/// Why a surge pod may find no place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SurgeObstacle {
    Volume,
    /// The described nodes or a quota are full.
    NoCapacity,
    HostPorts,
    Device,
    AntiAffinity,
    /// Only the pods of one revision exclude each other, so a new one can join an old one. The
    /// live pods may not have that key yet.
    AntiAffinityByRevision,
}

pub(crate) fn surge_obstacle(
    subject: &Subject<'_, '_>,
    spread: &Decision<'_>,
) -> Option<SurgeObstacle> {
    let workload = subject.workload;
    let required = || {
        workload
            .self_avoidance()
            .filter(|(strength, _)| *strength == Strength::Hard)
    };
    if workload
        .volumes
        .iter()
        .any(|v| v.storage.access() == Some(Access::OneNode))
    {
        Some(SurgeObstacle::Volume)
    } else if subject.no_surge_capacity.is_some() {
        Some(SurgeObstacle::NoCapacity)
    } else if workload.pod.uses_host_ports() {
        Some(SurgeObstacle::HostPorts)
    } else if workload.pod.device().is_some() {
        Some(SurgeObstacle::Device)
    } else if required().any(|(_, term)| !term.match_label_keys.iter().any(|key| key == REVISION)) {
        Some(SurgeObstacle::AntiAffinity)
    } else {
        (required().next().is_some() || adds_required_anti_affinity(spread))
            .then_some(SurgeObstacle::AntiAffinityByRevision)
    }
}

impl fmt::Display for SurgeObstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Volume => "its pods share a volume that only one node can attach",
            Self::NoCapacity => "the nodes or a quota are full",
            Self::HostPorts => "it uses host ports",
            Self::Device => "each of its pods takes a device",
            Self::AntiAffinity | Self::AntiAffinityByRevision => "its anti-affinity is required",
        })
    }
}

fn adds_required_anti_affinity(spread: &Decision<'_>) -> bool {
    required_anti_affinity(spread).next().is_some()
}

/// Raises `maxUnavailable` from zero where the nodes are full, or this run may fill them, so that an
/// old pod can go first. It never lowers it.
fn allow_unavailable<'m>(
    subject: &Subject<'_, 'm>,
    scale: &Scale,
    spread: &Decision<'m>,
    current: Option<&Rolling>,
    cause: SurgeObstacle,
) -> Decided<'m> {
    let floor = scale.floor.resolved();
    let is_caused_by_plan =
        floor > subject.workload.scale().floor.resolved() || adds_required_anti_affinity(spread);
    let waits_for_surge = current
        .zip(floor)
        .is_some_and(|(own, floor)| own.pods_down(floor) == Some(0));
    let is_full = matches!(
        cause,
        SurgeObstacle::HostPorts | SurgeObstacle::AntiAffinity
    ) && subject
        .described_node_count()
        .is_some_and(|nodes| Some(nodes) <= floor);
    // A lone pod then stops first, which is better than never being replaced.
    let lacks_capacity = cause == SurgeObstacle::NoCapacity
        && (scale.always_runs_several() || scale.floor.fixed().is_some());
    if waits_for_surge
        && (lacks_capacity || ((is_caused_by_plan || is_full) && scale.always_runs_several()))
    {
        subject.require_rule(Rule::StuckRollout)?;
        // Half rounds down to one pod of two or three, and to none if a variable leaves only one.
        let amount = scale
            .floor
            .fixed()
            .map_or(IntOrPercent::Percent(50), |_| IntOrPercent::Int(1));
        return Ok(Decision::Change(vec![Intent::FreePods(amount)]));
    }
    Err(Decision::leave(format!(
        "{cause}, so a surge pod may find no place"
    )))
}
