//! A typed view of the workloads and what relates to them. Relations are resolved here, once.

mod autoscaler;
mod budget;
mod config;
mod delivery;
mod generated;
mod mesh;
mod names;
mod network;
mod nodes;
mod owned;
mod peers;
mod pod_owners;
mod pods;
mod process;
mod proportional;
mod rbac;
mod restarts;
mod routing;
mod running;
mod storage;
mod stray;
mod traffic;
mod uninspected;
mod unreadable;
mod upgrade;
pub(crate) mod vertical;
mod volumes;
mod workload;

use foldhash::HashMap;
use kustomize_krm::{FieldError, NameIndex, Path, Reference, Resource};

pub(crate) use self::autoscaler::{Autoscaler, AutoscalerKind};
pub(crate) use self::budget::{Budget, Generated};
use self::config::Configs;
pub(crate) use self::delivery::Delegate;
pub(crate) use self::mesh::InjectedProxy;
pub(crate) use self::network::Network;
pub(crate) use self::pods::{PodGroup, PodIndex};
pub(crate) use self::rbac::{ApiAccess, Grant, Writes};
pub(crate) use self::restarts::Restarts;
pub(crate) use self::routing::{LoadBalancer, Routing};
pub(crate) use self::running::{BudgetStatus, OwnerKind, PodSet, Running, RunningPod, State};
pub(crate) use self::storage::{StorageIndex, binds_late, is_default_class, is_local_class};
pub(crate) use self::stray::StrayAutoscaler;
pub(crate) use self::traffic::{ApiExtension, brings_requests};
use self::uninspected::Contents;
pub(crate) use self::uninspected::{Uninspected, names_a_chart};
pub(crate) use self::unreadable::Unreadable;
pub(crate) use self::upgrade::{Render, Upgrade};
pub(crate) use self::vertical::VerticalAutoscaler;
pub(crate) use self::volumes::{Access, SharedVolume, Storage};
pub(crate) use self::workload::Workload;
use crate::kube::Count;
use crate::kube::node::Node;
use crate::report::{ClusterKind, Unlisted};
use crate::source::{Coverage, Declaration, InResource, Scope, Sources};

pub(crate) struct Inventory<'m> {
    pub(crate) workloads: Vec<Workload<'m>>,
    pub(crate) unreadable: Vec<Unreadable<'m>>,
    /// Every budget but those that an earlier run generated and this one plans afresh.
    pub(crate) budgets: Vec<Budget<'m>>,
    pub(crate) pods: PodIndex<'m>,
    pub(crate) network: Network<'m>,
    pub(crate) storage: StorageIndex<'m>,
    pub(crate) uninspected: Vec<(Resource<'m>, Uninspected)>,
    pub(crate) running: Running<'m>,
    /// The Nodes of the input, by name.
    pub(crate) listed_nodes: Vec<Node>,
    pub(crate) unlisted: &'m [Unlisted],
    pub(crate) stray_autoscalers: Vec<StrayAutoscaler<'m>>,
    /// The webhooks and the like that DaemonSets serve.
    pub(crate) daemon_extensions: Vec<(Resource<'m>, ApiExtension<'m>)>,
    pub(crate) sources: &'m Sources<'m>,
    pub(crate) names: NameIndex<'m>,
    configs: Configs<'m>,
    by_kind: ByKind<'m>,
}

/// By API group and kind.
struct ByKind<'m>(HashMap<(&'m str, &'m str), Vec<Resource<'m>>>);

impl<'m> ByKind<'m> {
    fn new(resources: &[Resource<'m>]) -> Self {
        let mut by_kind = HashMap::<_, Vec<_>>::default();
        for &own in resources {
            by_kind
                .entry((own.group(), own.kind()))
                .or_default()
                .push(own);
        }
        Self(by_kind)
    }

    fn all(&self, group: &'m str, kind: &'m str) -> impl Iterator<Item = Resource<'m>> {
        self.0.get(&(group, kind)).into_iter().flatten().copied()
    }
}

/// The input by kind, and what the steps that relate it to the workloads share.
struct Catalog<'m> {
    sources: &'m Sources<'m>,
    by_kind: ByKind<'m>,
    names: NameIndex<'m>,
    pods: PodIndex<'m>,
    /// The position of each readable workload, also under the Rollout that runs it.
    positions: HashMap<Resource<'m>, usize>,
}

impl<'m> Catalog<'m> {
    fn all(&self, group: &'m str, kind: &'m str) -> impl Iterator<Item = Resource<'m>> {
        self.by_kind.all(group, kind)
    }

    /// Whether a release deploys `resource`, and is not the one that deploys the workload.
    fn is_foreign(&self, resource: Resource<'m>, workload: &Workload<'m>) -> bool {
        self.sources.declaration(resource).written() != resource
            && !workload.declaration.also_deploys(resource)
    }

    fn position(&self, resource: Resource<'m>) -> Option<usize> {
        self.positions.get(&resource).copied()
    }

    fn resolve_workloads(
        &self,
        referrer: Resource<'m>,
        reference: Reference<'_>,
    ) -> impl Iterator<Item = usize> {
        let targets = self.names.resolve(referrer, reference).into_iter();
        targets.filter_map(|target| self.position(target))
    }
}

