//! Objects that come from an API server, which has filled in what their authors left out.

use std::collections::HashSet;

use kustomize_krm::{Resource, Source, Value};

use super::controller_of;
use super::pod::DEFAULT_GRACE_PERIOD;

pub(crate) fn is_served(resource: Resource<'_>) -> bool {
    resource.text(&["metadata", "uid"]).is_some()
}

/// Whether it is a Pod that exists, and not the manifest of one.
pub(crate) fn is_existing_pod(resource: Resource<'_>) -> bool {
    (resource.group(), resource.kind()) == ("", "Pod")
        && (is_served(resource)
            || resource.text(&["status", "phase"]).is_some()
            || (resource.has(&["spec", "nodeName"]) && controller_of(resource).is_some()))
}

/// Whether its author is known to have written a field that it has. Of a served object only what
/// `kubectl apply` keeps can show that.
pub(crate) fn is_authored(resource: Resource<'_>, keys: &[&str]) -> bool {
    let was_applied = || {
        let text = resource.annotation("kubectl.kubernetes.io/last-applied-configuration")?;
        let applied = Value::parse(Source::new(text)).ok()?;
        Some(applied.at(keys.iter().copied()).is_some())
    };
    !is_served(resource) || was_applied() == Some(true)
}

/// Takes out of the resource's `manifest` the server's defaults that would pass for its author's.
pub(crate) fn drop_defaults(resource: Resource<'_>, manifest: &mut Value) {
    let quarter = || Value::from("25%");
    let defaults: [(&[&str], Value); 2] = [
        (
            &["spec", "strategy", "rollingUpdate"],
            Value::mapping([("maxSurge", quarter()), ("maxUnavailable", quarter())]),
        ),
        (
            &["spec", "template", "spec", "terminationGracePeriodSeconds"],
            DEFAULT_GRACE_PERIOD.into(),
        ),
    ];
    for (keys, default) in defaults {
        if manifest.at(keys.iter().copied()) == Some(&default) && !is_authored(resource, keys) {
            manifest.set(keys.iter().copied(), Value::Null);
        }
    }
}

/// The entry of this type in its `status.conditions`.
pub(crate) fn condition(resource: Resource<'_>, kind: &str) -> Option<Value> {
    let all = resource.get(&["status", "conditions"]);
    all.items()
        .iter()
        .find(|own| own.text("type") == Some(kind))
        .cloned()
}

/// Each object that has been listed before, as when two listings overlap.
pub(crate) fn repeated<'m>(all: impl Iterator<Item = Resource<'m>>) -> HashSet<Resource<'m>> {
    let mut seen = HashSet::new();
    all.filter(|own| {
        let uid = own.text(&["metadata", "uid"]);
        uid.is_some() && !seen.insert((uid, own.kind(), own.namespace(), own.name()))
    })
    .collect()
}
