//! A small model of a cluster, for rehearsing what happens to planned workloads.
//!
//! A [`Fleet`] is what is to run, and on what. A `ClusterState` is one placement of its pods, on which
//! the scenarios are played. `docs/drill.md` lists what is left out.

mod bound_volumes;
mod budget;
pub(crate) mod capacity;
mod cluster;
mod cluster_state;
mod demand;
pub mod drill;
mod eviction;
mod feasible_nodes;
mod group;
mod health;
mod neighbours;
mod node_resources;
mod observed;
mod placement;
mod quota;
mod rehearsal;
mod result;
mod rollout;
mod scenario;
mod scheduler;

use std::collections::{HashMap, HashSet};

use kustomize_krm::Resource;

use self::budget::Budget;
use self::cluster::Cluster;
pub use self::cluster::Origin;
use self::cluster_state::Shortage;
pub(crate) use self::demand::Admission;
use self::group::{Group, Read, Reader};
use self::neighbours::Topology;
use self::quota::Quota;
use self::rehearsal::{Event, Rehearsal};
pub use self::result::Verdict;
use crate::inventory::{Inventory, Uninspected, Unreadable};
use crate::kube::{Resources, served};
use crate::plan::Plan;
use crate::policy::Policy;

struct Fleet<'c, 'm> {
    cluster: &'c Cluster,
    /// By namespace and name, so that the order of the input decides nothing.
    groups: Vec<Group<'m>>,
    /// What runs pods that cannot be counted or sized, and why.
    unseen: Vec<(Resource<'m>, String)>,
    /// By node, what is taken by pods that no group has.
    unaccounted: Vec<Resources>,
    budgets: Vec<Budget<'m>>,
    quotas: Vec<Quota<'m>>,
    topology: Topology,
}

impl<'c, 'm> Fleet<'c, 'm> {
    fn new<'a>(
        plans: impl Iterator<Item = Plan<'a, 'm>>,
        inventory: &Inventory<'m>,
        policy: &Policy,
        cluster: &'c Cluster,
    ) -> Self
    where
        'm: 'a,
    {
        let reader = Reader {
            inventory,
            policy,
            cluster,
            nodes: cluster
                .nodes
                .iter()
                .map(|own| own.name.as_str())
                .zip(0..)
                .collect(),
            admission: Admission::new(inventory, policy),
        };
        let (mut read, mut changes) = (Vec::new(), budget::Changes::default());
        for plan in plans {
            changes.note(&plan);
            read.push((plan.subject.workload.resource, reader.planned(&plan)));
        }
        read.extend(besides_workloads(&reader));

        let known: HashSet<_> = read.iter().map(|(resource, _)| *resource).collect();
        let workloads = ["Deployment", "StatefulSet"]
            .into_iter()
            .flat_map(|kind| inventory.all("apps", kind));
        let unread = workloads.chain(inventory.unreadable.iter().map(Unreadable::resource));
        let unread: HashSet<_> = unread
            .filter(|resource| !known.contains(resource))
            .collect();
        read.extend(
            unread
                .into_iter()
                .map(|resource| (resource, Err("it cannot be read".to_owned()))),
        );
        read.sort_by_key(|&(r, _)| (r.namespace(), r.name(), r.kind(), r));

        let (mut groups, mut terms, mut unseen) = (Vec::new(), Vec::new(), Vec::new());
        for (resource, group) in read {
            match group {
                Ok((group, term)) => {
                    groups.push(group);
                    terms.push(term);
                }
                Err(why) => unseen.push((resource, why)),
            }
        }
        let mut positions: HashMap<_, _> =
            groups.iter().map(|group| group.resource).zip(0..).collect();
        let unaccounted = reader.unaccounted(|own| positions.contains_key(&own));
        // A selector finds the pods themselves unless their owner has a template that stands for them.
        for set in &inventory.running.sets {
            let position = positions.get(&set.resource).copied();
            positions.extend(
                set.pods
                    .iter()
                    .filter_map(|own| Some((own.resource, position?))),
            );
        }
        group::relate_peers(&mut groups, &positions, inventory);
        Self {
            topology: neighbours::relate(&mut groups, terms, &positions, inventory, cluster),
            budgets: budget::relate(&mut groups, changes, &positions, inventory),
            quotas: quota::relate(&mut groups, inventory),
            cluster,
            groups,
            unseen,
            unaccounted,
        }
    }
}

impl Fleet<'_, '_> {
    /// Why it is not known what a new pod of this group does where it finds no room, if that is so.
    fn preemption_doubt(&self, group: &Group<'_>) -> Option<&'static str> {
        let outranks = self
            .groups
            .iter()
            .any(|other| other.priority < group.priority);
        outranks.then_some(
            "a new pod finds no room, and preempting pods of lower priority is not modelled",
        )
    }
}

/// Whatever else has pods.
fn besides_workloads<'m>(reader: &Reader<'_, 'm>) -> Vec<(Resource<'m>, Read<'m>)> {
    let (inventory, running) = (reader.inventory, &reader.inventory.running);
    let sets = running.sets.iter();
    let mut read: Vec<_> = sets
        .filter_map(|set| Some((set.resource, reader.of_pods(set)?)))
        .collect();
    for &(resource, kind) in &inventory.uninspected {
        let is_observed = running.pods_of(resource).is_some()
            || (running.covers(resource)
                && resource
                    .text(&["status", "numberReady"])
                    .is_none_or(|own| own == "0"))
            || (!running.sets.is_empty() && served::is_existing_pod(resource));
        match (
            kind,
            inventory.sources.declaration(resource).controller_kind(),
        ) {
            _ if is_observed => {}
            (Uninspected::NoReplicas, "DaemonSet" | "Pod") => {
                read.push((resource, reader.unplanned(resource)));
            }
            (Uninspected::NoReplicas, _) => {}
            _ if inventory.only_points((resource, kind)) => {}
            _ => read.push((resource, Err(kind.to_string()))),
        }
    }
    let outlined = inventory
        .sources
        .outlined()
        .filter(|(own, _)| reader.cluster.has_limits() && !running.covers(*own));
    read.extend(outlined.map(|(resource, why)| (resource, Err(why))));
    read
}
