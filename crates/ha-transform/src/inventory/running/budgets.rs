//! Which pods each budget selects, by the labels that they really have, and what it allows now.

use foldhash::HashMap;
use kustomize_krm::Resource;

use super::{OwnerKind, PodSet, State};
use crate::inventory::{Catalog, PodIndex, budget};

pub(crate) struct BudgetStatus {
    /// The positions of sets, and of pods in those, in order.
    pub(super) pods: Vec<(usize, usize)>,
    /// How many pods it should have.
    pub(crate) expected: u32,
    spec: budget::Spec,
    /// The disruptions that it allows: as its status says, unless that is missing or out of date.
    pub(crate) allowed: Option<u32>,
    /// Whether it selects only some of an owner's active pods.
    pub(crate) leaves_pods_out: bool,
    pub(crate) is_open_when_all_are_ready: bool,
    /// Whether an operator has made it or its pods, and so may lift it once their node is cordoned.
    pub(crate) may_be_lifted: bool,
}

pub(super) fn relate<'m>(
    catalog: &Catalog<'m>,
    pods: &[Resource<'m>],
    sets: &[PodSet<'m>],
) -> HashMap<Resource<'m>, BudgetStatus> {
    let index = PodIndex::new(pods, &HashMap::default(), catalog.sources);
    let places: HashMap<_, _> = (sets.iter().zip(0..))
        .flat_map(|(set, own)| {
            set.pods
                .iter()
                .zip(0..)
                .map(move |(pod, position)| (pod.resource, (own, position)))
        })
        .collect();
    let status = |budget: Resource<'m>| {
        let selected = budget::selector(budget).map(|own| index.select(budget.namespace(), &own));
        let mut pods: Vec<_> = selected
            .iter()
            .flatten()
            .filter_map(|own| places.get(&own.resource).copied())
            .collect();
        pods.sort_unstable();
        BudgetStatus::new(budget, pods, sets)
    };
    let all = catalog.all("policy", "PodDisruptionBudget");
    let real = all.filter(|own| catalog.sources.declaration(*own).operated().is_none());
    real.map(|own| (own, status(own))).collect()
}

impl BudgetStatus {
    pub(crate) fn evicts_unhealthy(&self) -> bool {
        self.spec.evicts_unhealthy()
    }

    fn new(budget: Resource<'_>, pods: Vec<(usize, usize)>, sets: &[PodSet<'_>]) -> Self {
        let spec = budget::Spec::of(&budget.value());
        let count = |pods: &[(usize, usize)], worst| {
            pods.iter()
                .filter(|&&(set, own)| sets[set].pods[own].state <= worst)
                .map(|_| 1)
                .sum::<u32>()
        };
        let by_set = || {
            pods.chunk_by(|a, b| a.0 == b.0)
                .map(|own| (&sets[own[0].0], count(own, State::Unscheduled)))
        };
        let is_whole =
            |set: &PodSet<'_>, selected: u32| usize::try_from(selected) == Ok(set.active().len());
        // A workload of which it selects every pod is to have those that are missing too.
        let expected = by_set().map(|(set, selected)| {
            if set.owner_kind == OwnerKind::Workload && is_whole(set, selected) {
                set.wanted
            } else {
                selected
            }
        });
        let leaves_pods_out =
            by_set().any(|(set, selected)| selected > 0 && !is_whole(set, selected));
        let expected = expected.fold(0, u32::saturating_add);
        let ready = count(&pods, State::Ready);
        let needed = (spec.limit()).map_or(Some(expected), |own| own.needed_of(expected));

        let is_current = budget.text(&["status", "observedGeneration"])
            == budget.text(&["metadata", "generation"]);
        let stated = budget
            .text(&["status", "disruptionsAllowed"])
            .filter(|_| is_current);
        let is_custom = |api_version: &str| api_version.contains('.');
        let owners = budget.get(&["metadata", "ownerReferences"]);
        let mut owners = owners
            .items()
            .iter()
            .filter_map(|own| own.text("apiVersion"));
        let has_operators_pods = by_set().any(|(set, _)| {
            matches!(set.owner_kind, OwnerKind::Operator | OwnerKind::Job)
                && is_custom(&set.reference.api_version)
        });
        Self {
            may_be_lifted: has_operators_pods || owners.any(is_custom),
            allowed: stated
                .and_then(|own| own.parse().ok())
                .or(needed.map(|own| ready.saturating_sub(own))),
            is_open_when_all_are_ready: needed < Some(expected),
            spec,
            leaves_pods_out,
            expected,
            pods,
        }
    }
}
