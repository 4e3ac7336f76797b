//! Every scenario, on several placements.
//!
//! Where pods land depends on the order in which they come, and on chance. So the pods are scheduled
//! several times, and each workload is given its worst result.

use std::cmp::min_by_key;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::Fleet;
use super::cluster::Origin;
use super::cluster_state::{ClusterState, PendingReason, Shortage};
use super::group::{Controller, Group};
use super::result::{GroupResult, Verdict};
use super::rollout::Update;
use crate::kube::Resources;

const MOST_PLACEMENTS: usize = 24;
/// Limits the placements, in each of which every pod is compared with every node and sibling. A
/// large cluster needs few, since its pods average out.
const MOST_WORK: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event<'f> {
    Fit,
    /// By the position of the node.
    Drain(usize),
    NodeLoss(usize),
    ZoneLoss(&'f str),
    Rollout,
}

#[derive(Default)]
pub(super) struct Rehearsal<'f> {
    /// By event and the position of the group.
    pub(super) results: BTreeMap<(Event<'f>, usize), GroupResult>,
    /// By node, in the first placement that does not fit, or else the first of all.
    pub(super) loads: Vec<Load>,
    overfull_seed: Option<u64>,
}

#[derive(Default)]
pub(super) struct Load {
    pub(super) requested: Resources,
    /// By the position of the group, how many of its pods are there, and how many of those are Ready.
    pub(super) pods: BTreeMap<usize, (u32, u32)>,
}

impl<'f> Rehearsal<'f> {
    /// Only whether everything fits and rolls.
    pub(super) fn of_capacity(fleet: &'f Fleet<'f, '_>) -> Self {
        Self::run(fleet, |_, _, _| {})
    }

    pub(super) fn of_everything(fleet: &'f Fleet<'f, '_>) -> Self {
        let mut rehearsal = Self::run(fleet, Self::disrupt);
        rehearsal.generalise(fleet, Event::Drain);
        rehearsal.generalise(fleet, Event::NodeLoss);
        rehearsal
    }