impl<'m> Inventory<'m> {
    pub(crate) fn new(sources: &'m Sources<'m>, scope: &Scope<'m>) -> Self {
        Self::read(sources, scope, |_| false)
    }

    /// In a running cluster it has the pods that an operator made, in place of those of its map.
    pub(crate) fn as_it_runs(sources: &'m Sources<'m>, scope: &Scope<'m>) -> Self {
        Self::read(sources, scope, |custom| scope.has_pods_of(custom))
    }

    fn read(
        sources: &'m Sources<'m>,
        scope: &Scope<'m>,
        needs_no_map: impl Fn(Resource<'m>) -> bool,
    ) -> Self {
        let manifests = sources.manifests;
        let is_needless = |own: &Resource<'m>| {
            let is_foretold =
                |own: InResource<'m>| needs_no_map(own.holder) || scope.is_repeated(own.holder);
            scope.is_repeated(*own)
                || (scope.is_running
                    && sources
                        .declaration(*own)
                        .operated()
                        .is_some_and(is_foretold))
        };
        let mut deployed: Vec<_> = sources.deployed().filter(|own| !is_needless(own)).collect();
        let names = NameIndex::new(deployed.iter().copied());
        let declaring: HashMap<_, _> = sources.declaring().collect();
        let is_mapped =
            |owner| declaring.get(&owner) == Some(&Coverage::Whole) && !needs_no_map(owner);
        deployed.retain(|resource| !owned::repeats_its_owner(*resource, &names, is_mapped));
        let delegates = delivery::delegates(&deployed, &names);
        let (mut workloads, mut unreadable) = read_workloads(&deployed, &delegates, sources, scope);
        let faults = sources.unreadable();
        unreadable.extend(
            faults.map(|(own, fault)| Unreadable::new(sources.declaration(own), fault.clone())),
        );
        let own = manifests
            .resources()
            .filter(|r| !r.is_local_config() && !declaring.contains_key(r));
        unreadable.extend(
            own.filter_map(|resource| unreadable::malformed(sources.declaration(resource), scope)),
        );

        let catalog = Catalog {
            sources,
            by_kind: ByKind::new(&deployed),
            names,
            pods: PodIndex::new(&deployed, &delegates, sources),
            positions: workloads
                .iter()
                .zip(0..)
                .flat_map(|(w, position)| w.identities().map(move |r| (r, position)))
                .collect(),
        };
        let strays = autoscaler::relate(&catalog, scope, &mut workloads);
        let daemon_extensions = traffic::relate(&catalog, &mut workloads);
        routing::relate(&catalog, &mut workloads);
        volumes::relate(&catalog, &mut workloads);
        vertical::relate(&catalog, &mut workloads);
        rbac::relate(&catalog, &mut workloads);
        peers::relate(&catalog, &mut workloads);
        let uninspected = deployed
            .iter()
            .filter(|own| catalog.position(**own).is_none());
        let contents = Contents::new(
            &deployed,
            &declaring,
            scope
                .layout
                .filter(|own| own.is_of_render)
                .and_then(|own| own.unfollowed),
        );
        let uninspected = uninspected
            .filter_map(|&resource| {
                Some((
                    resource,
                    uninspected::classify(sources.declaration(resource), &contents)?,
                ))
            })
            .filter(|&(resource, kind)| !(kind.only_installs() && scope.has_pods_of(resource)))
            .collect();
        let running = if scope.is_running {
            Running::new(&catalog, scope, &workloads)
        } else {
            Running::default()
        };
        let budgets = budget::relate(&catalog, scope, &running, &mut workloads);
        let network = network::relate(&catalog, scope, &mut workloads);
        names::assign(sources, &mut workloads);

        let listed_nodes = nodes::listed(&catalog, scope, &mut unreadable);

        let mut inventory = Self {
            running,
            listed_nodes,
            unlisted: scope.unlisted,
            stray_autoscalers: Vec::new(),
            daemon_extensions,
            workloads,
            unreadable,
            budgets,
            network,
            storage: StorageIndex::new(&deployed),
            pods: catalog.pods,
            uninspected,
            sources,
            names: catalog.names,
            configs: Configs::new(&catalog.by_kind),
            by_kind: catalog.by_kind,
        };
        proportional::relate(&mut inventory);
        stray::relate(&mut inventory, strays);
        inventory
    }

