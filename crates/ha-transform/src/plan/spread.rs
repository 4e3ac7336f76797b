//! Keeping the pods apart.

use super::{Decided, Decision, Intent, KEPT, NewSpread, Subject, TURNED_OFF, Taints};
use crate::inventory::Restarts;
use crate::kube::pod::{SpreadConstraint, Strength};
use crate::kube::{Feature, HOSTNAME, LEGACY_ZONE, ZONE, node};
use crate::policy::resource_map::Writable;
use crate::policy::{Method, SetBy, Setting};
use crate::record::{ManagedField, Recorded};
use crate::report::{Role, Rule};

pub(super) fn decide<'m>(subject: &Subject<'_, 'm>) -> Decided<'m> {
    subject.require_movable()?;
    require_safe_restart(subject)?;
    subject.require_rule(Rule::MissingSpread)?;
    let mut settings = subject
        .settings
        .spread()
        .ok_or(Decision::leave(TURNED_OFF))?;
    let workload = subject.workload;
    if workload.recorded == Recorded::Keep && workload.keeps(|field| field.topology_key().is_some())
    {
        return Err(Decision::leave(KEPT));
    }

    let has_field = |method| {
        workload.declaration.has_field(match method {
            Method::Constraints => Writable::Constraints,
            Method::AntiAffinity => Writable::AntiAffinity,
        })
    };
    if !has_field(Method::Constraints) {
        settings.method = Method::AntiAffinity;
    }
    if settings.method == Method::Constraints
        && workload.revision_label().is_some()
        && !subject.has(Feature::SpreadRevisionKeys)
        && !settings.is_declared()
    {
        let since = Feature::SpreadRevisionKeys.since();
        return Err(Decision::leave(format!(
            "before Kubernetes {since} a spread counts old pods too, which on two nodes is worse \
             than none"
        )));
    }

    // A hard constraint lets members double up once a node is away, and then stay so.
    let is_exclusive =
        subject.judgement.role == Role::Quorum && settings.hostname.value == Some(Strength::Hard);
    let method = if is_exclusive {
        Method::AntiAffinity
    } else {
        settings.method
    };
    let mut intents = Vec::from_iter(spread_over(subject, HOSTNAME, &settings.hostname, method));

    // A constraint turns off the scheduler's own zone spreading. A zone constraint restores it, but
    // on nodes with no zone label it cancels the hostname one, which anti-affinity does not.
    let adds_constraint = method == Method::Constraints && !intents.is_empty();
    let has_constraint = adds_constraint || !workload.pod.topology_spread_constraints.is_empty();
    let zone_method = match subject.nodes.as_deref().filter(|nodes| !nodes.is_empty()) {
        _ if settings.zone.set_by > SetBy::BuiltIn => Some(settings.method),
        Some(nodes) if node::span_zones(nodes.iter().copied()) => {
            has_constraint.then_some(settings.method)
        }
        Some(nodes) if nodes.iter().all(|node| node.zone() == nodes[0].zone()) => None,
        _ => adds_constraint.then_some(Method::AntiAffinity),
    };
    intents
        .extend(zone_method.and_then(|method| spread_over(subject, ZONE, &settings.zone, method)));
    let lacks_field = |intent: &Intent<'_>| match intent {
        Intent::Spread(spread) => !has_field(spread.method),
        _ => !has_field(Method::Constraints),
    };
    if intents.iter().any(lacks_field) {
        return Err(Decision::blocked(
            "its operator decides where they go",
            "keep them apart through the resource's own fields, or the operator's settings",
        ));
    }
    let repels_others = |intent: &Intent<'_>| match intent {
        Intent::Spread(own) => own.strength == Strength::Hard && own.revision_label.is_none(),
        _ => false,
    };
    let is_shared =
        (workload.declaration.operated()).is_some_and(|own| !own.outline().has_own_selector());
    if is_shared && intents.iter().any(repels_others) {
        return Err(Decision::blocked(
            "no label is known to tell them from those of others of its kind",
            "ask for a soft spread, or write a hard one by hand",
        ));
    }
    let is_off = settings.hostname.value.is_none();
    Ok(Decision::change_or(
        intents,
        if is_off {
            TURNED_OFF
        } else {
            "it has a spread of its own"
        },
    ))
}