    fn run<'m>(
        fleet: &'f Fleet<'f, 'm>,
        more: impl Fn(&mut Self, &mut ClusterState<'f, 'm>, usize),
    ) -> Self {
        let counts = fleet
            .groups
            .iter()
            .flat_map(|group| usize::try_from(group.count));
        let work: usize = counts
            .map(|count| count * (fleet.cluster.nodes.len() + count))
            .sum();
        let placements = (MOST_WORK / work.max(1)).clamp(1, MOST_PLACEMENTS);
        let mut rehearsal = Self::default();
        for seed in (0..).take(placements) {
            let (mut state, pending_reasons) = ClusterState::schedule_all(fleet, seed);
            rehearsal.note_fit(&state, &pending_reasons, seed);
            let is_starved = |group: &usize| {
                pending_reasons[*group]
                    .as_ref()
                    .is_some_and(|o| matches!(o.shortage, Shortage::Capacity | Shortage::Quota))
            };
            let starved: Vec<_> = (0..pending_reasons.len()).filter(is_starved).collect();
            let rolls = |own: &usize| !matches!(fleet.groups[*own].update, Update::NotRehearsed);
            for group in (0..fleet.groups.len()).filter(rolls) {
                let rival = starved
                    .iter()
                    .find(|&&other| other != group)
                    .map(|&other| fleet.groups[other].resource);
                let result = state.trial(|state| state.roll(group, rival));
                rehearsal.note(fleet, Event::Rollout, group, result);
            }
            more(&mut rehearsal, &mut state, MOST_PLACEMENTS / placements);
        }
        rehearsal
    }

    /// Which pods are left over is arbitrary, so those of one placement are named and no others.
    fn note_fit(
        &mut self,
        state: &ClusterState<'f, '_>,
        pending_reasons: &[Option<PendingReason>],
        seed: u64,
    ) {
        let fits = pending_reasons.iter().all(Option::is_none);
        if self.overfull_seed.is_some() || (fits && seed > 0) {
            return;
        }
        self.overfull_seed = (!fits).then_some(seed);
        let nodes = 0..state.fleet.cluster.nodes.len();
        let without_pods = |node| Load {
            requested: state.placement.resources().taken_on(node),
            ..Load::default()
        };
        self.loads = nodes.map(without_pods).collect();
        for (position, pending) in pending_reasons.iter().enumerate() {
            for pod in state.placement.pods(position) {
                if let Some(node) = pod.node() {
                    let (all, ready) = self.loads[node].pods.entry(position).or_default();
                    (*all, *ready) = (*all + 1, *ready + u32::from(pod.is_ready()));
                }
            }
            let result = match pending {
                Some(pending) => {
                    let order = if seed == 0 {
                        ""
                    } else {
                        "if pods come in an unlucky order, "
                    };
                    let lead = format!(
                        "{order}{} cannot start",
                        state.some_pods(position, |own| own.node().is_none())
                    );
                    GroupResult::stopped_by(Verdict::Unschedulable, &lead, pending)
                }
                None => state.health(position),
            };
            self.note(state.fleet, Event::Fit, position, result);
        }
    }

    /// A drain whose result may depend on the order of its evictions is played up to `orders` times.
    fn disrupt(&mut self, state: &mut ClusterState<'f, '_>, orders: usize) {
        let (fleet, mut zones) = (state.fleet, BTreeMap::<_, BTreeSet<usize>>::new());
        let nodes = &fleet.cluster.nodes;
        let intruders = state.waiting_despite_cordons();
        for (node, residents) in state.residents().iter().enumerate() {
            for _ in 0..orders {
                let drain = state.trial(|state| state.drain(node, residents, &intruders));
                for (group, result) in drain.results {
                    self.note(fleet, Event::Drain(node), group, result);
                }
                if !drain.depends_on_order {
                    break;
                }
            }
            for &group in residents {
                self.note(
                    fleet,
                    Event::NodeLoss(node),
                    group,
                    state.lose(group, |other| other == node),
                );
            }
            if let Some(zone) = nodes[node]
                .zone()
                .filter(|_| fleet.cluster.origin != Origin::Unlisted)
            {
                zones.entry(zone).or_default().extend(residents);
            }
        }
        for (position, group) in fleet
            .groups
            .iter()
            .enumerate()
            .filter(|(_, own)| own.controller != Controller::DaemonSet)
        {
            for (node, finalizer) in group.observed.iter().flat_map(|own| &own.leaving) {
                let held = finalizer.as_ref().map(|own| {
                    GroupResult::new(
                        Verdict::Unknown,
                        format!(
                            "a pod is Terminating, and the drain waits for its finalizer `{own}`"
                        ),
                    )
                });
                if let Some(result) = state.without_kubelet(*node).or(held) {
                    self.note(fleet, Event::Drain(*node), position, result);
                }
            }
        }
        for (&zone, residents) in zones.iter().filter(|_| zones.len() > 1) {
            for &group in residents {
                let loses_all = fleet.groups[group].feasible_nodes.shares_unknown_zone;
                self.note(
                    fleet,
                    Event::ZoneLoss(zone),
                    group,
                    state.lose(group, |node| loses_all || nodes[node].zone() == Some(zone)),
                );
            }
        }
    }

    fn note(&mut self, fleet: &Fleet<'_, '_>, event: Event<'f>, group: usize, result: GroupResult) {
        let result = match doubt_about(&result, event, &fleet.groups[group], fleet) {
            Some(doubt) => GroupResult::new(Verdict::Unknown, doubt),
            None => result,
        };
        match self.results.entry((event, group)) {
            Entry::Vacant(vacant) => _ = vacant.insert(result),
            Entry::Occupied(mut worst) if result.verdict > worst.get().verdict => {
                _ = worst.insert(result);
            }
            Entry::Occupied(mut worst) => worst.get_mut().takes_room |= result.takes_room,
        }
    }

    /// What fails on every node that it was placed on would fail on any other that it may run on.
    fn generalise(&mut self, fleet: &Fleet<'_, '_>, event: fn(usize) -> Event<'f>) {
        let mut mildest = BTreeMap::<usize, &GroupResult>::new();
        let on_nodes = (event(0), 0)..=(event(usize::MAX), usize::MAX);
        for (&(on, group), result) in self.results.range(on_nodes) {
            if let Event::Drain(node) | Event::NodeLoss(node) = on
                && fleet.groups[group].observed.is_none()
                && fleet.groups[group].feasible_nodes.each[node].is_open()
            {
                let known = mildest.entry(group).or_insert(result);
                *known = min_by_key(*known, result, |result| result.verdict);
            }
        }
        let failures: Vec<_> = (mildest.into_iter())
            .filter(|(_, result)| result.verdict != Verdict::Ok)
            .map(|(group, result)| (group, result.clone()))
            .collect();
        for (group, result) in failures {
            for node in fleet.groups[group].feasible_nodes.open() {
                self.results
                    .entry((event(node), group))
                    .or_insert_with(|| result.clone());
            }
        }
    }
}

/// Why a result cannot be relied on.
fn doubt_about<'g>(
    result: &GroupResult,
    event: Event<'_>,
    group: &'g Group<'_>,
    fleet: &Fleet<'_, '_>,
) -> Option<&'g str> {
    let is_open = result.verdict == Verdict::Ok || result.shortage.is_some();
    // The pods that run need no model of the scheduler, and new ones do.
    let places_pods = group.observed.is_none()
        || result.takes_room
        || result.shortage.is_some()
        || (event == Event::Rollout && group.count > 0);

    let may_not_start = group.observed.as_ref().is_some_and(|own| own.may_not_start);
    if !is_open {
        None
    } else if let Some(doubt) = group
        .general_doubt
        .as_ref()
        .or(group.placement_doubt.as_ref().filter(|_| places_pods))
    {
        Some(doubt)
    } else if fleet.cluster.origin == Origin::Unlisted
        && (result.takes_room || result.shortage.is_some())
    {
        Some("it needs a place for a new pod, and the input lacks Nodes")
    } else if event == Event::Fit {
        None
    } else if result.shortage == Some(Shortage::Capacity)
        && let Some(doubt) = fleet.preemption_doubt(group)
    {
        Some(doubt)
    } else if result.takes_room && may_not_start {
        Some("it waits for a new pod to be Ready, and some of those that it has now are not")
    } else {
        None
    }
}
