//! Leader election: as a switch sets it, or as it shows without one.

use kustomize_krm::{Path, Resource};

use super::Evidence;
use super::EvidenceKind::{Doubtful, Elects, Harmful};
use crate::inventory::{Inventory, Workload};
use crate::kube::{may_share_namespace, pod};
use crate::software::{Election, Parameter, Process, names_an_election, words};

/// The labels by which the parts of one application are known.
const APPLICATION_LABELS: [&str; 2] = ["app.kubernetes.io/name", "app.kubernetes.io/part-of"];

pub(super) struct Switch {
    pub(super) state: Election,
    /// As the manifest writes it.
    shown: String,
    field: Path,
}

impl Switch {
    pub(super) fn of(process: &Process<'_>, parameters: &[Parameter<'_>]) -> Option<Self> {
        let (state, parameter) = Election::decide(parameters)?;
        Some(Self {
            state,
            shown: parameter.with_boolean(),
            field: process.field_of(parameter.item),
        })
    }

    pub(super) fn into_evidence<'m>(self) -> Evidence<'m> {
        let Self {
            state,
            shown,
            field,
        } = self;
        let (kind, fact) = match state {
            Election::On => {
                return Evidence::new(Elects, format!("it elects a leader ({shown})"), field);
            }
            Election::Off => (Harmful, format!("leader election is off ({shown})")),
            Election::Unset => (
                Doubtful,
                format!("nothing turns its leader election on ({shown} is unset)"),
            ),
            Election::Unseen => (
                Doubtful,
                format!("whether it elects a leader cannot be seen ({shown})"),
            ),
        };
        Evidence {
            is_of_election: true,
            ..Evidence::new(kind, fact, field).remedy("turn leader election on")
        }
    }
}

/// For unknown software with no switch. Many charts grant leases whether or not election is on, so
/// that takes a second sign: a lock of its own, or a ConfigMap that tunes its election.
pub(super) fn without_a_switch<'m>(
    workload: &Workload<'m>,
    inventory: &Inventory<'m>,
) -> Option<Evidence<'m>> {
    let access = workload.api_access.as_ref().filter(|a| a.has_leases)?;
    let containers = workload.pod.containers.iter();
    // A single word, such as `main` or `manager`, is any container's name.
    let names = containers
        .map(|c| words(&c.name))
        .filter(|name| name.len() > 1);
    let names: Vec<_> = names.chain([words(workload.resource.name())]).collect();
    // Another workload may share its account, and be the one that elects.
    let is_its_own = |lock: &&String| {
        let lock = words(lock);
        (names.iter()).any(|name| name.iter().all(|word| lock.contains(word)))
    };
    let lock = access.locks.iter().find(is_its_own);
    let sign = lock.map(|lock| format!("the lock `{lock}`")).or_else(|| {
        let mut configs = inventory.all("", "ConfigMap");
        let config = configs.find(|config| tunes_election(*config, workload))?;
        Some(format!("the ConfigMap `{}`", config.name()))
    })?;
    let fact = format!("it elects a leader: it may hold leases, and has {sign}");
    let field = pod::spec_path().key("serviceAccountName");
    Some(Evidence::new(Elects, fact, field))
}

/// A variable of the workload names it, or both are labelled as parts of one application.
fn tunes_election(config: Resource<'_>, workload: &Workload<'_>) -> bool {
    let is_named = || {
        let mut variables = workload.pod.containers.iter().flat_map(|c| &c.env);
        variables.any(|variable| variable.value == config.name())
    };
    let is_alike = |key: &&str| {
        let label = |resource: Resource<'_>| {
            (resource.text(&["metadata", "labels", key])).map(str::to_owned)
        };
        label(config).is_some_and(|own| Some(own) == label(workload.resource))
    };
    may_share_namespace(config.namespace(), workload.resource.namespace())
        && names_an_election(config.name())
        && config.text(&["data", "enabled"]) != Some("false")
        && (is_named() || APPLICATION_LABELS.iter().any(is_alike))
}