/// The topology keys on which `spread` adds required anti-affinity.
pub(super) fn required_anti_affinity(spread: &Decision<'_>) -> impl Iterator<Item = &'static str> {
    spread.intents().iter().filter_map(|intent| match intent {
        Intent::Spread(NewSpread {
            key,
            method: Method::AntiAffinity,
            strength: Strength::Hard,
            ..
        }) => Some(*key),
        _ => None,
    })
}

fn require_safe_restart<'m>(subject: &Subject<'_, 'm>) -> Result<(), Decision<'m>> {
    if subject.judgement.role != Role::Quorum {
        return Ok(());
    }
    let members = subject.workload.scale().floor.resolved().unwrap_or(3);
    let hazard = match subject.workload.restarts(members) {
        Restarts::ByHand | Restarts::Paced => return Ok(()),
        Restarts::Unprobed => "with no readiness probe nothing serialises that",
        Restarts::Wholesale(_) => "its strategy may stop a majority at once",
    };
    Err(Decision::leave(format!(
        "a change to its pods restarts the members, and {hazard}"
    )))
}

fn spread_over<'m>(
    subject: &Subject<'_, 'm>,
    key: &'static str,
    level: &Setting<Option<Strength>>,
    method: Method,
) -> Option<Intent<'m>> {
    let (workload, strength) = (subject.workload, level.value?);
    let is_this_key = |other: &str| other == key || (key == ZONE && other == LEGACY_ZONE);
    let taints = match strength {
        Strength::Hard if subject.has(Feature::NodeTaintsPolicy) => Taints::Honor,
        _ => Taints::Unstated,
    };
    if workload.keeps(|field| field.is_item() && field.topology_key() == Some(key)) {
        return None;
    }
    // Never a second constraint on one key: client-side apply corrupts such a list.
    let constraints = workload.pod.topology_spread_constraints.iter();
    match constraints
        .filter(|c| is_this_key(&c.topology_key))
        .collect::<Vec<_>>()
        .as_slice()
    {
        [] => {}
        [only] if level.is_named() && only.topology_key == key && only.strength() != strength => {
            return Some(Intent::SetSpreadStrength(key, strength, taints));
        }
        _ => return None,
    }
    let avoidance = workload
        .self_avoidance()
        .filter(|(_, term)| is_this_key(&term.topology_key));
    if avoidance
        .map(|(strength, _)| strength)
        .max()
        .is_some_and(|own| own >= strength || !level.is_named())
    {
        return None;
    }
    let keys = match method {
        Method::Constraints => Feature::SpreadRevisionKeys,
        Method::AntiAffinity => Feature::AffinityRevisionKeys,
    };
    Some(Intent::Spread(NewSpread {
        key,
        strength,
        method,
        revision_label: workload
            .revision_label()
            .filter(|label| subject.has(keys) && !workload.selector.mentions(label)),
        taints,
    }))
}

pub(super) fn decide_revision_keys<'m>(subject: &Subject<'_, 'm>) -> Decided<'m> {
    subject.require_movable()?;
    require_safe_restart(subject)?;
    subject.require_field(Writable::Constraints)?;
    subject.require_rule(Rule::SpreadCountsOldPods)?;
    subject
        .settings
        .spread()
        .ok_or(Decision::leave(TURNED_OFF))?;
    let label = subject
        .workload
        .revision_label()
        .filter(|_| subject.has(Feature::SpreadRevisionKeys));
    let label = label.ok_or(Decision::leave("it has no revision label to spread by"))?;
    let constraints = &subject.workload.pod.topology_spread_constraints;
    let needs_keys = |constraint: &&SpreadConstraint| {
        let key = constraint.topology_key.as_str();
        !constraint.match_label_keys.iter().any(|key| key == label)
            && constraints
                .iter()
                .filter(|other| other.topology_key == key)
                .count()
                == 1
            && !subject
                .workload
                .keeps(|field: &ManagedField| field.topology_key() == Some(key))
            && is_own_spread(subject, constraint, label)
    };
    let lacking = constraints.iter().filter(needs_keys);
    let intents = lacking.map(|c| Intent::SpreadByRevision(c.topology_key.clone(), label));
    Ok(Decision::change_or(
        intents.collect(),
        "no spread of its own needs revision keys",
    ))
}

/// Keys would take the other workloads out of a spread that several share. And the API accepts a
/// key that is also in the selector on a Deployment, but rejects every pod that it makes.
fn is_own_spread(subject: &Subject<'_, '_>, constraint: &SpreadConstraint, label: &str) -> bool {
    let workload = subject.workload;
    constraint.label_selector.as_ref().is_some_and(|selector| {
        let is_alone = || {
            subject
                .inventory
                .pods
                .others(workload.resource, selector)
                .is_empty()
        };
        workload.is_selected_by(selector)
            && !selector.mentions(label)
            && (*selector == workload.selector || (!selector.is_empty() && is_alone()))
    })
}
