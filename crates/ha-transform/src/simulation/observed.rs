//! Groups as they are in a running cluster: where their pods are, and what those really ask for.

use kustomize_krm::{Resource, Value};

use super::group::{Controller, Group, Read, Reader, check_count};
use super::neighbours::PlacementTerms;
use super::placement::Status;
use super::result::{GroupResult, Verdict};
use super::rollout::Update;
use crate::inventory::{OwnerKind, PodSet, RunningPod, State};
use crate::kube::node::Taint;
use crate::kube::pod::PodSpec;
use crate::kube::{Resources, served};
use crate::report::Rule;
use crate::source::hands_over;

pub(super) struct Observed {
    /// In the order of its set's active pods, and then those that are missing.
    pub(super) pods: Vec<Status>,
    /// What each of those requests, unless it is the same as a new pod.
    pub(super) requests: Vec<Option<Resources>>,
    /// Whether the pods that it has give a reason to think that a new one would not become Ready.
    pub(super) may_not_start: bool,
    /// Why some of its pods are missing or unscheduled, if any are.
    pub(super) obstacle: String,
    /// The nodes of its pods that are Terminating, each with a finalizer that may keep it there.
    pub(super) leaving: Vec<(usize, Option<String>)>,
}

impl Observed {
    pub(super) fn is_all_ready(&self) -> bool {
        self.pods.iter().all(|own| matches!(own, Status::Ready(_)))
    }
}

/// The spec of the next pod of a set, with what admission adds to its `template`.
pub(super) fn next_pod(set: &PodSet<'_>, template: &Value) -> Option<(PodSpec, Value)> {
    let mut spec = admitted(set.newest()?);
    // A DaemonSet ties each pod to its node by affinity.
    let keys: &[_] = if set.owner_kind == OwnerKind::DaemonSet {
        &["nodeName", "affinity"]
    } else {
        &["nodeName"]
    };
    for &key in keys {
        spec.set([key], template.get(key).cloned().unwrap_or_default());
    }
    Some((spec.read().ok()?, spec))
}

/// Its `overhead` already has that of its runtime class.
fn admitted(pod: Resource<'_>) -> Value {
    let mut spec = pod.get(&["spec"]);
    spec.set(["runtimeClassName"], Value::Null);
    spec
}

