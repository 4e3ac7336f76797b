//! An outage rehearsal, offline: will the manifests fit, and will they stay up?
//!
//! ```
//! use ha_transform::drill::{Scenario, Setup, Verdict};
//! use ha_transform::{Source, Transformer};
//!
//! let web = || [Source::new("
//! apiVersion: apps/v1
//! kind: Deployment
//! metadata: {name: web}
//! spec:
//!   selector: {matchLabels: {app: web}}
//!   template:
//!     metadata: {labels: {app: web}}
//!     spec:
//!       containers: [{name: web, image: example/web}]
//! ")];
//!
//! assert!(!Transformer::new().drill(web(), Setup::new())?.failed);
//!
//! let before = Transformer::new().drill(web(), Setup::new().as_written())?;
//! let drain = before.outcomes.iter().find(|outcome| outcome.scenario == Scenario::Drain);
//! assert_eq!(drain.map(|outcome| outcome.verdict), Some(Verdict::Outage));
//! # Ok::<(), ha_transform::Error>(())
//! ```

mod layers;
mod outcomes;
mod report;

use gitops_render::{Method, path};
use kustomize_krm::{Resource, Source};

pub use self::report::{
    Amounts, BlockedLayer, Demand, NodeLoad, NodePods, Outcome, Report, Scenario, Start, Tie,
};
use super::{Cluster, Event, Fleet, Rehearsal, capacity};
pub use super::{Origin, Verdict};
use crate::inventory::Inventory;
use crate::kube::Resources;
use crate::plan::Plan;
use crate::report::{Error, Rule};
use crate::source::{Records, Scope, Sources};

/// What to rehearse, and on which nodes. By default that is the manifests as the policy would
/// leave them, on the Nodes among them or else on its `cluster.nodes`.
#[derive(Clone, Debug, Default)]
pub struct Setup<'t> {
    nodes: Option<Source<'t>>,
    is_as_written: bool,
    allows_unknown: bool,
}

impl<'t> Setup<'t> {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses the nodes in the output of `kubectl get nodes -o yaml`.
    #[must_use]
    pub fn on_nodes(self, nodes: Source<'t>) -> Self {
        Self {
            nodes: Some(nodes),
            ..self
        }
    }

    /// Rehearses the manifests unchanged.
    #[must_use]
    pub fn as_written(self) -> Self {
        Self {
            is_as_written: true,
            ..self
        }
    }

    /// Accepts each outcome that is [unknown](Verdict::Unknown).
    #[must_use]
    pub fn allowing_unknown(self) -> Self {
        Self {
            allows_unknown: true,
            ..self
        }
    }

    /// What becomes of an earlier run's work in a drill of `scope`.
    pub(crate) fn applied_to<'m>(&self, mut scope: Scope<'m>) -> Scope<'m> {
        if self.is_as_written {
            scope.records = Records::Keep;
        }
        scope
    }

    pub(crate) fn is_as_written(&self) -> bool {
        self.is_as_written
    }
}

/// The setup has been [applied](Setup::applied_to) to the `scope`.
pub(crate) fn run<'m>(
    sources: &'m Sources<'m>,
    scope: &Scope<'m>,
    setup: Setup<'_>,
) -> Result<Report, Error> {
    let (policy, inventory) = (&*scope.policy, Inventory::as_it_runs(sources, scope));
    let cluster = match setup.nodes {
        Some(nodes) => Cluster::listed(nodes)
            .map_err(Error::Input)?
            .holding(&inventory.running),
        None => Cluster::of(&inventory, policy),
    };
    cluster.check_size().map_err(Error::Input)?;
    let capacity = capacity::rehearse(&inventory, policy);
    let plans = inventory.workloads.iter().map(|workload| {
        let plan = Plan::new(workload, &inventory, workload.settings(policy), &capacity);
        if setup.is_as_written {
            plan.into_status_quo()
        } else {
            plan
        }
    });
    let fleet = Fleet::new(plans, &inventory, policy, &cluster);
    let rehearsal = Rehearsal::of_everything(&fleet);
    let never_ready = rehearsal.results.iter().filter(|((event, _), result)| {
        matches!(event, Event::Fit | Event::Rollout) && result.verdict >= Verdict::Blocked
    });
    let never_ready = never_ready.map(|((_, group), _)| fleet.groups[*group].resource);
    let blocked_layers = layers::blocked(&inventory, scope.layout, never_ready);
    let mut outcomes = outcomes::of(&fleet, rehearsal.results, &inventory, policy);
    for own in outcomes
        .iter_mut()
        .filter(|own| own.verdict == Verdict::Unknown)
    {
        own.accepted |= setup.allows_unknown;
    }

    let loads = cluster.nodes.iter().zip(&rehearsal.loads);
    let unfollowed = (inventory.uninspected.iter())
        .filter(|own| inventory.only_points(**own))
        .map(|(resource, _)| *resource);
    let nothing_checked = inventory.has_nothing_to_check() && !policy.ignores(Rule::NothingChecked);
    let unseen = fleet.unseen.iter().map(|(resource, _)| *resource);
    let builds = scope.layout.iter().flat_map(|layout| &layout.builds);
    let failed_builds: Vec<_> = builds
        .filter(|build| !matches!(build.method, Method::Component(_)))
        .filter_map(|build| {
            Some(format!(
                "{}: {}",
                path::shown(&build.folder),
                build.failure.as_ref()?
            ))
        })
        .collect();
    Ok(Report {
        build: None,
        failed: nothing_checked
            || !failed_builds.is_empty()
            || outcomes.iter().any(Outcome::is_failure),
        nothing_checked,
        failed_builds,
        as_written: setup.is_as_written,
        start: if scope.is_running {
            Start::Running
        } else {
            Start::Empty
        },
        not_inspected: unseen.chain(unfollowed).map(Resource::reference).collect(),
        unlisted: scope.unlisted.iter().map(|own| own.kind).collect(),
        budgets: inventory.all("policy", "PodDisruptionBudget").count(),
        outcomes,
        origin: cluster.origin,
        nodes: loads
            .map(|(node, load)| NodeLoad::new(node, load, &fleet))
            .collect(),
        demand: demand(&fleet),
        blocked_layers,
    })
}

fn demand(fleet: &Fleet<'_, '_>) -> Demand {
    let [mut total, mut added, mut floors] = <[Resources; 3]>::default();
    fleet.unaccounted.iter().for_each(|own| total.add(own));
    for group in &fleet.groups {
        let mut running = group.observed.iter().flat_map(|own| &own.requests);
        for pod in 0..group.count {
            total.add(
                running
                    .next()
                    .and_then(Option::as_ref)
                    .unwrap_or(&group.demand.requests),
            );
            floors.add(&group.demand.from_floors);
            if pod >= group.authored {
                added.add(&group.demand.requests);
            }
        }
    }
    Demand {
        total: Amounts::of(&total),
        added_replicas: Amounts::of(&added),
        request_floors: Amounts::of(&floors),
    }
}
