//! Where every pod is. It keeps its own totals, so that one pod's step does not go through them all.

use foldhash::HashMap;

use super::group::Controller;
use super::node_resources::{NodeResources, Size};
use super::{Fleet, quota};
use crate::kube::Resources;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// Its controller wants it, and the API does not have it.
    Wanted,
    Pending,
    /// In the running cluster it does not exist, and it is taken to stay so.
    Missing,
    /// There it has no node, and it is taken to stay so.
    Unscheduled,
    /// There it has a node and is still Pending, and it is taken to stay so.
    Starting(usize),
    /// There it runs and is not Ready, and it is taken to stay so.
    Unready(usize),
    Ready(usize),
    /// It has been evicted, and still takes its room.
    Terminating(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Revision {
    Old,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pod {
    pub(super) status: Status,
    pub(super) revision: Revision,
    /// The node on which its volumes were made.
    pub(super) home: Option<usize>,
    pub(super) size: Size,
}

/// The nodes that have one value for a topology key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Domain {
    pub(super) key: usize,
    pub(super) first_node: usize,
}

pub(super) struct Placement<'f, 'm> {
    fleet: &'f Fleet<'f, 'm>,
    /// By group.
    pods: Vec<Vec<Pod>>,
    /// By group, the positions of the pods that are not Ready, in order.
    unready: Vec<Vec<usize>>,
    /// How many pods a group has of a revision in a domain.
    census: HashMap<(usize, Revision, Domain), u32>,
    resources: NodeResources<'f>,
    /// By quota.
    charged: Vec<Resources>,
    /// Since the last mark, if there is one, what would take back each change to a group.
    undo: Option<Vec<(usize, Undo)>>,
}

enum Undo {
    Replace(usize, Pod),
    Insert(usize, Pod),
    Remove(usize),
}

impl<'f, 'm> Placement<'f, 'm> {
    /// With no pods.
    pub(super) fn new(fleet: &'f Fleet<'f, 'm>) -> Self {
        Self {
            fleet,
            pods: vec![Vec::new(); fleet.groups.len()],
            unready: vec![Vec::new(); fleet.groups.len()],
            census: HashMap::default(),
            resources: NodeResources::new(fleet),
            charged: vec![Resources::default(); fleet.quotas.len()],
            undo: None,
        }
    }

    pub(super) fn pods(&self, group: usize) -> &[Pod] {
        &self.pods[group]
    }

    pub(super) fn unready(&self, group: usize) -> &[usize] {
        &self.unready[group]
    }

    pub(super) fn has_pod_in(&self, domain: Domain, group: usize, revision: Revision) -> bool {
        self.census.get(&(group, revision, domain)) > Some(&0)
    }

    pub(super) fn resources(&self) -> &NodeResources<'f> {
        &self.resources
    }

    pub(super) fn charged(&self, quota: usize) -> &Resources {
        &self.charged[quota]
    }

    /// Adds a pod that the group's controller wants.
    pub(super) fn want(&mut self, group: usize, revision: Revision, home: Option<usize>) {
        let pod = Pod {
            status: Status::Wanted,
            revision,
            home,
            size: Size::of_new_pod(group),
        };
        self.insert(group, self.pods[group].len(), pod);
    }

    /// Adds a pod that is in the running cluster.
    pub(super) fn adopt(&mut self, group: usize, status: Status, home: Option<usize>) {
        let position = self.pods[group].len();
        let (revision, size) = (
            Revision::Old,
            self.resources.size_of_running(group, position),
        );
        self.insert(
            group,
            position,
            Pod {
                status,
                revision,
                home,
                size,
            },
        );
    }

    /// Adds a copy of a pod that has been evicted from `node`.
    pub(super) fn add_terminating(&mut self, group: usize, pod: Pod, node: usize) {
        let (status, home) = (Status::Terminating(node), None);
        self.insert(
            group,
            self.pods[group].len(),
            Pod {
                status,
                home,
                ..pod
            },
        );
    }

    pub(super) fn set(&mut self, group: usize, position: usize, status: Status) {
        let mut pod = self.pods[group][position];
        // An operator's pods need not be alike, so each is taken to come back as it was.
        if status == Status::Wanted && self.fleet.groups[group].controller != Controller::Operator {
            pod.size = Size::of_new_pod(group);
        }
        self.replace(group, position, Pod { status, ..pod });
    }

    /// Makes the pod's volumes on `node`, unless it has them.
    pub(super) fn settle(&mut self, group: usize, position: usize, node: usize) {
        let (pod, home) = (self.pods[group][position], Some(node));
        if pod.home.is_none() {
            self.replace(group, position, Pod { home, ..pod });
        }
    }

    pub(super) fn remove(&mut self, group: usize, position: usize) {
        let pod = self.pods[group].remove(position);
        self.leave(group, position, pod);
        let first = self.rank(group, position);
        self.unready[group][first..]
            .iter_mut()
            .for_each(|later| *later -= 1);
        self.note(group, Undo::Insert(position, pod));
    }

    /// Starts noting changes, for [`roll_back`](Self::roll_back).
    pub(super) fn mark(&mut self) {
        self.undo = Some(Vec::new());
    }

    pub(super) fn roll_back(&mut self) {
        for (group, undo) in self.undo.take().into_iter().flatten().rev() {
            match undo {
                Undo::Replace(position, pod) => self.replace(group, position, pod),
                Undo::Insert(position, pod) => self.insert(group, position, pod),
                Undo::Remove(position) => self.remove(group, position),
            }
        }
    }

    fn insert(&mut self, group: usize, position: usize, pod: Pod) {
        self.pods[group].insert(position, pod);
        let first = self.rank(group, position);
        self.unready[group][first..]
            .iter_mut()
            .for_each(|later| *later += 1);
        self.enter(group, position, pod);
        self.note(group, Undo::Remove(position));
    }

    fn replace(&mut self, group: usize, position: usize, pod: Pod) {
        let before = std::mem::replace(&mut self.pods[group][position], pod);
        self.leave(group, position, before);
        self.enter(group, position, pod);
        self.note(group, Undo::Replace(position, before));
    }

    /// How many of the pods before `position` are not Ready.
    fn rank(&self, group: usize, position: usize) -> usize {
        self.unready[group].partition_point(|&own| own < position)
    }

    fn note(&mut self, group: usize, undo: Undo) {
        if let Some(all) = &mut self.undo {
            all.push((group, undo));
        }
    }

    fn enter(&mut self, group: usize, position: usize, pod: Pod) {
        if let Some(node) = pod.node() {
            self.resources.take(pod.size, node);
            for domain in self.fleet.topology.domains_of(node) {
                *self
                    .census
                    .entry((group, pod.revision, domain))
                    .or_default() += 1;
            }
        }
        if !pod.is_ready() {
            let rank = self.rank(group, position);
            self.unready[group].insert(rank, position);
        }
        self.charge(group, pod, Resources::add);
    }

    fn leave(&mut self, group: usize, position: usize, pod: Pod) {
        if let Some(node) = pod.node() {
            self.resources.give_back(pod.size, node);
            for domain in self.fleet.topology.domains_of(node) {
                let count = self.census.entry((group, pod.revision, domain));
                count.and_modify(|count| *count -= 1);
            }
        }
        if !pod.is_ready() {
            let rank = self.rank(group, position);
            self.unready[group].remove(rank);
        }
        self.charge(group, pod, Resources::subtract);
    }

    fn charge(&mut self, group: usize, pod: Pod, change: fn(&mut Resources, &Resources)) {
        let group = &self.fleet.groups[group];
        for &quota in group
            .quotas
            .iter()
            .filter(|_| !matches!(pod.status, Status::Wanted | Status::Missing))
        {
            change(&mut self.charged[quota], &quota::charge(group));
        }
    }
}

impl Status {
    pub(super) fn node(self) -> Option<usize> {
        match self {
            Self::Starting(node)
            | Self::Unready(node)
            | Self::Ready(node)
            | Self::Terminating(node) => Some(node),
            Self::Wanted | Self::Pending | Self::Missing | Self::Unscheduled => None,
        }
    }
}

impl Pod {
    pub(super) fn node(self) -> Option<usize> {
        self.status.node()
    }

    pub(super) fn is_ready(self) -> bool {
        matches!(self.status, Status::Ready(_))
    }
}