    pub(crate) fn all(&self, group: &'m str, kind: &'m str) -> impl Iterator<Item = Resource<'m>> {
        self.by_kind.all(group, kind)
    }

    /// Whether a cluster has objects of this kind that are not in the input, since they could not be listed.
    pub(crate) fn lacks(&self, kind: ClusterKind) -> bool {
        self.unlisted.iter().any(|own| own.kind == kind)
    }

    /// Whether no workload was seen, though some were to be expected: the input is empty, or only
    /// points at what is deployed.
    pub(crate) fn has_nothing_to_check(&self) -> bool {
        let points_away = || self.uninspected.iter().any(|own| self.only_points(*own));
        self.by_kind.0.is_empty() || (self.workloads.is_empty() && points_away())
    }

    /// Whether an uninspected resource only points at manifests that are not in the input.
    pub(crate) fn only_points(&self, (resource, kind): (Resource<'m>, Uninspected)) -> bool {
        match kind {
            Uninspected::Unfollowed => true,
            Uninspected::Chart => self.sources.only_points(resource),
            Uninspected::NoReplicas | Uninspected::Custom => false,
        }
    }

    /// The workload's Namespace, if that is in the input. A workload that states no namespace is
    /// taken to be in the input's only one.
    pub(crate) fn namespace(&self, workload: &Workload<'_>) -> Option<Resource<'m>> {
        let all = &self.network.namespaces;
        match workload.resource.namespace() {
            Some(name) => all.get(name).copied(),
            None => all.values().next().copied().filter(|_| all.len() == 1),
        }
    }

    pub(crate) fn namespace_named(&self, name: &str) -> Option<Resource<'m>> {
        self.network.namespaces.get(name).copied()
    }

    /// A fault of a budget is reported once, with the first workload that it covers.
    pub(crate) fn is_first_under(&self, budget: &Budget<'m>, workload: &Workload<'m>) -> bool {
        let first = self.workloads_under(budget).next();
        first.is_some_and(|first| first.resource == workload.resource)
    }

    pub(crate) fn workloads_under(
        &self,
        budget: &Budget<'_>,
    ) -> impl Iterator<Item = &Workload<'m>> {
        budget
            .covered
            .iter()
            .filter_map(|&position| self.workloads.get(position))
    }

    pub(crate) fn budgets_of(&self, workload: &Workload<'_>) -> impl Iterator<Item = &Budget<'m>> {
        workload
            .budgets
            .iter()
            .filter_map(|&index| self.budgets.get(index))
    }

    /// Each budget and claim, with the first workload that it covers or that mounts it.
    pub(crate) fn first_users(&self) -> HashMap<Resource<'m>, &Workload<'m>> {
        let uses = self.workloads.iter().rev().flat_map(|workload| {
            let budgets = self.budgets_of(workload).map(|budget| budget.resource);
            let claims = workload.volumes.iter().filter_map(|volume| volume.claim);
            budgets.chain(claims).map(move |used| (used, workload))
        });
        uses.collect()
    }
}

fn read_workloads<'m>(
    deployed: &[Resource<'m>],
    delegates: &HashMap<Resource<'m>, Delegate<'m>>,
    sources: &'m Sources<'m>,
    scope: &Scope<'m>,
) -> (Vec<Workload<'m>>, Vec<Unreadable<'m>>) {
    let candidates: Vec<_> = deployed
        .iter()
        .filter_map(|&r| Some((r, sources.declaration(r).kind()?)))
        .collect();
    let identity = |resource: Resource<'m>| {
        (
            resource.group(),
            resource.kind(),
            resource.namespace(),
            resource.name(),
        )
    };
    let mut namesakes = HashMap::<_, Vec<_>>::default();
    for &(resource, _) in &candidates {
        namesakes
            .entry(identity(resource))
            .or_default()
            .push(resource);
    }
    let (mut workloads, mut unreadable) = (Vec::with_capacity(candidates.len()), Vec::new());
    for (resource, kind) in candidates {
        let mut others = namesakes.get(&identity(resource)).into_iter().flatten();
        let twin = others.find(|other| **other != resource);
        let declaration = sources.declaration(resource);
        let read = || match twin {
            Some(twin) => Err(FieldError::new(
                Path::default(),
                sources.declaration(*twin).describe_clash(),
            )),
            None => Workload::read(declaration, kind, delegates.get(&resource).copied(), scope),
        };
        let read = || read().map_err(|error| resource.locate(&error));
        match resource.check_unambiguous().and_then(|()| read()) {
            Ok(workload) => workloads.push(workload),
            // What may not be changed need not be understood, and SOPS leaves no number readable.
            Err(_) if scope.off_limits(resource).is_some() => {}
            Err(cause) => unreadable.push(Unreadable::new(declaration, cause)),
        }
    }
    (workloads, unreadable)
}

/// Reads a count that a `# kpt-set:` comment may control.
fn with_setter(count: Count, declaration: Declaration<'_>, field: &Path) -> Count {
    if declaration.has_setter(field) {
        count.under_setter()
    } else {
        count
    }
}
