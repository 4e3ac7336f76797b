//! Letting the members of a quorum reach each other through NetworkPolicies.

use kustomize_krm::Resource;

use super::narrowing::narrow;
use super::ports::Ports;
use super::{Decided, Decision, Intent, PeerPolicy, Subject};
use crate::kube::network_policy::{Direction, Members, Passage, Port};
use crate::report::{Basis, Role, Rule};

/// What the policies in the input do to traffic between the members.
pub(crate) struct PeerTraffic<'m> {
    pub(crate) passage: Passage,
    /// The ports that are not open, of those that the members need.
    pub(crate) ports: Vec<u32>,
    /// A policy that restricts them.
    pub(crate) policy: Resource<'m>,
    /// The policy that would open the way, if one can be written that opens nothing else and
    /// isolates nothing new.
    pub(crate) remedy: Result<PeerPolicy, String>,
}

/// `None` if it is no quorum, or no NetworkPolicy stands between its members.
pub(super) fn traffic<'m>(subject: &Subject<'_, 'm>) -> Option<PeerTraffic<'m>> {
    let workload = subject.workload;
    let has_peers = workload.scale().may_run_several() || workload.service_mates > 0;
    (subject.judgement.role == Role::Quorum
        && has_peers
        && !workload.pod.is_on_host_network()
        && workload.declaration.shows_whole_pod())
    .then_some(())?;
    let ports_in_use = Ports::of(subject);
    let mut needed: Vec<_> = ports_in_use.between_members().map(Some).collect();
    if needed.is_empty() {
        needed.push(None);
    }

    let (mut passage, mut ports, mut closed, mut culprit) =
        (Passage::Open, Vec::new(), Vec::new(), None);
    for direction in [Direction::Ingress, Direction::Egress] {
        for &port in &needed {
            let Some((here, policy)) =
                judge(subject, direction, port).filter(|(here, _)| *here != Passage::Open)
            else {
                continue;
            };
            if here < passage {
                (passage, culprit) = (here, Some(policy));
                ports.clear();
            }
            ports.extend(
                port.map(|port| port.number)
                    .filter(|number| here == passage && !ports.contains(number)),
            );
            if here == Passage::Closed && !closed.iter().any(|(known, _)| *known == direction) {
                closed.push((direction, policy));
            }
        }
    }
    Some(PeerTraffic {
        passage,
        ports,
        policy: culprit?,
        remedy: remedy(subject, ports_in_use.all, &closed),
    })
}

/// `None` if no policy restricts this direction. Otherwise one that does, and the surest to apply.
fn judge<'m>(
    subject: &Subject<'_, 'm>,
    direction: Direction,
    port: Option<&Port>,
) -> Option<(Passage, Resource<'m>)> {
    let (workload, network) = (subject.workload, &subject.inventory.network);
    let members = network.members(workload);
    let (mut admitted, mut restricting) = (Passage::Closed, Vec::new());
    for (policy, spec) in network.policies_near(workload) {
        let applies = spec.map_or(Passage::Unknown, |spec| {
            members
                .are_selected_by(&spec.pod_selector)
                .min(spec.restricts(direction).into())
        });
        if applies != Passage::Closed {
            admitted = admitted.max(applies.min(spec.map_or(Passage::Unknown, |spec| {
                spec.admits(direction, &members, port)
            })));
            restricting.push((
                applies,
                policy.namespace() == workload.resource.namespace(),
                policy,
            ));
        }
    }
    let (applies, _, policy) = restricting.into_iter().max()?;
    Some((
        if applies == Passage::Open {
            admitted
        } else {
            Passage::Unknown
        },
        policy,
    ))
}

fn remedy(
    subject: &Subject<'_, '_>,
    ports: Vec<Port>,
    closed: &[(Direction, Resource<'_>)],
) -> Result<PeerPolicy, String> {
    let workload = subject.workload;
    // Any policy isolates the pods that it selects, so it must be certain that they already are.
    if let Some((_, unsure)) = closed
        .iter()
        .find(|(_, policy)| policy.namespace() != workload.resource.namespace())
    {
        return Err(format!(
            "{unsure} may be in another namespace, since only one of the two states a namespace"
        ));
    }
    if workload.service_mates > 0 {
        return Err("other workloads behind its Service may be members too".into());
    }
    if !workload.declaration.is_built_with_its_neighbours() {
        return Err("its pods come from a chart or an operator".into());
    }
    if ports.is_empty() {
        return Err("it declares no ports".into());
    }
    let selector = narrow(workload, &subject.inventory.pods)
        .map_err(|other| format!("no selector can tell its pods from those of {other}"))?;
    Ok(PeerPolicy {
        selector,
        ports,
        directions: closed.iter().map(|(direction, _)| *direction).collect(),
    })
}

/// Only a declared quorum gets a NetworkPolicy: an inference is too weak a reason to open ports.
pub(super) fn decide<'m>(
    subject: &Subject<'_, 'm>,
    peer_traffic: Option<&PeerTraffic<'m>>,
) -> Decided<'m> {
    subject.require_rule(Rule::BlockedPeers)?;
    let closed = peer_traffic.filter(|peer_traffic| {
        peer_traffic.passage == Passage::Closed && subject.judgement.basis == Basis::Declared
    });
    let policy = closed.and_then(|peer_traffic| peer_traffic.remedy.clone().ok());
    Ok(Decision::change_or(
        policy.map(Intent::AdmitPeers).into_iter().collect(),
        "no peer policy is called for",
    ))
}
