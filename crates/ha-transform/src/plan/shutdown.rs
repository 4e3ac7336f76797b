//! Serving until the endpoints have caught up.

use super::{Decided, Decision, Intent, KEPT, Subject, TURNED_OFF};
use crate::kube::pod::{self, Container};
use crate::kube::{Count, Feature};
use crate::policy::resource_map::Writable;
use crate::policy::{SetBy, Setting};
use crate::record::ManagedField;
use crate::report::{Role, Rule};

pub(super) fn decide<'m>(subject: &Subject<'_, 'm>) -> Decided<'m> {
    subject.require_scalable()?;
    subject.require_field(Writable::Shutdown)?;
    subject.require_rule(Rule::AbruptShutdown)?;
    let settings = subject
        .settings
        .shutdown()
        .ok_or(Decision::leave(TURNED_OFF))?;
    let workload = subject.workload;
    let named_grace = settings
        .grace_period
        .value
        .filter(|_| settings.grace_period.is_named());
    let sleepers = match (sleepers(subject, &settings.sleep), named_grace) {
        (Err(reason), None) => return Err(Decision::leave(reason)),
        (sleepers, _) => sleepers.unwrap_or_default(),
    };
    let sleep = seconds(subject, &settings.sleep);

    let planned = |container: &Container| {
        let is_sleeper = sleepers.iter().any(|own| own.name == container.name);
        (is_sleeper.then_some(sleep)).or_else(|| container.sleep_seconds()?.resolved())
    };
    let gain = |own: &&Container| sleep.saturating_sub(own.any_sleep_seconds().unwrap_or(0));
    let longest_gain = sleepers.iter().map(gain).max().unwrap_or(0);
    // The API holds a native sidecar's sleep to the grace period too.
    let sleeps = workload.pod.all_containers().filter_map(planned);
    let to_outlast = sleeps.max().unwrap_or(0);

    let own_grace = workload.pod.termination_grace_period_seconds.as_ref();
    let has_setter = workload.has_setter(&pod::spec_path().key("terminationGracePeriodSeconds"));
    let current = workload.pod.grace_period().filter(|_| !has_setter);
    let grace = match (named_grace, current, settings.grace_period.value) {
        (Some(named), ..) => named,
        (None, None, _) => {
            let cause = "a variable or setter controls its grace period, and the API rejects a \
                         sleep that is longer";
            return Err(Decision::blocked(
                cause,
                "set `shutdown.gracePeriodSeconds` in an entry for it, or add the sleep by hand",
            ));
        }
        (None, Some(current), _) if workload.keeps(|field| *field == ManagedField::GracePeriod) => {
            current
        }
        // Only an entry takes away time that the author asked for.
        (None, Some(current), Some(default)) if default > to_outlast => {
            own_grace.map_or(default, |_| current.max(default))
        }
        (None, Some(current), _) => current.saturating_add(longest_gain),
    };
    if grace <= to_outlast {
        let cause = format!(
            "a grace period of {grace} s leaves no time to stop after a sleep of {to_outlast} s"
        );
        return Err(Decision::blocked(
            cause,
            "lengthen the grace period or shorten the sleep",
        ));
    }

    let lacks_it = |container: &&Container| container.sleep_seconds() != Some(Count::Fixed(sleep));
    let mut intents: Vec<_> = (sleepers.into_iter().filter(lacks_it))
        .map(|container| Intent::Sleep {
            container: container.name.clone(),
            seconds: sleep,
        })
        .collect();
    if own_grace != Some(&Count::Fixed(grace))
        && (settings.grace_period.value.is_some() || current != Some(grace))
    {
        intents.push(Intent::SetGracePeriod(grace));
    }
    Ok(Decision::change_or(
        intents,
        "it already has this sleep and grace period",
    ))
}

/// Unless an entry says how long, no container stops while another still sleeps: it may be the
/// proxy that the other needs.
fn seconds(subject: &Subject<'_, '_>, sleep: &Setting<u32>) -> u32 {
    let workload = subject.workload;
    let own = workload
        .pod
        .containers
        .iter()
        .filter_map(Container::any_sleep_seconds);
    let balancer = workload.routing.load_balancer.map(|(own, _)| own.delay());
    match sleep.set_by {
        SetBy::Named => sleep.value,
        SetBy::Defaults => own.fold(sleep.value, u32::max),
        SetBy::BuiltIn => own.chain(balancer).fold(sleep.value, u32::max),
    }
}

/// The containers that are to sleep, or why none is.
fn sleepers<'a>(
    subject: &Subject<'a, '_>,
    sleep: &Setting<u32>,
) -> Result<Vec<&'a Container>, String> {
    let (workload, is_named) = (subject.workload, sleep.is_named());
    if !subject.has(Feature::SleepAction) {
        let since = Feature::SleepAction.since();
        return Err(format!("the native sleep needs Kubernetes {since}"));
    }
    if !is_named && workload.keeps(|field| matches!(field, ManagedField::Sleep(_))) {
        return Err(KEPT.into());
    }
    let exemption = |position, container: &Container| {
        let mut hooks = container.pre_stop_handlers();
        if hooks.any(|kind| kind != "sleep" || !is_named) {
            return Some(format!(
                "`{}` has a preStop hook of its own",
                container.name
            ));
        }
        let software = subject.judgement.software_of(position)?;
        (software.drains_itself && !is_named).then(|| format!("{} drains itself", software.name))
    };
    let (mut sleepers, mut first_exemption) = (Vec::new(), None);
    for (position, container) in workload.pod.containers.iter().enumerate() {
        match exemption(position, container) {
            Some(exemption) => _ = first_exemption.get_or_insert(exemption),
            None => sleepers.push(container),
        }
    }
    match first_exemption.filter(|_| sleepers.is_empty()) {
        Some(exemption) => Err(exemption),
        None if is_named => Ok(sleepers),
        None if workload.services.is_empty() => Err("no Service in the input selects its pods".into()),
        None if subject.judgement.role == Role::Controller && workload.api_extensions.is_empty() => Err(
            "no webhook in the input calls it, and a controller should give up its lease at once".into(),
        ),
        None => Ok(sleepers),
    }
}
