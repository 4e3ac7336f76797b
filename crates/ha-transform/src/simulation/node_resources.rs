//! What each node has and what is taken of it, as a table: every pod is held against every node.

use indexmap::IndexSet;

use super::Fleet;
use crate::kube::{CPU, MEMORY, Quantity, Resources};

pub(super) struct NodeResources<'f> {
    /// CPU, memory, and then whatever else is requested.
    columns: Vec<Column<'f>>,
    /// By size, the columns that a pod takes from and how much, in the order of their names.
    requests: Vec<Vec<(usize, Quantity)>>,
    /// By group, the size of each pod that it has in the running cluster.
    running: Vec<Vec<Size>>,
}

/// Stands for what a pod requests. Those of the groups' new pods come first, in the groups' order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Size(usize);

impl Size {
    pub(super) fn of_new_pod(group: usize) -> Self {
        Self(group)
    }
}

/// One resource, by node.
struct Column<'f> {
    name: &'f str,
    /// `None` where there is no stated limit.
    capacity: Vec<Option<Quantity>>,
    taken: Vec<Quantity>,
}

impl<'f> NodeResources<'f> {
    /// With none of the groups' pods.
    pub(super) fn new(fleet: &'f Fleet<'f, '_>) -> Self {
        let mut names = IndexSet::from([CPU, MEMORY]);
        let mut sizes: Vec<_> = fleet
            .groups
            .iter()
            .map(|own| &own.demand.requests)
            .collect();
        let running = fleet.groups.iter().enumerate().map(|(position, group)| {
            let pods = group.observed.iter().flat_map(|own| &own.requests);
            pods.map(|own| match own {
                Some(requests) => {
                    sizes.push(requests);
                    Size(sizes.len() - 1)
                }
                None => Size::of_new_pod(position),
            })
            .collect()
        });
        let running = running.collect();
        let requests = sizes.into_iter().map(|own| {
            own.iter()
                .map(|(name, amount)| (names.insert_full(name).0, amount))
                .collect()
        });
        let requests = requests.collect();
        let column = |name| Column {
            name,
            capacity: fleet.cluster.capacities(name),
            taken: (fleet.cluster.nodes.iter().zip(&fleet.unaccounted))
                .map(|(node, pods)| node.reserved.amount(name) + pods.amount(name))
                .collect(),
        };
        Self {
            columns: names.into_iter().map(column).collect(),
            requests,
            running,
        }
    }

    pub(super) fn size_of_running(&self, group: usize, pod: usize) -> Size {
        let known = self.running[group].get(pod).copied();
        known.unwrap_or(Size::of_new_pod(group))
    }

    pub(super) fn requested(&self, size: Size, name: &str) -> Quantity {
        let mut all = self.requests[size.0].iter();
        all.find(|(column, _)| self.columns[*column].name == name)
            .map(|(_, amount)| *amount)
            .unwrap_or_default()
    }

    pub(super) fn take(&mut self, size: Size, node: usize) {
        for &(column, amount) in &self.requests[size.0] {
            let taken = &mut self.columns[column].taken[node];
            *taken = *taken + amount;
        }
    }

    pub(super) fn give_back(&mut self, size: Size, node: usize) {
        for &(column, amount) in &self.requests[size.0] {
            let taken = &mut self.columns[column].taken[node];
            *taken = *taken - amount;
        }
    }

    pub(super) fn taken_on(&self, node: usize) -> Resources {
        let columns = self.columns.iter();
        columns.map(|own| (own.name, own.taken[node])).collect()
    }

    /// The first resource that the node has too little of, and how much of it is free.
    pub(super) fn shortage(&self, size: Size, node: usize) -> Option<(&'f str, Quantity)> {
        self.requests[size.0].iter().find_map(|&(column, needed)| {
            let column = &self.columns[column];
            let free = column.capacity[node]? - column.taken[node];
            (needed > free).then_some((column.name, free))
        })
    }

    /// Up to 100 for being empty, and up to 100 for using CPU and memory evenly.
    pub(super) fn load_score(&self, size: Size, node: usize) -> u32 {
        let [cpu, memory] = [0, 1].map(|position| {
            let column = &self.columns[position];
            let own = (self.requests[size.0].iter()).find(|(own, _)| *own == position);
            let taken = column.taken[node] + own.map(|(_, amount)| *amount).unwrap_or_default();
            column.capacity[node].map_or(0, |capacity| taken.percent_of(capacity).min(100))
        });
        (200 - cpu - memory) / 2 + 100 - cpu.abs_diff(memory).div_ceil(2)
    }
}