impl<'m> Reader<'_, 'm> {
    /// The pods of anything but a workload. `None` if no scenario can touch them.
    pub(super) fn of_pods(&self, set: &PodSet<'m>) -> Option<Read<'m>> {
        let controller = match set.owner_kind {
            OwnerKind::Workload | OwnerKind::Kubelet => return None,
            _ if set.pods.iter().all(|own| own.state == State::Finished) => return None,
            OwnerKind::Replicated if set.reference.kind == "StatefulSet" => Controller::StatefulSet,
            OwnerKind::Replicated => Controller::ReplicaSet,
            OwnerKind::DaemonSet => Controller::DaemonSet,
            OwnerKind::Job => Controller::Job,
            OwnerKind::Operator => Controller::Operator,
            OwnerKind::Nobody => Controller::None,
        };
        Some(self.read_pods(set, controller))
    }

    fn read_pods(&self, set: &PodSet<'m>, controller: Controller) -> Read<'m> {
        let is_replicated = set.owner_kind == OwnerKind::Replicated;
        if is_replicated {
            check_count(set.wanted)?;
        }
        let template = set.resource.get(&["spec", "template", "spec"]);
        let (pod, manifest) = match next_pod(set, &template) {
            None if !set.active().is_empty() => return Err("its pods cannot be read".into()),
            next => next.unwrap_or_default(),
        };
        let mut group = self.group(set.resource, &[set.resource], controller, &pod, &manifest)?;
        (group.reference, group.count, group.authored) =
            (set.reference.clone(), set.wanted, set.wanted);
        let api_group = set
            .reference
            .api_version
            .split('/')
            .next()
            .unwrap_or_default();
        group.keeps_last =
            controller == Controller::Operator && hands_over(api_group, &set.reference.kind);
        group.may_go_down = self.policy.skips(set.resource);
        if matches!(set.resource.kind(), "Deployment" | "StatefulSet") && is_replicated {
            group.general_doubt = Some("it cannot be read, so its role is not known".into());
        }
        group.tolerance.of_cordon = is_replicated
            && pod.tolerates(&Taint::cordon())
            && !self.policy.ignores(Rule::ToleratesDrain);
        group.update = match (set.resource.kind(), set.reference.kind.as_str()) {
            ("DaemonSet", _) if controller == Controller::DaemonSet => {
                self.daemon_update(set.resource, &pod, group.count)
            }
            ("Pod", kind @ ("Deployment" | "StatefulSet" | "DaemonSet" | "Rollout"))
                if controller != Controller::Operator =>
            {
                Update::Decided(GroupResult::new(
                    Verdict::Unknown,
                    format!("its {kind} is not in the input"),
                ))
            }
            _ => Update::NotRehearsed,
        };
        if controller != Controller::DaemonSet {
            self.bind_claims(&mut group, set, &[]);
        }
        self.observe(&mut group, Some(set));
        Ok((group, PlacementTerms::of(&pod, |_| None)))
    }

    /// Starts the group from its pods. Its `authored` count is the one that it has now.
    pub(super) fn observe(&self, group: &mut Group<'m>, set: Option<&PodSet<'m>>) {
        let all = set.map(|own| own.pods.as_slice()).unwrap_or_default();
        let node_of = |pod: &RunningPod<'_>| self.nodes.get(pod.node?).copied();
        let active = set.map(PodSet::active).unwrap_or_default();
        let mut pods: Vec<_> = (active.iter())
            .filter_map(|pod| match pod.state {
                State::Unscheduled => Some(Status::Unscheduled),
                State::Starting => node_of(pod).map(Status::Starting),
                State::Unready => node_of(pod).map(Status::Unready),
                _ => node_of(pod).map(Status::Ready),
            })
            .collect();

        let [count, authored] =
            [group.count, group.authored].map(|own| usize::try_from(own).unwrap_or(usize::MAX));
        let said_ready = group
            .resource
            .text(&["status", "readyReplicas"])
            .and_then(|own| own.parse().ok());
        if group.controller == Controller::DaemonSet {
            group.count = pods.iter().map(|_| 1).sum();
            group.authored = group.count;
        } else if said_ready > Some(all.len())
            || (!served::is_served(group.resource) && pods.len() < authored)
        {
            group.general_doubt = Some("some of its pods are not in the input".into());
        } else if pods.len() < authored {
            pods.resize(authored, Status::Missing);
        }
        if count < authored {
            pods.truncate(count);
        }

        let unscheduled = active.iter().find(|own| own.state == State::Unscheduled);
        let failure = match unscheduled {
            Some(pod) => served::condition(pod.resource, "PodScheduled"),
            None => served::condition(group.resource, "ReplicaFailure"),
        };
        let otherwise = if unscheduled.is_some() {
            "the scheduler has yet to place it"
        } else {
            "its controller has yet to create it"
        };
        let leaving = all.iter().filter(|own| own.state == State::Terminating);
        let requests = active.iter().map(|pod| {
            let demand = self
                .admission
                .demand(&[group.resource], &admitted(pod.resource))
                .ok()?;
            Some(demand.requests).filter(|own| *own != group.demand.requests)
        });
        let update_revision = group.resource.text(&["status", "updateRevision"]);
        let newest = set.and_then(PodSet::newest);
        let revision =
            newest.and_then(|own| own.text(&["metadata", "labels", "controller-revision-hash"]));
        if update_revision
            .zip(revision)
            .is_some_and(|(next, own)| next != own)
        {
            group.placement_doubt.get_or_insert_with(|| {
                "its template has changed, so a new pod will not be like those that run".into()
            });
        }
        // A ReplicaSet's pods are alike and start on their own, so one that fell ill later says
        // nothing of the next, while others are well. A StatefulSet or an operator may wait for it.
        let is_ready = |own: &Status| matches!(own, Status::Ready(_));
        let starts_well = group.controller == Controller::ReplicaSet
            && pods.iter().any(is_ready)
            && !pods.contains(&Status::Missing)
            && active.iter().all(RunningPod::has_started_well);
        group.observed = Some(Observed {
            may_not_start: !starts_well && !pods.iter().all(is_ready),
            requests: requests.collect(),
            pods,
            obstacle: failure
                .as_ref()
                .and_then(|own| own.text("message"))
                .unwrap_or(otherwise)
                .to_owned(),
            leaving: leaving
                .filter_map(|own| Some((node_of(own)?, lasting_finalizer(own.resource))))
                .collect(),
        });
    }

    /// By node, what is taken by the pods of no group.
    pub(super) fn unaccounted(&self, is_group: impl Fn(Resource<'m>) -> bool) -> Vec<Resources> {
        let mut all = vec![Resources::default(); self.cluster.nodes.len()];
        let sets = self.inventory.running.sets.iter();
        for pod in sets
            .filter(|own| !is_group(own.resource))
            .flat_map(PodSet::active)
        {
            let node = pod.node.and_then(|own| self.nodes.get(own));
            let demand = self
                .admission
                .demand(&[pod.resource], &admitted(pod.resource))
                .ok();
            if let Some((&node, mut demand)) = node.zip(demand) {
                demand.requests.subtract(&demand.from_floors);
                all[node].add(&demand.requests);
            }
        }
        all
    }
}

/// A Job's controller takes its own off at once.
fn lasting_finalizer(pod: Resource<'_>) -> Option<String> {
    let all = pod.get(&["metadata", "finalizers"]);
    let mut names = all.items().iter().filter_map(Value::as_text);
    names
        .find(|own| !own.starts_with("batch.kubernetes.io/"))
        .map(str::to_owned)
}
